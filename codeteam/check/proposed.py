"""Plays the examples that the architect made up. They are guesses, so they can never fail a project."""

from codeteam.check.context import Context
from codeteam.check.examples import Terminal
from codeteam.report import Check, Report
from codeteam.tools import ToolMissing


def try_proposed(context: Context, report: Report) -> None:
    project = context.project
    examples = [example for example in project.plan.examples if example not in project.spec.examples]
    if not examples or report.errors:
        return
    context.scratch.reset()
    try:
        results = [it for it in Terminal(context, "proposed").play(examples) if it.verdict != "not run"]
    except ToolMissing:
        return
    held = [result.example.output for result in results if result.verdict == "passed"]
    if len(set(held)) > 1:
        report.agreement = "enough"
    elif len(results) > 1 and not held:
        report.agreement = "none"
    detail = f"{len(held)} of the model's own {len(results)} examples"
    if miss := next((result.problem for result in results if result.problem), None):
        message = f"Only {detail} hold, and the model may be wrong about them: {miss.message}"
        report.problems.append(miss.model_copy(update={"severity": "warning", "message": message}))
    elif results:
        report.checks.append(Check(name="proposed", outcome="passed", detail=detail))
