"""The model as CrewAI sees it.

CrewAI deletes `{tools}` from a prompt, cuts a reply at `Final Answer:` and takes `Action:` for a tool call. So it is
handed neither: the assignment's own request goes to the model, the hooks keep the reply, and CrewAI gets a marker.
"""

from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from queue import SimpleQueue
from typing import Any

from crewai import BaseLLM, Crew
from crewai.events.listeners.tracing.utils import set_suppress_tracing_messages
from pydantic import PrivateAttr

from codeteam.backends.crewai.hooks import TaskHooks
from codeteam.backends.crewai.tools import Message, ask_with_tools, tool_calls
from codeteam.run import Run
from codeteam.team.calls import ask

_MARKER = "The reply is with the task's guardrail."

Answer = str | list[Message]  # the marker, or calls of tools
Question = tuple[Future[Answer], TaskHooks[Any], list[Message], list[Message]]


class TeamLLM(BaseLLM):
    """One serves every agent, since each request names its own model."""

    _run: Run = PrivateAttr()
    _hooks: dict[object, TaskHooks[Any]] = PrivateAttr()
    _questions: SimpleQueue[Question | None] = PrivateAttr()
    _stopped: Future[Any] = PrivateAttr()

    @classmethod
    def of(cls, run: Run) -> "TeamLLM":
        llm = cls(model="codeteam")
        llm._run = run
        return llm

    def kickoff(self, crew: Crew, hooks: list[TaskHooks[Any]]) -> None:
        """Runs the crew in a thread, and its model calls in this one.

        CrewAI calls a model from a worker thread, which Ctrl-C cannot reach, and retries or rewords what fails there.
        """
        self._hooks = dict(zip((task.id for task in crew.tasks), hooks, strict=True))
        self._questions, self._stopped = SimpleQueue(), Future()
        with ThreadPoolExecutor(1, initializer=set_suppress_tracing_messages, initargs=(True,)) as pool:
            try:
                outcome = pool.submit(crew.kickoff)
                outcome.add_done_callback(lambda _: self._questions.put(None))
                while question := self._questions.get():
                    answer, task_hooks, messages, tools = question
                    answer.set_result(self._answer(task_hooks, messages, tools))
            finally:
                self._stopped.set_result(None)
        outcome.result()

    def call(self, messages: Any, tools: Any = None, *_: Any, **context: Any) -> Answer:
        answer: Future[Answer] = Future()
        self._questions.put((answer, self._hooks[context["from_task"].id], messages, tools or []))
        wait([answer, self._stopped], return_when=FIRST_COMPLETED)
        return answer.result(timeout=0)  # raises once the run has stopped, which ends the crew

    def supports_function_calling(self) -> bool:
        return True

    def _answer(self, hooks: TaskHooks[Any], messages: list[Message], tools: list[Message]) -> Answer:
        if tools and (reply := ask_with_tools(self._run, hooks.assignment, messages, tools)):
            hooks.reply = reply
            return tool_calls(reply, messages) or _MARKER
        hooks.reply = ask(self._run, hooks.assignment.request())
        return _MARKER
