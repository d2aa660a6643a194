"""One model call, whichever framework makes it: watched as it streams, retried within bounds, and journalled."""

import re
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from codeteam.errors import Cancelled, SetupError, interrupted
from codeteam.models.http import retrying
from codeteam.models.server import CallFailed, Chat
from codeteam.run import Run
from codeteam.store.journal import Called
from codeteam.team.assignment import Reply, Request
from codeteam.team.prompting import count_tokens
from codeteam.team.stream import Stream

_LEAST_THINKING = 1024  # for a model that cannot stop
_TEMPLATE_TOKENS = 64
_BLANK_TOKENS = 250
# Errors that are the fault of one request or one sample, by their `done_reason`.
_ENDINGS = {
    "overflow": re.compile(r"context.(?:size|length|window)|(?:exceed|overflow).*context|too long", re.I),
    "repetition": re.compile("token repeat limit"),
}


@dataclass(frozen=True)
class Conversation(Request):
    """A request whose turns a framework has composed, in place of the system prompt and the prompt's text."""

    turns: list[dict[str, str]]
    tools: Sequence[dict[str, Any]] = ()

    @property
    def messages(self) -> list[dict[str, str]]:
        return [*self.turns, *super().messages[2:]]  # and the prefill, if there is one


def ask(run: Run, request: Request) -> Reply:
    """Raises TimeUp at the time limit, Cancelled, and SetupError once the server has failed for good."""
    if request.prompt.blanks:
        return _fill_blanks(run, request)
    chat = _chat(run, request, request.messages, think=request.think)
    reply, thinking = _with_retries(run, request, chat)
    if reply.done_reason == "thinking" and not (chat.think or chat.model.always_thinks):
        run.server.models[request.model] = replace(chat.model, always_thinks=True, continues=False)
        return ask(run, request)
    if reply.done_reason == "thinking":
        run.note(f"Thinking about {request.subject} has used its tokens, so the model is asked for its answer")
        *earlier, last = request.messages
        notes = f"{last['content']}\n\nYour notes so far:\n{thinking}\n\nThink no more. Answer now, as asked above."
        fits = (
            sum(count_tokens(it["content"]) for it in earlier) + count_tokens(notes) < run.window(request.role) * 0.75
        )
        messages = [*earlier, last | {"content": notes}] if fits and last["role"] == "user" else request.messages
        reply, _ = _with_retries(run, request, _chat(run, request, messages, think=False))
    return Reply("", "length") if reply.done_reason == "thinking" else reply


def _fill_blanks(run: Run, request: Request) -> Reply:
    """A call for each. The server has read all before it already."""
    written = ""
    for number, (stop, following) in enumerate(request.prompt.blanks, 1):
        prompt = replace(request.prompt, prefill=request.prompt.prefill + written, blanks=())
        options = request.options | {"stop": [stop, "```"], "num_predict": _BLANK_TOKENS}
        subject = request.subject + f", blank {number}" * (number > 1)
        reply = ask(run, replace(request, subject=subject, prompt=prompt, options=options, watch=lambda text: ""))
        if reply.done_reason != "stop":
            return reply
        written += reply.text.rstrip() + following
    return Reply(written, "stop")


def _chat(run: Run, request: Request, messages: list[dict[str, str]], *, think: bool) -> Chat:
    model, options = run.server.models[request.model], dict(request.options)
    # vLLM refuses a request whose cap does not fit the window.
    room = run.window(request.role) - sum(count_tokens(it["content"]) for it in messages) - _TEMPLATE_TOKENS
    options["num_predict"] = max(
        64, min(options["num_predict"] + _thinking_budget(run, model.always_thinks, think), room)
    )
    if run.parallel > 1 and run.server.setting == "api_base":
        options.pop("seed", None)  # MLX takes seeded calls one at a time, and such a run cannot be repeated anyway
    tools = request.tools if isinstance(request, Conversation) else ()
    return Chat(model, messages, options, think, request.prompt.schema, tools)


def _thinking_budget(run: Run, always_thinks: bool, think: bool) -> int:
    tokens = run.settings.thinking_tokens
    return max(tokens, _LEAST_THINKING) if always_thinks else tokens * think


def _with_retries(run: Run, request: Request, chat: Chat) -> tuple[Reply, str]:
    try:
        return retrying()(_attempt, run, request, chat)
    except CallFailed as failure:
        raise SetupError(run.server.explain(failure, request.model)) from None


def _attempt(run: Run, request: Request, chat: Chat) -> tuple[Reply, str]:
    """With what the model thought."""

    def is_cancelled() -> bool:
        return request.cancelled.is_set() or interrupted.is_set()

    def is_over() -> bool:
        return is_cancelled() or time.monotonic() > run.deadline

    _raise_if_cancelled(request)
    run.seconds_left()
    run.show_activity(f"{request.role}: {request.subject}, reading")
    stream, reason = Stream(request, _thinking_budget(run, chat.model.always_thinks, chat.think)), ""
    try:
        with closing(run.server.stream(chat, is_over)) as chunks:
            for chunk in chunks:
                if reason := stream.add(chunk):
                    break
                run.show_activity(f"{request.role}: {request.subject}, {stream.tokens} tokens")
    except CallFailed as failure:
        reason = next((name for name, words in _ENDINGS.items() if words.search(str(failure))), "")
        if not (reason or is_over()):
            raise
    finally:
        reason = reason or stream.told.done_reason
        if reason == "length" and stream.thinking_chunks and not stream.text_chunks:
            reason = "thinking"
        if not reason and is_over():
            reason = "cancelled" if is_cancelled() else "time"
        if stream.first_token or reason in ("time", "stop"):
            run.journal.record(_called(request, chat, stream, reason))
    if reason != "stop":
        _raise_if_cancelled(request)
        run.seconds_left()
    return Reply(stream.answer, reason), stream.thinking or stream.text.replace("<think>", "")


def _raise_if_cancelled(request: Request) -> None:
    if interrupted.is_set():
        raise KeyboardInterrupt
    if request.cancelled.is_set():
        raise Cancelled


def _called(request: Request, chat: Chat, stream: Stream, done_reason: str) -> Called:
    ended, told = time.monotonic(), stream.told
    writing = min(ended - stream.began, told.write_seconds) or ended - (stream.first_token or ended)
    return Called(
        role=request.role,
        model=request.model,
        subject=request.subject,
        messages=chat.messages,
        reply=stream.answer,
        thinking=stream.thinking,
        done_reason=done_reason,
        prompt_tokens=told.prompt_tokens or count_tokens(request.prompt.text),
        output_tokens=told.output_tokens or stream.tokens,
        read_seconds=ended - stream.began - writing,
        write_seconds=writing,
    )
