#!/usr/bin/env python3
"""Four CrewAI agents, in sequential crews.

tester --> architect --> coder, a task for each unit or file --> check --> reviewer
                           ^                                       |
                           +----------- a repair crew <------------+
"""

import sys
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from codeteam.backends.crewai import load_crewai
from codeteam.cli.launch import Pipeline, launch
from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.search.steps import Steps
from codeteam.search.worker import Worker
from codeteam.settings import Role
from codeteam.team.assignment import Assignment
from codeteam.team.coder import Coder
from codeteam.team.tasks import Task as FileTask

if TYPE_CHECKING:
    from crewai import Agent

    from codeteam.backends.crewai.hooks import TaskHooks

T = TypeVar("T")


class Member(NamedTuple):
    goal: str
    backstory: str
    expected_output: str


TEAM: dict[Role, Member] = {
    "tester": Member(
        "Turn what was asked for into examples and tests.",
        "You keep to the description's own names and numbers.",
        "Only what was asked for, in the form that was asked for.",
    ),
    "architect": Member(
        "Decide which files the work needs, and what goes in each.",
        "You are an expert programmer, and plan no more than is needed.",
        "Your decision, in the form that was asked for.",
    ),
    "coder": Member(
        "Write code that does exactly what was asked.",
        "You are an expert programmer, and leave nothing out.",
        "One code block, with all that was asked for and nothing else.",
    ),
    "reviewer": Member(
        "Find the real mistakes in the code, if there are any.",
        "You are an expert programmer, who reads and never writes.",
        "APPROVED, or NEEDS_REVISION with the file and the fix.",
    ),
}
MOST_FILES_AS_CONTEXT = 3


def work(run: Run) -> None:
    load_crewai(run)
    Steps(Crews(run)).finish()


class Crews(Worker):
    """A task's description is a prompt of `codeteam.team`, which all three scripts share."""

    # The verdict is shown, and changes nothing.
    most_reviews = 1
    reviews_failures = True

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        # An agent works on one task at a time, and setting one up costs more than a kickoff.
        self._idle: dict[Role, list[Agent]] = {role: [] for role in TEAM}

    def complete(self, assignment: Assignment[T]) -> T:
        from codeteam.backends.crewai.hooks import TaskHooks

        if not assignment.tries:
            return assignment.fallback()
        results: list[T] = []
        hooks = TaskHooks(f"The {assignment.role}'s part", lambda: assignment, lambda _, it: results.append(it))
        self._crew(assignment.role, [hooks])
        return results[0]

    def draft(self, plan: Plan, tasks: Sequence[FileTask]) -> tuple[Plan, Sequence[FileTask]]:
        from codeteam.backends.crewai.hooks import TaskHooks

        hooks = [
            TaskHooks(task.path, partial(Coder, self.run, plan, task), Coder.store, plan.file(task.path).depends_on)
            for task in tasks
        ]
        self._crew("coder", hooks)
        return plan, tasks

    def _crew(self, role: Role, hooks: "list[TaskHooks[Any]]") -> None:
        from crewai import Crew, Process, Task

        from codeteam.backends.crewai.llm import TeamLLM

        agent = self._hire(role)
        tasks: list[Task] = []
        for it in hooks:
            task = Task(
                agent=agent,
                name=it.title,
                description=it.title,  # until the task begins, and its prompt is known
                expected_output=TEAM[role].expected_output,
                context=[earlier for earlier in tasks if earlier.name in it.needs][-MOST_FILES_AS_CONTEXT:],
                guardrail=it.judge,
                guardrail_max_retries=sys.maxsize,  # each assignment counts its own tries
                callback=it.finish,
            )
            tasks.append(task)
        assert isinstance(agent.llm, TeamLLM)
        agent.llm.kickoff(Crew(agents=[agent], tasks=tasks, process=Process.sequential, tracing=False), hooks)
        self._idle[role].append(agent)

    def _hire(self, role: Role) -> "Agent":
        from crewai import Agent

        from codeteam.backends.crewai.llm import TeamLLM

        try:
            return self._idle[role].pop()
        except IndexError:
            return Agent(
                role=f"the {role}",
                goal=TEAM[role].goal,
                backstory=TEAM[role].backstory,
                llm=TeamLLM(model="codeteam"),
                # The shared code retries a failed call and fits each prompt to the window, so CrewAI does neither.
                max_retry_limit=0,
                respect_context_window=False,
                use_better_compaction=False,
            )


def main() -> None:
    summary = "Turn a description into a project that has been run, with a CrewAI crew of local models."
    launch(Pipeline("crewai", summary, "generated-project-crew", work))


if __name__ == "__main__":
    main()
