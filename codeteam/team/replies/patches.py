"""A reply that edits a file, as SEARCH/REPLACE blocks or as a unified diff, in place of giving it whole."""

import re

from codeteam.team.assignment import Complaint
from codeteam.team.replies.markers import without_turn_marks

_BLOCK = re.compile(r"^<{5,9} ?SEARCH *\n(.*?)^={5,9} *\n(.*?)^>{5,9} ?REPLACE *$", re.M | re.S)
_HUNK = re.compile(r"^@@ .*@@.*\n((?:(?!--- \S+.*\n\+\+\+ )(?:[ +\\-].*)?\n)*)", re.M)
_MARK = re.compile(r"^(?:<{5,9} ?SEARCH *|>{5,9} ?REPLACE *|@@ (?:-\d[\d,]* \+\d[\d,]*|\.\.\.) @@.*)$", re.M)

Edit = tuple[list[str], list[str]]  # the lines to find, and those that take their place


def is_patch(text: str, path: str, original: str = "") -> bool:
    """A document may show one, and a file that had one before may keep it."""
    is_about_patches = path.endswith((".patch", ".diff")) or _MARK.search(original)
    mark = _MARK.search(text.replace("\r\n", "\n"))
    return bool(mark and not is_about_patches and not (path.endswith(".md") and "```" in text[: mark.start()]))


def apply_patch(reply: str, source: str) -> str:
    """Line numbers are ignored, as models cannot count. Raises Complaint."""
    reply = without_turn_marks(reply.replace("\r\n", "\n")) + "\n"
    lines = source.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")
    edits = [(old.split("\n")[:-1], new.split("\n")[:-1]) for old, new in _BLOCK.findall(reply)]
    if not (edits := edits or [_edit_of(hunk) for hunk in _HUNK.findall(reply)]):
        raise Complaint("it is an unfinished patch; give the whole file")
    for old, new in edits:
        start = _place(old, lines) if old else len(lines) - (not lines[-1])
        lines[start : start + len(old)] = new
    return "\n".join(lines)


def _edit_of(hunk: str) -> Edit:
    lines = [line for line in hunk.rstrip("\n").split("\n") if not line.startswith("\\")]
    return [line[1:] for line in lines if line[:1] != "+"], [line[1:] for line in lines if line[:1] != "-"]


def _place(old: list[str], lines: list[str]) -> int:
    wanted, given = [line.rstrip() for line in old], [line.rstrip() for line in lines]
    places = [at for at, line in enumerate(given) if line == wanted[0] and given[at : at + len(wanted)] == wanted]
    if len(places) != 1:
        where = "in more than one place" if places else "not in the file as you gave them"
        raise Complaint(f"the lines from `{old[0].strip()[:80]}` on are {where}; give the whole file")
    return places[0]
