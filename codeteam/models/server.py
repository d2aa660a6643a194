"""What a model server is to the rest of the program, whichever protocol it speaks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from codeteam.settings import ROLES, Settings


@dataclass(frozen=True)
class Model:
    name: str
    digest: str = ""
    max_context: int | None = None
    thinks: bool = False  # when it is asked to
    always_thinks: bool = False  # even when it is asked not to
    remote: bool = False
    continues: bool = False  # an answer that was begun for it
    parameters: int | None = None
    calls_tools: bool = False

    @property
    def is_small(self) -> bool:
        """Under 4B: it needs its answer started for it, and mends little of what it is shown."""
        return self.parameters is not None and self.parameters < 4e9


@dataclass(frozen=True)
class Chat:
    model: Model
    messages: list[dict[str, str]]  # a last one of the assistant's is to be continued
    options: dict[str, Any]  # by Ollama's names
    think: bool = False
    schema: dict[str, Any] | None = None
    tools: Sequence[dict[str, Any]] = ()


@dataclass(frozen=True)
class Chunk:
    """A piece of a reply. A server may leave out any count or timing."""

    text: str = ""
    thinking: str = ""
    done_reason: str = ""
    prompt_tokens: int = 0
    output_tokens: int = 0
    write_seconds: float = 0


class CallFailed(Exception):
    """`status` is None where the connection failed."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Server(ABC):
    setting: ClassVar[str]  # the one that holds its address

    def __init__(self, base_url: str, name: str) -> None:
        self.base_url = base_url
        self.name = name
        self.version = ""
        self.slots = 1  # calls that it takes at once
        self.models: dict[str, Model] = {}  # those of the run, by the name in the settings and by their own

    @abstractmethod
    def stream(self, chat: Chat, is_over: Callable[[], bool]) -> Generator[Chunk, None, None]:
        """The model stops when the generator is closed, or once `is_over`. Raises CallFailed."""

    @abstractmethod
    def explain(self, failure: CallFailed, model: str) -> str:
        """The cause and the remedy, for the user."""

    def with_its_models(self, settings: Settings) -> Settings:
        """The settings, naming the models that really serve each role."""
        roles = [role for role in ROLES if getattr(settings, f"{role}_model")]
        return settings.model_copy(update={f"{it}_model": self.models[settings.model_for(it)].name for it in roles})
