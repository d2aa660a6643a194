"""Turns a failed command into a problem that a user and a small model can act on."""

import re

from codeteam.report import Problem
from codeteam.spec import Spec

_NO_SERVICE = re.compile(
    r"ECONNREFUSED|connection refused|could not connect|can't connect|error \d+ connecting|ServerSelection"
    r"|buffering timed out|credentials|region (?:is missing|must)|specify a region|environment variable"
    r"|api[ _-]?key|(?-i:[A-Z_]+_(?:KEY|TOKEN|SECRET|URL|URI|PASSWORD|HOST))",
    re.I,
)
_NO_NETWORK = re.compile(
    r"ENOTFOUND|EAI_AGAIN|ENETUNREACH|fetch failed|name resolution|NameResolution|nodename nor servname"
    r"|name or service not known|network is unreachable|no such host|dial (?:tcp|udp)|could not resolve host",
    re.I,
)
_NO_DISPLAY = re.compile(r"no display name|couldn't connect to display|No module named '_?tkinter'|No available video")
_NO_TERMINAL = re.compile(r"curses\.error|termios\.error|setRawMode is not a function")


def excerpt(text: str, lines: int = 6, *, head: bool = False) -> str:
    """The last lines, or the first, each cut to a readable length."""
    every = [line.rstrip() for line in text.splitlines() if line.strip()]
    chosen = every[:lines] if head else every[-lines:]
    return "\n".join(line if len(line) <= 200 else f"{line[:200]}..." for line in chosen)


def obstacle(spec: Spec, output: str) -> str | None:
    """What a failure shows to be lacking in the sandbox rather than in the project."""
    if spec.services and (_NO_SERVICE.search(output) or _NO_NETWORK.search(output)):
        return f"it needs {' and '.join(spec.services)}, which a check cannot give it"
    if not spec.kind and _NO_NETWORK.search(output):
        return "it needs the internet, which checked code cannot reach"
    if not spec.kind and re.search(r"ECONNREFUSED|connection refused|ServerSelection", output, re.I):
        return "it needs a database or another service, which a check cannot give it"
    if _NO_DISPLAY.search(output) or _NO_TERMINAL.search(output):
        return "it needs a screen or a terminal, which a check cannot give it"
    return None


def unverified(check: str, what: str, reason: str) -> Problem:
    return Problem(check=check, severity="unverified", message=f"{what} could not be checked: {reason}.")
