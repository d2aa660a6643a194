"""Numbers a description's sentences, so that a model can point at one and never has to quote it."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

FENCE = re.compile(r"[ \t]*(?:```|~~~)[`~]*(\w*)")
_MARKER = re.compile(r"\s*(?:(?:[-*•+>]|\d+[.)]|#+) +)*")
_OPENS_ITS_OWN = re.compile(r"\s*(?:[-*•+] |\d+[.)] |#+ |\||[│├└]|[A-Z]{3,6} +/)")
_IS_STRUCTURE = re.compile(r"\s*(?:[\"']?[\w/{}$.-]+[\"']?:(?: |$)|[{}\[\]])")  # YAML or JSON
# After a short word, as in "e.g.", only a capital shows that a sentence has ended. What is quoted is passed over.
_END = re.compile(
    r"\"[^\"\n]*\"|`[^`\n]*`|(?P<end>(?:(?<=[^\s.]{4})|(?<=\w\.\w\w))[.!?]\)?\s+|(?<!\.\w)[.!?]\)?\s+(?=[A-ZÀ-Þ¿¡]))"
)
_WRAPPED_WIDTH = 60


def number_sentences(text: str, example_rows: Collection[int] = ()) -> tuple[str, list[str]]:
    """The text with `[1]` before its first sentence and so on, and the sentences, each on one line."""
    lines, sentences = text.split("\n"), list[str]()
    for rows in reversed(list(_blocks(lines, example_rows))):
        block = "\n".join(lines[rows.start : rows.stop])
        marker = _MARKER.match(block)
        is_code = FENCE.match(block) or (len(rows) > 2 and _IS_STRUCTURE.match(lines[rows.start + 1]))
        starts = [0 if is_code or not marker else marker.end()]
        starts += [it.end() for it in _END.finditer(block, starts[0]) if it["end"] and not is_code]
        for start, end in reversed(list(pairwise([*starts, len(block)]))):
            if re.search(r"\w", FENCE.sub("", sentence := block[start:end])) and not _is_title(block, sentence):
                sentences.insert(0, " ".join(FENCE.sub(" ", sentence).split()))
                block = block[:start] + "\0" + "\n" * bool(FENCE.match(sentence)) + block[start:]
        lines[rows.start : rows.stop] = [block]
    first, *rest = "\n".join(lines).split("\0")
    return first + "".join(f"[{number}] {part}" for number, part in enumerate(rest, 1)), sentences


def _is_title(block: str, sentence: str) -> bool:
    """A heading, a short label, or a comment between examples. It asks for nothing, unless it is a route."""
    is_heading = re.fullmatch(r"(?:\s*(?:```\w*|#+ .*))+", block)
    return bool(is_heading or re.fullmatch(r"\**\w+(?: \w+)?\**:\**", sentence.strip())) and "/" not in sentence


def _blocks(lines: list[str], example_rows: Collection[int]) -> Iterator[range]:
    """Runs of lines that belong together: a wrapped paragraph, an item of a list, or a piece of code."""
    start, is_fenced = 0, False
    for row, line in enumerate([*lines, ""]):
        is_gap = row in example_rows or row == len(lines) or not (line.strip() or is_fenced)
        if is_gap or not (is_fenced or (row > start and _goes_on(lines[row - 1], line))):
            if row > start:
                yield range(start, row)
            start = row + is_gap
        is_fenced ^= bool(FENCE.match(line))


def _goes_on(before: str, line: str) -> bool:
    if FENCE.match(line) or FENCE.match(before):
        return False
    if _IS_STRUCTURE.match(before.lstrip(" -")) and _IS_STRUCTURE.match(line.lstrip(" -")):
        return not line.lstrip(" -")[0].isupper()
    return not _OPENS_ITS_OWN.match(line) and (len(before) >= _WRAPPED_WIDTH or line.lstrip()[0].islower())
