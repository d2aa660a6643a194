"""What each route of a JSON API is for, from the shape of its path."""

import json
import re
from collections.abc import Sequence
from itertools import dropwhile, takewhile
from typing import Any

from codeteam.spec.access import mark_accounts
from codeteam.spec.application import Operation
from codeteam.spec.clauses import Clause, route_name, singular, split_name
from codeteam.spec.endpoints import Endpoint
from codeteam.spec.form import Call, Choice, Form, Question
from codeteam.spec.topics import loose_rules

_QUERY = re.compile(
    r"[?&](\w+)=|\bquery (?:string )?param\w* (?:called |named )?`?(\w+)|(\w+)`? query param(?:eter)?\b", re.I
)
_NO_BODY = re.compile(r"\b(?:no|without(?: an?y?)?|sin|empty) (?:\w+ )?(?:body|payload|input|cuerpo|datos)\b", re.I)
_PARAMETERS = re.compile(r"par[aá]m|query|\bURL\b|consulta", re.I)
_ON_ONE = {"GET": "read", "PUT": "update", "PATCH": "update", "DELETE": "delete"}


def find_operations(endpoints: Sequence[Endpoint], clauses: Sequence[Clause]) -> list[Operation]:
    """An operation's `record` is the last segment of the path that creates such records."""
    operations = []
    for endpoint in endpoints:
        name = route_name(endpoint)
        own = [clause for clause in clauses if name in clause.routes]
        stated = [status for clause in own for status in clause.statuses if status < 400]
        method, quote = name.split()[0], " ".join(clause.text for clause in own)
        # A clause that lists several routes gives a status for some of them only.
        fitting = [it for it in stated if (it != 201 or method == "POST") and (it != 204 or method != "GET")]
        status = next(iter(fitting), None)
        operations.append(
            Operation(name=name, kind="function", method=method, path=endpoint.path, quote=quote, status=status)
        )
    mark_accounts(operations, clauses)
    others = [it for it in operations if it.kind == "function"]
    collections = {it.path: _record_name(it.path) for it in others if _creates(it, operations)}
    for operation in others:
        _classify(operation, collections)
    return operations


def questions_about(operations: Sequence[Operation], clauses: Sequence[Clause]) -> list[Question]:
    """Those that show the same words come together, since the server then reads them once."""
    forms: list[Question] = []
    calls: list[Question] = []
    for it in operations:
        names = (*query_names(it), *it.parameters)
        if it.kind == "create" or (it.kind == "function" and it.method == "POST"):
            forms.append(Form(it.name, ("sent", "answer"), listed_fields(it.record, clauses)))
        elif it.kind == "sign_up":
            forms.append(Form(it.name, ("sent",)))
        elif it.kind == "action" and it.method != "GET" and not _NO_BODY.search(it.quote):
            calls.append(Call(it.name, it.quote))
        elif it.kind == "function" and not redirects(it) and names:
            forms.append(Form(it.name, ("query", "answer"), names))
        elif it.kind == "function" and it.method == "GET" and _PARAMETERS.search(words := passage(it, clauses)):
            calls.append(Call(it.name, words))
    writing = [it for it in operations if it.kind in ("create", "update", "delete", "action") and it.method != "GET"]
    routes = tuple((it.name, it.quote) for it in writing)
    return [*forms, *calls, *(Choice(it.text, routes) for it in loose_rules(operations, clauses))]


def passage(operation: Operation, clauses: Sequence[Clause]) -> str:
    """From where a route is named to where another is."""
    onwards = dropwhile(lambda clause: operation.name not in clause.routes, clauses)
    return " ".join(it.text for it in takewhile(lambda it: operation.name in it.routes or not it.routes, onwards))


def redirects(operation: Operation) -> bool:
    return bool(re.search("redirect|redirig", operation.quote, re.I))


def listed_fields(record: str, clauses: Sequence[Clause]) -> tuple[str, ...]:
    """From "A plant has a name, a price and a size", or "Plant: name, price". A tester may translate or forget them."""
    found = next(filter(None, (find_listing(record, clause) for clause in clauses)), None)
    items = re.split(r",| and | y | e ", re.sub(r"\([^()]*\)", "", found[1])) if found else []
    name = r" *(?:(?:an?|the|una?|el|la) )?([^\W\d]\w*)(?:(?<=Id|id) (?:of|del?) .*)? *[.)]*"
    return tuple(named[1] for item in items if (named := re.fullmatch(name, item)) and named[1] != "id")


def find_listing(record: str, clause: Clause) -> re.Match[str] | None:
    listing = rf"(?<![\w/]){singular(record)}(?:(?:e?s)? (?:has|have|tienen?|llevan?)(?! th[eo]se):?|:(?= \w+,)) (.+)"
    return re.search(listing, clause.words, re.I) if record else None


def query_names(operation: Operation) -> list[str]:
    found = ("".join(groups) for groups in _QUERY.findall(operation.quote))
    return [name for name in dict.fromkeys(found) if name.isidentifier() and name not in ("a", "an", "the", "optional")]


def json_literals(text: str) -> list[Any]:
    found, end = [], 0
    for opening in re.finditer(r"\{\s*\"|\[\s*[\"{]", text):
        try:
            value, length = json.JSONDecoder().raw_decode(text[opening.start() :])
        except (ValueError, RecursionError):
            continue
        if opening.start() >= end:
            found.append(value)
            end = opening.start() + length
    return found


def _creates(operation: Operation, operations: Sequence[Operation]) -> bool:
    if operation.method != "POST" or operation.path.endswith("}") or len(operation.parameters) > 1:
        return False
    is_read = any(
        (other.method == "GET" and other.path == operation.path) or other.path.startswith(operation.path + "/{")
        for other in operations
    )
    return is_read or (operation.status == 201 and not operation.parameters)


def _classify(operation: Operation, collections: dict[str, str]) -> None:
    def shape(path: str) -> str:
        return re.sub(r"\{\w+\}", "{}", path)

    records = {shape(path): name for path, name in collections.items()}
    path = shape(operation.path)
    owner, _, action = path.rpartition("/{}")
    literals = json_literals(operation.quote)
    if path in records and operation.method in ("POST", "GET"):
        operation.kind, operation.record = "create" if operation.method == "POST" else "list", records[path]
    elif owner in records and not action and operation.method in _ON_ONE:
        operation.kind, operation.record = _ON_ONE[operation.method], records[owner]  # type: ignore[assignment]
    elif owner in records:
        operation.kind, operation.record = "action", records[owner]
    elif operation.method == "GET" and len(literals) == 1 and not operation.parameters and not query_names(operation):
        prose = re.sub(r"[{\[].*[}\]]", "", operation.quote)
        # Words such as "where N is" make it a pattern.
        if len(prose.split()) <= 8 and not any(singular(name) in json.dumps(literals) for name in records.values()):
            operation.kind, operation.answer = "constant", literals[0]


def _record_name(path: str) -> str:
    return "_".join(split_name(path.rpartition("/")[2])) or "records"
