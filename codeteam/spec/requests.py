"""A scenario of requests as it is being written. It keeps track of the records that its steps have made."""

from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from codeteam.scenario import Action
from codeteam.spec.application import Application, Field, Operation, Record
from codeteam.spec.values import ABSENT, sound_value


@dataclass(frozen=True)
class Made:
    record: Record
    name: str  # under which its id is kept
    sent: dict[str, Any]
    parent: "Made | None"

    def value(self, key: str) -> str:
        return quote(str(self.sent[key]), safe="") if key in self.sent else f"{{{{{self.name}_{key}}}}}"


@dataclass
class Requests:
    application: Application
    # The values that unique fields have had, shared by an application's scenarios so that they can share a server.
    used: list[tuple[str, Any]]
    repeats: bool = False  # whether it needs one of those again
    steps: list[Action] = field(default_factory=list)
    made: list[Made] = field(default_factory=list)

    def create(self, record: Record, values: dict[str, Any] | None = None, **expected: Any) -> Made:
        """Makes first whatever the record belongs or refers to. With a `status`, the record is to be refused."""
        operation = self.application.operation("create", record.name)
        assert operation
        parent = self._one(record.parent) if record.parent else None
        given = [it for it in record.editable if it.source == "given"]
        references = {
            it.name: self._one(it.refers).value("id") for it in given if it.refers and self._is_earlier(it, record)
        }
        body = self.body(given, references | (values or {}))
        unique = [(it.name, body[it.name]) for it in given if "unique" in it.rules and it.name in body]
        self.repeats |= "status" not in expected and any(value in self.used for value in unique)
        self.used += unique
        made = Made(record, f"{record.singular}{len(self.made) + 1}", body, parent)
        if "status" not in expected:
            keys = {it.key for it in self.application.operations if it.record == record.name and it.key}
            keys |= (
                {"id"}
                if any(record.name in (it.parent, *(f.refers for f in it.fields)) for it in self.application.records)
                else set()
            )
            expected["keep"] = {f"{made.name}_{key}": key for key in sorted(keys) if key not in body}
            self.made.append(made)
        self.send(operation, parent, send=body, **expected)
        return made

    def body(self, fields: list[Field], values: dict[str, Any]) -> dict[str, Any]:
        body = {it.name: sound_value(it, len(self.used) if "unique" in it.rules else 0) for it in fields} | values
        return {name: value for name, value in body.items() if value is not ABSENT}

    def send(self, operation: Operation, target: Made | None = None, query: Any = None, **expected: Any) -> None:
        """With no target, a path that needs one names a record that does not exist."""
        keys = ["id"] * len(operation.parameters)
        keys[-1:] = [operation.key or "id"] if keys else []
        path = operation.path
        for parameter, key in zip(reversed(operation.parameters), reversed(keys), strict=True):
            path = path.replace(f"{{{parameter}}}", target.value(key) if target else "987654")
            target = target.parent if target else None
        self.request(operation, path, query, **expected)

    def call(self, operation: Operation, target: Made | None, values: dict[str, Any], **expected: Any) -> None:
        """An operation with inputs of its own, which go in the path, the query or the body."""
        data = self.body(operation.inputs, values)
        if operation.kind == "function":
            path = operation.path
            for name in operation.parameters:
                path = path.replace(f"{{{name}}}", quote(str(data.pop(name, "")), safe=""))
            operation = operation.model_copy(update={"path": path})
        if operation.method == "GET":
            self.send(operation, target, data, **expected)
        else:
            self.send(operation, target, send=data if operation.inputs else None, **expected)

    def request(self, operation: Operation, path: str, query: Any = None, **expected: Any) -> None:
        unstated = [301, 302, 303, 307, 308] if operation.redirects_to else [200, 201, 204]
        expected.setdefault("status", operation.status or list(dict.fromkeys([operation.success, *unstated])))
        words = {name: str(it).lower() if isinstance(it, bool) else it for name, it in (query or {}).items()}
        self.steps.append(
            Action(request=f"{operation.method} {path}" + f"?{urlencode(words)}" * bool(words), **expected)
        )

    def _one(self, name: str) -> Made:
        return next((it for it in self.made if it.record.name == name), None) or self.create(
            self.application.record(name)
        )

    def _is_earlier(self, reference: Field, record: Record) -> bool:
        """Two records may refer to each other, and one of them has to come first."""
        return not any(it.refers == record.name for it in self.application.record(reference.refers).fields)
