"""How many planted faults the product's own checks catch, of those that a case's hidden checks catch."""

import random
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from pydantic import BaseModel

from codeteam.check import Checker
from codeteam.cli.reading import read_with_model
from codeteam.cli.terminal import set_activity
from codeteam.report import Report, Status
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


class Score(BaseModel):
    """One line of mutants.jsonl."""

    version: int = 1
    case: str
    untuned: bool
    model: str | None
    tokens: int  # that the model wrote to read the description
    sound: Status  # of the reference itself
    mutants: list[Mutant]

    @property
    def caught(self) -> int:
        """Where the sound project fails too, nothing counts."""
        return 0 if self.sound == "failed" else sum(it.status == "failed" for it in self.mutants)


def score(case: Case, count: int, settings: Settings, has_model: bool, rig: Rig) -> Score:
    files = references()[case.name]["files"]
    spec, tokens = Spec.parse(read_description(str(case.description))), 0
    if has_model:
        spec, tokens = read_with_model(spec, settings, rig.toolbox)
    mutants: list[Mutant] = []
    with Checker(spec, rig.toolbox, settings.no_sandbox) as checker:
        sound = _check(checker, files).status
        for fault in _real_faults(case, files, settings.seed, rig):
            report = _check(checker, files | {fault.path: fault.text})
            if not any(problem.check in _BEFORE_RUNNING for problem in report.errors):
                mutants.append(Mutant(fault="" if case.untuned else str(fault), status=report.status))
            if len(mutants) == count:
                break
    model = settings.model_for("tester") if has_model else None
    return Score(case=case.name, untuned=case.untuned, model=model, tokens=tokens, sound=sound, mutants=mutants)


def summary(scores: Sequence[Score]) -> Iterator[str]:
    for title, untuned in (("Tuned", False), ("Untuned", True)):
        if part := [it for it in scores if it.untuned == untuned]:
            caught, planted = sum(it.caught for it in part), sum(len(it.mutants) for it in part)
            statuses = [it.sound for it in part]
            yield (
                f"{title}: {caught} of {planted} faults caught ({caught / max(planted, 1):.0%}). Of {len(part)} sound "
                f"projects, {statuses.count('verified')} verified and {statuses.count('failed')} failed."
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


def _check(checker: Checker, files: Mapping[str, str]) -> Report:
    with tempfile.TemporaryDirectory(prefix="codeteam-bench-") as name:
        return checker.check(write_project(Path(name), files))


def write_project(folder: Path, files: Mapping[str, str]) -> Workspace:
    project = Workspace(folder)
    for path, text in files.items():
        project.write(path, text)
    return project
