"""The connection under every client library, which gives all of them the same guarantees."""

import json
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

import httpx

from codeteam.models.chat import CallFailed, Chunk
from codeteam.models.http import direct_transport, error_text, refusal

# Long enough to load a model from a slow disk and read a full window on a CPU.
_TIMEOUT = httpx.Timeout(900, connect=5)
_LONGEST_LINE = 2**22

Event = dict[str, Any]


class Wire(httpx.BaseTransport):
    """One call: never through a proxy, with no key but ours, and never for longer than it is wanted.

    It adds `fields` to the library's request. It keeps how the reply ended and what it cost, as `read` finds them in
    each event, since libraries drop some counts, guess others, and take a stream that broke off for a finished one.
    """

    def __init__(
        self, base_url: str, is_over: Callable[[], bool], read: Callable[[Event], Chunk], fields: Event, key: str = ""
    ) -> None:
        self.base_url = base_url
        self.told = Chunk()
        self.failure: CallFailed | None = None
        self.is_read = False  # to its end
        self.prepare: Callable[[Event], None] = lambda event: None  # may change an event before the library has it
        self._is_over, self._read, self._fields, self._key = is_over, read, fields, key
        self._transport = direct_transport(base_url)
        self._closed = threading.Event()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        # Libraries fill their headers with keys from the environment, which are meant for a cloud.
        sent = httpx.Request(
            request.method,
            request.url,
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            json=json.loads(request.read()) | self._fields,
            extensions={"timeout": _TIMEOUT.as_dict(), "trace": self._trace},
        )
        try:
            response = self._transport.handle_request(sent)
            if not response.is_success:
                refused = refusal(response)
                raise self.failed(str(refused), refused.status)
        except httpx.HTTPError as error:
            raise self.failed(str(error) or type(error).__name__) from error
        return httpx.Response(200, content=self._events(response))

    def failed(self, message: str, status: int | None = None) -> CallFailed:
        self.failure = CallFailed(message, status)
        return self.failure

    def close(self) -> None:
        self._closed.set()
        self._transport.close()

    def _events(self, response: httpx.Response) -> Iterator[bytes]:
        """In ASCII, since httpx also splits lines at Unicode's line ends, which JSON may hold."""
        try:
            for line in self._lines(response):
                data = line.removeprefix(b"data:").strip()
                if not data.startswith(b"{"):
                    continue  # a comment that keeps the connection alive, an event's name, or [DONE]
                event = json.loads(data)
                if event.get("error"):
                    raise self.failed(error_text(event), 500)
                self.told = self.told.updated(self._read(event))
                self.prepare(event)
                yield (b"data: %s\n\n" if line.startswith(b"data:") else b"%s\n") % json.dumps(event).encode()
        except httpx.HTTPError as error:
            raise self.failed(str(error) or type(error).__name__) from error
        self.is_read = True

    def _lines(self, response: httpx.Response) -> Iterator[bytes]:
        rest = b""
        for data in response.iter_bytes():
            *lines, rest = (rest + data).split(b"\n")
            if len(rest) > _LONGEST_LINE:
                raise self.failed("its answer has a line without an end", 500)
            yield from lines
        yield rest

    def _trace(self, step: str, facts: dict[str, Any]) -> None:
        if step in ("connection.connect_tcp.complete", "connection.start_tls.complete"):
            connection = facts["return_value"].get_extra_info("socket")
            threading.Thread(target=self._cut_when_over, args=(connection,), daemon=True).start()

    def _cut_when_over(self, connection: socket.socket) -> None:
        """No timeout ends a read that is fed a byte at a time, or one that is no longer wanted."""
        while not self._closed.wait(0.05):
            if self._is_over():
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
                return
