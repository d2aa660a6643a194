"""Mends and checks of the run's project, each with its entry in the journal."""

import hashlib
import time
from collections.abc import Collection, Iterable

from codeteam.check import is_test
from codeteam.plan import Plan
from codeteam.report import Problem, Report
from codeteam.run import Run
from codeteam.search.second_opinion import failure_of
from codeteam.store.journal import Checked, Event, Mended, Wrote
from codeteam.store.workspace import changed_paths
from codeteam.team import earlier_specs


def check(run: Run, plan: Plan | None) -> Report:
    run.show_activity("checking")
    began, waited = time.monotonic(), run.checker.toolchain_seconds
    report = run.checker.check(run.workspace, plan, needs_proof=not run.journal.started.change)
    if before := run.journal.saved("before"):
        edited = changed_paths(run.original, run.workspace.snapshot())
        report = earlier_specs.without_old_problems(report, before.report, run.spec, edited)
        if plan and not is_changed(run):
            nothing = Problem(check="change", message="The team changed nothing")
            report = report.model_copy(update={"problems": [nothing, *report.problems], "progress": 0})
        elif plan and plan.test and report.was_run:
            failure = failure_of(run, plan.test, run.workspace.snapshot(run.journal.store))
            run.note(f"The tester's test: {failure or 'it passes'}")
            report.agreement = "none" if failure else "enough"
            report.behaviour = hashlib.sha256(
                ascii([failure, *(it.title for it in report.errors)]).encode()
            ).hexdigest()
            report.votes = count_votes(run.journal.events, report.behaviour)
    seconds, toolchain_seconds = time.monotonic() - began, run.checker.toolchain_seconds - waited
    files = {} if before else run.workspace.snapshot(run.journal.store)
    run.journal.record(Checked(report=report, seconds=seconds, toolchain_seconds=toolchain_seconds, files=files))
    return report


def count_votes(events: list[Event], behaviour: str) -> int:
    """The edits that behave as the latest one does, with that one. An edit that is checked again votes once."""
    edits, voters = 0, set()
    for event in events:
        if isinstance(event, Wrote) and not is_test(event.path):
            edits += 1
        elif isinstance(event, Checked) and event.report.behaviour == behaviour:
            voters.add(edits)
    return len(voters | {edits})


def is_changed(run: Run) -> bool:
    """A mend alone is not the change."""
    written = {event.path for event in run.journal.all(Wrote)}
    return not written.isdisjoint(changed_paths(run.original, run.workspace.snapshot()))


def mend(run: Run, plan: Plan, *, scaffold: bool = False, only: Iterable[str] | None = None) -> bool:
    mends = run.checker.mend(run.workspace, plan, scaffold, only)
    for done in mends:
        run.journal.record(Mended(mend=done))
    return bool(mends)


def fingerprint(run: Run) -> str:
    """Names the state of the project on disk."""
    return hashlib.sha256(ascii(run.workspace.snapshot()).encode()).hexdigest()[:16]


def written_paths(events: Collection[object]) -> list[str]:
    """The files that these events wrote or mended: ours to change, unlike any that the user added."""
    paths = [event.path for event in events if isinstance(event, Wrote)]
    return sorted({*paths, *(event.mend.file for event in events if isinstance(event, Mended))})
