"""What it costs to try a unit: `python -m benchmark.unit_cost [NAME...]`, from a checkout."""

import importlib
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from codeteam.check import Checker
from codeteam.spec import Spec
from codeteam.stacks.skeleton import build_skeleton, dialect_of
from codeteam.stacks.skeleton.units import extract, fill
from codeteam.store.workspace import Workspace
from codeteam.tools import Toolbox

_REPEATS = 5
_SAMPLES = importlib.import_module("tests.applications.samples")  # by name, as the tests have no types


def applications() -> Iterator[tuple[str, Spec, dict[str, str]]]:
    """Each with the code of its units."""
    for stack in ("flask", "fastapi", "express", "typescript"):
        spec = _SAMPLES.spec_of(_SAMPLES.NURSERY + _SAMPLES.STACKS[stack], _SAMPLES.NURSERY_FORMS)
        yield stack, spec, _SAMPLES.NURSERY_UNITS[stack]
    for name, language in (("python-command", "Python"), ("node-command", "JavaScript")):
        spec = _SAMPLES.spec_of(_SAMPLES.SCORES.format(language=language), _SAMPLES.SCORES_FORMS)
        yield name, spec, _SAMPLES.SCORES_UNITS[language]


def tries(spec: Spec, units: dict[str, str]) -> Iterator[float]:
    """The seconds of each try of the first unit, with another text each time, once the prefetch has ended."""
    skeleton, dialect = build_skeleton(spec), dialect_of(spec.language)
    assert skeleton and dialect
    unit, *unwritten = skeleton.plan.units
    comment = "#" if spec.language == "python" else "//"
    with Checker(spec, Toolbox(lambda question: False)) as checker:
        checker.prefetch(skeleton.plan)
        checker.await_prefetch()
        for number in range(1 + _REPEATS):
            began = time.monotonic()
            code = extract(dialect, units[unit.name].replace("\n", f"  {comment} {number}\n", 1), unit.name, set())
            assert code
            files = skeleton.files | {unit.path: fill(dialect, skeleton.files[unit.path], unit.name, code)}
            with tempfile.TemporaryDirectory() as folder:
                copy = Workspace(Path(folder))
                for path, text in files.items():
                    copy.write(path, text)
                checker.mend(copy, skeleton.plan, scaffold=True)
                errors, played = checker.try_operation(
                    copy, skeleton.plan, unit.operation, [it.operation for it in unwritten]
                )
            if (problems := [*errors, *(it.problem for it in played if it.problem)]) or not played:
                raise SystemExit(f"{unit.name} did not pass: {problems or 'no scenario was played'}")
            yield time.monotonic() - began


if __name__ == "__main__":
    for name, spec, units in applications():
        if name in sys.argv[1:] or not sys.argv[1:]:
            first, *warm = tries(spec, units)
            print(f"{name}: first try {first:.2f} s, again {statistics.median(warm):.2f} s")
