"""Aider's edit formats: a path on a line of its own, and under it a fenced file or a SEARCH/REPLACE block.

Aider takes any line above a fence for a path, follows it out of its folder, and cuts a file at an inner fence.
So it is handed only edits that were read here first.
"""

import re
from collections.abc import Sequence

from codeteam.store.workspace import is_safe_path
from codeteam.team.replies import without_reasoning
from codeteam.team.replies.plans import clean_path, is_file_name

_FENCE = re.compile(r"(`{3,})[ \t]*([^`]*)")
_DECORATION = re.compile(r"^(?:[#>*`\s-]|\d+[.)]\s|\w+:\s)+|(?:\s\(.*\)|[*`:\s])+$")
_COMMENT = re.compile(r"(?:#|//|<!--|/\*) *(.+?) *(?:-->|\*/)?")
_PLACEHOLDER = re.compile(r"filename\.\w+")
_BLOCK = re.compile(r"^<{5,9} SEARCH>? *\n(.*?)^={5,9} *\n(.*?)^>{5,9} REPLACE *$", re.M | re.S)
_MARKER = re.compile(r"<{5,9} SEARCH>?|={5,9}|>{5,9} REPLACE")

Fence = tuple[str, str]  # the lines that open and close a block


def read_listings(reply: str, wanted: Sequence[str] = ()) -> dict[str, str]:
    """The files whose blocks are closed, so a reply that was cut off still gives those that it finished."""
    lines = without_reasoning(reply.replace("\r\n", "\n")).split("\n")
    files: dict[str, str] = {}
    position = 0
    while position < len(lines) - 1:
        if _FENCE.fullmatch(lines[position]):
            outer = position
            position += 2 * _wraps_a_listing(lines, position)
            path = _path_of(lines, position, wanted)
            position += _is_doubled(lines, position, path or "")
            if (end := _closing_line(lines, position, path or "")) is None:
                break
            content = "\n".join(lines[position + 1 : end]).strip("\n")
            if path and (content or path.endswith("__init__.py")):
                files[path] = max(content + "\n", files.get(path, ""), key=len)  # a shorter one only quotes or runs it
            is_closed_twice = position > outer and lines[end + 1 : end + 2] == [_ticks(lines[outer])]
            position = end + is_closed_twice
        position += 1
    return files


def mend_path(line: str) -> str | None:
    """None for junk, and for a path that leaves the project."""
    quoted = re.findall(r"`([^`\s]+)`", line)
    path = clean_path(quoted[0] if len(quoted) == 1 and len(line.split()) <= 4 else _DECORATION.sub("", line))
    is_junk = " " in path or _PLACEHOLDER.fullmatch(path) or not is_file_name(path)
    return None if is_junk or not is_safe_path(path) else path


def write_listings(files: dict[str, str], fence: Fence) -> str:
    """Without any file that holds the fence itself."""
    whole = {path: it for path, it in files.items() if not any(line.startswith(fence) for line in it.splitlines())}
    return "\n".join(f"{path}\n{fence[0]}\n{content}{fence[1]}\n" for path, content in whole.items())


def read_blocks(reply: str, usual_path: str) -> list[tuple[str, str]]:
    """Each SEARCH/REPLACE block with its path. One that names none goes with the one before it."""
    text = without_reasoning(reply.replace("\r\n", "\n"))
    blocks, path, start = [], usual_path, 0
    for block in _BLOCK.finditer(text):
        above = [
            line for line in text[start : block.start()].split("\n") if line.strip() and not _FENCE.fullmatch(line)
        ]
        if above and (" " not in above[-1].strip() or mend_path(above[-1])):
            path = mend_path(above[-1]) or above[-1].strip()
        # Aider would take a marker inside for the start of another edit, to any path.
        if not any(_MARKER.fullmatch(line.strip()) for line in (block[1] + block[2]).splitlines()):
            blocks.append((path, f"<<<<<<< SEARCH\n{block[1]}=======\n{block[2]}>>>>>>> REPLACE\n"))
        start = block.end()
    return blocks


def _wraps_a_listing(lines: list[str], fence: int) -> bool:
    """A model that is shown a listing in a block gives its own in one: a fence, a path, and a longer fence."""
    path, inner = [*lines[fence + 1 : fence + 3], ""][:2]
    return mend_path(path) == path and _ticks(inner) > _ticks(lines[fence]) and bool(lines[fence + 3 :])


def _is_doubled(lines: list[str], fence: int, path: str) -> bool:
    """Whether the block is opened twice, as against empty: its code follows at once, and no other file's name."""
    second, after = [*lines[fence + 1 : fence + 3], ""][:2]
    is_own = path.endswith(".md") and second != lines[fence]
    has_code = bool(after.strip()) and not mend_path(after) and any(map(_ticks, lines[fence + 3 :]))
    return bool(_ticks(second)) and has_code and not is_own


def _ticks(line: str) -> str:
    """Those that make the line a fence."""
    return fence[1] if (fence := _FENCE.fullmatch(line)) else ""


def _path_of(lines: list[str], fence: int, wanted: Sequence[str]) -> str | None:
    """Models also name a file in a first comment, after the fence, in a sentence, or without its folder."""
    comment, above = _COMMENT.fullmatch(lines[fence + 1]), _line_above(lines, fence)
    plain = [mend_path(above), mend_path(comment[1]) if comment else None]
    for names in ([*filter(None, plain)], lines[fence].strip("`").replace(":", " ").split(), _in_sentence(above)):
        found = {it for it in wanted if it in names} or {it for it in wanted if it.rpartition("/")[2] in names}
        if len(found) == 1:
            return found.pop()
    return plain[0]


def _in_sentence(line: str) -> list[str]:
    return [clean_path(word.rstrip(".")) for word in re.split(r"[\s`*:,()'\"]+", line)]


def _line_above(lines: list[str], fence: int) -> str:
    return next((line for line in reversed(lines[max(fence - 2, 0) : fence]) if line.strip()), "")


def _closing_line(lines: list[str], start: int, path: str) -> int | None:
    fences = [at for at in range(start + 1, len(lines)) if _ticks(lines[at]) >= _ticks(lines[start])]
    while fences:
        at, *later = fences
        # In a document, a bare fence ends the file only if another file follows, or inner ones cannot pair up.
        opens_inner = path.endswith(".md") and len(later) >= 2 and not mend_path(_line_above(lines, later[0]))
        if not (lines[at].strip("` \t") or opens_inner):
            return at
        fences = later[1:]
    return None
