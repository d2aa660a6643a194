"""HTTP to a model server: never through a proxy, and never for longer than it is wanted."""

import json
import socket
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping
from contextlib import suppress
from typing import Any

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential

from codeteam.models.server import CallFailed

# Long enough to load a model from a slow disk and read a full window on a CPU.
_SILENCE_SECONDS = 900
_LONGEST_LINE = 2**22
_BUSY = (429, 502, 503, 504)
_BUSY_SECONDS = 120  # a model may be loading


def direct_http(base_url: str, headers: Mapping[str, str] = {}) -> httpx.Client:
    # A transport of our own keeps proxies out: they would be handed every prompt, even for localhost.
    limits = httpx.Limits(max_keepalive_connections=0)
    transport = httpx.HTTPTransport(limits=limits, verify=base_url.startswith("https"))
    return httpx.Client(base_url=base_url, headers=headers, transport=transport, timeout=httpx.Timeout(30, connect=3))


def stream_lines(
    http: httpx.Client, path: str, body: dict[str, Any], is_over: Callable[[], bool]
) -> Generator[bytes, None, None]:
    """The lines of the answer that are not empty. Raises CallFailed."""
    done = threading.Event()

    def cut_when_over(connection: socket.socket) -> None:
        """No timeout ends a read that is fed a byte at a time, or one that is no longer wanted."""
        while not done.wait(0.05):
            if is_over():
                with suppress(OSError):
                    connection.shutdown(socket.SHUT_RDWR)
                return

    def trace(event: str, facts: dict[str, Any]) -> None:
        if event in ("connection.connect_tcp.complete", "connection.start_tls.complete"):
            connection = facts["return_value"].get_extra_info("socket")
            threading.Thread(target=cut_when_over, args=(connection,), daemon=True).start()

    timeout = httpx.Timeout(_SILENCE_SECONDS, connect=5)
    try:
        with http.stream("POST", path, json=body, timeout=timeout, extensions={"trace": trace}) as response:
            if response.is_error:
                raise refusal(response)
            yield from filter(bytes.strip, _lines(response))
    except httpx.HTTPError as error:
        raise CallFailed(str(error) or type(error).__name__) from error
    finally:
        done.set()


def retrying() -> Retrying:
    """For a call that raises CallFailed. A busy server is waited for, and a broken one is asked three times."""
    failures: list[float] = []

    def gives_up(attempt: RetryCallState) -> bool:
        failure = attempt.outcome.exception() if attempt.outcome else None
        status = (failure.status if isinstance(failure, CallFailed) else None) or 500
        failures.append(time.monotonic())
        return failures[-1] - failures[0] > _BUSY_SECONDS if status in _BUSY else status < 500 or len(failures) >= 3

    wait = wait_exponential(0.25, max=2)
    return Retrying(retry=retry_if_exception_type(CallFailed), stop=gives_up, wait=wait, reraise=True)


def refusal(response: httpx.Response) -> CallFailed:
    try:
        return CallFailed(error_text(json.loads(response.read())), response.status_code)
    except ValueError:
        return CallFailed(response.reason_phrase, response.status_code)


def error_text(error: object) -> str:
    """Servers wrap their message in different ways."""
    while isinstance(error, dict) and (inner := error.get("error") or error.get("message") or error.get("detail")):
        error = inner
    return " ".join(str(error).split())[:500].rstrip(".")


def _lines(response: httpx.Response) -> Iterator[bytes]:
    """httpx would also split at Unicode's line ends, which JSON may hold."""
    rest = b""
    for data in response.iter_bytes():
        *lines, rest = (rest + data).split(b"\n")
        if len(rest) > _LONGEST_LINE:
            raise CallFailed("its answer has a line without an end", 500)
        yield from lines
    yield rest
