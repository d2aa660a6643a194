"""The questions of a run: its assumptions, an open dispute, and the pauses of --human-in-loop."""

import time
from typing import Any

from codeteam.cli.display import show_event
from codeteam.cli.inputs import edit_text
from codeteam.cli.summary import show_diff
from codeteam.cli.terminal import YES, ask, console, is_interactive, say
from codeteam.errors import SetupError
from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.scenario import PROGRAM
from codeteam.spec.acceptance import FILE, read_acceptance
from codeteam.store.events import Noted, Planned, Started
from codeteam.team.assignment import Complaint
from codeteam.team.delivery import acceptance_text
from codeteam.team.prompting import as_line
from codeteam.team.replies.plans import read_plan


def consult(run: Run, question: dict[str, Any]) -> dict[str, Any]:
    """The user's answer, as `team.questions` reads it."""
    is_pause = question["about"] in ("plan", "feedback")
    if not (run.settings.human_in_loop if is_pause else run.is_attended):
        return {}
    if not is_interactive():
        say("Paused for your answer, which needs a terminal. To go on without, add --no-human-in-loop.")
        raise KeyboardInterrupt
    began = time.monotonic()
    asker = {"assumptions": _assumptions, "plan": _plan, "feedback": _feedback, "dispute": _dispute}[question["about"]]
    answer = asker(run, question)
    run.extend(time.monotonic() - began)
    return answer


def _assumptions(run: Run, question: dict[str, Any]) -> dict[str, Any]:
    say("\nThe description leaves some things open. This is what will be built:", "bold")
    for line in [*run.spec.assumptions, *map(as_line, run.spec.interface)]:
        say(f"  {line.replace(PROGRAM, run.spec.program)}")
    return _comment(ask("ENTER accepts, and anything else is added to the description:"))


def _feedback(run: Run, question: dict[str, Any]) -> dict[str, Any]:
    show_diff(run.journal, console)
    say(f"The files are in {run.workspace.root}")
    return {"comment": ask("Feedback for the coder (ENTER goes on to the review):")}


def _dispute(run: Run, question: dict[str, Any]) -> dict[str, Any]:
    dispute = question["dispute"]
    say(f"\nThe code and a test disagree about: {dispute['quote']}", "bold")
    for exchange in dispute["before"][-8:]:
        say(f"  {exchange}", "dim")
    say(f"  {dispute['sent']}\n  1. {dispute['given']}\n  2. {dispute['expected']}")
    answer = ask("Which is right, 1 or 2? (ENTER leaves it open)")
    return {"choice": {"1": "given", "2": "expected"}.get(answer, "")}


def _plan(run: Run, question: dict[str, Any]) -> dict[str, Any]:
    plan = Plan.model_validate(question["plan"])
    lines = "\n".join(f"{file.path} - {'delete' if file.action == 'delete' else file.purpose}" for file in plan.files)
    if isinstance(run.journal.events[-1], Started | Noted):  # a resumed run has not shown it
        show_event(Planned(plan=plan))
    comment = ask(
        "ENTER accepts the plan, 'edit' edits it, 'scenarios' edits those, "
        "anything else is a comment for the architect:"
    )
    if comment.lower() in ("scenarios", "acceptance", FILE):
        return {"acceptance": _edited_scenarios(run)}
    if comment.lower() not in ("e", "edit"):
        return _comment(comment)
    while True:
        lines = edit_text("One file a line, as `path - purpose`.", lines)
        try:
            files = read_plan(f"<files>\n{lines}\n</files>").files
        except Complaint as complaint:
            say(f"That plan cannot be used: {complaint}.", "red")
        else:  # a file that stays keeps its dependencies
            kept = [plan.file(it.path).model_copy(update={"purpose": it.purpose, "action": it.action}) for it in files]
            return {"plan": Plan(files=kept).model_dump()}


def _comment(answer: str) -> dict[str, Any]:
    return {"comment": "" if answer.lower() in (*YES, "ok", "accept") else answer}


def _edited_scenarios(run: Run) -> str:
    text = acceptance_text(run.spec)
    while True:
        text = edit_text(f"This is the project's {FILE}. The code will be held to it.", text)
        try:
            read_acceptance(text)
        except SetupError as error:
            say(error, "red")
        else:
            return text or "version = 1"
