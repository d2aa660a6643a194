"""What a new version of a file owes to the old one."""

import re
from difflib import SequenceMatcher
from itertools import pairwise

from codeteam.team.assignment import Complaint

_DEFINITION = re.compile(
    r"^\s*(?:export\s+)?(?:default\s+)?(?:async\s+)?(?:def|class|function|interface|func(?: \([^)]*\))?)\s+(\w+)"
    r"|^(?:export\s+)?(?:const|let|var|type|enum)\s+(\w+)|^([A-Z_][A-Z0-9_]*)\s*[:=]"
    r"|\.((?:get|post|put|patch|delete|route|HandleFunc)\(\s*[\"'][^\"']*/[^\"']*)",
    re.M,
)
_COMMENT = re.compile(r"^\s*(?:#|//) *(\S.*?)\s*$", re.M)
_TEST = re.compile(r"^\s*(?:(?:async )?def test|func Test|(?:it|test)\()", re.M)
_VALUE = re.compile(r"\"[^\"\n]*\"|'[^'\n]*'|-?\b\d[\d.]*|\b(?:[Tt]rue|[Ff]alse)\b")
_REMOVAL = re.compile(
    r"\b(?:remov|(?!(?-i:DELETE) /)delet|drop(?!down)|renam|replac|rewrit|refactor|move\b|split|extract|simplif"
    r"|elimin|borr|quita|renombr|reemplaz|sustitu|reescrib|muev|mover|divid|extra[ei])",
    re.I,
)


def asks_for_removal(request: str) -> bool:
    return bool(_REMOVAL.search(request))


def check_tests_are_kept(old: str, new: str) -> None:
    if len(_TEST.findall(new)) < len(_TEST.findall(old)):
        raise Complaint(f"it drops tests; keep all {len(_TEST.findall(old))}")


def check_only_values_differ(old: str, new: str) -> None:
    if _VALUE.sub("0", old).split() != _VALUE.sub("0", new).split():
        raise Complaint("it changes more than the expected values")


def kept_faithful(old: str, new: str, request: str) -> str:
    """The new version as it is stored. Raises Complaint."""
    new = _with_comments_of(old, new, request)
    _check_nothing_is_lost(old, new, request)
    return _with_line_ends_of(old, new)


def _check_nothing_is_lost(old: str, new: str, request: str) -> None:
    """A definition may go only where the request asks to remove something and speaks of it."""
    may_remove = asks_for_removal(request)
    spoken = set(words(request))
    lost = [name for name in _definitions(old) - _definitions(new) if not (may_remove and spoken & set(words(name)))]
    if lost:
        raise Complaint(f"it drops {', '.join(sorted(lost)[:8])}, which must stay")
    if may_remove and _definitions(old):
        return
    if not may_remove and (comments := _lost_comments(old, new, request)):
        raise Complaint(f"it drops the comment {comments[0]!r}, which must stay")
    old_lines, new_lines = ({"".join(line.split()) for line in text.splitlines()} for text in (old, new))
    # With no definitions to go by, as in a style sheet, a removal may take some lines round those that it names.
    excused = 6 * sum(bool(spoken & set(words(line))) for line in old_lines - new_lines) * may_remove
    if len(old_lines - new_lines) > max(len(new_lines - old_lines) + 3 + excused, len(old_lines) // 10):
        raise Complaint("it drops lines that have nothing to do with the change; keep them all")


def _with_comments_of(old: str, new: str, request: str) -> str:
    """Models drop comments as they copy. Each goes back above its line, where that line is still there just once."""
    lost = set() if asks_for_removal(request) else set(_lost_comments(old, new, request))
    lines = new.split("\n")
    old_lines = [line.strip() for line in old.removeprefix("\ufeff").split("\n") if line.strip()]
    # Upwards, so that a comment that is back can carry the one above it.
    for below, line in pairwise(reversed(old_lines)):
        if lost.isdisjoint(_COMMENT.findall(line)) or line.startswith("#!"):
            continue
        places = [number for number, other in enumerate(lines) if other.strip() == below]
        if len(places) == 1:
            lines.insert(places[0], lines[places[0]].partition(below)[0] + line)
    return "\n".join(lines)


def _with_line_ends_of(old: str, new: str) -> str:
    """A line that stays keeps its bytes, and a new one gets the usual end, so that a diff shows only the change."""
    mark = "\ufeff" if old.startswith("\ufeff") else ""
    text = new.removeprefix("\ufeff").replace("\r\n", "\n")
    if "\r\n" not in old:
        return mark + text
    kept, (*lines, last) = old.removeprefix(mark).split("\n")[:-1], text.split("\n")
    ended = [line + "\r" * (2 * old.count("\r\n") > old.count("\n")) for line in lines]
    for there, here, size in SequenceMatcher(None, [it.removesuffix("\r") for it in kept], lines).get_matching_blocks():
        ended[here : here + size] = kept[there : there + size]
    return mark + "\n".join([*ended, last])


def words(text: str) -> list[str]:
    """Words of four letters or more, also from inside identifiers, without a plural's s."""
    found = re.findall(r"[^\W\d_]{4,}", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).lower())
    return [word.removesuffix("s") for word in found] or [text.lower()]


def _lost_comments(old: str, new: str, request: str) -> list[str]:
    spoken = set(words(request))
    comments = _COMMENT.findall(old.removeprefix("\ufeff"))
    unspaced = "".join(new.split())
    return [it for it in comments if "".join(it.split()) not in unspaced and not spoken & set(words(it))]


def _definitions(source: str) -> set[str]:
    return {"".join(groups).replace('"', "'") for groups in _DEFINITION.findall(source.removeprefix("\ufeff"))}
