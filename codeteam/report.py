"""What a check found. Reports are comparable, so that the best state of a project can be kept."""

import re
from typing import Literal

from pydantic import BaseModel

from codeteam.scenario import Action, Ruling

Status = Literal["verified", "failed", "error", "unverified", "interrupted"]
EXIT_CODES: dict[Status, int] = {"verified": 0, "failed": 1, "error": 2, "unverified": 3, "interrupted": 130}
Outcome = Literal["passed", "failed", "not tried"]


class Problem(BaseModel, frozen=True):
    check: str
    # "unverified" is the reason why something could not be run, or is not known to be right.
    severity: Literal["error", "warning", "unverified"] = "error"
    file: str | None = None
    line: int | None = None
    message: str
    # Other files that may be at fault, likeliest first: a wrong output does not say which file computed it.
    suspects: list[str] = []
    is_repairable: bool = False  # the coder is asked to fix it, as for an error, though it fails nothing
    step: tuple[str, int | None] | None = None  # the scenario that gave a wrong answer, and at which of its steps
    missing_file: str | None = None  # that `file` imports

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


class Dispute(BaseModel, frozen=True):
    """A step of the tester's at which the code gave another answer."""

    scenario: str  # its name
    step: int
    quote: str
    before: list[str]  # what had been done to the project, with its answers
    sent: str
    # The two answers, in the same form, so that neither shows whose it is.
    expected: str
    given: str
    as_given: Action  # the step, had it expected what the code gave
    exchange: str = ""  # what was sent, and all of the answer
    ruling: Ruling | None = None

    @property
    def identity(self) -> tuple[str, int, str]:
        """The same in two checks where the same step got the same answer."""
        return self.scenario, self.step, self.given

    @property
    def question(self) -> tuple[str, ...]:
        """What the reviewer is to decide. A tester that repeats a step puts the same one in several scenarios."""
        return *self.before, self.sent, self.expected, self.given


class Report(BaseModel):
    checks: list[Check] = []
    problems: list[Problem] = []
    evidence: list[Evidence] = []
    disputes: list[Dispute] = []
    passed: list[str] = []  # the names of scenarios
    # The commands that ran well, as a user would type them, under "install", "build", "test" and "start".
    commands: dict[str, str] = {}
    exchanges: list[str] = []  # one that went well for each route or command, as at a terminal
    data_files: list[str] = []  # that the project made as it ran
    screenshot: str = ""  # the file that shows the page
    progress: int = 0  # how many stages the project got through, and how much then passed
    was_run: bool = True  # or else a stage before that stopped the check
    answer: str = ""  # where the request was a question

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == "error"]

    @property
    def faults(self) -> list[Problem]:
        """What the coder is asked to fix."""
        return [problem for problem in self.problems if problem.severity == "error" or problem.is_repairable]

    @property
    def status(self) -> Status:
        if self.errors:
            return "failed"
        return "unverified" if any(problem.severity == "unverified" for problem in self.problems) else "verified"

    @property
    def rank(self) -> tuple[int, int, int]:
        """Higher is better. One syntax error that hides everything else ranks below three wrong answers.

        And so does a project that has no errors only because it can no longer be run.
        """
        return (not self.errors and self.was_run, self.progress, -len(self.faults))

    def with_problems(self, problems: list[Problem]) -> "Report":
        return self.model_copy(update={"problems": [*self.problems, *problems]})
