"""Scenarios: steps on a fresh copy of a project, and what each must give."""

import re
from dataclasses import dataclass, field
from typing import Literal, Self

from pydantic import BaseModel, Field, JsonValue, field_validator, model_validator

PROGRAM = "{{program}}"
"""In a step's command, whatever starts the project."""


@dataclass(frozen=True)
class Example:
    """A command as a description shows it."""

    command: str
    output: str  # empty where the description shows none
    other_reading: str = field(default="", compare=False)  # of the output, which passes too


class Action(BaseModel, extra="forbid", frozen=True):
    """One step: a shell command, an HTTP request, a call of a function, a restart, or an action at a page.

    `{{name}}` stands for a value kept earlier. The order of the fields is part of a benchmark case's digest, so new
    ones go last.
    """

    run: str = ""
    stdin: str = ""
    request: str = Field(default="", pattern=r"^[A-Z]+ /\S*$")
    send: JsonValue = None  # a string is sent as it is, anything else as JSON
    status: int | list[int] | Literal["any"] = 200  # "any" is any below 500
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
    # A name for the value under this key (or one of "a|b") anywhere in a JSON answer. With no key, for the whole.
    keep: dict[str, str] = {}
    matches: list[str] = []  # regular expressions, each found in some line
    absent: list[dict[str, JsonValue]] = []  # objects that are nowhere in a JSON answer
    rows: list[dict[str, JsonValue]] = []  # objects that come in this order, perhaps among others
    unlike: str = ""  # the name of a kept answer, which this one must differ from
    call: str = Field(default="", pattern=r"^[\w.]+\(.*\)$")  # its result is the answer, as JSON
    # Statuses or exit codes that may mean that our input was a wrong guess. The scenario is then not tried.
    excused: list[int] = []
    open: str = Field(default="", pattern=r"^/\S*$")  # a page, with nothing in the browser's storage
    fill: str = ""  # the words of a field's label
    text: str = ""
    press: str = ""  # a button's words, or a role such as "checkbox"
    beside: str = ""  # a text in the same row as the field or the button
    reload: bool = False
    explore: bool = False  # fill in and press whatever is there
    see: list[str] = []  # whole words in any case, and numbers by their value

    @field_validator("matches")
    @classmethod
    def _are_patterns(cls, patterns: list[str]) -> list[str]:
        try:
            return [re.compile(pattern).pattern for pattern in patterns]
        except (re.error, OverflowError) as error:
            raise ValueError(f"this is no regular expression: {error}") from None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        kinds = [self.run, self.request, self.call, self.restart, self.open, self.fill, self.press, self.reload]
        if sum(map(bool, [*kinds, self.explore])) != 1:
            raise ValueError(
                "a check has either `run` or `request` (or `call`, `open`, `fill` or `press`), "
                "or is `restart = true` (or `reload`, or `explore`)"
            )
        return self

    @property
    def is_on_a_page(self) -> bool:
        return bool(self.open or self.fill or self.press or self.reload or self.explore)

    @property
    def statuses(self) -> list[int]:
        if self.status == "any":
            return list(range(200, 500))
        return self.status if isinstance(self.status, list) else [self.status]


class Scenario(BaseModel, extra="forbid", frozen=True):
    name: str
    quote: str = ""  # the description's words that it shows
    operations: list[str] = []  # those that it is about, and not those that only set it up
    checks: list[Action] = Field(min_length=1)
    fresh: bool = True  # whether it needs a store with nothing in it
    # A "result", a "refusal" or a "change" can fail a project, though only the first shows that it does its work.
    # A "guess" only warns, and a "probe" only must not crash.
    shows: Literal["result", "refusal", "change", "guess", "probe"] = "result"

    @model_validator(mode="after")
    def _compares_what_it_keeps(self) -> Self:
        if unknown := {step.unlike for step in self.checks} - {"", *(name for it in self.checks for name in it.keep)}:
            raise ValueError(f"`unlike` names {min(unknown)!r}, which no step keeps")
        return self

    @model_validator(mode="after")
    def _opens_its_page(self) -> Self:
        for before, step in zip([None, *self.checks], self.checks, strict=False):
            if step.is_on_a_page and not (step.open or (before and before.is_on_a_page)):
                raise ValueError('the steps at a page begin with `open`, as in `{open = "/"}`')
        return self

    @property
    def is_on_a_page(self) -> bool:
        return any(step.is_on_a_page for step in self.checks)

    @property
    def is_stated(self) -> bool:
        return self.shows not in ("guess", "probe")

    def uses(self, kept: str) -> bool:
        return any(f"{{{{{kept}}}}}" in f"{step.request} {step.send}" for step in self.checks)
