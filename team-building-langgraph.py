#!/usr/bin/env python3
"""A LangGraph team. Every node returns to a supervisor in plain Python, and every step is checkpointed.

            +--> tester        reads the description into the spec
            +--> architect --> (the user accepts, comments or edits)
supervisor -+--> coder         one sample of a unit, or one file, a step
            +==> sampler x N   with --parallel, a sample each, and then `gather`
            +--> check         mend, run, keep the best state
            +--> reviewer  <-- (the user gives feedback)
            +--> end
"""

from collections.abc import Callable
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

from codeteam.backends.checkpoints import open_saver
from codeteam.backends.langgraph import switch_off_tracing
from codeteam.cli.human import consult
from codeteam.cli.launch import Pipeline, launch
from codeteam.errors import SetupError
from codeteam.plan import Plan, Unit
from codeteam.run import Run
from codeteam.search.policy import Step
from codeteam.search.rounds import Round
from codeteam.search.state import STATE_VERSION, Sample, State
from codeteam.search.steps import Steps
from codeteam.search.worker import Worker

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph.state import CompiledStateGraph
    from langgraph.types import Send

END = "__end__"
# Stored threads name the node that comes next, so a released name stays.
NODES = {
    "read": "tester",
    "plan": "architect",
    "approve": "approve_plan",
    **dict.fromkeys(["sample", "try", "keep", "draft", "repair", "revise"], "coder"),
    "check": "check",
    "feedback": "feedback",
    "review": "reviewer",
    "end": END,
}
# A channel for each field of the state, which is stored as JSON. The files are on disk, and the disk is the truth.
# Samplers add to one more, which None empties.
_CHANNELS = dict.fromkeys(State.model_fields, Any) | {
    "arrivals": Annotated[list[Any], lambda held, new: [] if new is None else held + new]
}
Channels = TypedDict("Channels", _CHANNELS, total=False)  # type: ignore[misc]
Values = dict[str, Any]


class Team:
    def __init__(self, run: Run) -> None:
        self.steps = Steps(Worker(run))
        self._round: Round | None = None
        self._lock = Lock()

    def route(self, values: Values) -> "str | list[Send]":
        """The supervisor."""
        from langgraph.types import Send

        step = self.steps.next(State.model_validate(values))
        if len(step.units) <= 1:
            return NODES[step.kind]
        units = [unit.model_dump() for unit in step.units]
        return [Send("sampler", {"state": values, "units": units, "job": job}) for job in range(len(units))]

    def sampler(self, task: Values) -> Values:
        """Each sample is stored as it arrives, so a kill loses only those that are under way."""
        step = Step("sample", units=tuple(map(Unit.model_validate, task["units"])))
        with self._lock:
            self._round = race = self._round or self.steps.round(step, State.model_validate(task["state"]))
        sample = race.take(task["job"])
        return {"arrivals": [[step.units[task["job"]].name, sample.model_dump()]] if sample else []}

    def gather(self, values: Values) -> Values:
        self._round = None
        taken = [(name, Sample.model_validate(sample)) for name, sample in values["arrivals"]]
        return self.steps.with_samples(State.model_validate(values), taken).model_dump(mode="json") | {"arrivals": None}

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
    graph.add_node("sampler", lambda task: team.sampler(task))
    graph.add_node("gather", lambda values: team.gather(values))
    graph.add_edge("sampler", "gather")
    graph.add_edge("gather", "supervisor")
    graph.add_conditional_edges("supervisor", lambda values: team.route(values), sorted({*NODES.values(), "sampler"}))
    return graph.compile(checkpointer=saver)  # type: ignore[no-any-return]


def work(run: Run) -> None:
    switch_off_tracing()
    from langgraph.types import Command

    with open_saver(run.journal.started) as saver:
        graph = build_graph(Team(run), saver)
        # Checkpoints are written by the same pool of threads, and must not wait for a sampler.
        config: RunnableConfig = {"configurable": {"thread_id": run.id}, "max_concurrency": 2 * run.parallel + 2}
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
