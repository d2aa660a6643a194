"""Ruff's rules for code that cannot work, and its fixes. It only reads, so it needs no sandbox."""

import json
import re
import subprocess
from dataclasses import dataclass
from functools import lru_cache

from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped]

UNDEFINED, UNUSED_IMPORT = "F821", "F401"
FATAL = "F821,F823,F501,F502,F503,F505,F506,F507,F508,F509,F521,F524,F525,PLE0101,PLE0302,PLE1142"
_KEEP = "  # noqa: F401 keep"


@dataclass(frozen=True)
class Finding:
    rule: str
    line: int
    message: str


@lru_cache(maxsize=4096)
def findings(source: str, rules: str, target: str = "py313") -> list[Finding]:
    """Of these rules, and syntax errors. With no `target`, the syntax is that of the newest Python that ruff knows."""
    options = [f"--select={rules}", "--output-format=json", *[f"--target-version={target}"] * bool(target)]
    report = json.loads(_check(source, *options) or "[]")
    return [Finding(it["code"] or "", it["location"]["row"], it["message"].partition(". ")[0]) for it in report]


def without_unused_imports(source: str, spared: set[int]) -> str:
    """`spared` are the lines of the import statements that must stay."""
    lines = enumerate(source.split("\n"), 1)
    # Before any comment, which may be a noqa for other rules.
    marked = "\n".join(re.sub(r"(?= *#)|$", _KEEP * (number in spared), line, count=1) for number, line in lines)
    return _check(marked, f"--select={UNUSED_IMPORT}", "--fix-only").replace(_KEEP, "")


def _check(source: str, *options: str) -> str:
    command = [find_ruff_bin(), "check", *options, "--isolated", "--no-cache", "-"]
    return subprocess.run(command, input=source.encode(errors="replace"), env={}, capture_output=True).stdout.decode()
