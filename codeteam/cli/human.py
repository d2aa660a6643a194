"""The questions of --human-in-loop."""

import time
from typing import Any

from codeteam.cli.display import show_event
from codeteam.cli.inputs import edit_text
from codeteam.cli.summary import show_diff
from codeteam.cli.terminal import ask, console, is_interactive, say
from codeteam.errors import SetupError
from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.search.acceptance import acceptance_text
from codeteam.search.goals import goal_of
from codeteam.spec.acceptance import FILE, read_acceptance
from codeteam.spec.scenarios import scenarios_of
from codeteam.spec.summary import summarise
from codeteam.store.journal import Noted, Planned, Started
from codeteam.team.assignment import Complaint
from codeteam.team.replies.plans import read_plan


def consult(run: Run, question: dict[str, Any]) -> dict[str, Any]:
    """The user's answer at a pause: a `comment`, which may be empty, and perhaps an edited `plan` or `acceptance`."""
    if not run.settings.human_in_loop:
        return {"comment": ""}
    if not is_interactive():
        say("Paused for your answer, which needs a terminal. To go on without, add --no-human-in-loop.")
        raise KeyboardInterrupt
    began = time.monotonic()
    if "plan" in question:
        answer = _about_plan(run, Plan.model_validate(question["plan"]))
    else:
        show_diff(run.journal, console)
        say(f"The files are in {run.workspace.root}")
        answer = {"comment": ask("Feedback for the coder (ENTER goes on to the review):")}
    run.extend(time.monotonic() - began)
    return answer


def _about_plan(run: Run, plan: Plan) -> dict[str, Any]:
    lines = "\n".join(f"{file.path} - {'delete' if file.action == 'delete' else file.purpose}" for file in plan.files)
    if run.spec.application:
        say("What was understood:\n" + "\n".join(summarise(run.spec.application)))
    for scenario in (it for it in scenarios_of(run.spec) if it.is_on_a_page):
        say(f"To be tried at the page: {scenario.name}")
    if isinstance(run.journal.events[-1], Started | Noted):  # a resumed run has not shown it
        show_event(Planned(plan=plan))
    comment = ask(
        "ENTER accepts the plan, 'edit' edits it, 'scenarios' edits those, "
        "anything else is a comment for the architect:"
    )
    if comment.lower() in ("scenarios", "acceptance", FILE):
        return {"comment": "", "acceptance": _edited_scenarios(run)}
    if comment.lower() not in ("e", "edit"):
        return {"comment": "" if comment.lower() in ("y", "yes", "ok", "accept", "s", "si", "sí") else comment}
    while True:
        lines = edit_text("One file a line, as `path - purpose`.", lines)
        try:
            return {"comment": "", "plan": _edited(run, plan, lines).model_dump()}
        except Complaint as complaint:
            say(f"That plan cannot be used: {complaint}.", "red")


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


def _edited(run: Run, plan: Plan, lines: str) -> Plan:
    """A file that stays keeps its exports and dependencies."""
    files = [
        plan.file(file.path).model_copy(update={"purpose": file.purpose, "action": file.action})
        for file in read_plan(f"<files>\n{lines}\n</files>").files
    ]
    edited = plan.model_copy(update={"files": files, "has_skeleton": False, "units": []})
    return goal_of(run).completed(edited)
