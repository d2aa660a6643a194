"""One of the team's assignments as a CrewAI task: its description, its model calls and its guardrail."""

from dataclasses import replace
from typing import Any, Generic, TypeVar

from crewai import Task, TaskOutput
from crewai.lite_agent_output import LiteAgentOutput

from codeteam.backends.crewai.shield import restored, shielded
from codeteam.team.assignment import Assignment, Complaint, Reply
from codeteam.team.calls import ask
from codeteam.team.prompting import count_tokens

T = TypeVar("T")


class TaskHooks(Generic[T]):
    task: Task
    result: T  # once the guardrail has passed

    def __init__(self, assignment: Assignment[T]) -> None:
        self._assignment = assignment
        self._request = assignment.request()
        self._done_reason = ""

    @property
    def description(self) -> str:
        return shielded(self._request.prompt.text)

    def answer(self, composed: str) -> str:
        """The model's reply to the prompt that CrewAI has composed from the task and its agent."""
        prompt = replace(self._request.prompt, text=restored(composed))
        options = self._request.options
        # CrewAI's own sentences take some of the window that was left for the reply.
        left = options["num_ctx"] - count_tokens(prompt.text + prompt.prefill)
        options = options | {"num_predict": min(options["num_predict"], left)}
        reply = ask(self._assignment.run, replace(self._request, prompt=prompt, options=options))
        self._done_reason = reply.done_reason
        return shielded(reply.text)

    def guardrail(self, output: TaskOutput | LiteAgentOutput) -> tuple[bool, Any]:
        """It passes the last try whatever that holds, since CrewAI would abort the whole crew."""
        assignment = self._assignment
        result = assignment.accept(Reply(restored(output.raw), self._done_reason))
        if isinstance(result, Complaint) and len(assignment.complaints) < assignment.tries:
            self._request = assignment.request()
            self.task.description = self.description
            output.raw = "Not shown."  # CrewAI would quote it in the next prompt, which has no room for it
            return False, shielded(str(result))
        self.result = assignment.fallback() if isinstance(result, Complaint) else result
        return True, output
