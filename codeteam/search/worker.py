"""How the team's assignments reach a model. A script overrides what its framework does in its own way."""

from collections.abc import Sequence
from functools import partial
from typing import TypeVar

from codeteam.plan import Plan
from codeteam.report import Report
from codeteam.run import Run
from codeteam.team.assignment import Assignment
from codeteam.team.calls import ask
from codeteam.team.coder import Coder
from codeteam.team.tasks import Task

T = TypeVar("T")


class Worker:
    most_reviews = 2
    reviews_failures = False

    def __init__(self, run: Run) -> None:
        self.run = run

    def complete(self, assignment: Assignment[T]) -> T:
        return assignment.complete(partial(ask, self.run))

    def write(self, coder: Coder) -> None:
        coder.store(self.complete(coder))

    def edit_natively(self, plan: Plan, task: Task, report: Report) -> bool:
        """Whether the framework has done the task in its own way. If not, it is put in the shared prompts."""
        return False

    def draft(self, plan: Plan, tasks: Sequence[Task]) -> tuple[Plan, Sequence[Task]]:
        """Takes on the first tasks, as many as suits it, and returns those. The plan may come back with more files."""
        self.write(Coder(self.run, plan, tasks[0]))
        return plan, tasks[:1]
