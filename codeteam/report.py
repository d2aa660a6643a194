"""What a check found. Reports are comparable, so that the best state of a project can be kept."""

import re
from typing import Literal

from pydantic import BaseModel

Status = Literal["verified", "failed", "error", "unverified", "interrupted"]
EXIT_CODES: dict[Status, int] = {"verified": 0, "failed": 1, "error": 2, "unverified": 3, "interrupted": 130}
Outcome = Literal["passed", "failed", "not tried"]
_CRASH = re.compile(r"fails: \W*(?:(?!Assertion)\w+Error\b|Cannot read|\S+ is not (?:a function|defined))")


class Problem(BaseModel, frozen=True):
    check: str
    # Only an error is a cause for repair. "unverified" is the reason why something could not be run.
    severity: Literal["error", "warning", "unverified"] = "error"
    file: str | None = None
    line: int | None = None
    message: str
    # Other files that may be at fault, likeliest first: a wrong output does not say which file computed it.
    suspects: list[str] = []
    # What an example should have printed, and what it did.
    expected: str | None = None
    actual: str | None = None

    def __hash__(self) -> int:
        return hash((self.check, self.file, self.line, self.message))

    @property
    def title(self) -> str:
        """Such as a test's name, without the numbers that an edit above it moves."""
        return re.sub(r"(?:line |:)\d+", "", self.message.partition("\n")[0])[:200]

    def public(self) -> dict[str, object]:
        """The keys that `--json` promises."""
        return self.model_dump(include={"check", "severity", "file", "line", "message"})

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.file and self.line else self.file
        return f"{place}: {self.message}" if place else self.message


class Check(BaseModel, frozen=True):
    name: str
    outcome: Literal["passed", "failed", "skipped"]
    detail: str = ""  # such as "2 of 3 examples"


class Evidence(BaseModel, frozen=True):
    quote: str  # a requirement, in the user's words
    outcome: Outcome
    detail: str = ""  # what was sent and what came back, or why nothing was


class Mend(BaseModel, frozen=True):
    file: str
    description: str


class Report(BaseModel):
    checks: list[Check] = []
    problems: list[Problem] = []
    evidence: list[Evidence] = []
    # The commands that ran well, as a user would type them, under "install", "build", "test" and "start".
    commands: dict[str, str] = {}
    screenshot: str = ""  # the file that shows the page
    # How many stages the project got through before the one that stopped it.
    progress: int = 0
    was_run: bool = True  # or else a stage before that stopped the check
    # Of the architect's own examples: "none" of several hold, or "enough" do, with different outputs.
    # In a change, whether the tester's own test passes.
    agreement: Literal["none", "unclear", "enough"] = "unclear"
    # Of a change: a digest of how the tests went, and how many of its versions have given the same.
    behaviour: str = ""
    votes: int = 0

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]

    @property
    def fails_only_assertions(self) -> bool:
        """Of the project's tests, which may expect what a change does away with."""
        is_crash = any(_CRASH.search(it.title) for it in self.errors)
        in_tests = all(it.check == "tests" and it.line is None for it in self.errors)
        return 0 < len(self.errors) <= 3 and in_tests and not is_crash

    @property
    def status(self) -> Status:
        if self.errors:
            return "failed"
        return "unverified" if any(problem.severity == "unverified" for problem in self.problems) else "verified"

    @property
    def rank(self) -> tuple[int, int, int]:
        """Higher is better. One syntax error that hides everything else ranks below three wrong answers."""
        return (["failed", "unverified", "verified"].index(self.status), self.progress, -len(self.errors))
