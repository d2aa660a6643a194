#!/usr/bin/env python3
"""Four CrewAI agents, in sequential crews.

tester --> architect --> coder, a task for each unit or file --> check --> reviewer
                           ^                                       |
                           +----------- a repair crew <------------+
"""

import sys
from collections.abc import Sequence
from functools import partial
from typing import Any, TypeVar

from codeteam.backends.crewai import load_crewai
from codeteam.backends.crewai.hooks import TaskHooks
from codeteam.cli.launch import Pipeline, launch
from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.search.steps import Steps
from codeteam.search.worker import Worker
from codeteam.settings import Role
from codeteam.team.assignment import Assignment
from codeteam.team.coder import Coder
from codeteam.team.tasks import Task as FileTask

T = TypeVar("T")


def work(run: Run) -> None:
    load_crewai(run)
    Steps(Crews(run)).finish()


class Crews(Worker):
    """The prompts are those of `codeteam.team`, which all three scripts share."""

    # The verdict is shown, and changes nothing.
    most_reviews = 1
    reviews_failures = True

    def __init__(self, run: Run) -> None:
        from crewai import Agent

        from codeteam.backends.crewai.llm import TeamLLM
        from codeteam.backends.crewai.tools import reading_tools

        super().__init__(run)
        self.llm = TeamLLM.of(run)
        # The shared code retries a failed call and fits each prompt to the window, so CrewAI does neither.
        agent = partial(
            Agent, llm=self.llm, max_retry_limit=0, respect_context_window=False, use_better_compaction=False
        )
        self.agents = {
            "tester": agent(role="Tester", goal="Give examples", backstory="Uses the description's own words."),
            "architect": agent(role="Architect", goal="Plan the files", backstory="Plans no more than is needed."),
            "coder": agent(role="Coder", goal="Write one piece at a time", backstory="Leaves nothing out."),
            "reviewer": agent(
                role="Reviewer", goal="Give a verdict", backstory="Reads, and never writes.", tools=reading_tools(run)
            ),
        }

    def complete(self, assignment: Assignment[T]) -> T:
        if not assignment.tries:
            return assignment.fallback()
        results: list[T] = []
        hooks = TaskHooks(f"Do the {assignment.role}'s part", lambda: assignment, lambda _, it: results.append(it))
        self._crew(assignment.role, [hooks])
        return results[0]

    def draft(self, plan: Plan, tasks: Sequence[FileTask]) -> tuple[Plan, Sequence[FileTask]]:
        hooks = [TaskHooks(f"Write {task.path}", partial(Coder, self.run, plan, task), Coder.store) for task in tasks]
        self._crew("coder", hooks)
        return plan, tasks

    def _crew(self, role: Role, hooks: list[TaskHooks[Any]]) -> None:
        from crewai import Crew, Process, Task

        agent = self.agents[role]
        tasks = [
            Task(
                agent=agent,
                description=task.title,
                expected_output="A reply that the guardrail accepts",
                context=[],  # else it is handed the output of every earlier task
                guardrail=task.judge,
                guardrail_max_retries=sys.maxsize,  # each assignment counts its own tries
                callback=task.finish,
            )
            for task in hooks
        ]
        self.llm.kickoff(Crew(agents=[agent], tasks=tasks, process=Process.sequential, tracing=False), hooks)


def main() -> None:
    summary = "Turn a description into a project that has been run, with a CrewAI crew of local models."
    launch(Pipeline("crewai", summary, "generated-project-crew", work))


if __name__ == "__main__":
    main()
