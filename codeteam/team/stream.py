"""A reply as it arrives, and when to end it without waiting for the server."""

import re
import time
from dataclasses import dataclass, field

from codeteam.models.server import Chunk
from codeteam.team.assignment import Request

_WATCH_EVERY = 16  # chunks
_LOOP_CHARACTERS = 600
_LONGEST_TOKEN = 16  # characters, for a server that sends many tokens in a chunk


@dataclass
class Stream:
    request: Request
    thinking_budget: int
    text: str = ""
    thinking: str = ""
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
        self.thinking += chunk.thinking
        self.told = Chunk(**{name: value or getattr(self.told, name) for name, value in vars(chunk).items()})
        # Some servers leave thinking in the text.
        is_thinking = self.text.lstrip().startswith("<think>") and "</think>" not in self.text
        self.thinking_chunks += bool(chunk.thinking or (chunk.text and is_thinking))
        self.text_chunks += bool(chunk.text and not is_thinking)
        if self.told.done_reason:
            return ""
        if is_thinking or not self.text.strip():
            is_spent = self.thinking_chunks > self.thinking_budget > 0
            return "thinking" if is_spent else "length" if self._is_too_long() else ""
        if self._is_too_long():
            return "length"
        if self.request.ends_loops and self.text_chunks % _WATCH_EVERY == 0 and is_looping(self.text):
            return "repetition"
        return self.request.watch(self.answer.rpartition("\n")[0] + "\n") if "\n" in chunk.text else ""

    @property
    def answer(self) -> str:
        """Some servers repeat the answer's given start."""
        return self.text.removeprefix(self.request.prompt.prefill)

    @property
    def tokens(self) -> int:
        return self.text_chunks + self.thinking_chunks

    def _is_too_long(self) -> bool:
        """The server may ignore the cap, which was raised anyway if the model might think."""
        cap: int = self.request.options["num_predict"]
        longest = (cap + self.thinking_budget) * _LONGEST_TOKEN + len(self.request.prompt.prefill)
        return self.text_chunks > cap + 1 or len(self.text) + len(self.thinking) > longest


def is_looping(text: str) -> bool:
    """Whether the text ends in the same passage over and over. A table of numbers alone is not a loop."""
    tail = text[-_LOOP_CHARACTERS:]
    if len(tail) < _LOOP_CHARACTERS or (earlier := text.rfind(tail, 0, len(text) - 1)) < 0:
        return False
    period = len(text) - _LOOP_CHARACTERS - earlier
    repeats = period <= len(text) // 3 and text.endswith(text[-period:] * 3)
    return repeats and bool(re.search("[A-Za-z]", tail))
