"""Ollama's chat on the wire. Every script's model calls go through here."""

import json
from collections.abc import Generator, Sequence
from dataclasses import dataclass, field
from typing import Any

import httpx

from codeteam.models.client import direct_http

# Long enough to load a model from a slow disk and read a full window on a CPU.
_SILENCE_SECONDS = 900
# Without these, Ollama drops the start of a prompt that does not fit, and tells nobody. Its own client lacks them.
_NO_TRUNCATION = {"truncate": False, "shift": False}


@dataclass(frozen=True)
class Chunk:
    text: str = ""
    thinking: str = ""
    final: dict[str, Any] = field(default_factory=dict)  # the fields of Ollama's last line


class CallFailed(Exception):
    """`status` is None where the connection failed."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def stream_chat(
    base_url: str,
    model: str,
    messages: list[dict[str, str]],
    *,
    options: dict[str, Any],
    think: bool,
    schema: dict[str, Any] | None,
    tools: Sequence[dict[str, Any]],
    seconds: float,
) -> Generator[Chunk, None, None]:
    """Waits at most `seconds` for each chunk. Closing the generator stops the model. Raises CallFailed."""
    body = {"model": model, "messages": messages, "options": options, "think": think, "stream": True} | _NO_TRUNCATION
    body |= {name: value for name, value in {"format": schema, "tools": tools}.items() if value}
    timeout = httpx.Timeout(min(_SILENCE_SECONDS, seconds), connect=5)
    try:
        with direct_http(base_url).stream("POST", "/api/chat", json=body, timeout=timeout) as response:
            if response.is_error:
                raise _refusal(response)
            yield from map(_read_chunk, filter(None, response.iter_lines()))
    except (httpx.HTTPError, ValueError) as error:
        raise CallFailed(str(error) or type(error).__name__) from error


def _read_chunk(line: str) -> Chunk:
    """A tool call becomes JSON text, as some models write it anyway."""
    fields = json.loads(line)
    if "error" in fields:
        raise CallFailed(str(fields["error"]), 500)
    message = fields.get("message", {})
    calls = [call["function"] for call in message.get("tool_calls") or []]
    written = [json.dumps({"name": call["name"], "arguments": call.get("arguments") or {}}) + "\n" for call in calls]
    text = message.get("content", "") + "".join(written)
    return Chunk(text, message.get("thinking", ""), fields if fields.get("done") else {})


def _refusal(response: httpx.Response) -> CallFailed:
    try:
        return CallFailed(str(json.loads(response.read())["error"]), response.status_code)
    except (ValueError, KeyError, TypeError):
        return CallFailed(response.reason_phrase, response.status_code)
