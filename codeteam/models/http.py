"""HTTP to a model server: never through a proxy, and asked again within bounds."""

import json
import time
from collections.abc import Mapping

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception_type, wait_exponential

from codeteam.models.chat import CallFailed

REFUSED = (400, 422, 501)  # for something in the request
_BUSY = (429, 502, 503, 504)
_BUSY_SECONDS = 120  # a model may be loading


def direct_transport(base_url: str) -> httpx.HTTPTransport:
    """A transport of our own keeps proxies out: they would be handed every prompt, even for localhost."""
    return httpx.HTTPTransport(limits=httpx.Limits(max_keepalive_connections=0), verify=base_url.startswith("https"))


def direct_http(base_url: str, headers: Mapping[str, str] = {}) -> httpx.Client:
    timeout = httpx.Timeout(30, connect=3)
    return httpx.Client(base_url=base_url, headers=headers, transport=direct_transport(base_url), timeout=timeout)


def retrying() -> Retrying:
    """For a call that raises CallFailed. A busy server is waited for, and a broken one is asked three times."""
    failures: list[float] = []

    def gives_up(attempt: RetryCallState) -> bool:
        failure = attempt.outcome.exception() if attempt.outcome else None
        status = (failure.status if isinstance(failure, CallFailed) else None) or 500
        failures.append(time.monotonic())
        if status in _BUSY:
            return failures[-1] - failures[0] > _BUSY_SECONDS
        return status < 500 or status in REFUSED or len(failures) >= 3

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
