"""Sends Aider's conversations on to Ollama, within the same limits and journal as every other call."""

from collections.abc import Generator
from dataclasses import dataclass
from functools import partial

import httpx

from codeteam.backends.transport import ChatTransport, read_chunk, refusal
from codeteam.run import Run
from codeteam.team.assignment import Ask, Request
from codeteam.team.calls import CallFailed, Chunk, call


@dataclass(frozen=True)
class AiderRequest(Request):
    conversation: list[dict[str, str]]  # as Aider composed it

    @property
    def messages(self) -> list[dict[str, str]]:
        return [*self.conversation, *super().messages[2:]]  # and the prefill, if there is one


def ollama_chat(run: Run) -> Ask:
    client = httpx.Client(base_url=run.server.base_url, transport=ChatTransport(run), trust_env=False)

    def stream(request: Request) -> Generator[Chunk, None, None]:
        body: dict[str, object] = {"model": request.model, "messages": request.messages, "options": request.options}
        body |= {"think": request.think, "format": request.prompt.schema, "stream": True}
        try:
            with client.stream("POST", "/api/chat", json=body) as response:
                if response.is_error:
                    response.read()
                    raise refusal(response)
                yield from map(read_chunk, filter(None, response.iter_lines()))
        except (httpx.HTTPError, ValueError) as error:
            raise CallFailed(str(error) or type(error).__name__) from error

    return partial(call, run, stream=stream)
