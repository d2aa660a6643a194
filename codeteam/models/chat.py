"""A request to a model and the pieces of its reply, whichever protocol and client carry them."""

import re
from dataclasses import dataclass
from typing import Any

_THOUGHT = re.compile(r"\s*<think>(.*?)(?:</think>|\Z)", re.S)


@dataclass(frozen=True)
class Model:
    name: str
    digest: str = ""
    max_context: int | None = None
    thinks: bool = False  # when it is asked to
    always_thinks: bool = False  # even when it is asked not to
    remote: bool = False
    continues: bool = False  # an answer that was begun for it
    is_recalled: bool = False  # its habits are an earlier run's, and no digest says that it is the same
    takes_schema: bool = True
    takes_system_turn: bool = True


@dataclass(frozen=True)
class Chat:
    model: Model
    messages: list[dict[str, str]]  # a last one of the assistant's is to be continued
    options: dict[str, Any]  # by Ollama's names
    think: bool = False
    schema: dict[str, Any] | None = None


@dataclass(frozen=True)
class Chunk:
    """A piece of a reply. A server may leave out any count or timing."""

    text: str = ""
    thinking: str = ""
    done_reason: str = ""
    prompt_tokens: int = 0
    output_tokens: int = 0
    write_seconds: float = 0
    cached_tokens: int = 0

    def updated(self, later: "Chunk") -> "Chunk":
        return Chunk(**{name: value or getattr(self, name) for name, value in vars(later).items()})


class CallFailed(Exception):
    """`status` is None where the connection failed."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def split_reply(text: str, begun: str) -> tuple[str, str]:
    """The thinking that a server left at the start of the text, and the answer without its given start."""
    thinking = ""
    if thought := _THOUGHT.match(text):
        thinking, text = thought[1], text[thought.end() :]
        # After bare tags, a line end may be the very next thing in a begun answer.
        if thinking or not begun or text.lstrip("\n").startswith(begun):
            text = text.lstrip("\n")
    return thinking.strip(), text.removeprefix(begun)
