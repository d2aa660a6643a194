"""One of the team's assignments as a CrewAI task: its description, its model calls, its guardrail and its callback.

In the native way the model gets the messages that CrewAI composes. Otherwise, and after a refusal, it gets the shared
prompt. Either way the reply is kept here, since CrewAI would cut it at `Final Answer:` and take `Action:` for a call.
"""

import json
from collections.abc import Callable, Sequence
from typing import Any, Generic, TypeVar

from crewai import Task

from codeteam.backends.crewai.shield import restored, shielded
from codeteam.backends.crewai.tools import Message, as_turn, may_call, reading_tools, tool_calls
from codeteam.team.assignment import Assignment, Complaint, Reply, Request
from codeteam.team.calls import Conversation, ask
from codeteam.team.prompting import count_tokens, fenced
from codeteam.team.reviewer import Reviewer

A = TypeVar("A", bound=Assignment[Any], covariant=True)

Answer = str | list[Message]  # the marker, or calls of tools

_MARKER = "The reply is with the task's guardrail."
_MOST_OUTPUT_TOKENS = 600  # of a file that later tasks get as their context


class TaskHooks(Generic[A]):
    _assignment: A
    _reply: Reply

    def __init__(
        self, title: str, make: Callable[[], A], store: Callable[[A, Any], object], needs: Sequence[str] = ()
    ) -> None:
        """`needs` holds the titles of the tasks whose output is this one's context."""
        self.title, self.needs = title, needs
        self._make, self._store = make, store
        self._unsent: Request | None = None
        self._result: Any = None
        self._is_native = False

    def begin(self, task: Task) -> None:
        """The assignment is made only now, so that it sees the files of the tasks before it."""
        self._assignment = assignment = self._make()
        self._is_native = assignment.run.is_native(assignment.role)
        if not self._is_native:
            return
        tools = reading_tools(assignment.run, assignment.role)
        if isinstance(assignment, Reviewer):
            assignment.structured = not tools
        self._unsent = assignment.request()
        prompt = self._unsent.prompt
        task.description = shielded(prompt.text)
        if prompt.schema:
            task.expected_output = "JSON, and nothing else."
        # An answer that is begun for the model, or bound to a schema, cannot be a call.
        task.tools = [] if prompt.prefill or prompt.schema else tools

    def answer(self, messages: list[Message], tools: list[Message]) -> Answer:
        run = self._assignment.run
        if self._is_native:
            turns = [as_turn(message) for message in messages]
            turns = [turn | {"content": restored(turn["content"])} for turn in turns]
            offered = tools if may_call(messages) else []
            if self._fits(turns, offered):
                self._reply = ask(run, Conversation(**vars(self._request()), turns=turns, tools=offered))
                if self._reply.done_reason != "overflow":
                    return (tool_calls(self._reply) if offered else []) or _MARKER
            self._leave_native_way()
        self._reply = ask(run, self._request())
        return _MARKER

    def judge(self, output: object) -> tuple[bool, str]:
        """The guardrail. It passes the last try whatever it holds, since CrewAI would abort the whole crew."""
        assignment = self._assignment
        self._result = assignment.accept(self._reply)
        if isinstance(self._result, Complaint):
            # The shared prompt always gets a try.
            if self._is_native or len(assignment.complaints) < assignment.tries:
                self._leave_native_way()
                return False, shielded(str(self._result))
            self._result = assignment.fallback()
        return True, shielded(self._output())

    def finish(self, output: object) -> None:
        """The callback."""
        self._store(self._assignment, self._result)

    def _request(self) -> Request:
        request, self._unsent = self._unsent or self._assignment.request(), None
        return request

    def _fits(self, turns: list[dict[str, str]], tools: list[Message]) -> bool:
        prefill = self._unsent.prompt.prefill if self._unsent else ""
        text = "\n".join([*(turn["content"] for turn in turns), json.dumps(tools), prefill])
        return count_tokens(text) <= self._assignment.room

    def _leave_native_way(self) -> None:
        self._is_native = False
        if isinstance(self._assignment, Reviewer):
            self._assignment.structured = True

    def _output(self) -> str:
        subject, result = self._assignment.subject, self._result
        if isinstance(result, str) and count_tokens(result) <= _MOST_OUTPUT_TOKENS:
            return f"{subject}:\n{fenced(result, subject)}"
        return f"{subject} is not shown."
