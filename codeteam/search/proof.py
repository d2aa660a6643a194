"""Whether a change does what was asked: something must fail on the project as it was, and pass on it now."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from codeteam.check import is_test
from codeteam.plan import Plan
from codeteam.report import Check, Evidence, Problem, Report
from codeteam.run import Run
from codeteam.spec.requirements import requirements
from codeteam.store.journal import Saved
from codeteam.store.workspace import Snapshot, Workspace, changed_paths
from codeteam.team import earlier_specs
from codeteam.team.change_tester import ChangeTester, place_for_a_test

_CHECK = "change"
_ADVICE = "Add an example with its output to the request"


def prove(run: Run, plan: Plan, report: Report, complete: Callable[[ChangeTester], str | None]) -> Report:
    """The report of the present state, which has no errors, with the proof or with why there is none."""
    run.show_activity("looking for proof of the change")
    files = run.workspace.snapshot(run.journal.store)
    run.checker.spec = earlier_specs.after_change(run, plan)
    reason = ""
    if run.spec.change.keeps_behaviour and not run.spec.examples:
        proof = "it keeps the behaviour, and the checks hold"
    elif not (proof := _mended(run, report) or _shown(run, report)) and report.was_run:
        proof, reason = _by_a_test(run, files, complete)
    if proof:
        report = _with(report, Check(name=_CHECK, outcome="passed", detail=proof), [])
    elif reason:
        report = _unproven(report, reason)
    run.journal.record(Saved(label="best", files=files, report=report))
    return report


def as_delivered(run: Run, plan: Plan, report: Report) -> Report:
    """Without proof, a change is at best unverified. Only the request's own words count as evidence of it."""
    asked = [clause.text for clause in requirements(run.spec)]
    evidence = [
        it if it.quote not in asked or it.outcome == "failed" or "->" in it.detail else _untried(it)
        for it in report.evidence
    ]
    changed = changed_paths(run.original, run.workspace.snapshot())
    message = "It expected the old behaviour, so its expected values were changed. Look at them"
    tests = [path for path in changed if is_test(path) and path not in plan.paths]
    warnings = [Problem(check=_CHECK, severity="warning", file=path, message=message) for path in tests]
    report = report.model_copy(update={"evidence": evidence, "problems": [*report.problems, *warnings]})
    if report.errors or any(check.name == _CHECK for check in report.checks):
        return report
    return _unproven(report, "nothing that was run failed before it and passes now")


def _mended(run: Run, report: Report) -> str:
    """Where the request is to fix what the check itself had found."""
    before = run.journal.saved("before")
    errors = before.report.errors if before and before.report and run.spec.asks_for_a_fix else []
    is_by_code = not any(is_test(path) for path in run.written)
    return "the check failed before, and passes now" if errors and is_by_code and report.status == "verified" else ""


def _shown(run: Run, report: Report) -> str:
    """By the request's own examples and routes."""
    own = [*(f"$ {it.command}" for it in run.spec.examples), *(clause.text for clause in requirements(run.spec))]
    passed = [it for it in report.evidence if it.outcome == "passed" and it.quote in own]
    if not (quotes := [it.quote for it in passed if it.quote.startswith("$") or "->" in it.detail]):
        return ""
    with _copy(run, run.original) as original:
        earlier = run.checker.check(original)
    held = {it.quote for it in earlier.evidence if it.outcome == "passed"}
    return next((f"`{quote}` failed before, and passes now" for quote in reversed(quotes) if quote not in held), "")


def _by_a_test(run: Run, files: Snapshot, complete: Callable[[ChangeTester], str | None]) -> tuple[str, str]:
    """The proof, or why there is none. The model's test may be wrong, so it never fails the change, and is not kept."""
    if not (place := place_for_a_test(run)) or not (content := complete(ChangeTester(run, *place))):
        return "", ""
    path = place[0]

    def failures(state: Snapshot, has_test: bool) -> set[str]:
        with _copy(run, state) as copy:
            if has_test:
                copy.write(path, content)
            elif path in run.original:
                copy.restore(run.original, run.journal.store, [path])
            return {problem.title for problem in run.checker.try_tests(copy)}

    if (failing := failures(files, True)) and (new := failing - failures(files, False)):
        return "", f"the model's own test of it does not pass, though the test may be wrong ({min(new)})"
    if (failing_before := failures(run.original, True) - failing) and failing_before - failures(run.original, False):
        return "a test that the model wrote from the request failed before, and passes now", ""
    return "", "the model's own test of it passes without the change too"


@contextmanager
def _copy(run: Run, files: Snapshot) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory(prefix="codeteam-") as folder:
        copy = Workspace(Path(folder))
        copy.restore(files, run.journal.store)
        copy.link(run.workspace.links())
        yield copy


def _untried(evidence: Evidence) -> Evidence:
    return evidence if evidence.outcome == "not tried" else Evidence(quote=evidence.quote, outcome="not tried")


def _unproven(report: Report, reason: str) -> Report:
    message = f"The change is made, but not shown to work: {reason}. {_ADVICE}."
    problem = Problem(check=_CHECK, severity="unverified", message=message)
    return _with(report, Check(name=_CHECK, outcome="skipped"), [problem])


def _with(report: Report, check: Check, problems: list[Problem]) -> Report:
    return report.model_copy(update={"checks": [*report.checks, check], "problems": [*problems, *report.problems]})
