#!/usr/bin/env python3
"""A LangGraph team. Every node returns to a supervisor in plain Python, and every step is checkpointed.

            +--> tester        reads the description into the spec
            +--> architect --> (the user accepts, comments or edits)
supervisor -+--> coder         one sample of a unit, or one file, a step
            +--> check         mend, run, keep the best state
            +--> reviewer  <-- (the user gives feedback)
            +--> end
"""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict

from codeteam.backends.checkpoints import open_saver
from codeteam.backends.langgraph import switch_off_tracing
from codeteam.cli.human import consult
from codeteam.cli.launch import Pipeline, launch
from codeteam.errors import SetupError
from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.search.policy import Step
from codeteam.search.state import STATE_VERSION, State
from codeteam.search.steps import Steps
from codeteam.search.worker import Worker

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph.state import CompiledStateGraph

END = "__end__"
# Stored threads name the node that comes next, so a released name stays.
NODES = {
    "read": "tester",
    "plan": "architect",
    "approve": "approve_plan",
    **dict.fromkeys(["sample", "keep", "draft", "repair", "revise"], "coder"),
    "check": "check",
    "feedback": "feedback",
    "review": "reviewer",
    "end": END,
}
# A channel for each field of the state, which is stored as JSON. The files are on disk, and the disk is the truth.
Channels = TypedDict("Channels", dict.fromkeys(State.model_fields, Any), total=False)  # type: ignore[misc]
Values = dict[str, Any]


class Team:
    def __init__(self, run: Run) -> None:
        self.steps = Steps(Worker(run))

    def route(self, values: Values) -> str:
        """The supervisor."""
        return NODES[self.steps.next(State.model_validate(values)).kind]

    def node(self, name: str, values: Values) -> Values:
        state = State.model_validate(values)
        step = self.steps.next(state)
        if NODES[step.kind] != name:
            return {}  # a resumed step, whose work had reached the disk before the checkpoint
        take: Callable[[Step, State], State] = (
            self.steps.take if name not in ("approve_plan", "feedback") else self._ask
        )
        return take(step, state).but(version=STATE_VERSION).model_dump(mode="json")

    def _ask(self, step: Step, state: State) -> State:
        from langgraph.types import interrupt

        if step.kind == "feedback":
            return self.steps.with_feedback(state, interrupt({"report": state.report.model_dump()})["comment"])
        answer = interrupt({"plan": (state.plan or Plan()).model_dump()})
        state = state.but(acceptance=answer.get("acceptance", state.acceptance))
        if "plan" in answer:
            return self.steps.adopt(state, Plan.model_validate(answer["plan"]), accepted=True)
        return state.but(plan_accepted=True, comment=answer["comment"])


def build_graph(team: Team, saver: "SqliteSaver") -> "CompiledStateGraph[Any]":
    from langgraph.graph import START, StateGraph

    graph: Any = StateGraph(Channels)
    graph.add_node("supervisor", lambda values: {})
    graph.add_edge(START, "supervisor")
    for name in dict.fromkeys(NODES.values()).keys() - {END}:
        graph.add_node(name, partial(team.node, name))
        graph.add_edge(name, "supervisor")
    graph.add_conditional_edges("supervisor", lambda values: team.route(values), sorted(set(NODES.values())))
    return graph.compile(checkpointer=saver)  # type: ignore[no-any-return]


def work(run: Run) -> None:
    switch_off_tracing()
    from langgraph.types import Command

    with open_saver(run.journal.started) as saver:
        graph = build_graph(Team(run), saver)
        config: RunnableConfig = {"configurable": {"thread_id": run.id}}
        thread = graph.get_state(config)
        step: Any = None  # goes on where the thread stopped
        if not thread.values:
            step = State().model_dump(mode="json")
        elif thread.values["version"] > STATE_VERSION:
            raise SetupError(f"Thread {run.id} was stored by a later release. Upgrade to resume it.")
        elif not thread.next:
            step = {"checked": ""}  # it had ended, but the limits or the tools may be others now
        # Only "sync" has a step on disk before the next begins.
        while pauses := graph.invoke(step, config, durability="sync").get("__interrupt__"):
            step = Command(resume=consult(run, pauses[0].value))


def main() -> None:
    summary = "Turn a description into a project that has been run, with a LangGraph team of local models."
    launch(Pipeline("langgraph", summary, "generated-project", work, has_threads=True))


if __name__ == "__main__":
    main()
