"""A JSON API, from its description and the tester's examples."""

import re
from collections import Counter
from collections.abc import Sequence

from codeteam.spec.application import Application, Field, Operation, Record, Rule
from codeteam.spec.clauses import Clause, mentions, singular, split_name, unaccented
from codeteam.spec.form import Answers, fields_of
from codeteam.spec.routes import json_literals, query_names
from codeteam.spec.rules import read_effects, read_order, read_repeat, read_rules, speaks_of_order

_CLOCK = re.compile(r"created|creado|creada|creacion|timestamp")
_COMPUTED = re.compile(r"\b(?:comput|calcula|genera(?!l)|derive|random|aleatori)", re.I)
_DEMAND = re.compile(r"\b(?:must|cannot|can't|may not|only|never|debe|tiene que|no (?:se )?puede|solo|nunca)", re.I)
_INVALID = re.compile(r"valid|\b(?:bad|wrong|incorrect\w*|else|otherwise|these|those|rules?|reglas?)\b", re.I)
_ABSENT = re.compile(r"exist|unknown|desconocid|refer", re.I)
_ERROR_KEY = re.compile(
    r"\b(?:an?|the) \W?(error|message|detail)\W? (?:field|key)|\bcampo \W?(error|mensaje|message)\b"
)
_TIES = re.compile(r"\b(?:ties?|tied|then|equal|empat\w+|luego|despu[eé]s|igualdad)\b", re.I)
_FOR_EVERY = {"create": r"\bcrea", "delete": r"\b(?:delet|borra|elimina)", "update": r"\b(?:updat|actualiza)"}


def read_api(operations: list[Operation], clauses: Sequence[Clause], answers: Answers) -> Application | None:
    """None where a record's fields are unknown."""
    text = " ".join(clause.text for clause in clauses)
    creates = [operation for operation in operations if operation.kind == "create"]
    records = [_record(operation, operations, answers, text) for operation in creates]
    if not all(record.editable for record in records) or len({it.name for it in records}) < len(records):
        return None
    application = Application(records=records, operations=operations)
    for record in records:
        _link(record, application)
    for operation in operations:
        _complete(operation, application, answers, text)
    for clause in clauses:
        _read_clause(clause, [it for it in clauses if it.paragraph == clause.paragraph], application)
    for record in records:
        _settle(record, application, clauses)
    fields = [field for owner in records for field in owner.fields] + [f for it in operations for f in it.inputs]
    stated = Counter(rule.status for it in fields for rule in it.rules.values() if rule.status in (400, 422))
    application.invalid_status = application.invalid_status or max(stated, key=stated.__getitem__, default=None)
    for operation in operations:
        for field in operation.inputs:
            field.required &= field.default is None and field.kind != "boolean"
    return application


def _record(create: Operation, operations: list[Operation], answers: Answers, text: str) -> Record:
    answer = answers.get(create.name, {})
    fields = {field.name: field for field in fields_of(answer.get("sent"), text)}
    for field in fields_of(answer.get("answer"), text):
        is_wrapper = field.name in ("error", "message", "data", create.record, singular(create.record))
        is_id = split_name(field.name) == [singular(create.record), "id"]
        if field.name not in fields and not (is_wrapper or is_id):
            fields[field.name] = field.model_copy(update={"source": "computed", "editable": False})
    owner = create.path.partition("/{")[0] if create.parameters else None
    parent = next((it.record for it in operations if it.kind == "create" and it.path == owner), "")
    name = singular(create.record)
    name = name if name != create.record else "entry"
    return Record(name=create.record, singular=name, fields=list(fields.values()), parent=parent)


def _link(record: Record, application: Application) -> None:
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


def _complete(operation: Operation, application: Application, answers: Answers, text: str) -> None:
    answer = answers.get(operation.name, {})
    parameter = next(reversed(operation.parameters), "")
    if operation.kind == "function" and len(operation.parameters) == 1:
        owners = [record for record in application.records if record.field(parameter) and not record.parent]
        is_key = any(
            it.record == owners[0].name and parameter in it.parameters for it in application.operations if owners
        )
        if owners and (is_key or "404" in operation.quote or _redirects(operation)):
            operation.kind, operation.record = "action", owners[0].name
    if operation.kind == "function":
        named = [*query_names(operation), *operation.parameters]
        given = {it.name: it for it in fields_of(answer.get("sent") or answer.get("query"), f"{text} {named}")}
        operation.inputs = list((given | {n: _query(n, given.get(n)) for n in named}).values())
        keys = fields_of(answer.get("answer"), text) if operation.method == "POST" or named else []
        operation.answer = {field.name: field.example for field in keys} or None
    if not operation.record:
        return
    record = application.record(operation.record)
    if operation.kind not in ("create", "list"):
        operation.key = parameter if record.field(parameter) else "id"
    if key := record.field(operation.key):
        key.rules.setdefault("unique", Rule(kind="unique"))
    if operation.kind == "action":
        operation.inputs = fields_of(answer.get("sent"), operation.quote.replace(operation.name, ""))
    if operation.kind in ("action", "read") and _redirects(operation):
        links = [field.name for field in record.fields if str(field.example).startswith("http")]
        operation.kind, operation.redirects_to = "action", next(iter(links), "")
    if operation.kind == "list":
        names = query_names(operation)
        operation.filters = [name for name in names if (it := record.field(name)) and it.kind != "list"]
        operation.inputs = [Field(name=name, example="1") for name in names if name not in operation.filters]
        operation.unread = [operation.quote] if operation.inputs else []
    operation.replaces = operation.method == "PUT" and bool(re.search("replac|reemplaz|sustitu", operation.quote))


def _query(name: str, given: Field | None) -> Field:
    if given and re.fullmatch(r"-?\d+(?:\.\d+)?", str(given.example)):
        return Field(name=name, kind="number", example=float(str(given.example)), required=True)
    return given or Field(name=name, example="1", required=True)


def _redirects(operation: Operation) -> bool:
    return bool(re.search("redirect|redirig", operation.quote, re.I))


def _read_clause(clause: Clause, paragraph: Sequence[Clause], application: Application) -> None:
    _read_conventions(clause, application)
    topic = [it for it in application.operations if it.name in clause.routes] or _by_verb(clause, application)
    special = [it for it in topic if it.kind in ("action", "function") or (it.kind == "list" and not clause.errors)]
    for operation in special:
        _read_for(operation, clause, application)
    if special and len(special) == len(topic):
        return
    if [it.kind for it in topic] == ["delete"] and (
        set(clause.errors) - {400, 404, 422} or topic[0].name.split()[0] in clause.text
    ):
        topic[0].unread += [clause.text] if set(clause.errors) - {404} else []
        return
    named = [it for it in application.records if mentions(clause.words, [it.singular])]
    owners = [application.record(it.record) for it in topic if it.record]
    owners = owners or sorted(named, key=lambda it: mentions(clause.words, [it.singular]))[:1] or application.records
    fields = [field for record in owners for field in record.fields]
    functions = [it for it in application.operations if it.kind == "function" and it.inputs and not topic]
    was_read = any([read_rules(clause, it) for it in [*(r.fields for r in owners), *(f.inputs for f in functions)]])  # noqa: C419
    was_read |= _read_references(clause, [field for field in fields if field.refers])
    for record in owners:
        listing = application.operation("list", record.name)
        if listing and (order := read_order(clause, record.fields)):
            listing.order, was_read = order, True
    for function in functions:
        names = [*(field.name for field in function.inputs), *(function.answer or {})]  # type: ignore[misc]
        was_read |= _read_references(clause, [it for it in function.inputs if it.kind == "text"])
        if any(mentions(it.words, names) for it in paragraph):
            function.quote += f" {clause.text}"
    is_about_fields = bool(mentions(clause.words, [field.name for field in fields]))
    errors = set(clause.errors) - {404}
    if errors & {400, 422} and _INVALID.search(unaccented(clause.words)) and not is_about_fields:
        application.invalid_status = min(errors & {400, 422})
        return
    explained = {rule.status for field in fields for rule in field.rules.values() if rule.quote == clause.text}
    if (errors - explained and fields) or (is_about_fields and not was_read and _DEMAND.search(clause.words)):
        plain = [it for it in topic if it.kind in ("create", "update", "delete")]
        for target in plain or filter(None, [application.operation("create", owners[0].name)]):
            target.unread.append(clause.text)


def _read_for(operation: Operation, clause: Clause, application: Application) -> None:
    if clause.text not in operation.quote:
        operation.quote += f" {clause.text}"
    fields = application.record(operation.record).fields if operation.record else []
    if operation.kind == "action":
        operation.effects += read_effects(clause, fields)
        operation.refuses_repeat = operation.refuses_repeat or read_repeat(clause)
        set_here = {effect.field for effect in operation.effects}
        operation.inputs = [field for field in operation.inputs if field.name not in {*set_here, operation.key}]
    if operation.kind != "list":
        read_rules(clause, operation.inputs)
        _read_references(clause, [it for it in operation.inputs if it.kind == "text"])
    elif order := read_order(clause, fields):
        operation.order = order
        operation.unread += [clause.text] if _TIES.search(clause.words) else []
    elif speaks_of_order(clause) and not re.search(r"\bcrea|\bid\b|added|insert|oldest", clause.words):
        operation.unread = [operation.quote]


def _by_verb(clause: Clause, application: Application) -> list[Operation]:
    """ "Borrowing a book twice is a 409" is about the route that ends in /borrow."""
    actions = [it for it in application.operations if it.kind == "action" and not it.path.endswith("}")]
    stems = {it.name: re.sub("(?:e|ar|er|ir)$", "", it.path.rpartition("/")[2]) for it in actions}
    return [
        it for it in actions if re.search(rf"\b{re.escape(stems[it.name])}(?:e|ing|ar|er|ir)?\b", clause.words, re.I)
    ]


def _read_references(clause: Clause, fields: list[Field]) -> bool:
    """Of values that must be known ones, such as the id of another record."""
    is_refusal = clause.errors and _ABSENT.search(clause.words)
    referring = [it for it in fields if is_refusal and mentions(clause.words, [it.name]) and "choices" not in it.rules]
    for field in referring:
        field.rules["exists"] = Rule(kind="exists", status=next(iter(clause.errors), None), quote=clause.text)
    return bool(referring)


def _read_conventions(clause: Clause, application: Application) -> None:
    """What holds for every route."""
    if 404 in clause.errors:
        application.missing_quote = application.missing_quote or clause.text
    if named := _ERROR_KEY.search(clause.words):
        application.error_key = named[1] or named[2]
    for body in json_literals(clause.text) if clause.errors or re.search(r"\berror", clause.words, re.I) else []:
        if isinstance(body, dict) and len(body) == 1 and (key := next(iter(body))) in ("error", "message", "detail"):
            application.error_key = key
            if len(clause.errors) == 1 and re.fullmatch(r"\w[\w ]{4,}", str(body[key])):
                application.error_messages[clause.errors[0]] = body[key]
    for kind, verb in _FOR_EVERY.items() if not clause.routes else ():
        if stated := re.search(rf"{verb}[^,;]*?\b(20[014])\b", clause.words, re.I):
            for operation in application.operations:
                operation.status = operation.status or (int(stated[1]) if operation.kind == kind else None)


def _settle(record: Record, application: Application, clauses: Sequence[Clause]) -> None:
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
        if field.source == "computed" and not about:
            record.fields = [it for it in record.fields if it is not field]
        elif field.source == "computed":
            create.unread += [it for it in computing or [about[-1].text] if it not in create.unread]
        is_switch = field.kind in ("boolean", "text") and update is not None and not changed
        field.editable = field.source == "given" or (field.source == "initial" and (field.name in changed or is_switch))
        if field.source == "given" and field.default is None and field.kind in ("boolean", "list"):
            field.default = None if "required" in field.rules else False if field.kind == "boolean" else []
        is_needed = bool(field.rules) or (not has_required and (field.name in asked or len(asked) < 2))
        field.required &= field.source == "given" and field.default is None and is_needed
        bounds = [field.example, field.limit("minimum"), field.limit("maximum")]
        if field.kind == "number" and (all(isinstance(it, int) for it in bounds) or field.source == "initial"):
            is_counted = any(it.counts and it.field == field.name for op in application.operations for it in op.effects)
            field.kind = "integer" if field.source != "initial" or is_counted else "number"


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
        if re.fullmatch(r"\w*(?: (?!as|from|by|como|con)\w+){0,3} ", text[word.end() : start])
    ]
    is_passive = re.match(r"\w*(?:ed|ad[oa])\b", text[word.end() :]) or text[: word.start()].endswith("se ")
    return name in (before[-1:] if is_passive and before else after[:1])
