"""The parts of a description that ask for nothing: what is out of scope, what is for later, and illustrations."""

import re

_NOT_NOW = (
    r"out[- ]of[- ]scope|not in scope|non-?goals?|not (?:needed|required|included|wanted)|won't (?:do|have)"
    r"|future(?: \w+)?|(?:for |maybe )?later|roadmap|next (?:steps|version|phase)|nice[- ]to[- ]haves?"
    r"|fuera del? (?:alcance|[aá]mbito)|no (?:incluido|hace falta)s?|(?:para )?m[aá]s adelante|(?:\w+ )?futur[oa]s?"
)
_HEADING = re.compile(r"\s*(?:(#{1,6}) +(.+)|\*\*([^*]+)\*\*:?(.*)|([^\W\d][^:.`/]{0,40}):(?: +(.*))?)")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,})")
_ITEM = re.compile(r"\s+\S|[-*•|]|\d+[.)] ")
_LINK = re.compile(r"!?\[([^\[\]\n]*)\]\([^()\s]*\)")
_SENTENCE = re.compile(r"(?:[^.!?;\n]|[.!?](?=\S)|\n(?=[a-z]))+[.!?;]?")
_PUT_OFF = re.compile(
    r"(?:\b(?:will|may|might|can wait)|'ll)\b.{0,60}\b(?:later(?! (?:with|by|through|using)\b)|eventually|one day)\b"
    r"|^\W*(?:later|eventually|one day|in (?:the )?future)\b.{0,20}(?:\b(?:will|may|might)|'ll)\b"
    r"|\b(?:is|are) (?:out of scope|for later|not needed)|\b(?:future|later) (?:version|release|phase)"
    r"|\w+(?:r[aá]n?|ré|remos)\b.{0,60}m[aá]s adelante|^\W*(?:m[aá]s adelante|en el futuro)|fuera del? alcance",
    re.I | re.S,
)
_ILLUSTRATION = re.compile(
    r"\b(?:e\.g\.|for (?:example|instance)|such as|(?<!'d )(?<!would )like|por ejemplo|p\. ?ej\.)[,:]? "
    r"(?:[^.;()\n]|\.(?=\w)){0,40}$",
    re.I,
)


def without_asides(prose: str) -> str:
    """Of a Markdown link, only the label stays."""
    text = _LINK.sub(r"\1", "\n".join(_in_scope(prose.split("\n"))))
    return _SENTENCE.sub(lambda sentence: "" if _PUT_OFF.search(sentence[0]) else sentence[0], text)


def is_illustration(text: str, position: int) -> bool:
    return bool(_ILLUSTRATION.search(text[max(0, position - 80) : position]))


def _in_scope(lines: list[str]) -> list[str]:
    """A section ends at the next heading of its level. One under a mere label ends with its list or paragraph."""
    kept: list[str] = []
    level, has_text = None, False  # of the section that is being left out; 7 for a label
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        heading = _HEADING.fullmatch(f"## {line}" if line and _UNDERLINE.fullmatch(after) else line)
        depth = len(heading[1] or "#" * 7) if heading else 8
        is_new_paragraph = has_text and line and not before and not _ITEM.match(line)
        if level and ((depth <= level and not _ITEM.match(line)) or (level == 7 and is_new_paragraph)):
            level = None
        has_text |= bool(line)
        title = heading and (heading[2] or heading[3] or heading[5])
        if heading and not level and re.fullmatch(rf"\W*(?:\d\W+)?(?:{_NOT_NOW})\b.{{0,25}}", title or "", re.I):
            is_one_line = bool(heading[4] or heading[6])
            level, has_text = None if is_one_line else depth, False
        elif not level:
            kept.append(line)
    return kept
