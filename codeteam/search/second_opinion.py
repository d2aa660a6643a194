"""The tester's own test of a change. It may be wrong, so it only chooses among versions, and is never delivered."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from codeteam.plan import Plan, ProposedTest
from codeteam.run import Run
from codeteam.store.workspace import Snapshot, Workspace
from codeteam.team.change_tester import ChangeTester, place_for_a_test

_FEWEST_LISTED = 3  # a stack names no more failures than this, or than one more


def proposed_test(run: Run, plan: Plan, complete: Callable[[ChangeTester], str | None]) -> ProposedTest | None:
    """One that fails on the project as it is. A request with examples needs none."""
    is_needed = not run.spec.change.keeps_behaviour and not any(it.output for it in run.spec.examples)
    before = run.journal.saved("before")
    if not (
        is_needed and before and before.report and before.report.was_run and (place := place_for_a_test(run, plan))
    ):
        return None
    if not (content := complete(ChangeTester(run, plan, *place))):
        return None
    test = ProposedTest(path=place[0], content=content)
    if failure_of(run, test, run.original):
        return test
    run.note("The tester's test passes without the change, so it is of no use")
    return None


def failure_of(run: Run, test: ProposedTest, files: Snapshot) -> str:
    """Empty where it passes. It sits among the project's tests as they were, whose own failures do not count."""
    with copy_of(run, files) as copy:
        copy.write(test.path, test.content)
        if not (failures := {problem.title for problem in run.checker.try_tests(copy)}):
            return ""
        copy.restore(run.original, run.journal.store, [test.path])
        own = failures - {problem.title for problem in run.checker.try_tests(copy)}
    return min(own, default="too many other tests fail to tell" * (len(failures) >= _FEWEST_LISTED))


@contextmanager
def copy_of(run: Run, files: Snapshot) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="codeteam-") as folder:
        copy = Workspace(Path(folder))
        copy.restore(files, run.journal.store)
        copy.link(run.workspace.links())
        yield copy
