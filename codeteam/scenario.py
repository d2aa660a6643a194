"""Scenarios: steps on a fresh copy of a project, and what each must give."""

from dataclasses import dataclass, field
from typing import Literal, Self

from pydantic import BaseModel, Field, JsonValue, model_validator


@dataclass(frozen=True)
class Example:
    """A command as a description shows it."""

    command: str
    output: str  # empty where the description shows none
    other_reading: str = field(default="", compare=False)  # of the output, which passes too


class Action(BaseModel, extra="forbid", frozen=True):
    """One step: a shell command, an HTTP request or a restart. `{{name}}` stands for a value kept earlier.

    The order of the fields is part of a benchmark case's digest, so new ones go last.
    """

    run: str = ""
    stdin: str = ""
    request: str = Field(default="", pattern=r"^[A-Z]+ /\S*$")
    send: JsonValue = None  # a string is sent as it is, anything else as JSON
    status: int | list[int] = 200
    output: str | None = None
    contains: list[str] = []
    json_: JsonValue = Field(default=None, alias="json")
    restart: bool = False
    headers: dict[str, str] = {}
    exit_code: int | Literal["nonzero", "any"] = 0
    lacks: list[str] = []
    in_order: list[str] = []
    holds: list[dict[str, JsonValue]] = []  # objects anywhere in a JSON answer, so a wrapper round them is fair
    keys: list[str] = []  # anywhere in a JSON answer, with any value but null
    answer_headers: dict[str, str] = {}
    keep: dict[str, str] = {}  # a name for the value under this key, anywhere in a JSON answer
    matches: list[str] = []  # regular expressions, each found in some line

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        if [bool(self.run), bool(self.request), self.restart].count(True) != 1:
            raise ValueError("a check has either `run` or `request`, or is `restart = true`")
        return self

    @property
    def statuses(self) -> list[int]:
        return self.status if isinstance(self.status, list) else [self.status]


class Scenario(BaseModel, extra="forbid", frozen=True):
    name: str
    quote: str = ""  # the description's words that it shows
    operations: list[str] = []  # those that it is about, and not those that only set it up
    checks: list[Action]
    fresh: bool = True  # whether it needs a store with nothing in it
    # A "result" or a "refusal" can fail a project. A "guess" only ranks samples, and a "probe" only must not crash.
    shows: Literal["result", "refusal", "guess", "probe"] = "result"

    def uses(self, kept: str) -> bool:
        return any(f"{{{{{kept}}}}}" in f"{step.request} {step.send}" for step in self.checks)
