"""The end of a run: the best state goes on disk, with a README of what was verified."""

import re

from codeteam.errors import TimeUp
from codeteam.plan import Plan
from codeteam.report import Problem, Report
from codeteam.run import Run
from codeteam.store.journal import Planned, Saved
from codeteam.team import changes
from codeteam.team.inspection import inspect
from codeteam.team.prompting import render
from codeteam.team.tasks import drafts, written_paths

_OUR_SECTION = re.compile(r"^## (?:Verified commands|Not verified)\n.*?(?=^## |\Z)", re.M | re.S)


def deliver(run: Run) -> Report:
    journal, workspace = run.journal, run.workspace
    best = _best(run)
    if best and best.report:
        workspace.restore(best.files, journal.store, written_paths(journal.events))
        report = best.report
    else:
        report = _last_look(run)
    if run.is_change:
        return report if report.errors else changes.apply(run, report)
    ours = written_paths(journal.events)
    if ours:
        _write_readme(run, report)
    files = {path: state for path, state in workspace.snapshot(journal.store).items() if path in (*ours, "README.md")}
    journal.record(Saved(label="after", files=files))
    return report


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
    missing = [task.path for task in drafts(run, plan)]
    if not planned:
        return Report(problems=[Problem(check="time", message="The time limit came before there was a plan")])
    if missing:
        return Report(
            problems=[Problem(check="time", file=p, message="The time limit came before it") for p in missing]
        )
    try:
        return inspect(run, plan)
    except TimeUp:
        reason = "The time limit came before the check was over"
        return Report(problems=[Problem(check="time", severity="unverified", message=reason)])


def _write_readme(run: Run, report: Report) -> None:
    """A README that the model wrote keeps its text, and gains our section."""
    existing = run.workspace.read("README.md")
    # The first paragraph, with the list that it may announce.
    summary = re.split(r"(?<!:)\n\n", run.spec.text.strip())[0]
    text = _OUR_SECTION.sub("", existing) if existing else f"# {run.output.name}\n\n{summary.lstrip('# ')}"
    examples = run.spec.examples if report.status == "verified" else ()
    shown = "\n".join(f"$ {example.command}\n{example.output}".strip() for example in examples)
    section = render("readme", report=report, commands="\n".join(report.commands.values()), examples=shown)
    run.workspace.write("README.md", f"{text.rstrip()}\n\n{section}\n")
