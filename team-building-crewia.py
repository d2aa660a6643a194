#!/usr/bin/env python3
"""Three CrewAI agents, in sequential crews.

architect --> coder, a task for each file --> check --> reviewer
                ^                               |
                +------- a repair crew <--------+
"""

import sys
from collections.abc import Iterable
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any

from codeteam.backends.crewai import load_crewai
from codeteam.backends.crewai.hooks import TaskHooks
from codeteam.cli.launch import Pipeline, launch
from codeteam.plan import Plan
from codeteam.report import Report
from codeteam.run import Run
from codeteam.team.coder import Coder
from codeteam.team.inspection import fingerprint, inspect
from codeteam.team.repair import needs_repair, next_repair, should_plan_again
from codeteam.team.replies.verdicts import Verdict
from codeteam.team.reviewer import conclude, reviewers
from codeteam.team.tasks import Task as FileTask
from codeteam.team.tasks import adopt, architect_for, drafts

if TYPE_CHECKING:
    from crewai import Agent


def work(run: Run) -> None:
    load_crewai(run)
    team = Team(run)
    plan = team.plan()
    team.write(plan, drafts(run, plan))
    report = inspect(run, plan)

    repairs: list[FileTask] = []
    for _ in range(run.settings.max_iterations):
        if not needs_repair(report, repairs):
            break
        checked = fingerprint(run)
        if should_plan_again(run, plan, report, repairs):
            plan, repairs = team.plan(earlier=plan), []
            team.write(plan, drafts(run, plan))
        else:
            repairs.append(next_repair(run, plan, report, repairs))
            team.write(plan, repairs[-1:], report)
        if not repairs or fingerprint(run) != checked:
            report = inspect(run, plan)

    team.review(plan, report)


class Team:
    """Each method is one crew. The prompts are those of `codeteam.team`, which all three scripts share."""

    def __init__(self, run: Run) -> None:
        from crewai import Agent

        from codeteam.backends.crewai.llm import TeamLLM
        from codeteam.backends.crewai.tools import reading_tools

        self.run = run
        self.llm = TeamLLM.of(run)
        # The shared code retries a failed call and fits each prompt to the window, so CrewAI does neither.
        agent = partial(
            Agent, llm=self.llm, max_retry_limit=0, respect_context_window=False, use_better_compaction=False
        )
        self.architect = agent(role="Architect", goal="Plan the files", backstory="Plans no more than is needed.")
        self.coder = agent(role="Coder", goal="Write one file at a time", backstory="Leaves nothing out.")
        self.reviewer = agent(
            role="Reviewer", goal="Give a verdict", backstory="Reads, and never writes.", tools=reading_tools(run)
        )

    def plan(self, earlier: Plan | None = None) -> Plan:
        plans: list[Plan] = []
        hooks = TaskHooks(
            "Plan the project", partial(architect_for, self.run, earlier), lambda _, plan: plans.append(plan)
        )
        self._crew(self.architect, "A list of files", [hooks])
        adopt(self.run, plans[0])
        return plans[0]

    def write(self, plan: Plan, files: Iterable[FileTask], report: Report | None = None) -> None:
        hooks = [
            TaskHooks(f"Write {file.path}", partial(Coder, self.run, plan, file, report), Coder.store) for file in files
        ]
        self._crew(self.coder, "The whole file", hooks)

    def review(self, plan: Plan, report: Report) -> None:
        """The verdict is shown, and changes nothing."""
        verdicts: list[Verdict | None] = []
        parts = reviewers(self.run, plan, report)
        hooks = [
            TaskHooks("Review the code", partial(copy, part), lambda _, said: verdicts.append(said)) for part in parts
        ]
        self._crew(self.reviewer, "A verdict", hooks)
        conclude(self.run, verdicts)

    def _crew(self, agent: "Agent", expected_output: str, hooks: list[TaskHooks[Any]]) -> None:
        from crewai import Crew, Process, Task

        tasks = [
            Task(
                agent=agent,
                description=task.title,
                expected_output=expected_output,
                context=[],  # else it is handed the output of every earlier task
                guardrail=task.judge,
                guardrail_max_retries=sys.maxsize,  # each assignment counts its own tries
                callback=task.finish,
            )
            for task in hooks
        ]
        if tasks:
            self.llm.kickoff(Crew(agents=[agent], tasks=tasks, process=Process.sequential, tracing=False), hooks)


def main() -> None:
    summary = "Turn a description into a project that has been run, with a CrewAI crew of local models."
    launch(Pipeline("crewai", summary, "generated-project-crew", work))


if __name__ == "__main__":
    main()
