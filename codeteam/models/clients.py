"""Calls through the `ollama` and `openai` libraries, for whatever has no framework. Each is loaded at its first use."""

import gc
import os
import sys
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import httpx

from codeteam.models.chat import Chat, Chunk
from codeteam.models.wire import Wire

if TYPE_CHECKING:
    import ollama
    import openai

NO_KEY = "none"  # libraries insist on one, and the wire sends the real one


@contextmanager
def importing_quickly() -> Iterator[None]:
    """A large library is compiled once, even under PYTHONDONTWRITEBYTECODE, and not searched for garbage meanwhile."""
    gc.disable()
    was, sys.dont_write_bytecode = sys.dont_write_bytecode, False
    try:
        yield
    finally:
        sys.dont_write_bytecode = was
        gc.enable()


@cache
@importing_quickly()
def load_openai() -> None:
    import openai.resources.chat  # noqa: F401


@cache
@importing_quickly()
def load_ollama() -> None:
    """As it loads it makes a client from the environment, and fails on addresses that we accept or never use."""
    names = [name for name in os.environ if name == "OLLAMA_HOST" or name.lower().endswith("_proxy")]
    hidden = {name: os.environ.pop(name, "") for name in names}
    try:
        import ollama  # noqa: F401
    finally:
        os.environ.update(hidden)


def ollama_client(base_url: str, transport: httpx.BaseTransport) -> "ollama.Client":
    load_ollama()
    from ollama import Client

    return Client(base_url, transport=transport, timeout=httpx.Timeout(1800, connect=3))


def openai_client(wire: Wire) -> "openai.OpenAI":
    load_openai()
    from openai import OpenAI

    http = httpx.Client(transport=wire)
    return OpenAI(base_url=f"{wire.base_url}/v1", api_key=NO_KEY, http_client=http, max_retries=0)


def through_ollama(chat: Chat, wire: Wire) -> Generator[Chunk, None, None]:
    client = ollama_client(wire.base_url, wire)
    for part in client.chat(chat.model.name, chat.messages, options=chat.options, format=chat.schema, stream=True):
        yield Chunk(part.message.content or "", part.message.thinking or "")


def through_openai(chat: Chat, wire: Wire) -> Generator[Chunk, None, None]:
    request: dict[str, Any] = {"model": chat.model.name, "messages": chat.messages, **openai_options(chat)}
    for part in openai_client(wire).chat.completions.create(**request, stream=True):
        for choice in part.choices or ():
            delta = choice.delta.model_dump() if choice.delta else {}
            yield Chunk(delta.get("content") or "", reasoning_in(delta))


def openai_options(chat: Chat) -> dict[str, Any]:
    """Those that OpenAI's protocol has under the same name."""
    return {it: chat.options[it] for it in ("temperature", "seed", "stop", "presence_penalty") if it in chat.options}


def reasoning_in(delta: Mapping[str, Any]) -> str:
    return delta.get("reasoning_content") or delta.get("reasoning") or ""
