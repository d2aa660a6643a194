"""A long-running program in the sandbox, and the HTTP probe."""

import http.client
import json
import socket
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import quote

from codeteam.sandbox.job import Argv, Outcome
from codeteam.sandbox.relay import forward
from codeteam.sandbox.session import Session

_LARGEST_BODY = 2_000_000
_NOT_LISTENING = "the program is not listening"


@dataclass(frozen=True)
class Response:
    status: int  # 0 if no answer came, and then `error` says why
    body: str = ""
    headers: dict[str, str] = field(default_factory=dict)  # names in lower case
    error: str | None = None

    def json(self) -> Any:
        return json.loads(self.body)


class Server:
    def __init__(self, session: Session, argv: Argv, cwd: Path) -> None:
        self._session = session
        self._cwd = cwd
        self._job = session.start(argv, cwd)
        self.port: int | None = None
        self.has_own_loopback = session.has_own_loopback  # then no port can pass to one of the user's programs
        self._listeners: dict[int, str] = {}
        self._is_late_to_listen = self._is_late_to_answer = False

    @property
    def was_late(self) -> bool:
        """Whether a wait for its port, or for an answer, has run out."""
        return self._is_late_to_listen or self._is_late_to_answer

    @property
    def alive(self) -> bool:
        return self._job.running

    @property
    def output(self) -> str:
        """Both streams so far."""
        return self._job.text()

    def wait(self, seconds: float) -> Outcome | None:
        """How it ended, or None if it is still up after that long."""
        return self._job.outcome() if self._job.wait(seconds) else None

    def ports(self) -> list[int]:
        self._listeners = self._session.listeners()
        return sorted(self._listeners)

    def wait_for_port(self, seconds: float) -> int | None:
        """The lowest port that its own processes listen on. None as soon as it has ended, or when the time is up."""
        deadline = time.monotonic() + seconds
        while not (ports := self.ports()) and self.alive and time.monotonic() < deadline:
            self._job.wait(0.02)
        self.port = ports[0] if ports else None
        self._is_late_to_listen = not ports and self.alive
        return self.port

    def run(
        self, argv: Argv, *, cwd: Path | None = None, stdin: str = "", timeout: float = 30, is_browser: bool = False
    ) -> Outcome:
        """Runs a command beside the server. What it leaves in the background lasts as long as the server does.

        `is_browser` grants what Chromium needs on macOS, so it is never for a command of the project's.
        """
        return self._session.start(argv, cwd or self._cwd, stdin, is_browser).finish(timeout)

    @contextmanager
    def publish(self) -> Iterator[str]:
        """Gives the URL at which the user's own browser reaches `port`, on loopback only, until the block ends."""
        port = self.port
        if port is None or port not in self.ports():
            raise ConnectionError(_NOT_LISTENING)
        address = self._listeners[port]
        if not self._session.has_own_loopback:
            yield f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
            return
        try:
            door = socket.create_server(("127.0.0.1", port))  # the same number, which its pages may name
        except OSError:
            door = socket.create_server(("127.0.0.1", 0))
        with forward(door, lambda: self._connect(address, port, None)):
            yield f"http://127.0.0.1:{door.getsockname()[1]}"

    def _connect(self, address: str, port: int, timeout: float | None) -> socket.socket:
        line = self._session.socket_inside(address)
        try:
            line.settimeout(timeout)
            line.connect((address, port))
        except BaseException:
            line.close()
            raise
        return line

    def request(
        self,
        method: str,
        path: str,
        body: object = None,
        headers: Mapping[str, str] | None = None,
        *,
        port: int | None = None,
        timeout: float = 10,
    ) -> Response:
        """A body that is neither text nor bytes is sent as JSON. Redirects are not followed."""
        if not (self.has_own_loopback and (port or self.port) in self._listeners):
            self.ports()  # which takes far longer than a request
        owned = self._listeners
        port = port or self.port or min(owned, default=0)
        # Where loopback is shared, any other port belongs to one of the user's own programs.
        if port not in owned:
            return Response(0, error=_NOT_LISTENING)
        sent = {name.title(): value for name, value in (headers or {}).items()}
        if body is not None and not isinstance(body, str | bytes):
            body = json.dumps(body)
            sent.setdefault("Content-Type", "application/json")
        content = body.encode(errors="replace") if isinstance(body, str) else body
        target = quote(path, safe="/?&=%:@+,;$!*'()[]", errors="replace")
        try:
            with closing(http.client.HTTPConnection("localhost", port)) as connection:
                connection.sock = self._connect(owned[port], port, timeout)
                connection.request(method.upper(), target, content, sent)
                return _read_response(connection, timeout)
        except ConnectionRefusedError:
            self._listeners = {}
            return Response(0, error=_NOT_LISTENING)
        except TimeoutError:
            self._is_late_to_answer = True
            return Response(0, error="no answer came in time")
        except (ConnectionResetError, BrokenPipeError):
            return Response(0, error="the connection was closed without an answer")
        except http.client.HTTPException:
            return Response(0, error="the answer was not valid HTTP")
        except (OSError, ValueError) as error:
            return Response(0, error=str(error))


def _read_response(connection: http.client.HTTPConnection, timeout: float) -> Response:
    # A socket's own timeout starts again with each byte, so a stream of events would never reach it.
    with connection.sock.dup() as line:
        cutoff = threading.Timer(timeout + 0.1, _hang_up, [line])
        cutoff.start()
        try:
            with connection.getresponse() as response:
                body = bytearray()
                with suppress(OSError, http.client.HTTPException):
                    while len(body) < _LARGEST_BODY and (data := response.read1(65536)):
                        body += data
                headers = {name.lower(): value for name, value in response.getheaders()}
                return Response(response.status, body.decode(errors="replace"), headers)
        finally:
            cutoff.cancel()


def _hang_up(line: socket.socket) -> None:
    with suppress(OSError):
        line.shutdown(socket.SHUT_RDWR)
