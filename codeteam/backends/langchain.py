"""Model calls through LangChain: ChatOllama for Ollama, and ChatOpenAI for any other server."""

from collections.abc import Generator, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import httpx
from pydantic import SecretStr

from codeteam.backends.langgraph import switch_off_tracing
from codeteam.models import Server
from codeteam.models.chat import Chat, Chunk
from codeteam.models.clients import NO_KEY, importing_quickly, load_ollama, load_openai, openai_options, reasoning_in
from codeteam.models.ollama import Ollama
from codeteam.models.server import Client
from codeteam.models.wire import Wire

if TYPE_CHECKING:
    from langchain_core.messages import BaseMessage


@importing_quickly()
def use_langchain(server: Server) -> None:
    """Loads only the package that this server needs."""
    switch_off_tracing()
    server.client = _chat_ollama() if isinstance(server, Ollama) else _chat_openai()


def _chat_ollama() -> Client:
    load_ollama()
    from langchain_ollama import ChatOllama

    def through_chat_ollama(chat: Chat, wire: Wire) -> Generator[Chunk, None, None]:
        model = ChatOllama(
            model=chat.model.name,
            base_url=wire.base_url,
            format=chat.schema,
            reasoning=True,  # else it discards thinking that was not asked for. The wire says whether to think
            sync_client_kwargs={"transport": wire},
            async_client_kwargs={"transport": httpx.AsyncBaseTransport()},  # unused, and a real one is slow to make
        )
        return _pieces(model.stream(chat.messages, options=chat.options))

    return through_chat_ollama


def _chat_openai() -> Client:
    load_openai()
    from langchain_core.outputs import ChatGenerationChunk
    from langchain_openai import ChatOpenAI

    class ChatWithReasoning(ChatOpenAI):
        """ChatOpenAI drops the fields that OpenAI itself does not send."""

        def _convert_chunk_to_generation_chunk(
            self, chunk: dict[str, Any], default_chunk_class: type, base_generation_info: dict[str, Any] | None
        ) -> ChatGenerationChunk | None:
            converted = super()._convert_chunk_to_generation_chunk(chunk, default_chunk_class, base_generation_info)
            if converted and chunk.get("choices"):
                converted.message.additional_kwargs["reasoning_content"] = reasoning_in(chunk["choices"][0]["delta"])
            return converted

    local_model = partial(
        ChatWithReasoning,
        api_key=SecretStr(NO_KEY),
        max_retries=0,
        use_responses_api=False,
        openai_proxy=None,
        http_socket_options=(),
        http_async_client=httpx.AsyncClient(transport=httpx.AsyncBaseTransport()),
    )

    def through_chat_openai(chat: Chat, wire: Wire) -> Generator[Chunk, None, None]:
        http = httpx.Client(transport=wire)
        model = local_model(model=chat.model.name, base_url=f"{wire.base_url}/v1", http_client=http)
        return _pieces(model.stream(chat.messages, **openai_options(chat)))

    return through_chat_openai


def _pieces(messages: Iterable["BaseMessage"]) -> Generator[Chunk, None, None]:
    for message in messages:
        yield Chunk(str(message.text), reasoning_in(message.additional_kwargs))
