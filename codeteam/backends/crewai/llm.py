"""The model as CrewAI sees it. Its own LiteLLM route alters code, and takes a reply that was cut off for a success."""

from collections.abc import Callable
from typing import Any

from crewai import BaseLLM
from pydantic import PrivateAttr


class TeamLLM(BaseLLM):
    _answer: Callable[[str], str] = PrivateAttr()

    def answer_with(self, answer: Callable[[str], str]) -> None:
        """For the task that is next. Each names its own model, schema and stop strings."""
        self._answer = answer

    def call(self, messages: Any, *_: Any, **__: Any) -> str:
        return self._answer("\n\n".join(message["content"] for message in messages))
