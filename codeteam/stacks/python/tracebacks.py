"""Reads Python's tracebacks."""

import re

from codeteam.stacks.failures import excerpt
from codeteam.stacks.project import Project
from codeteam.stacks.stack import Crash

_TRACEBACK = "Traceback (most recent call last):"
_FRAME = re.compile(r'^[ |]*File "(?:\./)?([^"\n]+)", line (\d+)|^([^\s:]+\.py):(\d+): ', re.M)
_EXCEPTION = re.compile(r"^(?: *\| )?([A-Za-z_][\w.]*)(?::.*)?$", re.M)
_CHAINED = re.compile(r"(?:During handling of the above|The above exception was)[^\n]*\s*(?:\+ Exception Group )?$")
# Missing or odd input can raise these in a sound program.
_EXCUSABLE = re.compile(
    r"(?:EOF|Index|Key|Value|ZeroDivision|OS|IO|Permission|\w*NotFound|\w*Directory|\w*Decode|Statistics|Runtime|URL"
    r"|Assertion|Timeout|\w*Connect\w*|\w*Credentials|NoRegion|Validation|Tcl|Parse|EmptyData|gai|)[Ee]rror"
    r"|Exception|StopIteration|InvalidOperation|\w*Timeout"
)


def read_crash(project: Project, output: str) -> Crash | None:
    """The last exception, with the innermost place in the project that it or its causes passed through."""
    before, found, last = output.rpartition(_TRACEBACK)
    if not found or not (exception := _EXCEPTION.search(last)):
        return None
    cause = before.rpartition(_TRACEBACK)[2] if _CHAINED.search(before) else ""
    stack = frames(project, last[: exception.start()]) or frames(project, cause)
    file, line = stack[-1] if stack else (None, None)
    kind, code = exception[1].rpartition(".")[2], source_line(project, file, line)
    detail = re.findall(r"\A(?:\n  +\S.*|\n\w+(?=\n  +\S)){0,3}", last[exception.end() :])[0]
    message = excerpt(exception[0].lstrip(" |") + detail, 4, head=True) + f", in `{code}`" * bool(code)
    is_excused = _EXCUSABLE.fullmatch(kind) or code.startswith("raise ") or "onnect" in exception[0]
    is_bug = "tkinter" not in message and (kind == "ModuleNotFoundError" or not is_excused)
    return Crash(message, file, line, is_bug, tuple(dict.fromkeys(path for path, _ in stack[::-1] if path != file)))


def frames(project: Project, text: str) -> list[tuple[str, int]]:
    """Those in the project, the innermost last, as Python or pytest prints them."""
    found = ((it[1] or it[3], int(it[2] or it[4])) for it in _FRAME.finditer(text))
    return [(path, line) for path, line in found if path in project.texts]


def source_line(project: Project, file: str | None, line: int | None) -> str:
    return "".join(project.texts[file].split("\n")[line - 1 : line]).strip()[:120] if file and line else ""
