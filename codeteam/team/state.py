"""All that a run has to remember besides its files. LangGraph stores it after every step."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from codeteam.plan import Plan
from codeteam.report import Dispute, Problem, Report
from codeteam.scenario import Action, Proposal, Ruling
from codeteam.spec import Reading
from codeteam.store.workspace import Snapshot
from codeteam.team.changes.progress import Progress
from codeteam.team.coder import Task

STATE_VERSION = 3


class State(BaseModel):
    version: int = STATE_VERSION

    # The spec.
    comments: list[str] = []  # the user's, which count as part of the description
    reading: Reading | None = None
    is_agreed: bool = False  # the user has seen the assumptions
    acceptance: str = ""  # the text of acceptance.toml, where the user has edited it
    proposals: list[Proposal] = []
    asked_for: list[str] = []  # a sentence, each time that the tester was asked for its scenario
    put_to_user: list[str] = []  # the scenarios whose disputes the user has seen

    # The work.
    plan: Plan | None = None
    plan_accepted: bool = False
    plan_comment: str = ""  # the user's, until it is acted on
    given_up: list[str] = []  # drafts for which no reply could be used
    requested: list[Task] = []  # by the user or the reviewer, and still to do
    tries: list[Task] = []  # repairs since the last gain
    iterations: int = 0
    change: Progress = Progress()  # where the project exists already

    # The last check, which is of the best state so far.
    report: Report = Report()
    files: Snapshot = {}
    spec_digest: str = ""
    rewritten: Snapshot = {}  # by repairs since then
    setback: str = ""  # what the last repair broke, if it was taken back for that
    findings: list[Problem] = []
    reviews: int = 0
    # The digest that the files had when they were last seen by the user, and reviewed.
    consulted: str = ""
    reviewed: str = ""

    def but(self, **changes: object) -> "State":
        return self.model_copy(update=changes)

    def with_setback(self, task: Task) -> Task:
        """Shown only the same file and faults, a model would make the same edit again."""
        is_next = self.tries and self.tries[-1].path == task.path and task.mode != "fresh"
        is_again = any(it.path == task.path for it in self.tries)
        return task.model_copy(update={"is_again": is_again, "setback": self.setback if is_next else ""})

    def with_ruling(self, dispute: Dispute, ruling: Ruling, step: Action | None = None) -> "State":
        """`step` takes the place of the one in dispute."""

        def ruled(proposal: Proposal) -> Proposal:
            steps = [step if step and at == dispute.step else it for at, it in enumerate(proposal.scenario.checks)]
            scenario = proposal.scenario.model_copy(update={"checks": steps})
            return Proposal(scenario=scenario, rulings=proposal.rulings | {dispute.step: ruling})

        return self.but(proposals=[ruled(it) if it.scenario.name == dispute.scenario else it for it in self.proposals])


def migrated(stored: Mapping[str, Any]) -> State:
    """A thread of version 1 or 2 keeps its plan, its files and the user's words. The tester reads anew."""
    return State(
        comments=stored.get("corrections", []),
        acceptance=stored.get("acceptance", ""),
        plan=stored.get("plan"),
        is_agreed=bool(stored.get("plan")),
        plan_accepted=stored.get("plan_accepted", False),
        plan_comment=stored.get("comment", ""),
        requested=[request(it["path"], it["note"]) for it in stored.get("revisions", [])],
    )


def request(path: str, words: str) -> Task:
    return Task(path=path, mode="repair", problems=(Problem(check="feedback", file=path, message=words),))
