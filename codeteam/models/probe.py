"""A model's habits that no server tells, found with one short call."""

import hashlib
import json
import time
from contextlib import closing, suppress
from dataclasses import replace

from codeteam.models.http import retrying
from codeteam.models.server import CallFailed, Chat, Model, Server
from codeteam.settings import data_home

# Only a continuation goes on with a comma.
QUESTION = "Name the first four letters of the Greek alphabet, in one line."
BEGUN = "In order, they are alpha, beta"
_LONGEST_SECONDS = 300  # it includes loading the model


def with_habits(server: Server, model: Model, window: int, seconds: float) -> Model:
    """Kept for a model that has a digest. Another's server may be started differently next time."""
    key = hashlib.sha256(ascii([server.version, model.digest]).encode()).hexdigest()[:32]
    file = data_home() / "models" / f"{key}.json"
    with suppress(OSError, ValueError, TypeError):
        return replace(model, **json.loads(file.read_text(encoding="ascii")))
    try:
        habits = retrying()(_probe, server, model, window, time.monotonic() + min(seconds, _LONGEST_SECONDS))
    except CallFailed:
        return model  # some servers refuse a begun answer. Any other cause is told at the first real call
    if model.digest:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(habits), encoding="ascii")
    return replace(model, **habits)  # type: ignore[arg-type]


def _probe(server: Server, model: Model, window: int, deadline: float) -> dict[str, bool]:
    if time.monotonic() > deadline:
        raise CallFailed("it took too long", 408)
    messages = [{"role": "user", "content": QUESTION}, {"role": "assistant", "content": BEGUN}]
    chat = Chat(model, messages, {"num_ctx": window, "num_predict": 4, "temperature": 0, "repeat_penalty": 1.0})
    with closing(server.stream(chat, lambda: time.monotonic() > deadline)) as stream:
        chunks = list(stream)
    if not any(chunk.done_reason for chunk in chunks):
        raise CallFailed("it broke off")
    text = "".join(chunk.text for chunk in chunks).removeprefix(BEGUN).lstrip()
    thinks = model.always_thinks or any(chunk.thinking for chunk in chunks) or text.startswith("<think>")
    return {"continues": text.startswith(",") and not thinks, "always_thinks": thinks}
