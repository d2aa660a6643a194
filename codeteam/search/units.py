"""Samples of a unit: each is tried at once, in a copy of the project, and only the one that stays reaches the disk."""

import hashlib
import re
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Event

from codeteam.plan import Plan, Unit
from codeteam.run import Run
from codeteam.search.sampling import best_sample
from codeteam.search.state import Sample
from codeteam.spec.literals import literals_of
from codeteam.stacks.skeleton import dialect_of
from codeteam.stacks.skeleton.dialect import Dialect
from codeteam.stacks.skeleton.units import Code, extract, fill, is_open
from codeteam.stacks.skeleton.views import Views
from codeteam.store.journal import Tried
from codeteam.store.workspace import Workspace
from codeteam.team.unit_coder import Earlier, UnitCoder


def open_units(run: Run, plan: Plan) -> list[Unit]:
    return [unit for unit in plan.units if is_open(_dialect(run), run.workspace.read(unit.path) or "", unit.name)]


def write_sample(
    run: Run,
    plan: Plan,
    unit: Unit,
    turn: int,
    faulty: Sample | None,
    cancelled: Event,
    complete: Callable[[UnitCoder], Code | str | None],
) -> Sample:
    began, shown = time.monotonic(), Earlier(faulty.code, faulty.errors) if faulty else None
    coder = UnitCoder(run, unit, _names_beside(run, plan, unit), turn, shown)
    coder.cancelled = cancelled
    given = complete(coder)
    sample = (
        Sample(code=given.text, imports=given.imports)
        if isinstance(given, Code)
        else Sample(code=given or "", whole_file=True)
    )
    return sample.model_copy(update={"seconds": time.monotonic() - began, "is_repair": bool(faulty), "is_tried": False})


def try_sample(run: Run, plan: Plan, unit: Unit, written: Sample, others: Sequence[Sample]) -> Sample:
    began, waited = time.monotonic(), run.checker.toolchain_seconds
    # Written ahead, it may define a name that an earlier unit has brought since.
    known = _names_beside(run, plan, unit) - {unit.name}
    if not written.whole_file and (code := extract(_dialect(run), written.code, unit.name, known)):
        written = written.model_copy(update={"code": code.text})
    same = next((it for it in others if it.is_tried and it.code == written.code), None)
    sample = (same or written).model_copy(update={"is_repair": written.is_repair, "is_tried": True})
    if sample.code and not same:
        _try(run, plan, unit, sample)
    faults = [*sample.errors, *sample.doubts]
    outcome = " ".join(faults[0].split())[:200] if faults else "it passes" if sample.code else "no code"
    run.journal.record(Tried(unit=unit.name, outcome=outcome, toolchain_seconds=run.checker.toolchain_seconds - waited))
    return sample.model_copy(update={"seconds": written.seconds + time.monotonic() - began})


def keep_best(run: Run, unit: Unit, samples: Sequence[Sample]) -> None:
    if best := best_sample(samples):
        run.write(unit.path, _file_with(run, unit, best))


def _try(run: Run, plan: Plan, unit: Unit, sample: Sample) -> None:
    run.show_activity(f"trying {unit.name}")
    unwritten = [other.operation for other in open_units(run, plan) if other != unit]
    with tempfile.TemporaryDirectory(prefix="codeteam-") as folder:
        copy = Workspace(Path(folder))
        copy.restore(run.workspace.snapshot(run.journal.store), run.journal.store)
        copy.write(unit.path, _file_with(run, unit, sample))
        run.checker.mend(copy, plan, scaffold=True)
        errors, played = run.checker.try_operation(copy, plan, unit.operation, unwritten)
    problems = [*errors, *(it.problem for it in played if it.problem and not it.is_excused)]
    sample.runs = not errors
    sample.errors = [it.message for it in problems if it.severity == "error"]
    sample.doubts = [it.message for it in problems if it.severity == "warning"] + _left_out(run, unit, sample)
    sample.behaviour = hashlib.sha256("\n".join(it.transcript for it in played).encode(errors="replace")).hexdigest()[
        :16
    ]


def _left_out(run: Run, unit: Unit, sample: Sample) -> list[str]:
    """Code that ignores an option, or lacks a number or a message that its sentences give, is likely to be wrong."""
    application = run.spec.application
    assert application
    operation = next(it for it in application.operations if it.name == unit.operation)
    arguments = [] if sample.whole_file else Views(application, _dialect(run)(run.spec, unit.path)).arguments(operation)
    unused = [it.name for it in arguments if it.field and len(re.findall(rf"\b{it.name}\b", sample.code)) < 2]
    absent = [literal for literal in literals_of(operation, application) if literal not in sample.code]
    return [f"It never uses {name}." for name in unused] + [
        f"It lacks {it!r}, which the description gives." for it in absent
    ]


def _file_with(run: Run, unit: Unit, sample: Sample) -> str:
    source = run.workspace.read(unit.path) or ""
    return (
        sample.code if sample.whole_file else fill(_dialect(run), source, unit.name, Code(sample.code, sample.imports))
    )


def _names_beside(run: Run, plan: Plan, unit: Unit) -> set[str]:
    """What a reply may use without defining it: its own file's names, and those of the skeleton elsewhere."""
    dialect = _dialect(run)
    texts = [run.workspace.read(path) or "" for path in ([unit.path] if dialect.has_modules else plan.paths)]
    definitions = [it for text in texts for it in dialect.definitions(text)]
    return {name for it in definitions for name in (it.uses if it.is_import else [it.name])}


def _dialect(run: Run) -> type[Dialect]:
    dialect = dialect_of(run.spec.language)
    assert dialect
    return dialect
