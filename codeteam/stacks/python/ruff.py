"""Ruff's rules for code that cannot work, its fixes and its formatter. It only reads, so it needs no sandbox."""

import json
import re
import subprocess
from dataclasses import dataclass
from functools import lru_cache

from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped]

UNDEFINED, UNUSED_IMPORT = "F821", "F401"
_FATAL = "F821,F823,F501,F502,F503,F505,F506,F507,F508,F509,F521,F524,F525,PLE0101,PLE0302,PLE1142"
_KEEP = "  # noqa: F401 keep"


@dataclass(frozen=True)
class Finding:
    rule: str
    line: int
    message: str


@lru_cache(maxsize=4096)
def findings(source: str) -> list[Finding]:
    """Of the fatal rules, and unused imports."""
    rules = f"{_FATAL},{UNUSED_IMPORT}"
    report = json.loads(_check(source, f"--select={rules}", "--output-format=json") or "[]")
    known = (it for it in report if it["code"] in rules.split(","))
    return [Finding(it["code"], it["location"]["row"], it["message"].partition(". ")[0]) for it in known]


def without_unused_imports(source: str, spared: set[int]) -> str:
    """`spared` are the lines of the import statements that must stay."""
    lines = enumerate(source.split("\n"), 1)
    # Before any comment, which may be a noqa for other rules.
    marked = "\n".join(re.sub(r"(?= *#)|$", _KEEP * (number in spared), line, count=1) for number, line in lines)
    return _check(marked, f"--select={UNUSED_IMPORT}", "--fix-only").replace(_KEEP, "")


def tidied(source: str, own_modules: list[str]) -> str:
    """With its imports in order, and no variable that is only returned."""
    own = f"--config=lint.isort.known-first-party={own_modules!r}"
    return _check(source, "--select=I,RET504", "--fix-only", "--unsafe-fixes", own) or source


def formatted(source: str) -> str:
    return _run(source, "format", "--line-length=100") or source


def _check(source: str, *options: str) -> str:
    return _run(source, "check", *options)


def _run(source: str, *arguments: str) -> str:
    command = [find_ruff_bin(), *arguments, "--isolated", "--no-cache", "--target-version=py313", "-"]
    return subprocess.run(command, input=source.encode(), env={}, capture_output=True).stdout.decode()
