"""One command of a session: its input, its capped output, and how it ended."""

import marshal
import os
import selectors
import signal
import socket
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Ending = Literal["exit", "timeout", "output", "memory", "processes", "stopped"]
Argv = Sequence[str | Path]
_KILLED = 128 + signal.SIGKILL
_LIMITS: dict[Ending, str] = {
    "timeout": "did not finish in time: it loops for ever, or waits for something that never comes",
    "output": "printed without end, and was stopped",
    "memory": "used too much memory, and was stopped",
    "processes": "started too many processes, and was stopped",
}


@dataclass(frozen=True)
class Outcome:
    exit_code: int  # as a shell gives it: 127 for a missing program, 128 + N for signal N
    stdout: str
    stderr: str
    ended_by: Ending
    seconds: float
    output: str = ""  # both streams, in the order in which they arrived
    orphans: tuple[str, ...] = ()  # names of the processes that it left behind, which have been ended

    @property
    def ok(self) -> bool:
        return self.exit_code == 0 and self.ended_by == "exit"

    @property
    def breach(self) -> str | None:
        """The limit that it broke, in words that follow "The program"."""
        if self.orphans:
            return f"exited but left processes running ({', '.join(sorted(set(self.orphans)))}), which were stopped"
        return _LIMITS.get(self.ended_by)


class Job:
    def __init__(self, send: Callable[[list[int]], None], request: object, stdin: str, output_bytes: int) -> None:
        """`send` hands the keeper its ends of the channel and of the three streams."""
        self._started = time.monotonic()
        self._room = output_bytes
        self._chunks: list[tuple[str, bytes]] = []
        self._exit_code: int = _KILLED
        self._ended_by: Ending | None = None
        self._done = threading.Event()
        self._channel, far_end = socket.socketpair()
        (their_in, our_in), (our_out, their_out), (our_err, their_err) = os.pipe(), os.pipe(), os.pipe()
        # If the keeper is gone, the collector finds the channel closed.
        with suppress(OSError), far_end:
            send([far_end.fileno(), their_in, their_out, their_err])
        for descriptor in (their_in, their_out, their_err):
            os.close(descriptor)
        with suppress(OSError):
            self._channel.sendall(marshal.dumps(request))  # type: ignore[arg-type]
        threading.Thread(target=_feed, args=(our_in, stdin), daemon=True).start()
        threading.Thread(target=self._collect, args=({our_out: "stdout", our_err: "stderr"},), daemon=True).start()

    @property
    def running(self) -> bool:
        return not self._done.is_set()

    def wait(self, seconds: float) -> bool:
        return self._done.wait(max(seconds, 0))

    def end(self, reason: Ending) -> None:
        self._ended_by = self._ended_by or reason
        with suppress(OSError):
            self._channel.shutdown(socket.SHUT_RDWR)

    def finish(self, timeout: float) -> Outcome:
        if not self.wait(timeout):
            self.end("timeout")
            self._done.wait()
        return self.outcome()

    def outcome(self) -> Outcome:
        seconds = time.monotonic() - self._started
        ending = self._ended_by or "stopped"
        return Outcome(self._exit_code, self.text("stdout"), self.text("stderr"), ending, seconds, self.text())

    def text(self, stream: str | None = None) -> str:
        return b"".join(data for name, data in self._chunks[:] if stream in (name, None)).decode(errors="replace")

    def _collect(self, streams: dict[int, str]) -> None:
        """Goes on after the exit, so that a child in the background neither blocks the caller nor loses its pipes."""
        with selectors.DefaultSelector() as selector, self._channel:
            for descriptor in (*streams, self._channel.fileno()):
                selector.register(descriptor, selectors.EVENT_READ)
            exited = False
            while selector.get_map():
                ready = sorted(key.fd for key, _ in selector.select(0 if exited and self.running else None))
                if exited and not ready:
                    self._done.set()
                for descriptor in ready:
                    if descriptor not in streams:
                        self._read_exit_code()
                        selector.unregister(descriptor)
                        exited = True
                    elif not self._read_output(descriptor, streams[descriptor]):
                        selector.unregister(descriptor)
                        os.close(descriptor)
        self._done.set()

    def _read_exit_code(self) -> None:
        with suppress(OSError, ValueError):
            self._exit_code = int(self._channel.recv(16))
            self._ended_by = self._ended_by or "exit"

    def _read_output(self, descriptor: int, stream: str) -> bool:
        data = os.read(descriptor, 65536)
        self._chunks.append((stream, data[: max(self._room, 0)]))
        self._room -= len(data)
        if self._room < 0:
            self._ended_by = "output" if self._ended_by == "exit" else self._ended_by
            self.end("output")
        return bool(data) and self._room >= 0


def _feed(descriptor: int, text: str) -> None:
    with suppress(OSError), os.fdopen(descriptor, "wb") as pipe:
        pipe.write(text.encode(errors="replace"))
