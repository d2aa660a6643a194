"""The parts of a description that ask for nothing: what is out of scope, what is for later, and illustrations."""

import re

# Anywhere in a heading.
_NOT_NOW = re.compile(
    r"\b(?:out[- ]of[- ]scope|non-?goals?|won't|nice[- ]to[- ]haves?|next (?:steps|version|phase|release)"
    r"|(?:future|later|roadmap|backlog|futuro)(?=\W*$| work| ideas| features)|(?:phase|fase) (?:[2-9]|two|dos)"
    r"|fuera del? (?:alcance|[aá]mbito)|m[aá]s adelante|(?:mejoras|ideas) futuras"
    r"|(?:not|no) (?:\w+ ){0,2}(?:scope|now|yet|version|release|v\d|ahora|todav[ií]a|versi[oó]n))\b"
    r"|^\W*(?:not (?:required|needed|wanted|included)|no (?:incluidos?|hace falta))\W*$",
    re.I,
)
_HEADING = re.compile(r"\s*(?:(#{1,6}) +(.+)|\*\*([^*]+)\*\*:?(.*)|([^\W\d][^:.`/]{0,40}):(?: +(.*))?)")
_UNDERLINE = re.compile(r"\s*(?:={3,}|-{3,})")
_ITEM = re.compile(r"\s+\S|[-*•|]|\d+[.)] ")
_LINK = re.compile(r"!?\[([^\[\]\n]*)\]\([^()\s]*\)")
_SENTENCE = re.compile(r"(?:[^.!?;\n]|[.!?](?=\S)|\n(?=[a-z]))+[.!?;]?")
_PUT_OFF = re.compile(
    r"(?:\b(?:will|(?:we|I) (?:may|might)|can wait)|'ll)\b.{0,60}"
    r"\b(?:later(?! (?:with|by|through|using)\b)|eventually|one day)\b"
    r"|^\W*(?:later|eventually|one day|in (?:the )?future)\b.{0,20}(?:\b(?:will|may|might)|'ll)\b"
    r"|\b(?:is|are) (?:out of scope|for later|not needed\W*$)|\b(?:future|later) (?:version|release|phase)"
    r"|\w(?:r[aá]n?|ré|remos)\b.{0,60}m[aá]s adelante|^\W*(?:m[aá]s adelante|en el futuro)|fuera del? alcance",
    re.I | re.S,
)
_ILLUSTRATION = re.compile(
    r"\b(?:e\.g\.|for (?:example|instance)|such as|(?<!'d )(?<!would )like|por ejemplo|p\. ?ej\.)[,:]? "
    r"(?:[^.;()\n]|\.(?=\w)){0,40}$",
    re.I,
)


def without_asides(prose: str) -> str:
    """Of a Markdown link, only the label stays."""
    text = _LINK.sub(r"\1", prose)
    return _SENTENCE.sub(lambda sentence: "" if _PUT_OFF.search(sentence[0]) else sentence[0], text)


def is_illustration(text: str, position: int) -> bool:
    return bool(_ILLUSTRATION.search(text[max(0, position - 80) : position]))


def in_scope(description: str) -> str:
    """A section ends at the next heading of its level. One under a mere label ends with its list or paragraph."""
    lines, is_fenced = description.split("\n"), False
    kept: list[str] = []
    level, has_text = None, False  # of the section that is being left out; 7 for a label
    for before, line, after in zip(["", *lines], lines, [*lines[1:], ""], strict=False):
        is_fenced ^= line.lstrip().startswith(("```", "~~~"))
        heading = (
            None if is_fenced else _HEADING.fullmatch(f"## {line}" if line and _UNDERLINE.fullmatch(after) else line)
        )
        depth = len(heading[1] or "#" * 7) if heading else 8
        is_new_paragraph = has_text and line and not before and not _ITEM.match(line)
        if level and ((depth <= level and not _ITEM.match(line)) or (level == 7 and is_new_paragraph)):
            level = None
        has_text |= bool(line)
        title = heading and (heading[2] or heading[3] or heading[5])
        if heading and not level and len(title or "") < 60 and _NOT_NOW.search(title or ""):
            is_one_line = bool(heading[4] or heading[6])
            level, has_text = None if is_one_line else depth, False
        elif not level:
            kept.append(line)
    return "\n".join(kept)
