"""What an application must do: its records, its operations and their rules, each with the words that it came from."""

import re
from typing import Literal, get_args

from pydantic import BaseModel, JsonValue

Kind = Literal["text", "integer", "number", "boolean", "list", "object"]
Bound = Literal["minimum", "maximum", "above", "below", "shortest", "longest"]
RuleKind = Bound | Literal["required", "unique", "exists", "choices", "prefixes", "format"]

AccountKind = Literal["sign_up", "log_in", "log_out"]
ACCOUNT_KINDS = get_args(AccountKind)


class Rule(BaseModel):
    """A limit on one field, and the status that refuses a value which breaks it."""

    kind: RuleKind
    value: JsonValue = None
    status: int | None = None  # None where the description gives none
    quote: str = ""


class Field(BaseModel):
    name: str
    kind: Kind = "text"
    example: JsonValue = None
    # "given" by the caller, "initial" (always starts at its default), "clock", or "computed" by a unit.
    source: Literal["given", "initial", "clock", "computed"] = "given"
    editable: bool = True  # whether a request's body may hold it
    required: bool = False
    default: JsonValue = None
    default_quote: str = ""
    refers: str = ""  # the record whose id it holds
    flag: str = ""  # such as "--month", for an option of a command
    rules: dict[RuleKind, Rule] = {}

    def limit(self, kind: RuleKind) -> JsonValue:
        return self.rules[kind].value if kind in self.rules else None


class Record(BaseModel):
    name: str  # in the plural, as in its route
    singular: str
    fields: list[Field]
    parent: str = ""  # the record that it belongs to
    parent_field: str = ""
    quote: str = ""  # the sentence that lists its fields

    @property
    def editable(self) -> list[Field]:
        return [field for field in self.fields if field.editable]

    def field(self, name: str) -> Field | None:
        return next((field for field in self.fields if field.name == name), None)


class Order(BaseModel):
    field: str
    descending: bool = False
    quote: str = ""


class Effect(BaseModel):
    """What an action does to a field: it sets `value`, or adds one."""

    field: str
    value: JsonValue = None
    counts: bool = False


class Operation(BaseModel):
    """A route, or a command. The first five kinds are plain work on a record."""

    name: str  # "POST /books", or a subcommand
    kind: (
        Literal["create", "list", "read", "update", "delete", "action", "constant", "function", "command"] | AccountKind
    )
    quote: str = ""
    method: str = ""
    path: str = ""
    status: int | None = None  # of success, where it is stated
    status_quote: str = ""  # where that is said of every route of its kind
    record: str = ""
    key: str = ""  # the field that the path's last parameter finds the record by
    inputs: list[Field] = []  # other than the record's own
    filters: list[str] = []
    order: Order | None = None
    effects: list[Effect] = []
    refuses_repeat: int | None = None  # the status for an action that has been done already
    is_fully_read: bool = False  # an action whose effects are all that it does
    redirects_to: str = ""  # a field
    replaces: bool = False  # an update that needs every field
    answer: JsonValue = None  # the whole of a constant answer, or an example of a computed one
    answer_is_stated: bool = False  # for the inputs' examples
    background: str = ""  # the other sentences about its record's fields
    # Sentences that no rule stands for. A unit has to carry them out, and no scenario can try them.
    unread: list[str] = []

    @property
    def success(self) -> int:
        return self.status or {"create": 201, "delete": 204}.get(self.kind, 302 if self.redirects_to else 200)

    @property
    def parameters(self) -> list[str]:
        return [part[1:-1] for part in self.path.split("/") if part.startswith("{")]

    @property
    def gives_result(self) -> bool:
        """Whether its unit answers with a result, and not with a changed record."""
        only_looks = self.kind == "action" and self.method == "GET" and not (self.effects or self.redirects_to)
        return only_looks or self.kind in ("list", "function")

    @property
    def answers_with_array(self) -> bool:
        return bool(re.search(r"\b(?:array|arreglo)\b", self.quote, re.I)) and not self.answer and not self.inputs

    @property
    def needs_unit(self) -> bool:
        return (self.kind in ("action", "function", "command") and not self.is_fully_read) or bool(self.unread)


class Source(BaseModel):
    """The text that a command reads."""

    kind: Literal["stdin", "file"]
    lines: list[str]  # a sample
    columns: list[str] = []  # of a CSV file
    missing_message: str = ""
    missing_code: int = 1
    missing_quote: str = ""


class Access(BaseModel):
    """What a request must carry."""

    header: str = "Authorization"
    scheme: str = "Bearer "
    key: str = ""  # the same for everybody; else each user logs in for a token
    guarded: list[str] = []  # the operations that are said to need it
    statuses: list[int] = []  # without it
    quote: str = ""
    hides: bool = False  # a user's records from the others
    locks: bool = False  # them against the others' changes
    owner_statuses: list[int] = []
    owner_quote: str = ""


class Application(BaseModel):
    framework: Literal["flask", "fastapi", "express", "net/http", "command"] | None = None  # None has no skeleton
    records: list[Record] = []
    operations: list[Operation] = []
    storage: Literal["memory", "json", "sqlite"] = "memory"
    storage_file: str = ""
    storage_quote: str = ""
    invalid_status: int | None = None
    missing_quote: str = ""  # where it says that an unknown record is a 404
    error_key: str = ""  # where the description names one
    error_messages: dict[int, str] = {}
    error_quote: str = ""
    source: Source | None = None
    access: Access | None = None
    # The code was written without this reading, so it may differ wherever the description leaves a choice.
    is_foreign: bool = False
    disputed: list[str] = []  # sentences that a second reading took another way

    def record(self, name: str) -> Record:
        return next(record for record in self.records if record.name == name)

    @property
    def invalid(self) -> int:
        return self.invalid_status or (422 if self.framework == "fastapi" else 400)

    def refusal(self, rule: Rule) -> int:
        return rule.status or (409 if rule.kind == "unique" else self.invalid)

    def operation(self, kind: str, record: str) -> Operation | None:
        return next((it for it in self.operations if (it.kind, it.record) == (kind, record)), None)
