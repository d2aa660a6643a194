"""Aider's format for whole files: a path on a line of its own, and a fenced block under it.

Aider takes any line above a fence for a path, follows it out of its folder, and cuts a file at an inner fence.
So it is handed only listings that were read here first.
"""

import re

from codeteam.store.workspace import is_safe_path
from codeteam.team.replies import without_reasoning
from codeteam.team.replies.plans import clean_path, is_file_name

_FENCE = re.compile(r"(`{3,})[ \t]*([^`]*)")
_DECORATION = re.compile(r"^(?:[#>*`\s-]|\d+[.)]\s|(?:file(?:name)?|path|archivo)\s*:)+|(?:\s\(.*\)|[*`:\s])+$", re.I)
_PLACEHOLDER = re.compile(r"filename\.\w+")


def read_listings(reply: str) -> dict[str, str]:
    """The files whose blocks are closed, so a reply that was cut off still gives those that it finished."""
    lines = without_reasoning(reply.replace("\r\n", "\n")).split("\n")
    files: dict[str, str] = {}
    position = 0
    while position < len(lines):
        if _FENCE.fullmatch(lines[position]):
            if (end := _closing_line(lines, position)) is None:
                break
            if (path := _path_above(lines, position)) and (content := "\n".join(lines[position + 1 : end]).strip("\n")):
                files[path] = content + "\n"
            position = end
        position += 1
    return files


def mend_path(line: str) -> str | None:
    """None for junk, and for a path that leaves the project."""
    quoted = re.findall(r"`([^`\s]+)`", line)
    path = clean_path(quoted[0] if len(quoted) == 1 and len(line.split()) <= 4 else _DECORATION.sub("", line))
    is_junk = " " in path or _PLACEHOLDER.fullmatch(path) or not is_file_name(path)
    return None if is_junk or not is_safe_path(path) else path


def write_listings(files: dict[str, str], fence: str) -> str:
    """Without any file that holds the fence itself."""
    whole = {path: content for path, content in files.items() if f"\n{fence}" not in f"\n{content}"}
    return "\n".join(f"{path}\n{fence}\n{content}{fence}\n" for path, content in whole.items())


def _path_above(lines: list[str], fence: int) -> str | None:
    above = [line for line in lines[max(fence - 2, 0) : fence] if line.strip()]
    return mend_path(above[-1]) if above else None


def _closing_line(lines: list[str], start: int) -> int | None:
    ticks = re.split(r"[^`]", lines[start])[0]
    fences = [at for at in range(start + 1, len(lines)) if _FENCE.fullmatch(lines[at]) and lines[at].startswith(ticks)]
    is_document = (_path_above(lines, start) or "").endswith(".md")
    while fences:
        at, *later = fences
        # In a document, a bare fence ends the file only if another file follows, or inner ones cannot pair up.
        opens_inner = is_document and len(later) >= 2 and not _path_above(lines, later[0])
        if not (lines[at].strip("` \t") or opens_inner):
            return at
        fences = later[1:]
    return None
