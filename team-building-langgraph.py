#!/usr/bin/env python3
"""A LangGraph team. Every node returns to a supervisor in plain Python, and every step is checkpointed.

            +--> architect --> (the user accepts, comments or edits)
            +--> coder         one file a step: a draft, a repair or a revision
supervisor -+--> check         mend, run, keep the best state
            +--> reviewer  <-- (the user gives feedback)
            +--> end
"""

from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict

from codeteam.backends.checkpoints import STATE_VERSION, open_saver
from codeteam.backends.langgraph import switch_off_tracing
from codeteam.cli.human import consult
from codeteam.cli.launch import Pipeline, launch
from codeteam.errors import SetupError
from codeteam.plan import Plan
from codeteam.report import Report
from codeteam.run import Run
from codeteam.team.calls import ask
from codeteam.team.coder import Coder
from codeteam.team.inspection import fingerprint, inspect
from codeteam.team.repair import needs_repair, next_repair, should_plan_again
from codeteam.team.reviewer import conclude, reviewers, revisions
from codeteam.team.tasks import Task, adopt, architect_for, drafts

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph.state import CompiledStateGraph

MAX_REVIEWS = 2
END = "__end__"


class State(TypedDict, total=False):
    """JSON values only, and no file contents: the disk is the truth, and every step stores all of this."""

    version: int
    plan: dict[str, Any]
    plan_accepted: bool
    comment: str  # the user's, on the plan
    given_up: list[str]  # drafts for which no reply could be used
    report: dict[str, Any]
    repairs: list[dict[str, Any]]  # under this plan
    revisions: list[dict[str, Any]]  # still to do
    iterations: int
    reviews: int
    # The fingerprint that the project had when it was last checked, seen by the user, and reviewed.
    checked: str
    consulted: str
    reviewed: str


class Team:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.ask = partial(ask, run)

    def route(self, state: State) -> str:
        """The supervisor."""
        run = self.run
        if "plan" not in state or state["comment"]:
            return "architect"
        if not state["plan_accepted"]:
            return "approve_plan"
        plan = Plan.model_validate(state["plan"])
        if state["revisions"] or any(drafts(run, plan, state["given_up"])):
            return "coder"
        if state["checked"] != fingerprint(run):
            return "check"
        report = Report.model_validate(state["report"])
        repairs = _tasks(state["repairs"])
        if needs_repair(report, repairs) and state["iterations"] < run.settings.max_iterations:
            return "architect" if should_plan_again(run, plan, report, repairs) else "coder"
        if report.errors:
            return END
        if run.settings.human_in_loop and state.get("consulted") != state["checked"]:
            return "feedback"
        if state.get("reviewed") != state["checked"] and state["reviews"] < MAX_REVIEWS:
            return "reviewer"
        return END

    def architect(self, state: State) -> State:
        earlier = Plan.model_validate(state["plan"]) if "plan" in state else None
        plan = architect_for(self.run, earlier, state["comment"]).complete(self.ask)
        adopt(self.run, plan)
        return _starting(plan, accepted=not self.run.settings.human_in_loop)

    def approve_plan(self, state: State) -> State:
        from langgraph.types import interrupt

        answer = interrupt({"plan": state["plan"]})
        if "plan" not in answer:
            return {"plan_accepted": True, "comment": answer["comment"]}
        plan = Plan.model_validate(answer["plan"])
        adopt(self.run, plan)
        return _starting(plan, accepted=True)

    def coder(self, state: State) -> State:
        if self.route(state) != "coder":
            return {}  # a resumed step, whose file had reached the disk before the checkpoint
        run, plan = self.run, Plan.model_validate(state["plan"])
        if state["revisions"]:
            self._write(Coder(run, plan, _tasks(state["revisions"])[0]))
            return {"revisions": state["revisions"][1:]}
        if task := next(drafts(run, plan, state["given_up"]), None):
            return {} if self._write(Coder(run, plan, task)) else {"given_up": [*state["given_up"], task.path]}
        report = Report.model_validate(state["report"])
        task = next_repair(run, plan, report, _tasks(state["repairs"]))
        self._write(Coder(run, plan, task, report))
        return {"repairs": [*state["repairs"], task.model_dump(mode="json")], "iterations": state["iterations"] + 1}

    def check(self, state: State) -> State:
        report = inspect(self.run, Plan.model_validate(state["plan"]))
        return {"report": report.model_dump(), "checked": fingerprint(self.run)}

    def feedback(self, state: State) -> State:
        from langgraph.types import interrupt

        comment = interrupt({"report": state["report"]})["comment"]
        tasks = revisions(self.run, Plan.model_validate(state["plan"]), comment)
        return {"revisions": _dumped(tasks)} if tasks else {"consulted": state["checked"]}

    def reviewer(self, state: State) -> State:
        run, plan = self.run, Plan.model_validate(state["plan"])
        parts = reviewers(run, plan, Report.model_validate(state["report"]))
        changes = conclude(run, [part.complete(self.ask) for part in parts])
        reviews = state["reviews"] + 1
        may_revise = reviews < MAX_REVIEWS and state["iterations"] < run.settings.max_iterations
        tasks = revisions(run, plan, changes) if may_revise else []
        return {
            "reviewed": state["checked"],
            "reviews": reviews,
            "revisions": _dumped(tasks),
            "iterations": state["iterations"] + bool(tasks),
        }

    def _write(self, coder: Coder) -> bool:
        return coder.store(coder.complete(self.ask))


def build_graph(team: Team, saver: "SqliteSaver") -> "CompiledStateGraph[State]":
    from langgraph.graph import START, StateGraph

    nodes = [team.architect, team.approve_plan, team.coder, team.check, team.feedback, team.reviewer]
    graph = StateGraph(State)
    graph.add_node("supervisor", lambda state: {})
    graph.add_edge(START, "supervisor")
    for node in nodes:
        graph.add_node(node.__name__, node)
        graph.add_edge(node.__name__, "supervisor")
    graph.add_conditional_edges("supervisor", team.route, [*(node.__name__ for node in nodes), END])
    return graph.compile(checkpointer=saver)


def work(run: Run) -> None:
    switch_off_tracing()
    from langgraph.types import Command

    with open_saver(run.journal.started) as saver:
        graph = build_graph(Team(run), saver)
        config: RunnableConfig = {"configurable": {"thread_id": run.id}}
        thread = graph.get_state(config)
        step: Any = None  # goes on where the thread stopped
        if not thread.values:
            step = State(version=STATE_VERSION, comment="", iterations=0, reviews=0)
        elif thread.values["version"] > STATE_VERSION:
            raise SetupError(f"Thread {run.id} was stored by a later release. Upgrade to resume it.")
        elif not thread.next:
            step = State(checked="")  # it had ended, but the limits or the tools may be others now
        # Only "sync" has a step on disk before the next begins.
        while pauses := graph.invoke(step, config, durability="sync").get("__interrupt__"):
            step = Command(resume=consult(run, pauses[0].value))


def _starting(plan: Plan, *, accepted: bool) -> State:
    return State(
        plan=plan.model_dump(), plan_accepted=accepted, comment="", given_up=[], repairs=[], revisions=[], checked=""
    )


def _tasks(stored: list[dict[str, Any]]) -> list[Task]:
    return [Task.model_validate(task) for task in stored]


def _dumped(tasks: list[Task]) -> list[dict[str, Any]]:
    return [task.model_dump(mode="json") for task in tasks]


def main() -> None:
    summary = "Turn a description into a project that has been run, with a LangGraph team of local models."
    launch(Pipeline("langgraph", summary, "generated-project", work, has_threads=True))


if __name__ == "__main__":
    main()
