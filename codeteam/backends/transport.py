"""What every chat request needs and no client library can send."""

import json

import httpx

from codeteam.run import Run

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
