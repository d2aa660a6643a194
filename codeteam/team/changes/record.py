"""acceptance.toml and our README after a change. What the change does not concern stays as it was typed."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import count
from typing import Any

import tomlkit
from tomlkit.items import AoT

from codeteam.report import Report
from codeteam.run import Run
from codeteam.scenario import Example, Scenario
from codeteam.spec import Spec
from codeteam.spec.acceptance import FILE, VERSION, Acceptance, inline, read_acceptance, write_acceptance
from codeteam.store.workspace import Snapshot
from codeteam.team import delivery
from codeteam.team.changes.folder import original_text
from codeteam.team.changes.form import in_form_of
from codeteam.team.changes.progress import Progress
from codeteam.team.changes.proof import passed_in
from codeteam.team.state import State

_SECTION = re.compile(r"^(## .*)\n(?:(?!## |<!--).*\n)*", re.M)


def without_replaced(text: str, progress: Progress) -> str:
    """A replaced step stays, expecting nothing, since later ones go on from its data."""
    if not (progress.replaced_steps or progress.replaced_examples):
        return text
    document: Any = tomlkit.parse(text.removeprefix("\ufeff"))
    for scenario in read_acceptance(text).scenarios:
        listed = (it for it in document.get("scenarios", []) if it["name"] == scenario.name)
        table = document if scenario.name == "checks" else document.get(scenario.name) or next(listed)
        for place, step in enumerate(scenario.checks):
            if {(scenario.name, place), (scenario.name, None)}.intersection(progress.replaced_steps):
                table["checks"][place] = inline(step.expecting().given)
    for place, example in reversed(list(enumerate(examples := document.get("examples", [])))):
        if example["run"] in progress.replaced_examples:
            if example.get("fresh") and place + 1 < len(examples):
                examples[place + 1]["fresh"] = True
            del examples[place]
    return tomlkit.dumps(document)


def after(old: Sequence[Example], new: Sequence[Example]) -> list[Example]:
    """The request's examples were written for a project with no data in it."""
    return [*old, *(replace(it, fresh=bool(old) and not place) for place, it in enumerate(new))]


def free_prefix(acceptance: Acceptance) -> str:
    """For the names of this change's scenarios."""
    prefixes = (f"change {number}, " for number in count(1))
    return next(it for it in prefixes if not any(it in scenario.name for scenario in acceptance.scenarios))


def files_with(run: Run, state: State, asked: Spec, acceptance: str, report: Report) -> Snapshot:
    """The copy's files with the record of the change. The copy itself stays as it was checked."""
    checked, passed = run.workspace.snapshot(run.journal.store), passed_in(report, asked)
    own = run.spec.model_copy(update={"acceptance": Acceptance()})
    scenarios = list(delivery.proven_scenarios(own, report)) if passed else []
    quotes = {f"$ {it.command}" for it in asked.examples if it.output}
    examples = asked.examples if quotes and quotes <= passed and not state.acceptance else ()
    old, new = original_text(run, FILE), _with_additions(acceptance, examples, scenarios)
    if new != old and (FILE in run.original or not os.path.lexists(run.output / FILE)):
        run.workspace.write(FILE, in_form_of(FILE, old, new, may_retype=True))
    if run.spec.kind != "api":  # of which the check has recorded each route
        shown = [it.detail for it in report.evidence if it.quote in passed and it.quote in state.change.new]
        report = report.model_copy(update={"exchanges": [*report.exchanges, *shown]})
    _update_readme(run, report)
    files = run.workspace.snapshot(run.journal.store)
    run.workspace.restore(checked, run.journal.store)
    return files


def _with_additions(text: str, examples: Sequence[Example], scenarios: Sequence[Scenario]) -> str:
    known = read_acceptance(text)
    added = write_acceptance(Acceptance.showing(after(known.shown, examples)[len(known.shown) :], scenarios=scenarios))
    if not text.strip() or not (examples or scenarios):
        return added if examples or scenarios else text
    document: Any = tomlkit.parse(text.removeprefix("\ufeff"))
    for key, value in tomlkit.parse(added).items():
        if key == "examples" and key in document:
            for example in value.unwrap():
                document[key].append(example if isinstance(document[key], AoT) else inline(example))
        elif document.get(key) != VERSION:
            document[key] = value
    return tomlkit.dumps(document)


def _update_readme(run: Run, report: Report) -> None:
    """Only our own record is written again. It keeps the sections that a change knows nothing of."""
    old = run.workspace.read(delivery.README) or ""
    if delivery.BEGIN not in old:
        return
    delivery.write_readme(run, report)
    new, record = run.workspace.read(delivery.README) or "", old.partition(delivery.BEGIN)[2].partition(delivery.END)[0]
    head, _, rest = new.partition(delivery.BEGIN)
    body, _, tail = rest.partition(delivery.END)
    sections = {it[1].strip(): it[0].strip() for text in (record, body) for it in _SECTION.finditer(text)}
    merged = "\n\n".join(sections.values())
    text = f"{head}{delivery.BEGIN}\n{merged}\n{delivery.END}{tail}"
    run.workspace.write(delivery.README, in_form_of(delivery.README, old, text, may_retype=True))
