"""How many planted faults the product's own checks catch, of those that a case's hidden checks catch."""

import random
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from pydantic import BaseModel

from codeteam.check import Checker
from codeteam.cli.inspection import inspect
from codeteam.cli.terminal import notify, set_activity
from codeteam.models import connect
from codeteam.report import Report, Status
from codeteam.scenario import Ruling
from codeteam.settings import Settings
from codeteam.spec import Spec, read_description
from codeteam.store.workspace import Workspace

from .case import Case, references
from .faults import Fault, faults_in
from .hidden import judge
from .rig import Rig

# A fault that one of these finds is no fault of behaviour.
_BEFORE_RUNNING = {"syntax", "lint", "imports", "build", "placeholders", "server"}


class Mutant(BaseModel):
    fault: str  # empty for an untuned case
    status: Status
    rulings: list[Ruling] = []  # on the disputes that stood at the end


class Score(BaseModel):
    """One line of mutants.jsonl."""

    version: int = 1
    case: str
    untuned: bool
    model: str | None
    tokens: int  # that the models wrote to check the reference
    sound: Status  # of the reference itself
    mutants: list[Mutant]
    scenarios: int = 0  # the tester's
    right_scenarios: int = 0  # those that the reference passes
    rulings: list[Ruling] = []  # on disputes with the reference, where "overruled" is right

    @property
    def caught(self) -> int:
        return sum(it.status != "verified" for it in self.mutants) if self.sound == "verified" else 0


def score(case: Case, count: int, settings: Settings, has_model: bool, rig: Rig) -> Score:
    files, spec = references()[case.name]["files"], Spec.parse(read_description(str(case.description)))
    mutants: list[Mutant] = []
    with ExitStack() as stack:
        checker = stack.enter_context(Checker(spec, rig.toolbox, settings.no_sandbox))
        server = stack.enter_context(connect(settings, rig.toolbox, notify)) if has_model else None

        def check(files: Mapping[str, str]) -> tuple[Report, int]:
            with tempfile.TemporaryDirectory(prefix="codeteam-bench-") as name:
                project = write_project(Path(name), files)
                if server:
                    return inspect(project, "", checker, server, settings, rig.toolbox, is_quiet=case.untuned)
                return checker.check(project), 0

        sound, tokens = check(files)
        tested = checker.spec.proposals
        for fault in _real_faults(case, files, settings.seed, rig) if count and sound.status == "verified" else ():
            report, _ = check(files | {fault.path: fault.text})
            if not any(problem.check in _BEFORE_RUNNING for problem in report.errors):
                rulings = [it.ruling for it in report.disputes if it.ruling]
                mutants.append(Mutant(fault="" if case.untuned else str(fault), status=report.status, rulings=rulings))
            if len(mutants) == count:
                break
    return Score(
        case=case.name,
        untuned=case.untuned,
        model=settings.model_for("tester") if has_model else None,
        tokens=tokens,
        sound=sound.status,
        mutants=mutants,
        scenarios=len(tested),
        right_scenarios=sum(it.scenario.name in sound.passed for it in tested),
        rulings=[ruling for it in tested for ruling in it.rulings.values()],
    )


def summary(scores: Sequence[Score]) -> Iterator[str]:
    for title, untuned in (("Tuned", False), ("Untuned", True)):
        if part := [it for it in scores if it.untuned == untuned]:
            caught, planted = sum(it.caught for it in part), sum(len(it.mutants) for it in part)
            statuses = [it.sound for it in part]
            yield (
                f"{title}: {caught} of {planted} faults caught ({caught / max(planted, 1):.0%}). Of {len(part)} sound "
                f"projects, {statuses.count('verified')} verified and {statuses.count('failed')} failed."
            )
            rulings = [ruling for it in part for ruling in it.rulings]
            if written := sum(it.scenarios for it in part):
                yield (
                    f"  They passed {sum(it.right_scenarios for it in part)} of the tester's {written} scenarios. "
                    f"The reviewer found for them in {rulings.count('overruled')} of {len(rulings)} disputes."
                )


def _real_faults(case: Case, files: Mapping[str, str], seed: int, rig: Rig) -> Iterator[Fault]:
    """Those that the hidden checks catch, in a random order that the seed fixes."""
    faults = list(faults_in(files))
    random.Random(seed).shuffle(faults)
    for fault in faults:
        set_activity(f"{case.name}: planting a fault")
        with tempfile.TemporaryDirectory(prefix="codeteam-bench-") as name:
            project, store = (
                write_project(Path(name, "project"), {**files, fault.path: fault.text}),
                Path(name, "store"),
            )
            verdict = judge(case, project.snapshot(store), store, rig)
        # A server that never starts has no behaviour.
        if not verdict.works and (verdict.passed or not case.serve):
            yield fault


def write_project(folder: Path, files: Mapping[str, str]) -> Workspace:
    project = Workspace(folder)
    for path, text in files.items():
        project.write(path, text)
    return project
