"""One model call, whichever framework makes it: watched as it streams, retried within bounds, and journalled."""

import re
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any

from tenacity import Retrying, retry_if_exception, stop_after_attempt, wait_exponential

from codeteam.errors import SetupError
from codeteam.models.chat import CallFailed, stream_chat
from codeteam.run import Run
from codeteam.store.journal import Called
from codeteam.team.assignment import Reply, Request
from codeteam.team.prompting import count_tokens

_WATCH_EVERY = 16  # chunks
_LOOP_CHARACTERS = 600


@dataclass(frozen=True)
class Conversation(Request):
    """A request whose turns a framework has composed, in place of the system prompt and the prompt's text."""

    turns: list[dict[str, str]]
    tools: Sequence[dict[str, Any]] = ()

    @property
    def messages(self) -> list[dict[str, str]]:
        return [*self.turns, *super().messages[2:]]  # and the prefill, if there is one


def ask(run: Run, request: Request) -> Reply:
    """Raises TimeUp at the time limit, and SetupError once Ollama has failed for good."""
    retrying = Retrying(
        retry=retry_if_exception(lambda error: isinstance(error, CallFailed) and not 400 <= (error.status or 0) < 429),
        stop=stop_after_attempt(3),
        wait=wait_exponential(0.5),
        reraise=True,
    )
    try:
        return retrying(_attempt, run, request)
    except CallFailed as failure:
        run.seconds_left()
        if failure.status == 400 and re.search("context|too long|exceed", str(failure)):
            return Reply("", "overflow")
        raise SetupError(explain(failure, request.model, run.server.base_url)) from None


def explain(failure: CallFailed, model: str, address: str) -> str:
    if failure.status is None:
        return f"Ollama at {address} stopped answering ({failure}). Start it again with `ollama serve`."
    if failure.status == 404:
        return f"Ollama no longer has the model {model}. Run `ollama pull {model}`."
    return f"Ollama could not run {model}: {failure}. If memory is short, try `--profile small`."


def is_looping(text: str) -> bool:
    """Whether the text ends in the same passage over and over. A table of numbers alone is not a loop."""
    tail = text[-_LOOP_CHARACTERS:]
    if len(tail) < _LOOP_CHARACTERS:
        return False
    period = len(text) - _LOOP_CHARACTERS - text.rfind(tail, 0, len(text) - 1)
    repeats = period <= len(text) // 3 and text.endswith(text[-period:] * 3)
    return repeats and bool(re.search("[A-Za-z]", tail))


def _attempt(run: Run, request: Request) -> Reply:
    chunks = stream_chat(
        run.server.base_url,
        request.model,
        request.messages,
        options=request.options,
        think=request.think,
        schema=request.prompt.schema,
        tools=request.tools if isinstance(request, Conversation) else (),
        seconds=run.seconds_left(),
    )
    run.show_activity(f"{request.role}: {request.subject}, reading")
    text = thinking = ""
    final: dict[str, Any] = {}
    began = time.monotonic()
    first_token = None
    tokens = 0
    try:
        with closing(chunks):
            for chunk in chunks:
                now = time.monotonic()
                first_token = first_token or now
                text, thinking, final = text + chunk.text, thinking + chunk.thinking, chunk.final or final
                tokens += bool(chunk.text or chunk.thinking)
                run.show_activity(f"{request.role}: {request.subject}, {tokens} tokens")
                loops = request.ends_loops and tokens % _WATCH_EVERY == 0 and is_looping(text)
                if not final and (now > run.deadline or loops):
                    final = {"done_reason": "time" if now > run.deadline else "repetition"}
                    break
    finally:
        ended = time.monotonic()
        writing = min(ended - began, final.get("eval_duration", 0) / 1e9) or ended - (first_token or ended)
        if first_token or ended > run.deadline:
            run.journal.record(
                Called(
                    role=request.role,
                    model=request.model,
                    subject=request.subject,
                    messages=request.messages,
                    reply=text,
                    thinking=thinking,
                    done_reason=final.get("done_reason") or "",
                    prompt_tokens=final.get("prompt_eval_count") or count_tokens(request.prompt.text),
                    output_tokens=final.get("eval_count") or tokens,
                    read_seconds=ended - began - writing,
                    write_seconds=writing,
                )
            )
    if final.get("done_reason") != "stop":
        run.seconds_left()
    return Reply(text, final.get("done_reason") or "")
