"""The start of a file as the plan implies it: imports, a signature, reading the input. Never any logic."""

from pathlib import PurePosixPath

from codeteam.spec.page import Page
from codeteam.team.openings.go import GoOpening
from codeteam.team.openings.node import NodeOpening
from codeteam.team.openings.outline import Opening, Outline
from codeteam.team.openings.page import PageOpening
from codeteam.team.openings.python import PythonOpening

__all__ = ["Outline", "opening_for"]

_BY_SUFFIX: dict[str, Opening] = {
    ".py": PythonOpening(),
    ".go": GoOpening(),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".ts"), NodeOpening()),
}


def opening_for(path: str, page: Page | None = None) -> Opening | None:
    if page and page.has(path):
        return PageOpening(page)
    return _BY_SUFFIX.get(PurePosixPath(path).suffix)
