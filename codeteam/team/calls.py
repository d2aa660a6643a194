"""One model call, whichever framework makes it: watched as it streams, retried within bounds, and journalled."""

import re
import time
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import groupby

from codeteam.errors import Cancelled, SetupError, interrupted
from codeteam.models.chat import CallFailed, Chat
from codeteam.models.http import REFUSED, retrying
from codeteam.models.probe import find_habits
from codeteam.run import Run
from codeteam.store.events import Called
from codeteam.team.assignment import Reply, Request
from codeteam.team.prompting import count_tokens
from codeteam.team.stream import Stream

_LEAST_THINKING = 1024  # for a model that cannot stop
_TEMPLATE_TOKENS = 64
_ROLE_REFUSED = re.compile(r"\broles?\b|system (?:message|prompt|instruction)", re.I)  # by a chat template
# Errors that are the fault of one request or one sample, by their `done_reason`.
_ENDINGS = {
    "crowded": re.compile("Context size has been exceeded"),  # by all of llama-server's slots together
    "overflow": re.compile(r"context.(?:size|length|window)|(?:exceed|overflow).*context|too long", re.I),
    "repetition": re.compile("token repeat limit"),
}


@dataclass(frozen=True)
class Conversation(Request):
    """A request whose turns a framework has composed, in place of the system prompt and the prompt's text."""

    turns: list[dict[str, str]]

    @property
    def messages(self) -> list[dict[str, str]]:
        return [*self.turns, *super().messages[2:]]  # and the prefill, if there is one


def ask(run: Run, request: Request) -> Reply:
    """Raises TimeUp at the time limit, Cancelled, and SetupError once the server has failed for good."""
    try:
        reply = _adapting(run, request)
        if request.prompt.prefill and _was_wrongly_recalled(run, request, reply):
            return _adapting(run, _not_begun(request))
        return reply
    except CallFailed as failure:
        raise SetupError(run.server.explain(failure, request.model)) from None


def _adapting(run: Run, request: Request) -> Reply:
    """Goes on without whatever the server refuses, for the rest of the run."""
    model = run.server.models[request.model]
    try:
        return _answer(run, request)
    except CallFailed as failure:
        if failure.status not in (*REFUSED, 500):
            raise
        if model.takes_system_turn and _ROLE_REFUSED.search(str(failure)):
            run.server.revise(request.model, takes_system_turn=False)
            return _adapting(run, request)
        if request.prompt.schema and model.takes_schema:
            # Servers word it in many ways, so only an answer without the schema shows that it was the cause.
            reply = _adapting(run, replace(request, prompt=replace(request.prompt, schema=None)))
            run.server.revise(request.model, takes_schema=False)
            run.note(f"{run.server.name} refuses to hold {model.name} to a schema, so the run goes on without")
            return reply
        if request.prompt.prefill and _no_longer_continues(run, request):
            return _adapting(run, _not_begun(request))
        raise


def _was_wrongly_recalled(run: Run, request: Request, reply: Reply) -> bool:
    """A model that starts afresh opens a fence of its own, or is stopped just before it does."""
    text = reply.text.strip()
    is_doubtful = reply.done_reason == "stop" and (not text or text.startswith("```") or text.endswith(":"))
    return is_doubtful and _no_longer_continues(run, request)


def _no_longer_continues(run: Run, request: Request) -> bool:
    """The server may have been started in another way since an earlier run, so it is asked again, once."""
    if (model := run.server.models[request.model]).is_recalled:
        habits = find_habits(run.server, model, run.window(request.role), run.seconds_left())
        run.server.revise(request.model, **habits, is_recalled=False)
        return not run.server.models[request.model].continues
    return False


def _not_begun(request: Request) -> Request:
    """Without its stop strings too, which would end the answer at its opening fence."""
    options = {name: value for name, value in request.options.items() if name != "stop"}
    return replace(request, prompt=replace(request.prompt, prefill="", stop=()), options=options)


def _answer(run: Run, request: Request) -> Reply:
    """Within the budget for thinking."""
    chat = _chat(run, request, request.messages, think=request.think)
    reply, thinking = _with_retries(run, request, chat)
    if reply.done_reason == "thinking" and not (chat.think or chat.model.always_thinks):
        run.server.revise(request.model, always_thinks=True, continues=False)
        return _answer(run, request)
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


def _chat(run: Run, request: Request, messages: list[dict[str, str]], *, think: bool) -> Chat:
    model = run.server.models[request.model]
    # Code repeats its names, and the penalties that models are packaged with push it away from them.
    options = {"num_ctx": run.window(request.role), "repeat_penalty": 1.0, "presence_penalty": 0.0} | request.options
    # vLLM refuses a request whose cap does not fit the window.
    room = run.window(request.role) - sum(count_tokens(it["content"]) for it in messages) - _TEMPLATE_TOKENS
    options["num_predict"] = max(
        64, min(options["num_predict"] + _thinking_budget(run, model.always_thinks, think), room)
    )
    if run.parallel > 1 and run.server.setting == "api_base":
        options.pop("seed", None)  # MLX takes seeded calls one at a time, and such a run cannot be repeated anyway
    messages = messages if model.takes_system_turn else _without_system_turns(messages)
    return Chat(model, messages, options, think, request.prompt.schema if model.takes_schema else None)


def _without_system_turns(messages: list[dict[str, str]]) -> list[dict[str, str]]:
    """Their text joins the user's, since such templates also want the two roles to alternate."""
    turns = groupby(messages, lambda it: "user" if it["role"] == "system" else it["role"])
    return [{"role": role, "content": "\n\n".join(it["content"] for it in group)} for role, group in turns]


def _thinking_budget(run: Run, always_thinks: bool, think: bool) -> int:
    tokens = run.settings.thinking_tokens
    return max(tokens, _LEAST_THINKING) if always_thinks else tokens * think


def _with_retries(run: Run, request: Request, chat: Chat) -> tuple[Reply, str]:
    reply, thinking = retrying()(_attempt, run, request, chat, alone=False)
    if reply.done_reason == "crowded":
        reply, thinking = retrying()(_attempt, run, request, chat, alone=True)
    return Reply("", "overflow") if reply.done_reason == "crowded" else reply, thinking


def _attempt(run: Run, request: Request, chat: Chat, *, alone: bool) -> tuple[Reply, str]:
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
        with run.server.turns.take(is_over, alone=alone), closing(run.server.stream(chat, is_over)) as chunks:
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
    return Reply(stream.answer, reason), stream.thinking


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
        prompt_tokens=told.prompt_tokens or sum(count_tokens(it["content"]) for it in chat.messages),
        cached_tokens=told.cached_tokens,
        output_tokens=told.output_tokens or stream.tokens,
        read_seconds=ended - stream.began - writing,
        write_seconds=writing,
    )
