"""Calls go to a server together, except for one that needs the whole of a window that its slots share."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Turns:
    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queue: dict[object, bool] = {}  # the calls in order of arrival, and whether each goes alone

    @contextmanager
    def take(self, is_over: Callable[[], bool], *, alone: bool) -> Iterator[None]:
        """The wait also ends once `is_over`."""
        call = object()
        try:
            with self._changed:
                self._queue[call] = alone
                while not (self._may_go(call) or is_over()):
                    self._changed.wait(0.05)
            yield
        finally:
            with self._changed:
                self._queue.pop(call, None)
                self._changed.notify_all()

    def _may_go(self, call: object) -> bool:
        ahead = list(self._queue.values())[: list(self._queue).index(call)]
        return not (ahead if self._queue[call] else any(ahead))
