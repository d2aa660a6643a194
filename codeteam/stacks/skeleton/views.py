"""The application as the templates see it, with the names that its code will have."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from codeteam.spec.application import Application, Field, Operation, Record
from codeteam.spec.values import sound_value
from codeteam.stacks.skeleton.dialect import Dialect

_VERBS = {"create": "create", "list": "list", "read": "get", "update": "update", "delete": "delete"}
_UNIT_VERBS = {"create": "prepare", "list": "select", "update": "check_changed", "delete": "check_deleted"}
_KINDS = {
    "text": "text",
    "integer": "a whole number",
    "number": "a number",
    "boolean": "true or false",
    "list": "a list",
    "object": "an object",
}
_DEMANDS = {
    "choices": "must be one of: {}",
    "minimum": "must be at least {}",
    "maximum": "must be at most {}",
    "above": "must be greater than {}",
    "below": "must be less than {}",
    "shortest": "must have at least {} characters",
    "longest": "must have at most {} characters",
    "prefixes": "must start with one of: {}",
    "format": "must be a valid {}",
}


@dataclass(frozen=True)
class Demand:
    """One test of a field's value. `kind` is a rule's, a field's, a format, or "filled"."""

    kind: str
    limit: Any
    status: int
    message: str


@dataclass(frozen=True)
class Argument:
    name: str
    shape: str  # "record", "records", "data", "query", "rows", "lines", or a field's kind
    example: Any
    record: Record | None = None
    field: Field | None = None  # of a command line

    @property
    def may_lack(self) -> bool:
        return bool(self.field and self.field.flag and self.field.kind != "boolean" and self.field.default is None)


@dataclass(frozen=True)
class Views:
    application: Application
    dialect: Dialect

    def owner(self, operation: Operation) -> str:
        return operation.record or next(iter(self._words(operation)), "root")

    def handler(self, operation: Operation) -> str:
        if not operation.record:
            return self.dialect.name(operation.method, *self._words(operation) or ["root"])
        record = self.application.record(operation.record)
        verb = "patch" if operation.method == "PATCH" and self._has_twin(operation) else _VERBS.get(operation.kind)
        return self.dialect.name(verb or self._verb(operation), record.name if verb == "list" else record.singular)

    def unit(self, operation: Operation) -> str:
        if operation.kind == "command":
            return self.dialect.name("run", operation.name)
        if not operation.record:
            return self.dialect.name(
                "compute", *self._words(operation) or ["root"], operation.method * self._has_twin(operation)
            )
        record = self.application.record(operation.record)
        if operation.kind == "action":
            return self.dialect.name(
                "apply", self._verb(operation), record.singular * (len(self.application.records) > 1)
            )
        twin = operation.method * self._has_twin(operation)
        return self.dialect.name(
            _UNIT_VERBS[operation.kind], record.name if operation.kind == "list" else record.singular, twin
        )

    def routes(self, owner: str | None = None) -> list[Operation]:
        """Fixed paths come before those with a parameter, which would swallow them."""
        operations = [it for it in self.application.operations if owner in (None, self.owner(it))]
        return sorted(operations, key=lambda it: bool(it.parameters))

    def router(self, operations: list[Operation]) -> str:
        owners = {self.owner(operation) for operation in operations}
        return self.dialect.name(owners.pop() if len(owners) == 1 else "api", "router")

    def has_format(self, name: str) -> bool:
        fields = [field for record in self.application.records for field in record.editable]
        fields += [field for operation in self.application.operations for field in operation.inputs]
        return any(field.limit("format") == name for field in fields)

    @property
    def reads_query(self) -> bool:
        return any(it.kind == "function" and it.method == "GET" and it.inputs for it in self.application.operations)

    def record_type(self, record: Record) -> str:
        name = self.dialect.type_name(record.singular)
        return (
            f"{name}Item" if name in ("Record", "Request", "Response", "Store", "Error", "Date", "Map", "Set") else name
        )

    def is_looked_up(self, record: Record) -> bool:
        return any(found is record for it in self.application.operations for _, found, _ in self.lookups(it))

    @property
    def options(self) -> list[Field]:
        return list(
            {it.flag: it for command in self.application.operations for it in command.inputs if it.flag}.values()
        )

    @property
    def takes_numbers(self) -> bool:
        return any(it.kind in ("integer", "number") for command in self.application.operations for it in command.inputs)

    def positionals(self, command: Operation) -> list[str]:
        source = self.application.source
        path = ["path"] if source and source.kind == "file" else []
        return path + [self.dialect.name(field.name) for field in command.inputs if not field.flag]

    def usage(self, command: Operation) -> str:
        options = [f"[{it.flag}{f' {it.name.upper()}' * (it.kind != 'boolean')}]" for it in command.inputs if it.flag]
        words = [self.dialect.start, command.name, *map(str.upper, self.positionals(command)), *options]
        return " ".join(filter(None, words))

    def is_listing(self, request: str) -> bool:
        lists = (it for it in self.application.operations if it.kind == "list")
        return request.startswith("GET") and any(
            request.partition("?")[0].endswith(it.path.rpartition("}")[2]) for it in lists
        )

    def path(self, operation: Operation, parameter: str, whole_number: str = "") -> str:
        """With each parameter in a framework's own form, such as "<{}>"."""
        path = operation.path
        for name, record, key in self.lookups(operation):
            form = whole_number if whole_number and self.is_numbered(record, key) else parameter
            path = path.replace(f"{{{name}}}", form.format(self.dialect.name(record.singular, key)), 1)
        for name in [] if operation.record else operation.parameters:
            path = path.replace(f"{{{name}}}", parameter.format(name))
        return path

    def is_numbered(self, record: Record, key: str) -> bool:
        field = record.field(key)
        return not field or field.kind != "text"

    def lookups(self, operation: Operation) -> list[tuple[str, Record, str]]:
        """For each of the path's parameters: its name, the record that it finds, and by which field."""
        if not operation.record:
            return []
        record = self.application.record(operation.record)
        found = [(self.application.record(record.parent), "id")] if record.parent else []
        found += [(record, operation.key)] if operation.key else []
        return [(name, *it) for name, it in zip(operation.parameters, found, strict=False)]

    def related(self, record: Record) -> list[tuple[Record, str]]:
        """The records that must exist for a new one, each with the field that holds its id."""
        checked = [field for field in record.editable if "exists" in field.rules and field.required]
        return [(self.application.record(field.refers), field.name) for field in checked]

    def children(self, record: Record) -> list[Record]:
        return [other for other in self.application.records if other.parent == record.name]

    def prepares_update(self, record: Record) -> Operation | None:
        """The unit for a new record holds for a changed one too, unless it has effects or makes the record's key."""
        create = self.application.operation("create", record.name)
        makes_key = any(field.source == "computed" and "unique" in field.rules for field in record.fields)
        return create if create and create.unread and not (record.parent or self.related(record) or makes_key) else None

    def demands(self, field: Field) -> Iterator[Demand]:
        application = self.application
        status = application.refusal(field.rules["required"]) if "required" in field.rules else application.invalid
        is_filled = field.kind == "text" and field.required
        wanted = "is required, and must be" if field.required else "must be"
        yield self._demand(
            "filled" if is_filled else field.kind, None, status, f"{field.name} {wanted} {_KINDS[field.kind]}"
        )
        for kind, rule in field.rules.items():
            if kind in _DEMANDS:
                shown = ", ".join(map(str, rule.value)) if isinstance(rule.value, list) else rule.value
                message = f"{field.name} {_DEMANDS[kind].format(shown)}"
                yield self._demand(
                    str(shown) if kind == "format" else kind, rule.value, application.refusal(rule), message
                )

    def message(self, status: int, otherwise: str) -> str:
        return self.application.error_messages.get(status, otherwise)

    def repeat_message(self, action: Operation) -> str:
        effect = action.effects[0]
        return self.message(action.refuses_repeat or 0, f"{effect.field} is already {str(effect.value).lower()}")

    def arguments(self, operation: Operation) -> list[Argument]:
        """Of the operation's unit."""
        application, name = self.application, self.dialect.name
        given = {field.name: sound_value(field) for field in operation.inputs}
        data = [Argument("data", "data", given)] if given else []
        if operation.kind == "command":
            return [
                *self._command_input(),
                *(Argument(name(it.name), it.kind, given[it.name], field=it) for it in operation.inputs),
            ]
        if operation.kind == "function":
            return [*map(self._many, application.records), *data]
        record = application.record(operation.record)
        if operation.kind == "list":
            return [self._many(record), Argument("query", "query", dict.fromkeys(given, "..."))]
        if operation.kind == "action":
            return [self._one(record), *map(self._many, self.children(record) if operation.gives_result else []), *data]
        if operation.kind == "delete":
            return [self._one(record), *(self._many(other) for other in application.records if other is not record)]
        owners = [application.record(record.parent)] if record.parent else []
        owners += [other for other, _ in self.related(record)] if operation.kind == "create" else []
        before = [Argument("previous", "record", self._one(record).example, record)] * (operation.kind == "update")
        return [self._one(record), *before, *map(self._one, owners), self._many(record, "other")]

    def _command_input(self) -> list[Argument]:
        source = self.application.source
        if source and source.columns:
            rows = [dict(zip(source.columns, line.split(","), strict=True)) for line in source.lines[1:3]]
            return [Argument("rows", "rows", rows)]
        if source:
            return [Argument("text", "text", "\n".join(source.lines[:2]))]
        return [
            Argument("records", "records", [{it.name: it.example for it in record.fields}], record)
            for record in self.application.records
        ]

    def _one(self, record: Record) -> Argument:
        example = {"id": 1} | {
            it.name: sound_value(it) if it.source != "initial" else it.default for it in record.fields
        }
        example |= {record.parent_field: 1} if record.parent else {}
        return Argument(self.dialect.name(record.singular), "record", example, record)

    def _many(self, record: Record, adjective: str = "") -> Argument:
        return Argument(self.dialect.name(adjective, record.name), "records", [self._one(record).example], record)

    def _demand(self, kind: str, limit: Any, status: int, message: str) -> Demand:
        return Demand(kind, limit, status, self.message(status, message))

    def _words(self, operation: Operation) -> list[str]:
        return [part for part in operation.path.split("/") if part and part[0] != "{" and part not in ("api", "v1")]

    def _verb(self, operation: Operation) -> str:
        last = next(reversed(self._words(operation)), "visit")
        is_ambiguous = self._has_twin(operation) or last == operation.record or last in _VERBS.values()
        return f"{operation.method} {last}" if is_ambiguous else last

    def _has_twin(self, operation: Operation) -> bool:
        others = (it for it in self.application.operations if it is not operation and it.kind == operation.kind)
        return any(self._words(it) == self._words(operation) for it in others)
