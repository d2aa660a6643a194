"""Ollama's chat on the wire: what no client library can send, and what each loses of the reply."""

import json

import httpx

from codeteam.run import Run
from codeteam.team.calls import CallFailed, Chunk

# Long enough to load a model from a slow disk and read a full window on a CPU.
SILENCE_SECONDS = 900
# Without these, Ollama drops the start of a prompt that does not fit, and tells nobody.
NO_TRUNCATION = {"truncate": False, "shift": False}


class ChatTransport(httpx.HTTPTransport):
    """Goes straight to Ollama, never through a proxy, and waits no longer than the run has left."""

    def __init__(self, run: Run) -> None:
        super().__init__()
        self._run = run

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        if request.url.path.endswith("/api/chat"):
            request = httpx.Request("POST", request.url, json=json.loads(request.read()) | NO_TRUNCATION)
        silence = min(SILENCE_SECONDS, self._run.seconds_left())
        request.extensions["timeout"] = httpx.Timeout(silence, connect=5).as_dict()
        return super().handle_request(request)


def read_chunk(line: str) -> Chunk:
    """A tool call becomes JSON text, as some models write it anyway."""
    fields = json.loads(line)
    if "error" in fields:
        raise CallFailed(str(fields["error"]), 500)
    message = fields.get("message", {})
    calls = [call["function"] for call in message.get("tool_calls") or []]
    written = [json.dumps({"name": call["name"], "arguments": call.get("arguments") or {}}) + "\n" for call in calls]
    text = message.get("content", "") + "".join(written)
    return Chunk(text, message.get("thinking", ""), fields if fields.get("done") else {})


def refusal(response: httpx.Response) -> CallFailed:
    try:
        return CallFailed(str(response.json()["error"]), response.status_code)
    except (ValueError, KeyError, TypeError, httpx.StreamError):
        return CallFailed(response.reason_phrase, response.status_code)
