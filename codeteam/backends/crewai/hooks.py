"""A CrewAI task's guardrail and callback, for one of the team's assignments."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar

from codeteam.team.assignment import Assignment, Complaint, Reply

A = TypeVar("A", bound=Assignment[Any], covariant=True)


class TaskHooks(Generic[A]):
    """The assignment is made when its task begins, so that it sees the files of the tasks before it."""

    reply: Reply  # the latest, as the model wrote it

    def __init__(self, title: str, begin: Callable[[], A], finish: Callable[[A, Any], object]) -> None:
        self.title = title
        self._begin = begin
        self._finish = finish
        self._result: Any = None

    @cached_property
    def assignment(self) -> A:
        return self._begin()

    def judge(self, output: object) -> tuple[bool, str]:
        """The guardrail. It passes the last try whatever it holds, since CrewAI would abort the whole crew."""
        assignment = self.assignment
        self._result = assignment.accept(self.reply)
        if isinstance(self._result, Complaint):
            if len(assignment.complaints) < assignment.tries:
                return False, "refused"
            self._result = assignment.fallback()
        return True, "done"

    def finish(self, output: object) -> None:
        """The callback."""
        self._finish(self.assignment, self._result)
