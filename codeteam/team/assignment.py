"""A piece of work for a role: a request, and the judgement of its reply."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any, ClassVar, Generic, TypeVar

from codeteam.errors import SetupError
from codeteam.run import Run
from codeteam.settings import Role
from codeteam.store.events import Rejected
from codeteam.team.prompting import SYSTEM, count_tokens

T = TypeVar("T")


class Complaint(Exception):
    """Why a reply cannot be used, in words for the model."""


@dataclass(frozen=True)
class Prompt:
    text: str
    prefill: str = ""  # the start of the answer, which the model may or may not continue
    stop: tuple[str, ...] = ()
    schema: dict[str, Any] | None = None
    temperature: float = 0.2
    max_tokens: int | None = None  # the setting, where None


@dataclass(frozen=True)
class Request:
    role: Role
    subject: str
    model: str
    prompt: Prompt
    options: dict[str, Any]  # by Ollama's names. `num_predict` is for the answer, and thinking comes on top
    think: bool
    # Given the reply up to the end of a line, it may end the stream with a `done_reason`.
    watch: Callable[[str], str] = field(default=lambda text: "", kw_only=True)
    cancelled: Event = field(default_factory=Event, kw_only=True)
    ends_loops: ClassVar[bool] = True  # whether a reply that repeats itself is abandoned

    @property
    def messages(self) -> list[dict[str, str]]:
        messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": self.prompt.text}]
        return [*messages, {"role": "assistant", "content": self.prompt.prefill}] if self.prompt.prefill else messages


@dataclass(frozen=True)
class Reply:
    text: str
    # "stop", a key of _UNFINISHED, or "" for a stream that broke off.
    done_reason: str


Ask = Callable[[Request], Reply]

_UNFINISHED = {
    "length": "it was cut off at the length limit; be brief",
    "repetition": "it kept repeating itself",
    "elision": "part of it is left out, behind a comment; write all of it",
    "borrowing": "it uses names from the program on another subject, which is no part of this project",
    "overflow": "the request did not fit the model's window",
}


class Assignment(ABC, Generic[T]):
    role: Role
    tries = 3
    may_think = False

    def __init__(self, run: Run, subject: str) -> None:
        self.run = run
        self.subject = subject
        self.complaints: list[str] = []
        self.cancelled = Event()
        self.doubted: T | None = None
        self._overflows = 0
        self._prompt = Prompt("")

    @abstractmethod
    def prompt(self) -> Prompt:
        """The next prompt, which takes `complaints` into account and fits `room`."""

    @abstractmethod
    def read(self, text: str, prompt: Prompt) -> T:
        """Raises Complaint."""

    @abstractmethod
    def fallback(self) -> T:
        """The result when every reply was refused."""

    def watch(self, text: str, prompt: Prompt) -> str:
        """A `done_reason` where the rest of the reply is not worth its time."""
        return ""

    def doubt(self, result: T, why: str) -> None:
        """Raises Complaint, at the first reply only. The result is kept, in case no better one comes."""
        if not self.complaints:
            self.doubted = result
            raise Complaint(why)

    @property
    def complaint(self) -> str:
        return self.complaints[-1] if self.complaints else ""

    @property
    def thinks(self) -> bool:
        """After a failure, thinking is the likeliest thing to have used up the tokens."""
        is_wanted = self.may_think and not self.complaints and self.run.settings.thinking_tokens > 0
        return is_wanted and self.run.model(self.role).thinks

    @property
    def may_prefill(self) -> bool:
        return self.run.model(self.role).continues and not self.thinks

    @property
    def room(self) -> int:
        """The tokens that a prompt may take. Our count is an estimate, so the server's refusal lowers it."""
        return prompt_room(self.run.window(self.role), self.run.settings.max_output_tokens) * 2 // (2 + self._overflows)

    def request(self) -> Request:
        run, model = self.run, self.run.model(self.role)
        self._prompt = prompt = self.prompt()
        size = count_tokens(prompt.text + prompt.prefill)
        if size > self.room or self._overflows > 1:
            raise SetupError(
                f"The request for {self.subject} does not fit the window of {model.name} "
                f"({run.window(self.role)} tokens). {run.way_to_more_room(self.role)}, or start anew with less."
            )
        options: dict[str, Any] = {
            "num_ctx": run.window(self.role),
            "num_predict": min(prompt.max_tokens or run.settings.max_output_tokens, run.window(self.role) - size),
            "temperature": 0.6 if self.thinks else prompt.temperature,
            "seed": next_seed(run),
            # Code repeats its names; Ollama's default of 1.1 pushes a model away from them.
            "repeat_penalty": 1.0,
        }
        if prompt.stop:
            options["stop"] = list(prompt.stop)
        watch = partial(self.watch, prompt=prompt)
        return Request(
            self.role, self.subject, model.name, prompt, options, self.thinks, watch=watch, cancelled=self.cancelled
        )

    def accept(self, reply: Reply) -> T | Complaint:
        self._overflows += reply.done_reason == "overflow"
        try:
            if reply.done_reason != "stop":
                raise Complaint(_UNFINISHED.get(reply.done_reason, "it broke off before the end"))
            return self.read(reply.text, self._prompt)
        except Complaint as complaint:
            self.complaints.append(str(complaint))
            self.run.journal.record(Rejected(subject=self.subject, complaint=str(complaint)))
            return complaint

    def complete(self, ask: Ask) -> T:
        while len(self.complaints) < self.tries:
            result = self.accept(ask(self.request()))
            if not isinstance(result, Complaint):
                return result
        return self.fallback()


def next_seed(run: Run) -> int:
    """Never the same twice in a run, and the same again in a run with the same --seed."""
    return (run.settings.seed * 1009 + next(run.calls)) % 2**31


def prompt_room(window: int, max_output_tokens: int) -> int:
    return window - min(max_output_tokens, window // 3) - count_tokens(SYSTEM) - 32
