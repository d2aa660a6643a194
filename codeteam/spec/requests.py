"""A scenario of requests as it is being written. It keeps track of the records that its steps have made."""

import re
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from codeteam.scenario import Action, Scenario
from codeteam.spec.access import PASSWORD
from codeteam.spec.application import Application, Field, Operation, Record
from codeteam.spec.clauses import unaccented
from codeteam.spec.values import ABSENT, sound_value

INVALID = [400, 422]
ANY_REFUSAL = [400, 403, 409, 422]
_TOKEN_KEYS = "access_token|token|accessToken|jwt|auth_token|authToken|access"
_STRONG_PASSWORD = "Correct-horse-42"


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
    headers: dict[str, str] = field(default_factory=dict)  # of whoever is logged in

    def scenario(
        self, operation: Operation, does: str, quote: str = "", shows: Any = "result", fresh: bool = False
    ) -> Scenario:
        """The steps so far. It also quotes what the description says of every route, where the steps show that."""
        names_error = any(step.keys and 400 <= step.statuses[0] < 500 for step in self.steps)
        general = [self.application.error_quote * names_error, operation.status_quote * (shows == "result")]
        return Scenario(
            name=f"{operation.name} {does}",
            quote=" ".join(dict.fromkeys(filter(None, [quote or operation.quote, *general]))),
            operations=[operation.name],
            checks=list(self.steps),
            fresh=fresh or self.repeats or any(self._is_touchy(made.record) for made in self.made),
            shows=shows,
        )

    def sign_up(self) -> dict[str, Any]:
        operation = self.application.operation("sign_up", "")
        assert operation
        self.send(operation, send=(account := self.new_account()), headers={}, excused=INVALID)
        return account

    def new_account(self, values: dict[str, Any] | None = None) -> dict[str, Any]:
        operation = self.application.operation("sign_up", "")
        assert operation
        self.used.append(("account", len(self.used)))
        account = {it.name: sound_value(it, len(self.used) * (it.kind == "text")) for it in operation.inputs}
        for it in (it for it in operation.inputs if PASSWORD.search(unaccented(it.name))):
            account[it.name] = sound_value(it.model_copy(update={"example": _STRONG_PASSWORD}))
        return {name: value for name, value in (account | (values or {})).items() if value is not ABSENT}

    def log_in(self, account: dict[str, Any]) -> None:
        operation, access = self.application.operation("log_in", ""), self.application.access
        assert operation and access
        name = f"token{len(self.steps)}"
        self.send(operation, send=account, headers={}, keep={name: _TOKEN_KEYS}, excused=[*INVALID, 415])
        self.headers = {access.header: f"{access.scheme}{{{{{name}}}}}"}

    def another(self, record: Record) -> dict[str, Any]:
        """A value that tells a record from the others."""
        self.used.append(("another", len(self.used)))
        return {
            (it := telling_field(record)).name: sound_value(it, len(self.used) if _has_room(it) else len(self.made))
        }

    def likeness(self, made: Made) -> dict[str, Any]:
        name = telling_field(made.record).name
        return {name: made.sent.get(name)}

    def echo(self, made: Made) -> dict[str, Any]:
        """What an answer that shows the record must hold. A time may be rewritten, and a password is never shown."""
        if self._is_touchy(made.record):
            return {} if "{{" in str(self.likeness(made)) else self.likeness(made)
        fields = [it for it in made.record.fields if it.name in made.sent and not PASSWORD.search(it.name)]
        if self.application.is_foreign:
            fields = [it for it in fields if (it.required or it.rules) and it.kind in ("text", "integer", "number")]
        return {it.name: made.sent[it.name] for it in fields if not re.search(r"\d:\d\d", str(made.sent[it.name]))}

    def look(self, made: Made, **expected: Any) -> Operation | None:
        for kind, target in (("read", made), ("list", made.parent)):
            if operation := self.application.operation(kind, made.record.name):
                self.send(operation, target, **expected)
                return operation
        return None

    def create(
        self, record: Record, values: dict[str, Any] | None = None, is_stated: bool = False, **expected: Any
    ) -> Made:
        """Makes first whatever the record belongs or refers to. With a `status`, the record is to be refused.

        With `is_stated`, the description itself allows these values.
        """
        operation = self.application.operation("create", record.name)
        assert operation
        self._enter()
        parent = self._one(record.parent) if record.parent else None
        given = [it for it in record.editable if it.source == "given"]
        references = {
            it.name: self._one(it.refers).value("id") for it in given if it.refers and self._is_earlier(it, record)
        }
        # Code of another origin may take a second record of the same name for a duplicate.
        own = self.another(record) if self.application.is_foreign and _has_room(telling_field(record)) else {}
        body = self.body(given, own | references | (values or {}))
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
            ids = f"id|_id|{record.singular}_id|{record.singular}Id|uuid" if self.application.is_foreign else "id"
            kept = (key for key in sorted(keys) if key not in body)
            expected["keep"] = {f"{made.name}_{key}": ids if key == "id" else key for key in kept}
            is_first = all(it.record is not record for it in self.made)
            if self._is_touchy(record) and not is_first:
                expected["excused"] = ANY_REFUSAL
            elif self.application.is_foreign and (is_first or not is_stated):
                expected["excused"] = INVALID if is_first else ANY_REFUSAL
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
        if "headers" not in expected:
            self._enter()
        expected.setdefault("headers", self.headers)
        unstated = [301, 302, 303, 307, 308] if operation.redirects_to else [200, 201, 204]
        expected.setdefault("status", operation.status or list(dict.fromkeys([operation.success, *unstated])))
        words = {name: str(it).lower() if isinstance(it, bool) else it for name, it in (query or {}).items()}
        self.steps.append(
            Action(request=f"{operation.method} {path}" + f"?{urlencode(words)}" * bool(words), **expected)
        )

    def _enter(self) -> None:
        if (access := self.application.access) and not self.headers:
            if access.key:
                self.headers = {access.header: access.scheme + access.key}
            else:
                self.log_in(self.sign_up())

    def _is_touchy(self, record: Record) -> bool:
        """A rule that was not read may rightly refuse a second record, or change what it is given."""
        maker = self.application.operation("create", record.name)
        return bool(maker and maker.unread)

    def _one(self, name: str) -> Made:
        return next((it for it in self.made if it.record.name == name), None) or self.create(
            self.application.record(name)
        )

    def _is_earlier(self, reference: Field, record: Record) -> bool:
        """Two records may refer to each other, and one of them has to come first."""
        return not any(it.refers == record.name for it in self.application.record(reference.refers).fields)


def telling_field(record: Record) -> Field:
    given = [it for it in record.fields if it.source == "given" and not PASSWORD.search(it.name)] or record.fields
    return max(given, key=lambda it: (_has_room(it), not it.refers, it.required, it.kind == "text"))


def _has_room(field: Field) -> bool:
    """For many different values."""
    return field.kind == "text" and "choices" not in field.rules and not re.search(r"\d[:-]\d\d", str(field.example))
