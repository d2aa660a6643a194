#!/usr/bin/env python3
"""One sequential CrewAI crew, whose callbacks write the files. Repair crews follow it.

         +-------------------- the crew --------------------+
spec --> | architect --> coder, a task a file --> reviewer  | --> check, scenarios, disputes --> end
         +--------------------------------------------------+       ^                 |
                                                                    +-- repair crew <-+
"""

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from codeteam.backends.crewai import load_crewai
from codeteam.cli.launch import Pipeline, launch
from codeteam.plan import Plan
from codeteam.report import Problem
from codeteam.settings import Role
from codeteam.team.assignment import Assignment
from codeteam.team.coder import Task as FileTask
from codeteam.team.coder import Written
from codeteam.team.supervisor import Kind
from codeteam.team.team import Team

if TYPE_CHECKING:
    from crewai import Agent, BaseLLM, Task

T = TypeVar("T")


def hire(llm: "BaseLLM") -> "dict[Role, Agent]":
    from crewai import Agent

    def agent(role: str, goal: str, backstory: str) -> Agent:
        return Agent(
            role=role,
            goal=goal,
            backstory=backstory,
            llm=llm,
            tools=[],  # small models call them badly
            allow_delegation=False,
            # The task comes before the role, so that all prompts start alike and the server reads that part once.
            system_template="{input}\n\n{{ .System }}",
            prompt_template="Give your answer to the task above.",
            # Our calls are retried, and our prompts fitted to the window, so CrewAI does neither.
            max_retry_limit=0,
            respect_context_window=False,
            use_better_compaction=False,
        )

    return {
        "architect": agent(
            role="the software architect",
            goal="Find the simplest design that does all that was asked.",
            backstory="You add nothing that the work does not need.",
        ),
        "coder": agent(
            role="the senior developer",
            goal="Write code that does exactly what was asked.",
            backstory="You keep to the description's names, and leave nothing out.",
        ),
        "reviewer": agent(
            role="the code reviewer",
            goal="Find where the code departs from the description, if it does.",
            backstory="You report real mistakes, and never matters of style.",
        ),
    }


class Crews:
    """`team.state` is kept current, so that there is something to deliver at the time limit."""

    def __init__(self, team: Team) -> None:
        from codeteam.backends.crewai.llm import TeamLLM
        from codeteam.backends.crewai.relay import Relay

        self.team = team
        self.relay = Relay()
        self.llm = TeamLLM(model="codeteam")
        self.agents = hire(self.llm)
        self.suggested: list[FileTask] = []  # the reviewer's repairs, which wait until the code has been run

    def work(self) -> None:
        self.follow_supervisor(until=("plan", "write", "end"))
        self.kickoff(list(self.agents.values()), self.project_tasks())
        self.follow_supervisor(until=("review", "end"))
        self.request_suggested_repairs()
        self.follow_supervisor(until=("end",))

    def follow_supervisor(self, until: Sequence[Kind]) -> None:
        """The spec, the scenarios, the check and the disputes are the same in every script."""
        team = self.team
        while (step := team.next(team.state)).kind not in until:
            if step.kind == "write":  # a repair crew
                self.kickoff([self.agents["coder"], self.agents["architect"]], self.coding_task(step.tasks[0]))
            elif step.kind == "review":
                self.kickoff([self.agents["reviewer"]], self.review_task(step.sentences, self.take_findings))
            else:
                team.state = team.take(step, team.state)

    # The tasks. Each is made when the one before it has ended, since it shows the plan and the files so far.

    def project_tasks(self) -> "Iterator[Task]":
        team = self.team
        if team.next(team.state).kind == "plan":
            yield from self.task(team.architect(team.state), "The plan, in the form asked for.", self.adopt_plan)
        # A tester with the architect's model works before the coder's is loaded.
        self.follow_supervisor(until=("write", "check", "review", "end"))
        while (step := team.next(team.state)).kind == "write":
            yield from self.coding_task(step.tasks[0])
        if step.kind != "end" and team.run.spec.behaviours:
            yield from self.review_task(team.run.spec.behaviours, self.hold_findings)

    def coding_task(self, file: FileTask) -> "Iterator[Task]":
        team = self.team
        coder = team.coder(team.state, file)

        def write_file(written: Written | None) -> None:
            paths = [written.path] if coder.store(written) and written else []
            team.state = team.after_writing(team.state, file, paths)

        return self.task(coder, "One code block, and nothing else.", write_file)

    def review_task(self, sentences: Sequence[str], callback: Callable[[list[Problem]], None]) -> "Iterator[Task]":
        if reviewer := self.team.reviewer(self.team.state, sentences):
            yield from self.task(reviewer, "One line of JSON, with a verdict on each sentence.", callback)
        else:
            callback([])

    # The callbacks.

    def adopt_plan(self, plan: Plan) -> None:
        self.team.state = self.team.adopt(self.team.state, plan)

    def take_findings(self, findings: list[Problem]) -> None:
        self.team.state = self.team.after_review(self.team.state, findings)

    def hold_findings(self, findings: list[Problem]) -> None:
        """An opinion must not spoil code that works, so the draft is checked and kept before any repair."""
        team = self.team
        team.state = team.check(team.state)
        reviewed = team.after_review(team.state, findings)
        self.suggested, team.state = reviewed.requested, reviewed.but(requested=[])

    def request_suggested_repairs(self) -> None:
        """For the findings that no scenario has refuted, within --max-iterations."""
        team, repairs = self.team, []
        standing = team.open_findings(team.state)
        for file in self.suggested:
            if problems := tuple(it for it in file.problems if it in standing):
                repairs.append(file.model_copy(update={"problems": problems}))
        left = max(0, team.run.settings.max_iterations - team.state.iterations)
        team.state = team.state.but(requested=repairs[:left])

    # CrewAI.

    def task(self, assignment: Assignment[T], expected_output: str, callback: Callable[[T], None]) -> "Iterator[Task]":
        """No task where no model is needed, as for the plan of one file that the description names."""
        from crewai import Task

        from codeteam.backends.crewai.hooks import TaskHooks

        if not assignment.tries:
            callback(assignment.fallback())
            return
        hooks = TaskHooks(assignment)
        self.llm.answer_with(self.relay(hooks.answer))
        hooks.task = Task(
            name=assignment.subject,
            description=hooks.description,
            expected_output=expected_output,
            agent=self.agents[assignment.role],
            context=[],  # the description holds as much of the earlier work as is needed and fits
            guardrail=self.relay(hooks.guardrail),
            guardrail_max_retries=assignment.tries,
            callback=self.relay(lambda output: callback(hooks.result)),
        )
        yield hooks.task

    def kickoff(self, agents: "Sequence[Agent]", tasks: "Iterator[Task]") -> None:
        from crewai import Crew, Process

        def add_next_task(output: object) -> None:
            if task := next(tasks, None):
                crew.tasks.append(task)  # a sequential crew walks its live list

        if first := next(tasks, None):
            crew = Crew(
                agents=list(agents),
                tasks=[first],
                process=Process.sequential,
                task_callback=self.relay(add_next_task),
                tracing=False,
            )
            self.relay.kickoff(crew)


def work(team: Team) -> None:
    load_crewai(team.run)
    Crews(team).work()


def main() -> None:
    summary = "Turn a description into a project that has been run, with a CrewAI crew of local models."
    launch(Pipeline("crewai", summary, "generated-project-crew", work))


if __name__ == "__main__":
    main()
