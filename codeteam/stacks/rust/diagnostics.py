"""Reads what cargo and rustc say of a build."""

import json
import re
from contextlib import suppress
from typing import Any

from codeteam.report import Problem
from codeteam.sandbox import Outcome
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.project import Project

_LACKING = re.compile(r"linker `.*` not found|requires rustc|edition\d+` is required|lock file version|pkg-config")


def cargo_messages(outcome: Outcome) -> list[dict[str, Any]]:
    messages = []
    for line in re.findall(r'^\{"reason":.*', outcome.stdout, re.M):
        with suppress(ValueError):
            messages.append(json.loads(line))
    return messages


def compiler_errors(project: Project, check: str, outcome: Outcome) -> list[Problem]:
    """Each with its label and the compiler's first suggestion, and none of the drawing round them."""
    problems = []
    for error in (it["message"] for it in cargo_messages(outcome) if it["reason"] == "compiler-message"):
        span = next((it for it in error["spans"] if it["is_primary"]), None)
        while span and span["file_name"] not in project.texts:  # inside a macro
            span = span["expansion"] and span["expansion"]["span"]
        if error["level"] == "error" and span:
            helps = [
                it["message"]
                + "".join(f": {_suggested(fix)}" for fix in it["spans"][:1] if fix["suggested_replacement"])
                for it in error["children"]
                if it["level"] == "help" and not re.search("\n|but with different arguments", it["message"])
            ]
            message = "; ".join(filter(None, [error["message"], span["label"], *helps[:1]]))[:400]
            problems.append(Problem(check=check, file=span["file_name"], line=span["line_start"], message=message))
    return problems


def _suggested(span: dict[str, Any]) -> str:
    """The line as it should be. A lone `&` would tell a small model nothing."""
    new, lines = span["suggested_replacement"], span["text"]
    if len(lines) == 1 and "\n" not in new:
        new = lines[0]["text"][: span["column_start"] - 1] + new + lines[0]["text"][span["column_end"] - 1 :]
    return f"`{' '.join(new.split())}`"


def cargo_failure(check: str, outcome: Outcome, file: str) -> Problem:
    said = "\n".join(
        [outcome.stderr, *(str(it.get("message", {}).get("message", "")) for it in cargo_messages(outcome))]
    )
    if lack := next(filter(_LACKING.search, said.splitlines()), None):
        return unverified(check, "The project", f"this machine's toolchain will not do ({lack.strip()[:200]})")
    return Problem(
        check=check, file=file, message=f"cargo {outcome.breach or 'failed: ' + excerpt(said, 5, head=True)}"
    )
