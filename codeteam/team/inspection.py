"""Mend, check, and never get worse."""

import hashlib
import time
from itertools import takewhile

from codeteam.plan import Plan
from codeteam.report import Problem, Report
from codeteam.run import Run
from codeteam.spec import find_named
from codeteam.stacks.files import sources
from codeteam.store.journal import Checked, Event, Mended, Planned, Saved, Wrote
from codeteam.store.workspace import changed_paths
from codeteam.team import promises
from codeteam.team.crossing import crossings
from codeteam.team.tasks import written_paths


def inspect(run: Run, plan: Plan) -> Report:
    """The report of what is then on disk: a state that checks worse than the best under this plan is taken back."""
    journal, workspace = run.journal, run.workspace
    best, since = _best_under_plan(journal.events)
    if best and not written_paths(since):
        # We wrote nothing, so any difference is the user's, and is never taken back.
        journal.record(Saved(label="edited", files=workspace.snapshot(journal.store)))
        best = None
    if run.is_change:
        _prepare_change(run, plan)
    is_draft = journal.saved("mended") is None
    if is_draft:
        journal.record(Saved(label="draft", files=workspace.snapshot(journal.store)))
    _mend(run, plan)
    if is_draft:
        journal.record(Saved(label="mended", files=workspace.snapshot(journal.store)))
    report = check(run, plan)
    if report.errors and _mend(run, plan):  # some mends need what the check learnt
        report = check(run, plan)
    written = [event for event in since if isinstance(event, Wrote)]
    if best and report.errors and len(written) == 1 and not run.is_change:
        report = _best_crossing(run, plan, written[0].path, report)
    if report.errors and run.is_change:
        report = _without_unasked_edits(run, plan) or report
    files = workspace.snapshot(journal.store)
    # The architect's examples may be wrong, so they count only where a program that never saw them bears them out.
    is_unproven = any(event.challenge for event in written) and report.agreement != "enough"
    if best and best.report and (is_unproven or report.rank < best.report.rank):
        run.note(f"That {'is no better' if is_unproven else 'checks worse'} than before, so it is taken back")
        workspace.restore(best.files, journal.store, written_paths(_best_under_plan(journal.events)[1]))
        files, report = best.files, best.report
    journal.record(Saved(label="best", files=files, report=report))
    return report


def check(run: Run, plan: Plan | None) -> Report:
    run.show_activity("checking")
    began, waited = time.monotonic(), run.checker.toolchain_seconds
    report = run.checker.check(run.workspace, plan)
    if before := run.journal.saved("before"):
        report = promises.without_old_problems(report, before.report, run.spec)
    seconds, toolchain_seconds = time.monotonic() - began, run.checker.toolchain_seconds - waited
    files = {} if run.is_change else run.workspace.snapshot(run.journal.store)
    run.journal.record(Checked(report=report, seconds=seconds, toolchain_seconds=toolchain_seconds, files=files))
    return report


def fingerprint(run: Run) -> str:
    """Names the state of the project on disk."""
    return hashlib.sha256(ascii(run.workspace.snapshot()).encode()).hexdigest()[:16]


def _best_crossing(run: Run, plan: Plan, path: str, report: Report) -> Report:
    """Leaves on disk whichever checks best: the new version of `path` as it is, or beside earlier files."""
    journal, workspace = run.journal, run.workspace
    events = list(takewhile(lambda event: not isinstance(event, Planned), reversed(journal.events)))[::-1]
    kept = workspace.snapshot(journal.store)
    for crossed in crossings(plan, path, kept, events):
        run.note(f"Trying {path} with earlier versions of the other files")
        for other in sources(plan.paths):
            if crossed[other] != workspace.state(other):
                run.write(other, (journal.store / crossed[other].digest).read_bytes().decode(errors="replace"))
        _mend(run, plan)
        if (tried := check(run, plan)).rank > report.rank:
            kept, report = workspace.snapshot(journal.store), tried
        if not report.errors:
            break
    workspace.restore(kept, journal.store, written_paths(_best_under_plan(journal.events)[1]))
    return report


def _without_unasked_edits(run: Run, plan: Plan) -> Report | None:
    """Takes back the edits to files that the request does not name, if everything then passes.

    Only the request's own examples can show that what is left still makes the change.
    """
    journal, workspace = run.journal, run.workspace
    before = journal.saved("before")
    named = {find_named(name, plan.paths) for name in run.spec.files} - {None}
    if not before or not named or not any(example.output for example in run.spec.examples):
        return None
    edited = workspace.snapshot(journal.store)
    modified = {file.path for file in plan.files if file.action == "modify"}
    if not (unasked := [path for path in changed_paths(before.files, edited) if path in modified - named]):
        return None
    run.note(f"Trying the change without the edits to {', '.join(unasked)}")
    workspace.restore(before.files, journal.store, unasked)
    if (report := check(run, plan)).status == "verified":
        message = "It is left as it was: the checks fail with the planned edit, and pass without it"
        warnings = [Problem(check="change", severity="warning", file=path, message=message) for path in unasked]
        return report.model_copy(update={"problems": [*report.problems, *warnings]})
    workspace.restore(edited, journal.store, unasked)
    return None


def _prepare_change(run: Run, plan: Plan) -> None:
    run.checker.spec = promises.after_change(run, plan)
    for file in plan.files:
        if file.action == "delete" and run.workspace.exists(file.path):
            run.delete(file.path)


def _mend(run: Run, plan: Plan) -> bool:
    mends = run.checker.mend(
        run.workspace, plan, scaffold=not run.is_change, only=plan.paths if run.is_change else None
    )
    for mend in mends:
        run.journal.record(Mended(mend=mend))
    return bool(mends)


def _best_under_plan(events: list[Event]) -> tuple[Saved | None, list[Event]]:
    """With the events that followed it."""
    for position, event in reversed(list(enumerate(events))):
        if isinstance(event, Planned):
            break
        if isinstance(event, Saved) and event.label == "best":
            return event, events[position + 1 :]
    return None, []
