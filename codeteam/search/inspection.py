"""Mend, check, and never get worse."""

from codeteam.plan import Plan
from codeteam.report import Report
from codeteam.run import Run
from codeteam.search.checking import check, written_paths
from codeteam.search.goals import goal_of
from codeteam.store.journal import Event, Planned, Saved, Wrote


def inspect(run: Run, plan: Plan) -> Report:
    """The report of what is then on disk: a state that checks worse than the best under this plan is taken back."""
    journal, workspace, goal = run.journal, run.workspace, goal_of(run)
    best, since = _best_under_plan(journal.events)
    if best and not written_paths(since):
        # We wrote nothing, so any difference is the user's, and is never taken back.
        journal.record(Saved(label="edited", files=workspace.snapshot(journal.store)))
        best = None
    goal.prepare(plan)
    is_draft = journal.saved("mended") is None
    if is_draft:
        journal.record(Saved(label="draft", files=workspace.snapshot(journal.store)))
    goal.mend(plan)
    if is_draft:
        journal.record(Saved(label="mended", files=workspace.snapshot(journal.store)))
    report = check(run, plan)
    if report.errors and goal.mend(plan):  # some mends need what the check learnt
        report = check(run, plan)
    written = [event for event in since if isinstance(event, Wrote)]
    if report.errors:
        report = goal.salvage(plan, report, [event.path for event in written] if best else [])
    files = workspace.snapshot(journal.store)
    # The architect's examples may be wrong, so they count only where a program that never saw them bears them out.
    is_challenge = any(event.challenge for event in written)
    if best and best.report and report.behaviour == best.report.behaviour:
        best.report.votes = report.votes  # of two that agree, the earlier was sampled at the lower temperature
    is_outvoting = bool(best and best.report and report.votes > best.report.votes)
    is_unproven = is_challenge and report.agreement != "enough" and not is_outvoting
    is_excused = is_challenge and report.fails_only_assertions and bool(goal.outdated_tests())
    if best and best.report and (is_unproven or (report.rank < best.report.rank and not is_excused)):
        run.note(f"That {'is no better' if is_unproven else 'checks worse'} than before, so it is taken back")
        workspace.restore(best.files, journal.store, written_paths(_best_under_plan(journal.events)[1]))
        files, report = best.files, best.report
    journal.record(Saved(label="best", files=files, report=report))
    return report


def _best_under_plan(events: list[Event]) -> tuple[Saved | None, list[Event]]:
    """With the events that followed it."""
    for position, event in reversed(list(enumerate(events))):
        if isinstance(event, Planned):
            break
        if isinstance(event, Saved) and event.label == "best":
            return event, events[position + 1 :]
    return None, []
