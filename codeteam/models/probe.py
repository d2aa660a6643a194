"""A model's habits that no server tells, found with one short call."""

import hashlib
import json
import time
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from codeteam.models.chat import CallFailed, Chat, Model, split_reply
from codeteam.models.http import REFUSED, retrying
from codeteam.models.server import Server
from codeteam.settings import data_home

# Only a continuation goes on with a comma.
QUESTION = "Name the first four letters of the Greek alphabet, in one line."
BEGUN = "In order, they are alpha, beta"
_LONGEST_SECONDS = 300  # it includes loading the model


def with_habits(server: Server, model: Model, window: int, seconds: float) -> Model:
    """As an earlier run found them, else from a call."""
    with suppress(OSError, ValueError, TypeError):
        habits = json.loads(_memory(server, model).read_text(encoding="ascii"))
        return replace(model, **habits, is_recalled=not model.digest)
    return replace(model, **find_habits(server, model, window, seconds))


def find_habits(server: Server, model: Model, window: int, seconds: float) -> dict[str, Any]:
    """They are kept for later runs."""
    try:
        habits = retrying()(_probe, server, model, window, time.monotonic() + min(seconds, _LONGEST_SECONDS))
    except CallFailed as failure:
        if failure.status not in REFUSED:
            return {}  # the cause is told at the first real call
        habits = {"continues": False}
    with suppress(OSError):  # then the next run asks again
        (file := _memory(server, model)).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(habits), encoding="ascii")
    return habits


def _memory(server: Server, model: Model) -> Path:
    key = hashlib.sha256(ascii(server.identity(model)).encode()).hexdigest()[:32]
    return data_home() / "models" / f"{key}.json"


def _probe(server: Server, model: Model, window: int, deadline: float) -> dict[str, bool]:
    if time.monotonic() > deadline:
        raise CallFailed("it took too long", 408)
    messages = [{"role": "user", "content": QUESTION}, {"role": "assistant", "content": BEGUN}]
    chat = Chat(model, messages, {"num_ctx": window, "num_predict": 4, "temperature": 0, "repeat_penalty": 1.0})
    with closing(server.stream(chat, lambda: time.monotonic() > deadline)) as stream:
        chunks = list(stream)
    if not any(chunk.done_reason for chunk in chunks):
        raise CallFailed("it broke off")
    text = "".join(chunk.text for chunk in chunks)
    thought, answer = split_reply(text, BEGUN)
    has_only_begun = text.strip() == "<think>"
    thinks = model.always_thinks or has_only_begun or bool(thought or any(it.thinking.strip() for it in chunks))
    return {"continues": answer.lstrip().startswith(",") and not thinks, "always_thinks": thinks}
