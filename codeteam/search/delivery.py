"""The end of a run: the best state goes on disk."""

from codeteam.check.evidence import held_strictly
from codeteam.errors import TimeUp
from codeteam.plan import Plan
from codeteam.report import Problem, Report
from codeteam.run import Run
from codeteam.search.checking import written_paths
from codeteam.search.goals import goal_of
from codeteam.search.inspection import inspect
from codeteam.store.journal import Planned, Saved


def deliver(run: Run) -> Report:
    journal, workspace = run.journal, run.workspace
    best = _best(run)
    if best and best.report:
        workspace.restore(best.files, journal.store, written_paths(journal.events))
        report = best.report
    else:
        report = _last_look(run)
    return goal_of(run).deliver(held_strictly(report) if run.settings.strict else report)


def _best(run: Run) -> Saved | None:
    """Under any plan, the latest among equals; but nothing from before the user's own edits."""
    best = None
    for saved in run.journal.all(Saved):
        if saved.label == "edited":
            best = None
        elif (
            saved.label == "best"
            and saved.report
            and not (best and best.report and saved.report.rank < best.report.rank)
        ):
            best = saved
    return best


def _last_look(run: Run) -> Report:
    """Time ran out before the first check."""
    planned = run.journal.last(Planned)
    plan = planned.plan if planned else Plan()
    missing = goal_of(run).undrafted(plan)
    if not planned:
        return Report(problems=[Problem(check="time", message="The time limit came before there was a plan")])
    if missing:
        return Report(
            problems=[Problem(check="time", file=p, message="The time limit came before it") for p in missing]
        )
    # The time may have come before a unit's samples could be compared.
    units = [unit.model_copy(update={"is_in_doubt": True}) for unit in plan.units[-1:]]
    try:
        return inspect(run, plan.model_copy(update={"units": [*plan.units[:-1], *units]}))
    except TimeUp:
        reason = "The time limit came before the check was over"
        return Report(problems=[Problem(check="time", severity="unverified", message=reason)])
