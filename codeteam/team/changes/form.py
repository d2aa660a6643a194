"""A model retypes what it was not asked about. Those lines get their bytes back, and new ones the file's form."""

import re
import unicodedata
from collections import Counter
from difflib import SequenceMatcher
from itertools import pairwise

from codeteam.spec.languages import LANGUAGES, language_of
from codeteam.stacks import stack_of
from codeteam.stacks.parts import lines_of
from codeteam.stacks.stack import Stack

_BOM = "\ufeff"
_PLAIN = str.maketrans("‘’‚‛“”„‟«»‐‑‒–—―−", "''''" + '""""""' + "-------", "\u200b\u200c\u200d\u2060\ufe0f\ufeff\u00ad")


def indented_like(source: str, reply: str) -> str:
    """The reply with the file's own step of indentation, read in whichever way gives most of the file's lines."""
    own, lines = lines_of(source), reply.split("\n")
    if not (step := _step(own)):
        return reply
    known = set(own)

    def converted(unit: str) -> list[str]:
        def stepped(line: str) -> str:
            return re.sub(f"^(?:{unit})+", lambda margin: step * (len(margin[0]) // len(unit)), line)

        return [it if it in known and unit[0] != step[0] else stepped(it) for it in lines]

    given = _step(lines)
    versions = [converted(it) for it in dict.fromkeys(["    ", given or "\t", "  ", "\t"]) if it[0] == (given or it)[0]]
    versions.insert(len(versions) if given and given[0] != step[0] else 0, lines)  # of equals, the first wins
    return "\n".join(max(versions, key=lambda version: sum(it in known for it in version)))


def in_form_of(path: str, source: str, edited: str, *, may_retype: bool = False) -> str:
    """With `may_retype`, only the line ends and the byte order mark are the file's."""
    if not source.strip():
        return edited
    rows = re.findall(r"[^\n]*\n|[^\n]+", source.removeprefix(_BOM))
    end = "\r\n" if source.count("\r\n") * 2 > source.count("\n") else "\n"
    rows[-1] += end * (not rows[-1].endswith("\n"))
    old, new = [re.sub(r"\r?\n\Z", "", it) for it in rows], lines_of(edited)
    new = new if new[-1] else new[:-1]
    key = str if may_retype else _plain
    matcher = SequenceMatcher(None, [key(it) for it in old], [key(it) for it in new], autojunk=False)
    kept: list[str] = []
    for deed, start, stop, first, last in matcher.get_opcodes():
        if deed == "equal" or (deed == "delete" and not may_retype and _are_remarks(path, old[start:stop])):
            kept += rows[start:stop]
        elif stop - start == last - first and not may_retype:
            kept += [_respelt(*pair) + end for pair in zip(old[start:stop], new[first:last], strict=True)]
        else:
            kept += [line + end for line in new[first:last]]
    text = _BOM * source.startswith(_BOM) + "".join(kept)
    return text if source.endswith("\n") else re.sub(r"\r?\n\Z", "", text)


def _step(lines: list[str]) -> str:
    margins = [line[: len(line) - len(line.lstrip(" \t"))] for line in lines if line.strip()]
    if sum(it.startswith("\t") for it in margins) > sum(it.startswith("  ") for it in margins):
        return "\t"
    steps = Counter(len(after) - len(before) for before, after in pairwise(["", *margins]))
    return " " * max((it for it in steps if it > 1), key=lambda it: (steps[it], -it), default=0)


def _plain(line: str) -> str:
    return unicodedata.normalize("NFKC", line.translate(_PLAIN)).rstrip()


def _respelt(old: str, new: str) -> str:
    """In a line that did change, a character that was only flattened comes back."""
    if old.isascii():
        return new
    return "".join(
        old[start:stop] if _plain(f"{old[start:stop]}.") == f"{new[first:last]}." else new[first:last]
        for _, start, stop, first, last in SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    )


def _are_remarks(path: str, lines: list[str]) -> bool:
    language = LANGUAGES.get(language_of(path) or "")
    openings = (language.comment or (stack_of(path) or Stack).comment,) if language else ()
    return all(not it.strip() or it.strip().startswith(openings) for it in lines)
