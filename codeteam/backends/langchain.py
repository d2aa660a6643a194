"""LangChain's ChatOllama as the voice of every role."""

import os
from collections.abc import Generator
from functools import partial

import httpx

from codeteam.backends.transport import ChatTransport
from codeteam.run import Run
from codeteam.team.assignment import Ask, Request
from codeteam.team.calls import CallFailed, Chunk, call


def switch_off_tracing() -> None:
    """Before LangChain is imported: an inherited variable would send every prompt to LangSmith."""
    for name in [name for name in os.environ if name.startswith(("LANGCHAIN_", "LANGSMITH_"))]:
        del os.environ[name]
    os.environ["LANGSMITH_TRACING_V2"] = "false"


def chat_ollama(run: Run) -> Ask:
    from langchain_ollama import ChatOllama
    from ollama import ResponseError

    # One client serves all roles: building it is slow, and each call names its own model and options.
    llm = ChatOllama(
        model=run.settings.coder_model,
        base_url=run.server.base_url,
        client_kwargs={"trust_env": False},
        sync_client_kwargs={"transport": ChatTransport(run)},
    )

    def stream(request: Request) -> Generator[Chunk, None, None]:
        try:
            for chunk in llm.stream(
                request.messages,
                model=request.model,
                options=request.options,
                format=request.prompt.schema,
                reasoning=request.think,
            ):
                final = chunk.response_metadata if chunk.response_metadata.get("done") else {}
                yield Chunk(chunk.text, chunk.additional_kwargs.get("reasoning_content", ""), final)
        except ResponseError as error:
            raise CallFailed(error.error, error.status_code) from error
        except (httpx.HTTPError, ConnectionError, ValueError) as error:
            raise CallFailed(str(error) or type(error).__name__) from error

    return partial(call, run, stream=stream)
