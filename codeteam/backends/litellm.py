"""LiteLLM as the way to Ollama. It sends each request; the reply is read as Ollama wrote it."""

from collections.abc import Generator
from dataclasses import dataclass
from functools import partial
from typing import Any

import httpx
import litellm
from litellm.llms.custom_httpx.http_handler import HTTPHandler
from openai import OpenAIError

from codeteam.backends.transport import ChatTransport, read_chunk, refusal
from codeteam.run import Run
from codeteam.team.assignment import Ask, Request
from codeteam.team.calls import CallFailed, Chunk, call


@dataclass(frozen=True)
class ToolRequest(Request):
    tools: list[dict[str, Any]]
    turns: list[dict[str, str]]  # the calls so far, and their results

    @property
    def messages(self) -> list[dict[str, str]]:
        return [*super().messages, *self.turns]


def ollama_chat(run: Run) -> Ask:
    litellm.suppress_debug_info = True
    litellm.disable_hf_tokenizer_download = True
    for model in run.server.models.values():
        # About a model that it does not know, LiteLLM asks localhost:11434, through any proxy.
        litellm.model_cost[f"ollama_chat/{model.name}"] = {"litellm_provider": "ollama_chat", "mode": "chat"}
    responses: list[httpx.Response] = []
    client = httpx.Client(transport=ChatTransport(run), trust_env=False, event_hooks={"response": [responses.append]})
    handler = HTTPHandler(client=client)

    def stream(request: Request) -> Generator[Chunk, None, None]:
        try:
            litellm.completion(
                model=f"ollama_chat/{request.model}",
                messages=request.messages,
                tools=(request.tools or None) if isinstance(request, ToolRequest) else None,
                stream=True,
                format=request.prompt.schema,
                think=request.think,
                extra_body={"options": request.options},  # as arguments, they lose all stop words after the fourth
                api_base=run.server.base_url,
                client=handler,
            )
            # LiteLLM's own chunks lack every `<think>` in the code, Ollama's timings, and any sign of a broken stream.
            yield from map(read_chunk, filter(None, responses[-1].iter_lines()))
        except (OpenAIError, httpx.HTTPError, ValueError) as error:
            raise _failure(error, responses[-1] if responses else None) from error
        finally:
            while responses:
                responses.pop().close()  # which is what stops the model

    return partial(call, run, stream=stream)


def _failure(error: Exception, response: httpx.Response | None) -> CallFailed:
    """In Ollama's words or the network's, without LiteLLM's wrapping."""
    if response is None or not response.is_error:
        return CallFailed(str(error).rpartition("Exception - ")[2] or type(error).__name__)
    return refusal(response)
