"""Model calls through LiteLLM, loaded so that it fetches nothing and reports to nobody."""

import asyncio
import atexit
import logging
import os
import sys
from collections.abc import Generator
from typing import Any
from urllib.parse import quote, unquote

import httpx

from codeteam.errors import SetupError
from codeteam.models import Server
from codeteam.models.chat import Chat, Chunk
from codeteam.models.clients import NO_KEY, importing_quickly, openai_client, openai_options
from codeteam.models.ollama import Ollama
from codeteam.models.wire import Event, Wire

_SWITCHES = {
    "LITELLM_OFFLINE_MODE": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_MODE": "PRODUCTION",  # else it loads a .env
    "PYTHON_DOTENV_DISABLED": "1",
}
_INHERITED = ("LITELLM_", "CUSTOM_TIKTOKEN_CACHE_DIR")


@importing_quickly()
def use_litellm(server: Server) -> None:
    """Comes before any other import of LiteLLM, or of CrewAI, since it reads its settings as it loads."""
    for name in [name for name in os.environ if name.startswith(_INHERITED)]:
        del os.environ[name]
    os.environ.update(_SWITCHES)
    try:
        import litellm
    except ImportError as error:
        raise SetupError(
            f"LiteLLM cannot be loaded on this machine ({error}). "
            "Use team-building-langgraph.py or team-building-aider.py, which take the same options."
        ) from None
    # It would make a loop of its own and never close it, which now and then prints a traceback at exit.
    asyncio.set_event_loop(loop := asyncio.new_event_loop())
    atexit.register(loop.close)
    logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)  # its failures are raised as well
    litellm.suppress_debug_info = True  # it would print on stdout
    litellm.disable_hf_tokenizer_download = True
    litellm.disable_streaming_logging = True
    litellm.disable_token_counter = True
    vars(litellm)["REPEATED_STREAMING_CHUNK_LIMIT"] = sys.maxsize  # a table of zeros is no fault
    server.client = _through_ollama_chat if isinstance(server, Ollama) else _through_openai


def _through_ollama_chat(chat: Chat, wire: Wire) -> Generator[Chunk, None, None]:
    from litellm.llms.custom_httpx.http_handler import HTTPHandler

    wire.prepare = _hide_tags
    pieces = _completion(
        "ollama_chat",
        chat,
        api_base=wire.base_url,
        client=HTTPHandler(client=httpx.Client(transport=wire)),
        format=chat.schema,
        allowed_openai_params=["presence_penalty"],
        **chat.options,
    )
    for piece in pieces:
        yield Chunk(unquote(piece.text), piece.thinking)


def _hide_tags(event: Event) -> None:
    """LiteLLM deletes `<think>` from Ollama's text, in code too, and takes what follows for thinking."""
    if message := event.get("message"):
        message["content"] = quote(message.get("content") or "")


def _through_openai(chat: Chat, wire: Wire) -> Generator[Chunk, None, None]:
    client = openai_client(wire)
    address = f"{wire.base_url}/v1"
    return _completion("openai", chat, api_base=address, api_key=NO_KEY, client=client, **openai_options(chat))


def _completion(provider: str, chat: Chat, **options: Any) -> Generator[Chunk, None, None]:
    import litellm

    model = f"{provider}/{chat.model.name}"
    # Of a model that is not in its price list, it asks whichever Ollama is on the usual port.
    free = {"input_cost_per_token": 0, "output_cost_per_token": 0}
    litellm.model_cost[model] = {"litellm_provider": provider, "mode": "chat"} | free
    messages = [dict(message) for message in chat.messages]  # it may change them
    parts: Any = litellm.completion(model, messages, stream=True, max_retries=0, **options)
    for part in parts:
        for choice in part.choices:
            yield Chunk(choice.delta.content or "", getattr(choice.delta, "reasoning_content", None) or "")
