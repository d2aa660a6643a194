"""The acceptance.toml of a run: its scenarios, as the user may edit them and as they are delivered."""

from codeteam.plan import Plan
from codeteam.report import Report
from codeteam.run import Run
from codeteam.search.checking import written_paths
from codeteam.spec import Spec
from codeteam.spec.acceptance import FILE, Acceptance, read_acceptance, with_examples, write_acceptance
from codeteam.spec.scenarios import scenarios_of
from codeteam.spec.secrets import secret_variables


def acceptance_text(spec: Spec, report: Report | None = None) -> str:
    """With a report, it also lists what was not tried."""
    report = report or Report()
    needs_argument = spec.wants_server and spec.behaviour.port_from_argument
    acceptance = Acceptance.showing(
        spec.examples,
        serve=spec.acceptance.serve or (report.commands.get("start", "") if needs_argument else ""),
        port=spec.port,
        variables=secret_variables(spec.prose, []) | spec.acceptance.variables,
        keeps_running=spec.behaviour.may_not_end,
        needs=list(spec.services),
        not_tried=[it.quote for it in report.evidence if it.outcome == "not tried"],
        scenarios=scenarios_of(spec),
    )
    return write_acceptance(acceptance)


def edited_since_delivery(run: Run) -> str:
    """The text, if the user has edited it and then resumed the run. It is then theirs."""
    delivered = run.journal.saved("after")
    is_ours = not delivered or delivered.files.get(FILE) == run.workspace.state(FILE)
    return "" if is_ours or FILE in written_paths(run.journal.events) else run.workspace.read(FILE) or ""


def warning_of_old_scenarios(spec: Spec, run: Run) -> Spec:
    """For a change, which may be meant to alter what they expect."""
    old = read_acceptance(run.workspace.read(FILE) or "")
    guesses = [it.model_copy(update={"shows": "guess"}) if it.is_stated else it for it in old.scenarios]
    return spec.accepting(old.model_copy(update={"scenarios": guesses, "examples": [], "port": None}))


def update_examples(run: Run, plan: Plan) -> None:
    """Those of a change take the place of the ones that it restates or overrides."""
    if (text := run.workspace.read(FILE)) is None:
        return
    old, gone = read_acceptance(text).shown, {*(it.command for it in run.spec.examples), *plan.overrides}
    if (new := [*(it for it in old if it.command not in gone), *run.spec.examples]) != old:
        run.workspace.write(FILE, with_examples(text, new))
