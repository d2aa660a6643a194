"""The model as CrewAI sees it."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from queue import SimpleQueue
from typing import Any

from crewai import BaseLLM, Crew, Task
from crewai.events.listeners.tracing.utils import set_suppress_tracing_messages
from pydantic import PrivateAttr

from codeteam.backends.crewai.hooks import Answer, TaskHooks
from codeteam.backends.crewai.tools import Message

Question = tuple[Future[Answer], list[Message], list[Message]]


class TeamLLM(BaseLLM):
    """Serves one crew at a time. Each request names its own model."""

    _waiting: Iterator[tuple[TaskHooks[Any], Task]] = PrivateAttr()
    _current: TaskHooks[Any] = PrivateAttr()
    _questions: SimpleQueue[Question | None] = PrivateAttr()
    _stopped: Future[Any] = PrivateAttr()

    def kickoff(self, crew: Crew, hooks: list[TaskHooks[Any]]) -> None:
        """Runs the crew in a thread, and its model calls in this one.

        CrewAI calls a model from a worker thread, which Ctrl-C cannot reach, and retries or rewords what fails there.
        """
        self._waiting = zip(hooks, crew.tasks, strict=True)
        self._questions, self._stopped = SimpleQueue(), Future()
        self._begin_next_task()
        crew.task_callback = lambda output: self._begin_next_task()
        with ThreadPoolExecutor(1, initializer=set_suppress_tracing_messages, initargs=(True,)) as pool:
            try:
                outcome = pool.submit(crew.kickoff)
                outcome.add_done_callback(lambda _: self._questions.put(None))
                while question := self._questions.get():
                    answer, messages, tools = question
                    answer.set_result(self._current.answer(messages, tools))
            finally:
                self._stopped.set_result(None)
        outcome.result()

    def call(self, messages: Any, tools: Any = None, *_: Any, **__: Any) -> Answer:
        answer: Future[Answer] = Future()
        self._questions.put((answer, messages, tools or []))
        wait([answer, self._stopped], return_when=FIRST_COMPLETED)
        return answer.result(timeout=0)  # raises once the run has stopped, which ends the crew

    def supports_function_calling(self) -> bool:
        return True

    def _begin_next_task(self) -> None:
        if following := next(self._waiting, None):
            self._current, task = following
            self._current.begin(task)
