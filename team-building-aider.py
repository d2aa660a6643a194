#!/usr/bin/env python3
"""A wrapper over the real Aider: one process for the run, which works on a copy of the project.

order --> Aider <--> relay <--> model
           | ^
     edits | | what its test command says
           v |
        guards --> the shared check, which keeps the best state

The tester, the architect and a skeleton's units need no editor, so they are asked in the shared way.
"""

from collections.abc import Sequence

from codeteam.backends.aider.chat import Aider, AiderEnded, start_aider
from codeteam.backends.aider.orders import Order, order_for
from codeteam.backends.aider.program import INSTALL_COMMAND
from codeteam.cli.launch import Pipeline, launch
from codeteam.plan import Plan
from codeteam.report import Report
from codeteam.run import Run
from codeteam.search.goals import goal_of
from codeteam.search.steps import Steps
from codeteam.search.worker import Worker
from codeteam.store.journal import Rejected
from codeteam.team.assignment import Complaint
from codeteam.team.coder import Coder, problems_of, with_its_line
from codeteam.team.tasks import Task

MOST_MISSES = 2  # rounds in a row with no usable edit, or no gain
MOST_TURNS = 3  # of the model, in one round


def work(run: Run) -> None:
    if not run.is_native("coder"):
        run.note(f"{run.model('coder').name} gets the shared prompts, so Aider is not started (see the setting native)")
        Steps(Unreviewed(run)).finish()
        return
    with start_aider(run) as aider:
        Steps(Pairing(run, aider)).finish()


class Unreviewed(Worker):
    most_reviews = 0


class Pairing(Unreviewed):
    """A round ends at Aider's test command. The run checks the edits, and the next round gives Aider the result."""

    def __init__(self, run: Run, aider: Aider) -> None:
        super().__init__(run)
        self._aider = aider
        self._order: Order | None = None  # of the open chat
        self._offered: tuple[Plan | None, set[str]] = (None, set())  # for a first draft, under that plan
        self._replaced: dict[str, str | None] = {}  # by the last round
        self._rank_to_beat: tuple[int, ...] | None = None
        self._misses = 0

    def draft(self, plan: Plan, tasks: Sequence[Task]) -> tuple[Plan, Sequence[Task]]:
        return (plan, []) if self.edit_natively(plan, tasks[0], Report()) else super().draft(plan, tasks)

    def edit_natively(self, plan: Plan, task: Task, report: Report) -> bool:
        self._judge_last_repair()
        if self._misses >= MOST_MISSES:
            return False
        try:
            return self._draft(plan, task.path) if task.mode == "draft" else self._repair(plan, task, report)
        except AiderEnded as last_words:
            self._misses = MOST_MISSES
            remedy = f"Install the release that this was tested with: `{INSTALL_COMMAND}`"
            self.run.note(f"Aider has ended ({last_words}), so the shared prompts take over. {remedy}", warning=True)
            return False

    def _draft(self, plan: Plan, path: str) -> bool:
        """Many files in one chat. Any that it leaves out are then asked for one at a time."""
        offered = self._offered[1] if self._offered[0] is plan else set()
        # A page's files have to fit its skeleton, of which only the shared prompts tell.
        wanted = [it for it in goal_of(self.run).undrafted(plan) if it not in offered and it not in plan.page]
        if path not in wanted or not (order := order_for(self.run, plan, [path, *wanted], is_draft=True)):
            return False
        self._offered = plan, offered | set(order.paths)
        self._begin(order, [])
        self._take_turns(order)
        if not self._replaced:
            self._count(is_miss=True)
        return path in self._replaced

    def _repair(self, plan: Plan, task: Task, report: Report) -> bool:
        run, path = self.run, task.path
        wanted = [path, *(plan.page if path in plan.page else [])]
        source = run.workspace.read(path)
        if task.mode not in ("repair", "fresh") or source is None:
            return False
        if not (order := order_for(run, plan, wanted, is_draft=False)):
            return False
        problems = [with_its_line(problem, path, source) for problem in problems_of(path, report)]
        is_undone = self._replaced and all(run.workspace.read(it) == text for it, text in self._replaced.items())
        preface = "That checked worse than before, so it was taken back." if is_undone else ""
        if order != self._order or not self._aider.go_on(order, order.message(preface, problems)):
            self._begin(order, problems)
        self._rank_to_beat = report.rank
        self._take_turns(order)
        return True

    def _begin(self, order: Order, problems: list[str]) -> None:
        self._order = order
        self._aider.begin(order, order.message(self.run.spec.text, problems))

    def _take_turns(self, order: Order) -> None:
        """Until there are edits to check. What our guards refuse, Aider hears at once."""
        self._replaced = {}
        for turn in range(MOST_TURNS):
            if not self._aider.wants_model:
                break
            edits = self._aider.take_turn(order, temperature=0.7 if turn or self._misses else 0.2)
            refusals = [refusal for path, text in edits.items() if (refusal := self._take(order.plan, path, text))]
            if refusals and turn + 1 < MOST_TURNS:
                self._aider.go_on(order, "\n".join(refusals))
        if not self._replaced:
            self.run.note(f"Aider made no usable edit to {order.subject}")

    def _take(self, plan: Plan, path: str, text: str) -> str:
        """Writes one of Aider's files to the project, or says why not."""
        coder, before = Coder(self.run, plan, Task(path=path)), self.run.workspace.read(path)
        try:
            if coder.store(coder.judge(text)):
                self._replaced.setdefault(path, before)
        except Complaint as complaint:
            self.run.journal.record(Rejected(subject=path, complaint=str(complaint)))
            return f"Your edit to {path} was refused, and taken back: {complaint}."
        return ""

    def _judge_last_repair(self) -> None:
        rank, self._rank_to_beat = self._rank_to_beat, None
        if rank and (best := self.run.journal.saved("best")) and best.report:
            self._count(is_miss=best.report.rank <= rank)

    def _count(self, *, is_miss: bool) -> None:
        self._misses = self._misses + 1 if is_miss else 0
        if self._misses == MOST_MISSES:
            self.run.note("Aider's own way brings no gain, so the shared prompts take over")


def main() -> None:
    summary = "Turn a description into a project that has been run, with Aider as the editor, on local models."
    launch(Pipeline("aider", summary, "generated-project-aider", work))


if __name__ == "__main__":
    main()
