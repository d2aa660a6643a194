"""The end of a new project's run: its README and its acceptance.toml, both made from what the check saw."""

import re
from collections.abc import Iterator

from codeteam.check.evidence import held_strictly
from codeteam.check.mends import GITIGNORE
from codeteam.check.scenarios import scenarios_of
from codeteam.report import Report
from codeteam.run import Run
from codeteam.scenario import Scenario
from codeteam.spec import Spec
from codeteam.spec.acceptance import FILE, Acceptance, write_acceptance
from codeteam.store.events import Saved
from codeteam.team.prompting import as_text, render

README = "README.md"
# Between these stands what we wrote in a README, which a later run may write again.
BEGIN, END = "<!-- Recorded by codeteam -->", "<!-- End of the record -->"


def deliver(run: Run, report: Report) -> Report:
    report = held_strictly(report) if run.settings.strict else report
    if ours := run.written:
        write_readme(run, report)
        _ignore_data(run, report)
        ours += [README, GITIGNORE]
    if ours and not edited_since_delivery(run):
        run.workspace.write(FILE, acceptance_text(run.spec, report))
        ours.append(FILE)
    files = run.workspace.snapshot(run.journal.store)
    run.journal.record(Saved(label="after", files={path: it for path, it in files.items() if path in ours}))
    return report


def write_readme(run: Run, report: Report) -> None:
    """A README that somebody else wrote keeps its text, and gains our record."""
    spec = run.spec
    doubts = [f"{it.outcome.capitalize()}: {it.quote}" for it in report.evidence if it.outcome != "passed"]
    passed = {it.quote for it in report.evidence if it.outcome == "passed"}
    examples = [f"$ {it.command}\n{it.output}".strip() for it in spec.examples]
    is_shown = all(f"$ {it.command}" in passed for it in spec.examples if it.output)
    port = re.search(r"localhost:\d+", " ".join(report.exchanges))
    record = render(
        "readme",
        spec=spec,
        report=report,
        commands="\n".join(report.commands.values()),
        address=f"http://{port[0]}" if port else "",
        exchanges="\n\n".join(["\n".join(examples)] * (is_shown and bool(examples)) + report.exchanges),
        doubts=[*doubts, *(it.title for it in report.errors[:5])],
    )
    text = run.workspace.read(README) or f"# {as_text(run.output.name)}\n\n{as_text(spec.summary)}"
    before, _, rest = text.partition(BEGIN)
    after = rest.partition(END)[2].strip()
    run.workspace.write(README, f"{before.rstrip()}\n\n{BEGIN}\n{record}\n{END}\n" + f"\n{after}\n" * bool(after))


def acceptance_text(spec: Spec, report: Report | None = None) -> str:
    """With a report it has only the scenarios that passed, and lists what was not tried."""
    # Such as an illustration, which no project could pass.
    unusable = _untried(report) if report and report.was_run and not report.errors else []
    acceptance = Acceptance.showing(
        [it for it in spec.examples if f"$ {it.command}" not in unusable],
        serve=spec.start if spec.wants_server and spec.kind != "page" else spec.acceptance.serve,
        port=spec.port,
        variables=spec.variables,
        keeps_running=spec.keeps_running,
        needs=list(spec.services),
        not_tried=_untried(report) if report else [],
        scenarios=list(proven_scenarios(spec, report)) if report else scenarios_of(spec),
    )
    return write_acceptance(acceptance)


def proven_scenarios(spec: Spec, report: Report) -> Iterator[Scenario]:
    """One that did not pass stays, expecting nothing, where a later one that did goes on from its data."""
    users = {it.scenario.name for it in spec.proposals if "user" in it.rulings.values()}
    wanted = {*report.passed, *users, *(it.name for it in spec.acceptance.scenarios)}
    waiting: list[Scenario] = []
    for scenario in scenarios_of(spec):
        waiting = [] if scenario.fresh else waiting
        if scenario.name in wanted:
            yield from (*waiting, scenario)
            waiting = []
        else:
            steps = [step.expecting() for step in scenario.checks]
            name = f"set-up, from {scenario.name}"
            waiting.append(Scenario(name=name, checks=steps, fresh=scenario.fresh, shows="probe"))


def edited_since_delivery(run: Run) -> str:
    """The text of acceptance.toml, if the user has edited it and then resumed the run. It is then theirs."""
    delivered = run.journal.saved("after")
    is_ours = not delivered or delivered.files.get(FILE) == run.workspace.state(FILE)
    return "" if is_ours or FILE in run.written else run.workspace.read(FILE) or ""


def _untried(report: Report) -> list[str]:
    return [it.quote for it in report.evidence if it.outcome == "not tried"]


def _ignore_data(run: Run, report: Report) -> None:
    lines = (run.workspace.read(GITIGNORE) or "").splitlines()
    patterns = ["/" + re.sub(r"([\[\]*?\\])", r"\\\1", path) for path in report.data_files]
    if missing := [it for it in patterns if it not in lines]:
        run.workspace.write(GITIGNORE, "\n".join([*lines, *missing, ""]))
