#!/usr/bin/env python3
"""A LangGraph team. A supervisor in plain Python routes the work, and every step is checkpointed.

            +--> tester      reads the description into a spec, and writes a scenario for each sentence
            +--> architect   plans the files
supervisor -+==> coder       writes or repairs one file; several at once where the server has slots
            +--> check       mends, runs, and keeps the best state
            +--> reviewer    settles disputes, and reads the code for what no scenario could try
            +--> user        an interrupt: assumptions, the plan, feedback, a dispute
            +--> end
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

from codeteam.backends.checkpoints import open_saver
from codeteam.backends.langgraph import switch_off_tracing
from codeteam.cli.launch import Pipeline, launch
from codeteam.errors import SetupError
from codeteam.team import questions
from codeteam.team.state import STATE_VERSION, State, migrated
from codeteam.team.supervisor import Step
from codeteam.team.team import Team

if TYPE_CHECKING:
    from langchain_core.runnables import RunnableConfig
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph.state import CompiledStateGraph
    from langgraph.types import Command

Values = dict[str, Any]

ROLES = {
    **{"read": "tester", "scenarios": "tester", "plan": "architect", "write": "coder", "check": "check"},
    **{"settle": "reviewer", "review": "reviewer", "ask": "user", "end": "__end__"},
}
# A channel for each field of the state, as JSON. The files are on disk, and the disk is the truth.
# Coders that work at once may each add to `given_up`.
_CHANNELS = dict.fromkeys([*State.model_fields, "step"], Any) | {
    "given_up": Annotated[list[str], lambda held, new: sorted({*held, *new}) if new else []]
}
Channels = TypedDict("Channels", _CHANNELS, total=False)  # type: ignore[misc]


def supervisor(team: Team, values: Values) -> "Command[Any]":
    from langgraph.types import Command, Send

    step = team.next(State.model_validate(values))
    if step.kind != "write":
        return Command(goto=ROLES[step.kind], update={"step": step.model_dump(mode="json")})
    jobs = [Step(kind="write", tasks=(task,)) for task in step.tasks]
    if step.sentences:  # the tester needs no code, so it works while the code is written
        jobs.insert(1, Step(kind="scenarios", sentences=step.sentences))
    sends = [Send(ROLES[job.kind], values | {"step": job.model_dump(mode="json")}) for job in jobs]
    return Command(goto=sends[: team.run.parallel])


def tester(team: Team, state: State, step: Step) -> State:
    return team.read(state) if step.kind == "read" else team.write_scenarios(state, step.sentences)


def architect(team: Team, state: State, step: Step) -> State:
    return team.plan(state)


def coder(team: Team, state: State, step: Step) -> State:
    return team.write(state, step.tasks[0])


def check(team: Team, state: State, step: Step) -> State:
    return team.check(state)


def reviewer(team: Team, state: State, step: Step) -> State:
    return team.settle(state) if step.kind == "settle" else team.review(state, step.sentences)


def user(team: Team, state: State, step: Step) -> State:
    from langgraph.types import interrupt

    answer = interrupt(questions.question(state, step.question))["answer"]
    return questions.answered(team, state, step.question, answer)


def build_graph(team: Team, saver: "SqliteSaver") -> "CompiledStateGraph[Any]":
    from langgraph.graph import START, StateGraph

    def node(role: Callable[[Team, State, Step], State]) -> Callable[[Values], Values]:
        """It updates only the channels that its role has changed."""

        def work(values: Values) -> Values:
            before = team.use(State.model_validate(values))
            after = role(team, before, Step.model_validate(values["step"]))
            return after.model_dump(mode="json", include={name for name, it in after if it != getattr(before, name)})

        return work

    graph: Any = StateGraph(Channels)
    graph.add_node("supervisor", lambda values: supervisor(team, values), destinations=tuple(set(ROLES.values())))
    graph.add_edge(START, "supervisor")
    for role in (tester, architect, coder, check, reviewer, user):
        graph.add_node(role.__name__, node(role), input_schema=Channels)
        graph.add_edge(role.__name__, "supervisor")
    return graph.compile(checkpointer=saver)  # type: ignore[no-any-return]


def work(team: Team) -> None:
    switch_off_tracing()
    from langgraph.types import Command

    from codeteam.backends.langchain import use_langchain

    run = team.run
    use_langchain(run.server)
    with open_saver(run.journal.started) as saver:
        graph = build_graph(team, saver)
        # Checkpoints are written by the same pool of threads, and must not wait for a model.
        config: RunnableConfig = {"configurable": {"thread_id": run.id}, "max_concurrency": 2 * run.parallel + 2}
        stored = checkpoint["channel_values"] if (checkpoint := saver.get(config)) else {}
        start: Any = None  # goes on where the thread stopped
        if stored.get("version", 0) > STATE_VERSION:
            raise SetupError(f"Thread {run.id} was stored by a later release. Upgrade to resume it.")
        if stored.get("version") != STATE_VERSION:
            start = migrated(stored).model_dump(mode="json")
        elif not graph.get_state(config).next:
            start = {"spec_digest": "stale", "tries": []}  # it had ended, but the limits or the tools may be others now
        # Only "sync" has a step on disk before the next begins.
        while pauses := graph.invoke(start, config, durability="sync").get("__interrupt__"):
            start = Command(resume={"answer": run.consult(pauses[0].value)})


def main() -> None:
    summary = "Turn a description into a project that has been run, with a LangGraph team of local models."
    launch(Pipeline("langgraph", summary, "generated-project", work, has_threads=True))


if __name__ == "__main__":
    main()
