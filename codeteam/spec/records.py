"""An API's records: their fields, from the tester's examples, and who gives each."""

import re
from collections.abc import Sequence

from pydantic import JsonValue

from codeteam.spec.application import Application, Field, Operation, Record
from codeteam.spec.clauses import Clause, mentions, singular, split_name, unaccented
from codeteam.spec.form import Answers, fields_of
from codeteam.spec.routes import find_listing, listed_fields
from codeteam.spec.stated_values import starting_value

_EMPTY: dict[str, JsonValue] = {"boolean": False, "list": [], "object": {}}
_CLOCK = re.compile(r"created|creado|creada|creacion|timestamp")
_EXAMPLE = re.compile(r"[{=]|\b(?:e\.g|example|such as|like|ejemplo)\b", re.I)
_COMPUTED = re.compile(r"\b(?:comput|calcula|genera(?!l)|derive|random|aleatori)", re.I)


def record_of(
    create: Operation, operations: list[Operation], answers: Answers, clauses: Sequence[Clause], text: str
) -> Record:
    answer = answers.get(create.name, {})
    fields = {field.name: field for field in fields_of(answer.get("sent"), text)}
    for field in fields_of(_unwrapped(answer.get("answer"), answer.get("sent")), text):
        is_wrapper = field.name in ("error", "message", "data", create.record, singular(create.record))
        is_wrapper |= field.example in ("success", "ok", "OK", create.success)
        is_id = split_name(field.name) == [singular(create.record), "id"]
        if field.name not in fields and not (is_wrapper or is_id):
            fields[field.name] = field.model_copy(update={"source": "computed", "editable": False})
    listed = listed_fields(create.record, clauses)
    references = {name: 1 for name in listed if split_name(name)[-1:] == ["id"] and name not in fields}
    fields |= {field.name: field for field in fields_of(references, text)} if fields else {}
    for other in (it.record for it in operations if it.kind == "create" and it is not create and listed):
        # A tester lends one record the fields of another.
        for name in set(listed_fields(other, clauses)) - set(listed):
            if not any(mentions(it.words, [name]) and _is_about(it, create) for it in clauses):
                fields.pop(name, None)
    for field in list(fields.values()):
        about = [it for it in clauses if mentions(it.words, [field.name])]
        if about and all(it.routes and _are_actions(it.routes, operations) for it in about) and field.editable:
            del fields[field.name]  # an action's input
        elif (start := starting_value(Clause(create.quote).words, field)) is not None and not _EXAMPLE.search(
            create.quote
        ):
            field.source, field.default, field.default_quote = "initial", start, create.quote
    owner = create.path.partition("/{")[0] if create.parameters else None
    parent = next((it.record for it in operations if it.kind == "create" and it.path == owner), "")
    name = singular(create.record)
    name = name if name != create.record else "entry"
    quote = next((clause.text for clause in clauses if find_listing(create.record, clause)), "")
    return Record(name=create.record, singular=name, fields=list(fields.values()), parent=parent, quote=quote)


def link_record(record: Record, application: Application) -> None:
    for other in application.records:
        holder = next(
            (it for it in record.fields if sorted(split_name(it.name)) == sorted([other.singular, "id"])), None
        )
        if other.name == record.parent:
            is_snake = any("_" in field.name for it in application.records for field in it.fields)
            record.parent_field = holder.name if holder else other.singular + ("_id" if is_snake else "Id")
            record.fields = [field for field in record.fields if field is not holder]
        elif holder and other is not record and not other.parent:
            holder.refers, holder.kind, holder.example = other.name, "integer", 1
    # A model tends to show what belongs to a record as a list inside it.
    record.fields = [it for it in record.fields if it.name not in [other.name for other in application.records]]


def settle_record(record: Record, application: Application, clauses: Sequence[Clause]) -> None:
    """Decides, once all is read, who gives each field and whether it may be left out."""
    create, update = application.operation("create", record.name), application.operation("update", record.name)
    assert create
    names = [field.name for field in record.fields]
    changed = {name for _, _, name in mentions(update.quote, names)} if update else set()
    asked = {name for _, _, name in mentions(create.quote, names)}
    listing = application.operation("list", record.name)
    # "high" and "low" have an order, but not that of the alphabet.
    if listing and listing.order and (ranked := record.field(listing.order.field)) and "choices" in ranked.rules:
        listing.unread, listing.order = [*listing.unread, listing.order.quote], None
    others = {it.name for it in application.operations if it.record != record.name}
    actions = [it for it in application.operations if it.kind == "action" and it.method != "GET"]
    given_numbers = [field.example for field in record.editable]
    has_required = any("required" in field.rules for field in record.fields)
    for field in record.fields:
        about = [it for it in clauses if mentions(it.words, [field.name]) and others.isdisjoint(it.routes)]
        computing = [it.text for it in about if _is_computed(field.name, names, it.words)]
        if _CLOCK.search(unaccented(field.name).lower()):
            field.source, field.kind = "clock", "text"
        elif field.default is None and computing:
            field.source = "computed"
        elif field.source == "computed" and ("required" in field.rules or not field.required):
            field.source = "given"
        if field.source == "computed" and not computing and _is_starting_value(field, about):
            field.source, field.default = "initial", field.example
        # A number that actions change starts from nothing, unless it starts as a copy of another.
        is_tally = field.kind in ("integer", "number") and field.example not in given_numbers
        is_tally &= any(mentions(it.quote, [singular(field.name)]) for it in actions if it.record == record.name)
        if field.source == "computed" and not computing and is_tally:
            field.source, field.default = "initial", 0
        if field.source == "computed" and not about:
            record.fields = [it for it in record.fields if it is not field]
        elif field.source == "computed":
            create.unread += [it for it in computing or [about[0].text] if it not in create.unread]
        is_switch = field.kind in ("boolean", "text") and update is not None and not changed
        field.editable = field.source == "given" or (field.source == "initial" and (field.name in changed or is_switch))
        if field.source == "given" and field.default is None and field.kind in _EMPTY:
            field.default = None if "required" in field.rules else _EMPTY[field.kind]
        is_needed = bool(field.rules) or (not has_required and (field.name in asked or len(asked) < 2))
        field.required &= field.source == "given" and field.default is None and is_needed
        bounds = [field.example, field.limit("minimum"), field.limit("maximum")]
        if field.kind == "number" and (all(isinstance(it, int) for it in bounds) or field.source == "initial"):
            is_counted = any(it.counts and it.field == field.name for op in application.operations for it in op.effects)
            field.kind = "integer" if field.source != "initial" or is_counted else "number"


def _unwrapped(answer: JsonValue, sent: JsonValue) -> JsonValue:
    """A tester may show the new record inside a wrapper, or in a list of all."""
    if not (isinstance(answer, dict) and isinstance(sent, dict) and sent) or sent.keys() & answer.keys():
        return answer
    inner = [it for value in answer.values() for it in (value if isinstance(value, list) else [value])]
    return next((it for it in inner if isinstance(it, dict) and sent.keys() <= it.keys()), answer)


def _are_actions(routes: Sequence[str], operations: Sequence[Operation]) -> bool:
    return all(it.kind == "action" for it in operations if it.name in routes)


def _is_about(clause: Clause, create: Operation) -> bool:
    return create.name in clause.routes or bool(mentions(clause.words, [singular(create.record)]))


def _is_starting_value(field: Field, about: Sequence[Clause]) -> bool:
    """The tester shows it in a new record, and no other field could be its source."""
    return not field.example or field.kind == "boolean" or any(f'"{field.example}"' in it.text for it in about)


def _is_computed(name: str, names: list[str], text: str) -> bool:
    """As in "the total is calculated", or "it generates a code"."""
    word = _COMPUTED.search(text)
    if not word:
        return False
    named = mentions(text, names)
    before = [it for _, end, it in named if 0 <= word.start() - end < 30]
    after = [
        it
        for start, _, it in named
        if re.fullmatch(r"\w*(?: (?!as|from|by|como|con)[\w-]+){0,3} ", text[word.end() : start])
    ]
    is_passive = re.match(r"\w*(?:ed|ad[oa])\b", text[word.end() :]) or text[: word.start()].endswith("se ")
    return name in (before[-1:] if is_passive and before else after[:1])
