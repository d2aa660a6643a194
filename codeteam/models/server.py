"""What a model server is to the rest of the program, whichever protocol it speaks."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import replace
from typing import Any, ClassVar

from codeteam.models.chat import CallFailed, Chat, Chunk, Model
from codeteam.models.turns import Turns
from codeteam.models.wire import Wire
from codeteam.settings import ROLES, Settings

# A library's way to make one call over the wire. It yields the reply's text and thinking.
Client = Callable[[Chat, Wire], Generator[Chunk, None, None]]


class Server(ABC):
    setting: ClassVar[str]  # the one that holds its address

    def __init__(self, base_url: str, name: str, client: Client) -> None:
        self.base_url = base_url
        self.name = name
        self.client = client  # a script puts its framework's here
        self.version = ""
        self.slots = 1  # calls that it takes at once
        self.turns = Turns()
        self.models: dict[str, Model] = {}  # those of the run, by the name in the settings and by their own

    def stream(self, chat: Chat, is_over: Callable[[], bool]) -> Generator[Chunk, None, None]:
        """The model stops when the generator is closed, or once `is_over`. Raises CallFailed."""
        with self._wire(chat, is_over) as wire:
            try:
                with closing(self.client(chat, wire)) as pieces:
                    for piece in pieces:
                        yield replace(wire.told, text=piece.text, thinking=piece.thinking, done_reason="")
            except Exception as error:  # each library wraps a failure in its own way, and the wire has the original
                if not wire.is_read:
                    raise wire.failure or wire.failed(f"its answer is not a chat's ({error})", 500) from None
            if wire.failure:
                raise wire.failure
            yield wire.told

    def revise(self, name: str, **facts: Any) -> None:
        """What was learnt of a model, for the rest of the run."""
        own = self.models[name].name
        self.models.update({key: replace(it, **facts) for key, it in list(self.models.items()) if it.name == own})

    def with_its_models(self, settings: Settings) -> Settings:
        """The settings, naming the models that really serve each role."""
        roles = [role for role in ROLES if getattr(settings, f"{role}_model")]
        return settings.model_copy(update={f"{it}_model": self.models[settings.model_for(it)].name for it in roles})

    @abstractmethod
    def identity(self, model: Model) -> list[object]:
        """All that the server tells which bears on the model's habits."""

    @abstractmethod
    def explain(self, failure: CallFailed, model: str) -> str:
        """The cause and the remedy, for the user."""

    @abstractmethod
    def _wire(self, chat: Chat, is_over: Callable[[], bool]) -> Wire: ...
