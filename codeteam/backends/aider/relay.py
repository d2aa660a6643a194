"""What Aider takes for Ollama, and what its test command asks. Requests wait until the run's thread answers."""

import json
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler
from queue import SimpleQueue
from socketserver import ThreadingTCPServer
from typing import Any

from codeteam.settings import Role
from codeteam.team.assignment import Reply

CHAT, CHECK = "/api/chat", "/check"


@dataclass(frozen=True)
class Question:
    path: str
    body: dict[str, Any]
    answer: SimpleQueue[Reply] = field(default_factory=SimpleQueue)

    @property
    def role(self) -> Role:
        """Aider knows its two models only by their roles."""
        return "architect" if self.body["model"] == "architect" else "coder"

    @property
    def messages(self) -> list[dict[str, str]]:
        return [{"role": it["role"], "content": it.get("content", "")} for it in self.body["messages"]]


class Relay(ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, window: int) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.port = self.server_address[1]
        self.window = window
        self.questions: SimpleQueue[Question] = SimpleQueue()


@contextmanager
def open_relay(window: int) -> Iterator[Relay]:
    with Relay(window) as relay:
        threading.Thread(target=relay.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.shutdown()


class _Handler(BaseHTTPRequestHandler):
    server: Relay

    def log_message(self, *_: object) -> None:
        pass

    def do_POST(self) -> None:
        with suppress(OSError, ValueError):
            body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))))
            if self.path not in (CHAT, CHECK):
                return self._send({"template": "", "model_info": {"model.context_length": self.server.window}})
            self.server.questions.put(question := Question(self.path, body))
            reply = question.answer.get()
            if self.path != CHAT:
                return self._send({"text": reply.text})
            said = _line(body, reply.text)
            last = {"done": True, "done_reason": reply.done_reason, "prompt_eval_count": 0, "eval_count": 0}
            self._send(*([said, _line(body, "") | last] if body.get("stream") else [said | last]))
        return None

    def _send(self, *lines: dict[str, Any]) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write("".join(json.dumps(line) + "\n" for line in lines).encode())


def _line(body: dict[str, Any], text: str) -> dict[str, Any]:
    return {"model": body["model"], "message": {"role": "assistant", "content": text}, "done": False}
