"""The model as CrewAI sees it.

CrewAI deletes `{tools}` from a prompt, cuts a reply at `Final Answer:` and takes `Action:` for a tool call. So it is
handed neither: the assignment's own request goes to the model, the duty keeps the reply, and CrewAI gets a marker.
"""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from queue import SimpleQueue
from typing import Any

from crewai import BaseLLM, Crew
from crewai.events.listeners.tracing.utils import set_suppress_tracing_messages
from pydantic import PrivateAttr

from codeteam.backends.crewai.duty import Duty
from codeteam.backends.crewai.tools import Message, ask_with_tools, tool_calls
from codeteam.backends.litellm import ollama_chat
from codeteam.run import Run
from codeteam.team.assignment import Ask

_MARKER = "The reply is with the task's guardrail."

Answer = str | list[Message]  # the marker, or calls of tools
Question = tuple[Future[Answer], Duty[Any], list[Message], list[Message]]


class TeamLLM(BaseLLM):
    """One serves every agent, since each request names its own model."""

    _ask: Ask = PrivateAttr()
    _duties: dict[object, Duty[Any]] = PrivateAttr()
    _questions: SimpleQueue[Question | None] = PrivateAttr()
    _stopped: Future[Any] = PrivateAttr()

    @classmethod
    def of(cls, run: Run) -> "TeamLLM":
        llm = cls(model="codeteam")
        llm._ask = ollama_chat(run)
        return llm

    def kickoff(self, crew: Crew, duties: list[Duty[Any]]) -> None:
        """Runs the crew in a thread, and its model calls in this one.

        CrewAI calls a model from a worker thread, which Ctrl-C cannot reach, and retries or rewords what fails there.
        """
        self._duties = {task.id: duty for task, duty in zip(crew.tasks, duties, strict=True)}
        self._questions, self._stopped = SimpleQueue(), Future()
        with ThreadPoolExecutor(1, initializer=set_suppress_tracing_messages, initargs=(True,)) as pool:
            try:
                outcome = pool.submit(crew.kickoff)
                outcome.add_done_callback(lambda _: self._questions.put(None))
                while question := self._questions.get():
                    answer, duty, messages, tools = question
                    answer.set_result(self._answer(duty, messages, tools))
            finally:
                self._stopped.set_result(None)
        outcome.result()

    def call(self, messages: Any, tools: Any = None, *_: Any, **context: Any) -> Answer:
        answer: Future[Answer] = Future()
        self._questions.put((answer, self._duties[context["from_task"].id], messages, tools or []))
        wait([answer, self._stopped], return_when=FIRST_COMPLETED)
        return answer.result(timeout=0)  # raises once the run has stopped, which ends the crew

    def supports_function_calling(self) -> bool:
        return True

    def _answer(self, duty: Duty[Any], messages: list[Message], tools: list[Message]) -> Answer:
        if tools and (reply := ask_with_tools(self._ask, duty.assignment, messages, tools)):
            duty.reply = reply
            return tool_calls(reply, messages) or _MARKER
        duty.reply = self._ask(duty.assignment.request())
        return _MARKER
