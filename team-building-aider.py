#!/usr/bin/env python3
"""A wrapper over the real Aider CLI.

aider --architect:           architect --> editor --> check
                                             ^          |
aider, for a unit or a file:                 +----------+  a stub, a missing file, or one that a check blames
"""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TypeVar

from codeteam.backends.aider.chat import Aider, Chat
from codeteam.backends.aider.editor import MOST_AT_ONCE, Editor
from codeteam.cli.launch import Pipeline, launch
from codeteam.plan import Plan, PlannedFile
from codeteam.run import Run
from codeteam.search.steps import Steps
from codeteam.search.worker import Worker
from codeteam.store.journal import Planned
from codeteam.team.assignment import Assignment
from codeteam.team.coder import Coder
from codeteam.team.tasks import Task

T = TypeVar("T")


def work(run: Run) -> None:
    with ExitStack() as chats:
        Steps(Chats(run, chats)).finish()


class Chats(Worker):
    """A chat for each piece of work, except that the architect's goes on with the first edit."""

    most_reviews = 0

    def __init__(self, run: Run, chats: ExitStack) -> None:
        super().__init__(run)
        self._aider = Aider(run)
        self._chats = chats
        self._open: Chat | None = None
        self._batched: set[str] = set()

    def complete(self, assignment: Assignment[T]) -> T:
        if assignment.role == "tester":
            return super().complete(assignment)  # a form is no edit
        if assignment.role == "architect":
            self._chats.close()
            self._open, self._batched = self._chats.enter_context(self._aider.chat()), set()
            return assignment.complete(self._open.ask)
        with self._chat() as chat:
            return assignment.complete(chat.ask)

    def write(self, coder: Coder) -> None:
        with self._chat() as chat:
            content = coder.complete(chat.ask)
            coder.store(chat.apply({} if content is None else {coder.subject: content}).get(coder.subject))

    def draft(self, plan: Plan, tasks: Sequence[Task]) -> tuple[Plan, Sequence[Task]]:
        """Many files in one reply. Any that it leaves out are then asked for one at a time."""
        run = self.run
        batch = [task.path for task in tasks if task.path not in self._batched][:MOST_AT_ONCE]
        # A small model cannot keep several files apart, and each file of the user's needs a prompt that shows it.
        if not batch or run.original or run.model("coder").is_small:
            return super().draft(plan, tasks)
        self._batched.update(batch)
        with self._chat() as chat:
            files = chat.apply(Editor(run, plan, batch).complete(chat.ask))
        if added := [PlannedFile(path=path) for path in files if path not in plan.paths]:
            plan = plan.model_copy(update={"files": [*plan.files, *added]})
            run.journal.record(Planned(plan=plan))
        for path, content in files.items():
            run.write(path, content)
        return plan, []

    @contextmanager
    def _chat(self) -> Iterator[Chat]:
        chat, self._open = self._open or self._chats.enter_context(self._aider.chat()), None
        with self._chats:
            yield chat


def main() -> None:
    summary = "Turn a description into a project that has been run, with Aider's architect and editor on local models."
    launch(Pipeline("aider", summary, "generated-project-aider", work))


if __name__ == "__main__":
    main()
