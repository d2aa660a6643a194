"""Runs a crew in a thread, and all that it asks of us in the caller's.

CrewAI calls a model from a worker thread, which Ctrl-C cannot reach, and retries or rewords what fails there.
"""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

from crewai import Crew
from crewai.events.listeners.tracing.utils import set_suppress_tracing_messages

A = TypeVar("A")
T = TypeVar("T")


class Relay:
    """Serves one crew at a time."""

    _calls: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]
    _stopped: Future[Any]

    def kickoff(self, crew: Crew) -> None:
        self._calls, self._stopped = SimpleQueue(), Future()
        with ThreadPoolExecutor(1, initializer=set_suppress_tracing_messages, initargs=(True,)) as pool:
            try:
                outcome = pool.submit(crew.kickoff)
                outcome.add_done_callback(lambda _: self._calls.put(None))
                while call := self._calls.get():
                    function, result = call
                    result.set_result(function())
            finally:
                self._stopped.set_result(None)
        outcome.result()

    def __call__(self, function: Callable[[A], T]) -> Callable[[A], T]:
        """The same function, for the crew to call."""

        def relayed(argument):  # type: ignore[no-untyped-def]  # CrewAI refuses a guardrail with a generic annotation
            result: Future[T] = Future()
            self._calls.put((partial(function, argument), result))
            wait([result, self._stopped], return_when=FIRST_COMPLETED)
            return result.result(timeout=0)  # raises once the run has stopped, which ends the crew

        return relayed
