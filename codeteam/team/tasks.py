"""What the team is to do next, as the plan and the disk tell it."""

from collections.abc import Collection, Iterator
from typing import Literal

from pydantic import BaseModel

from codeteam.check import scaffold_paths
from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.store.journal import Mended, Planned, Wrote
from codeteam.team.architect import Architect
from codeteam.team.assignment import Assignment
from codeteam.team.change_architect import ChangeArchitect


class Task(BaseModel):
    path: str
    # `repair` and `revise` show the model the file. `fresh` writes it again without, as does `challenge`, for a
    # project that passes its checks but none of the architect's own examples.
    mode: Literal["draft", "repair", "fresh", "challenge", "revise"] = "draft"
    note: str = ""  # what the reviewer or the user asked for
    rank: tuple[int, ...] = ()  # of the report that called for it


def architect_for(run: Run, earlier: Plan | None = None, comment: str = "") -> Assignment[Plan]:
    return ChangeArchitect(run, earlier, comment) if run.is_change else Architect(run, earlier, comment)


def adopt(run: Run, plan: Plan) -> None:
    """Makes it the run's plan. What was written for an earlier one goes; the journal keeps its best state."""
    if not run.is_change:
        for path in written_paths(run.journal.events):
            if run.workspace.exists(path):
                run.delete(path)
    run.journal.record(Planned(plan=plan))
    run.checker.prefetch(plan)


def drafts(run: Run, plan: Plan, given_up: Collection[str] = ()) -> Iterator[Task]:
    """The planned files that are absent from the disk or, in a change, not yet written."""
    before = run.journal.saved("before") if run.is_change else None
    scaffolded = [] if before else scaffold_paths(run.spec, plan)
    # A file may come back to what it was. To draft it again would loop, outside the limit on repairs.
    written = {event.path for event in run.journal.events if isinstance(event, Wrote)} if before else set()
    for file in plan.files:
        if file.path in scaffolded or file.path in given_up or file.action == "delete":
            continue
        if not run.workspace.exists(file.path) or (
            before and file.path not in written and run.workspace.state(file.path) == before.files.get(file.path)
        ):
            yield Task(path=file.path)


def written_paths(events: Collection[object]) -> list[str]:
    """The files that these events wrote or mended: ours to change, unlike any that the user added."""
    paths = [event.path for event in events if isinstance(event, Wrote)]
    return sorted({*paths, *(event.mend.file for event in events if isinstance(event, Mended))})
