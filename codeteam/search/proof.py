"""Whether a change does what was asked: something must fail on the project as it was, and pass on it now."""

from contextlib import suppress

from codeteam.check import is_test
from codeteam.errors import TimeUp
from codeteam.plan import Plan
from codeteam.report import Check, Evidence, Problem, Report
from codeteam.run import Run
from codeteam.search.second_opinion import copy_of
from codeteam.spec.requirements import requirements
from codeteam.store.workspace import changed_paths

_CHECK = "change"
_REASONS = {
    "none": "the model's own test of it does not pass, though the test may be wrong",
    "unclear": "nothing that was run failed before it and passes now",
}


def with_proof(run: Run, plan: Plan, report: Report) -> Report:
    """Without any, a change is at best unverified."""
    changed = changed_paths(run.original, run.workspace.snapshot())
    message = "It expected the old behaviour, so its expected values were changed. Look at them"
    tests = [path for path in changed if is_test(path) and path not in plan.paths]
    problems = [
        *report.problems,
        *(Problem(check=_CHECK, severity="warning", file=it, message=message) for it in tests),
    ]
    asked = [clause.text for clause in requirements(run.spec)]
    # That the project was built and run says nothing of a request.
    evidence = [
        Evidence(quote=it.quote, outcome="not tried")
        if it.quote in asked and it.outcome == "passed" and "->" not in it.detail
        else it
        for it in report.evidence
    ]
    report = report.model_copy(update={"evidence": evidence, "problems": problems})
    if report.errors:
        return report
    if proof := _proof(run, report, changed):
        return report.model_copy(
            update={"checks": [*report.checks, Check(name=_CHECK, outcome="passed", detail=proof)]}
        )
    message = f"The change is made, but not shown to work: {_REASONS[report.agreement]}. "
    problem = Problem(check=_CHECK, severity="unverified", message=f"{message}Give an example with its output.")
    checks = [*report.checks, Check(name=_CHECK, outcome="skipped")]
    return report.model_copy(update={"checks": checks, "problems": [problem, *problems]})


def _proof(run: Run, report: Report, changed: list[str]) -> str:
    before = run.journal.saved("before")
    if report.agreement == "enough":
        return "a test that the model wrote from the request failed before, and passes now"
    was_broken = before and before.report and before.report.errors
    if was_broken and report.agreement != "none" and run.spec.asks_for_a_fix and not any(map(is_test, changed)):
        return "the check failed before, and passes now"
    if run.spec.change.keeps_behaviour:
        return "it is meant to keep the behaviour, and the checks hold"
    own = [*(f"$ {it.command}" for it in run.spec.examples), *(clause.text for clause in requirements(run.spec))]
    if passed := [it.quote for it in report.evidence if it.outcome == "passed" and it.quote in own]:
        with suppress(TimeUp), copy_of(run, run.original) as original:
            held = {it.quote for it in run.checker.check(original).evidence if it.outcome == "passed"}
            return next((f"`{it}` failed before, and passes now" for it in reversed(passed) if it not in held), "")
    return ""
