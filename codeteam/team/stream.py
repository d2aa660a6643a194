"""A reply as it arrives, and when to end it without waiting for the server."""

import re
import time
from dataclasses import dataclass, field

from codeteam.models.chat import Chunk, split_reply
from codeteam.team.assignment import Request

_WATCH_EVERY = 16  # chunks
_LOOP_CHARACTERS = 600
_LONGEST_BLANK = 200  # characters. A model that is held to a schema may write whitespace without end
_LONGEST_TOKEN = 16  # characters, for a server that sends many tokens in a chunk


@dataclass
class Stream:
    request: Request
    thinking_budget: int
    text: str = ""
    reasoning: str = ""  # the thinking that the server keeps apart
    # A chunk counts as a token until the server tells better.
    text_chunks: int = 0
    thinking_chunks: int = 0
    told: Chunk = field(default_factory=Chunk)
    began: float = field(default_factory=time.monotonic)
    first_token: float | None = None

    def add(self, chunk: Chunk) -> str:
        """Our own `done_reason`, where the stream should end here."""
        if chunk.text or chunk.thinking:
            self.first_token = self.first_token or time.monotonic()
        self.text += chunk.text
        self.reasoning += chunk.thinking
        self.told = self.told.updated(chunk)
        # Some servers leave thinking in the text.
        is_thinking = self.text.lstrip().startswith("<think>") and "</think>" not in self.text
        if self._is_misplaced:
            self.text_chunks += bool(chunk.thinking)
        else:
            self.thinking_chunks += bool(chunk.thinking or (chunk.text and is_thinking))
            self.text_chunks += bool(chunk.text and not is_thinking)
        if self.told.done_reason:
            return ""
        if is_thinking or not self.text.strip():
            is_spent = self.thinking_chunks > self.thinking_budget > 0
            return "thinking" if is_spent else "length" if self._is_too_long() else ""
        answer, uncut = self.answer, self._uncut
        if answer != uncut and not self.request.prompt.prefill.startswith(uncut):  # which may be an echo under way
            return "stop"
        if self._is_too_long():
            return "length"
        if self.request.ends_loops and self.text_chunks % _WATCH_EVERY == 0 and is_looping(self.text):
            return "repetition"
        if self.request.prompt.schema and len(answer) - len(answer.rstrip()) > _LONGEST_BLANK:
            return "repetition"
        return self.request.watch(answer.rpartition("\n")[0] + "\n") if "\n" in chunk.text else ""

    @property
    def answer(self) -> str:
        """Up to its first stop string, since Ollama's MLX engine writes on."""
        text = self._uncut
        return text[: min((text.index(it) for it in self.request.options.get("stop", ()) if it in text), default=None)]

    @property
    def thinking(self) -> str:
        return "" if self._is_misplaced else self.reasoning or split_reply(self.text, "")[0]

    @property
    def _uncut(self) -> str:
        return self.reasoning if self._is_misplaced else split_reply(self.text, self.request.prompt.prefill)[1]

    @property
    def _is_misplaced(self) -> bool:
        """LM Studio may hold the thinking to the schema, and end there."""
        is_json = self.reasoning.lstrip().startswith(("{", "["))
        return is_json and bool(self.request.prompt.schema) and not self.text.strip()

    @property
    def tokens(self) -> int:
        return self.text_chunks + self.thinking_chunks

    def _is_too_long(self) -> bool:
        """The server may ignore the cap, which was raised anyway if the model might think."""
        cap: int = self.request.options["num_predict"]
        longest = (cap + self.thinking_budget) * _LONGEST_TOKEN + len(self.request.prompt.prefill)
        return self.text_chunks > cap + 1 or len(self.text) + len(self.reasoning) > longest


def is_looping(text: str) -> bool:
    """Whether the text ends in the same passage over and over. A table of numbers alone is not a loop."""
    tail = text[-_LOOP_CHARACTERS:]
    if len(tail) < _LOOP_CHARACTERS or (earlier := text.rfind(tail, 0, len(text) - 1)) < 0:
        return False
    period = len(text) - _LOOP_CHARACTERS - earlier
    repeats = period <= len(text) // 3 and text.endswith(text[-period:] * 3)
    return repeats and bool(re.search("[A-Za-z]", tail))
