"""Scenarios: steps on a fresh copy of a project, and what each must give."""

import re
from dataclasses import dataclass, field
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, JsonValue, field_validator, model_validator

PROGRAM = "{{program}}"
"""In a step's command, whatever starts the project."""

_AT_A_PAGE = ("open", "fill", "press", "reload", "explore")
_KINDS = ("run", "request", "call", "restart", "start", *_AT_A_PAGE)
_ONLY_WITH = {
    **dict.fromkeys(("send", "status", "headers", "answer_headers", "logs"), ("request",)),
    **dict.fromkeys(("stdin", "exit_code"), ("run", "call")),
    "excused": ("request", "run", "call"),
    "files": ("request", "run", "call", "start"),
    "text": ("fill",),
    "beside": ("fill", "press"),
}
SUCCESS = [200, 201, 202, 204]
KEPT = re.compile(r"\{\{(\w+)\}\}")  # stands for a value that an earlier step kept
_EXPECTATIONS = {"status", "exit_code", "answer_headers", "output", "contains", "lacks", "see", "in_order", "matches"}
_EXPECTATIONS |= {"json", "holds", "absent", "rows", "keys", "unlike", "logs"}


@dataclass(frozen=True)
class Example:
    """A command as a description shows it."""

    command: str
    output: str  # empty where the description shows none
    other_reading: str = field(default="", compare=False)  # of the output, which passes too
    # What the output is instead, if some of it is only a label or a remark. Only a model can tell.
    perhaps: str | None = field(default=None, compare=False)
    may_be_illustration: bool = field(default=True, compare=False)
    fresh: bool = field(default=False, compare=False)  # it starts a session of its own, with no data


class Action(BaseModel, extra="forbid", frozen=True, validate_by_name=True):
    """One step: a shell command, an HTTP request, a call of a function, an action at a page, and so on.

    `{{name}}` stands for a value kept earlier. The order of the fields is part of a benchmark case's digest, so new
    ones go last.
    """

    run: str = ""
    stdin: str = ""
    request: str = Field(default="", pattern=r"^([A-Z]+ /\S*)?$")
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
    call: str = Field(default="", pattern=r"^([\w.]+\(.*\)\S*)?$")  # its result is the answer, as JSON
    # Statuses or exit codes that may mean that our input was a wrong guess. The scenario is then not tried.
    excused: list[int] = []
    open: str = Field(default="", pattern=r"^(/\S*)?$")  # a page, with nothing in the browser's storage
    fill: str = ""  # the words of a field's label
    text: str = ""
    press: str = ""  # a button's words, or a role such as "checkbox"
    beside: str = ""  # a text in the same row as the field or the button
    reload: bool = False
    explore: bool = False  # fill in and press whatever is there
    see: list[str] = []  # whole words in any case, and numbers by their value
    start: str = ""  # a command that keeps running. What it prints is the answer, to this step and to `files`
    files: dict[str, str] = {}  # written first, by their paths
    logs: list[str] = []  # texts that the server prints on a request

    @field_validator("matches")
    @classmethod
    def _are_patterns(cls, patterns: list[str]) -> list[str]:
        try:
            return [re.compile(pattern).pattern for pattern in patterns]
        except (re.error, OverflowError) as error:
            raise ValueError(f"this is no regular expression: {error}") from None

    @model_validator(mode="after")
    def _is_one_kind(self) -> Self:
        kinds = [kind for kind in _KINDS if getattr(self, kind)] or ["files"] * bool(self.files)
        if len(kinds) != 1:
            raise ValueError(
                "a check has either `run` or `request` (or `call`, `start`, `files`, `open`, `fill` or `press`), "
                "or is `restart = true` (or `reload`, or `explore`)"
            )
        for key in sorted(self.given.keys() - set(kinds)):
            if kinds[0] == "restart" or kinds[0] not in _ONLY_WITH.get(key, kinds):
                raise ValueError(f"`{key}` does not apply to a step with `{kinds[0]}`")
        if unsafe := [path for path in self.files if path.startswith(("/", "~")) or ".." in path.split("/")]:
            raise ValueError(f"{unsafe[0]!r} is no path inside the project")
        return self

    @property
    def given(self) -> dict[str, Any]:
        """Its keys, as acceptance.toml has them."""
        return self.model_dump(by_alias=True, exclude_defaults=True)

    @property
    def is_on_a_page(self) -> bool:
        return any(getattr(self, kind) for kind in _AT_A_PAGE)

    @property
    def asserts(self) -> bool:
        """Whether it says more of the answer than that there is one."""
        return any(value not in ("any", SUCCESS) for key, value in self.given.items() if key in _EXPECTATIONS)

    def allows_exit_code(self, code: int | None) -> bool:
        return self.exit_code in ("any", code) or (self.exit_code == "nonzero" and bool(code))

    def expecting(self, **expectations: Any) -> "Action":
        """The same step, with these in place of all that it expects."""
        kept = {key: value for key, value in self.given.items() if key not in _EXPECTATIONS}
        anything = {"status": "any"} if self.request else {"exit_code": "any"} if self.run or self.call else {}
        return Action.model_validate(kept | anything | expectations)

    @property
    def statuses(self) -> list[int]:
        if self.status == "any":
            return list(range(200, 500))
        return self.status if isinstance(self.status, list) else [self.status]


class Scenario(BaseModel, extra="forbid", frozen=True):
    name: str
    quote: str = ""  # the description's words that it shows
    operations: list[str] = []  # a note of what it is about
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


# The reviewer has sided with the scenario, with the code, or with neither; or the user has said what is right.
Ruling = Literal["upheld", "overruled", "undecided", "user"]


class Proposal(BaseModel, frozen=True):
    """A scenario of the tester's, for the sentence that it quotes. Where the code disagrees, either may be wrong."""

    scenario: Scenario
    rulings: dict[int, Ruling] = {}  # by the step that was in dispute

    @property
    def is_evidence(self) -> bool:
        """Code that was repaired to pass a scenario has seen it, and may pass nothing else."""
        return "upheld" not in self.rulings.values()
