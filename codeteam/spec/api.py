"""A JSON API, from its description and the tester's examples."""

import re
from collections import Counter
from collections.abc import Sequence
from urllib.parse import parse_qsl

from codeteam.spec.access import PASSWORD, read_access, speaks_of_access
from codeteam.spec.application import ACCOUNT_KINDS, Application, Field, Operation, Record, Rule
from codeteam.spec.clauses import Clause, mentions, singular, unaccented
from codeteam.spec.endpoints import find_endpoints
from codeteam.spec.form import Answers, fields_of
from codeteam.spec.records import link_record, record_of, settle_record
from codeteam.spec.route_rules import read_effects, read_order, read_repeat, speaks_of_order
from codeteam.spec.routes import json_literals, query_names, redirects
from codeteam.spec.rules import read_rules
from codeteam.spec.stated_values import kind_of
from codeteam.spec.topics import with_topics

_DEMAND = re.compile(r"\b(?:must|cannot|can't|may not|only|never|debe|tiene que|no (?:se )?puede|solo|nunca)", re.I)
_INVALID = re.compile(
    r"valid|\b(?:bad|wrong|incorrect\w*|else|otherwise|these|those|rules?|reglas?|range|malformed)\b", re.I
)
_ABSENT = re.compile(r"exist|unknown|desconocid|refer", re.I)
_ERROR_KEY = re.compile(
    r"\b(?:an?|the) \W?(error|message|detail)\W? (?:field|key|string)"
    r"|\b(?:campo|under|key) \W?(error|mensaje|message)\b"
)
_DERIVED = re.compile(
    r"\b(?:(?:the|its|an?|el|la|su) (average|total|sum|count|number|promedio|media|suma|n[uú]mero)|per)\b", re.I
)
_DEFINES = re.compile(r"\b(?:has|have|with|fields?|consists?|tienen?|con|campos?|files?|archivos?)\b|\(\w+:", re.I)
_TRANSFORMS = re.compile(r"lower.?case|upper.?case|\btrim|\bround|min[uú]scula|may[uú]scula|redonde|\bignor", re.I)
_CONDITION = re.compile(r"\b(?:if|unless|when(?! some)|si|salvo)\b", re.I)
_TIES = re.compile(r"\b(?:ties?|tied|then|equal|empat\w+|luego|despu[eé]s|igualdad)\b", re.I)
_RECEIVES = re.compile(r"\b(?:body|cuerpo|takes|accepts|expects|recibe|given|sends?|with|con) (?!one|\d)|\{\"", re.I)
_FOR_EVERY = {"create": r"\bcrea", "delete": r"\b(?:delet|borra|elimina)", "update": r"\b(?:updat|actualiza)"}


def read_api(operations: list[Operation], clauses: Sequence[Clause], answers: Answers, text: str) -> Application | None:
    """None where a record's fields are unknown. Any word of `text` may be the name of one."""
    creates = [operation for operation in operations if operation.kind == "create"]
    records = [record_of(operation, operations, answers, clauses, text) for operation in creates]
    if not all(record.editable for record in records) or len({it.name for it in records}) < len(records):
        return None
    application = Application(records=records, operations=operations)
    for record in records:
        link_record(record, application)
    for operation in operations:
        _complete(operation, application, answers, text)
    sign_up = application.operation("sign_up", "")
    if sign_up and not any(PASSWORD.search(unaccented(field.name)) for field in sign_up.inputs):
        return None
    application.access = read_access(application, clauses)
    clauses = with_topics(clauses, application, answers)
    for clause in clauses:
        _read_clause(clause, [it for it in clauses if it.paragraph == clause.paragraph], application)
    for record in records:
        settle_record(record, application, clauses)
    fields = [field for owner in records for field in owner.fields] + [f for it in operations for f in it.inputs]
    stated = Counter(rule.status for it in fields for rule in it.rules.values() if rule.status in (400, 422))
    stated = stated or Counter(status for it in clauses for status in it.errors if status in (400, 422) and not records)
    application.invalid_status = application.invalid_status or max(stated, key=stated.__getitem__, default=None)
    for operation in operations:
        if operation.record:
            _conclude(operation, application.record(operation.record), clauses)
        for field in operation.inputs:
            # A query's parameter may have a fallback in words that were not read.
            is_text = field.kind == "text" and operation.method == "GET" and field.name not in operation.parameters
            is_free = is_text and not (field.rules or Clause(operation.quote).errors)
            field.required &= field.default is None and field.kind != "boolean" and not is_free
    return application


def _complete(operation: Operation, application: Application, answers: Answers, text: str) -> None:
    answer = answers.get(operation.name, {})
    parameter = next(reversed(operation.parameters), "")
    if operation.kind == "function" and len(operation.parameters) == 1:
        owners = [record for record in application.records if record.field(parameter) and not record.parent]
        is_key = any(
            it.record == owners[0].name and parameter in it.parameters for it in application.operations if owners
        )
        # /sensors/{sensor} gathers the records of one sensor, and so does not pick one out.
        is_group = f"/{parameter}s/" in operation.path and not is_key
        if owners and not is_group and (is_key or "404" in operation.quote or redirects(operation)):
            operation.kind, operation.record = "action", owners[0].name
            # A number that only this answer shows, such as the hits of a link, is a counter of the record.
            counters = [it for it in fields_of(answer.get("answer"), text) if it.kind == "number"]
            start = {"source": "initial", "default": 0}
            owners[0].fields += [it.model_copy(update=start) for it in counters if not owners[0].field(it.name)]
    if operation.kind == "function":
        named = [*query_names(operation), *operation.parameters]
        given = {it.name: it for it in fields_of(answer.get("sent") or answer.get("query"), f"{text} {named}")}
        named += given if operation.method == "GET" else []
        operation.inputs = list((given | {n: _query(n, given.get(n)) for n in named}).values())
        keys = fields_of(answer.get("answer"), text) if operation.method == "POST" or named else []
        operation.answer = {field.name: field.example for field in keys} or None
        _read_example(operation)
    if operation.kind == "sign_up":
        operation.inputs = fields_of(answer.get("sent"), text)
    if not operation.record:
        return
    record = application.record(operation.record)
    if operation.kind not in ("create", "list"):
        operation.key = parameter if record.field(parameter) else "id"
    if key := record.field(operation.key):
        key.rules.setdefault("unique", Rule(kind="unique"))
    if operation.kind == "action":
        words = Clause(operation.quote).words
        sent = fields_of(answer.get("sent"), words)
        # The tester also sends the record's fields that the action only changes, or one of what it counts.
        own = {it.name for it in record.fields} | {singular(it.name) for it in record.fields if it.kind == "number"}
        operation.inputs = [it for it in sent if it.name not in own or _RECEIVES.search(words)]
    if operation.kind in ("action", "read") and redirects(operation):
        links = [field.name for field in record.fields if str(field.example).startswith("http")]
        operation.kind, operation.redirects_to = "action", next(iter(links), "")
    derived = [word for word in _DERIVED.findall(operation.quote) if not record.field(word.lower())]
    if operation.kind == "read" and derived:
        operation.kind = "action"
    if operation.kind == "list":
        names = query_names(operation)
        operation.filters = [name for name in names if (it := record.field(name)) and it.kind != "list"]
        operation.inputs = [Field(name=name, example="1") for name in names if name not in operation.filters]
        is_wrapped = re.search(r"\b(?:an object|un objeto)\b", operation.quote)
        operation.unread = [operation.quote] if operation.inputs or is_wrapped else []
    operation.replaces = operation.method == "PUT" and bool(re.search("replac|reemplaz|sustitu", operation.quote))


def _conclude(operation: Operation, record: Record, clauses: Sequence[Clause]) -> None:
    names, quote = [field.name for field in [*record.fields, *operation.inputs]], Clause(operation.quote)
    known = {operation.key, operation.redirects_to, *(effect.field for effect in operation.effects)}
    is_conditional = _CONDITION.search(quote.words) and not quote.errors
    operation.is_fully_read = bool(
        operation.effects
        and not (operation.inputs or is_conditional or _DEMAND.search(quote.words))
        and [it for it in quote.errors if it != 404] == [operation.refuses_repeat] * bool(operation.refuses_repeat)
        and not (operation.refuses_repeat and any(effect.counts for effect in operation.effects))
        and {name for _, _, name in mentions(quote.words, names)} <= known
    )
    own = " ".join(operation.unread) or operation.quote
    about = [it.text for it in clauses if set(it.routes) <= {operation.name} and mentions(it.words, names)]
    # Told of a rule that the skeleton enforces, a small model enforces it again, and forgets its own.
    enforced = [it for field in record.fields for it in (field.default_quote, *(r.quote for r in field.rules.values()))]
    operation.background = " ".join(it for it in about if it not in own and (it not in enforced or it == record.quote))


def _read_example(operation: Operation) -> None:
    """A request and its answer in the description itself are better than the tester's."""
    shown = [it for it in json_literals(operation.quote) if isinstance(it, dict) and "error" not in it]
    query = re.search(r"\?(\S+)", operation.quote)
    sent = dict(parse_qsl(query[1].rstrip(".,`"))) if query else shown.pop(0) if operation.inputs and shown[1:] else {}
    values = {it.name: _query(it.name, it).example if query else it.example for it in fields_of(sent, operation.quote)}
    is_real = all(
        kind_of(values.get(it.name)) == it.kind and ".." not in str(values[it.name]) for it in operation.inputs
    )
    if shown and operation.inputs and is_real:
        operation.answer, operation.answer_is_stated = shown[0], True
        for field in operation.inputs:
            field.example = values[field.name]


def _query(name: str, given: Field | None) -> Field:
    if given and re.fullmatch(r"-?\d+(?:\.\d+)?", str(given.example)):
        return Field(name=name, kind="number", example=float(str(given.example)), required=True)
    return given or Field(name=name, example="1", required=True)


def _read_clause(clause: Clause, paragraph: Sequence[Clause], application: Application) -> None:
    _read_conventions(clause, application)
    topic = [it for it in application.operations if it.name in clause.routes]
    if application.access and _read_for_accounts(clause, topic, application):
        return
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
        if listing and (listing in topic or not topic) and (order := read_order(clause, record.fields)):
            listing.order, was_read = order, True
    for function in functions:
        names = [*(field.name for field in function.inputs), *(function.answer or {})]  # type: ignore[misc]
        was_read |= _read_references(clause, [it for it in function.inputs if it.kind == "text"])
        if any(mentions(it.words, names) for it in paragraph):
            function.quote += f" {clause.text}"
    # In a sentence of several statuses, the fields may belong to the part about the 404.
    words = re.sub(r"[^,;]*\b404\b[^,;]*", "", clause.words)
    is_about_fields = bool(mentions(words, [field.name for field in fields]))
    errors = set(clause.errors) - {404, 405}
    is_specific = bool((named and 404 not in clause.errors) or (functions and was_read))
    is_specific |= bool(_DEMAND.search(clause.words) or find_endpoints(clause.text))
    if errors & {400, 422} and (_INVALID.search(unaccented(clause.words)) or not is_specific) and not is_about_fields:
        is_firm = _INVALID.search(unaccented(clause.words)) or not application.invalid_status
        application.invalid_status = min(errors & {400, 422}) if is_firm else application.invalid_status
        return
    explained = {rule.status for field in fields for rule in field.rules.values() if rule.quote == clause.text}
    only_describes = _DEFINES.search(clause.words) or find_endpoints(clause.text) or clause.errors
    is_unread = not was_read and (_DEMAND.search(clause.words) or not only_describes) and _names_given(clause, fields)
    if (errors - explained and fields) or is_unread or (is_about_fields and _TRANSFORMS.search(clause.words)):
        plain = [it for it in topic if it.kind in ("create", "update", "delete")]
        for target in plain or filter(None, [application.operation("create", owners[0].name)]):
            target.unread.append(clause.text)


def _read_for_accounts(clause: Clause, topic: list[Operation], application: Application) -> bool:
    """Whether the clause is about accounts or access, and so says nothing of a record's fields."""
    sign_up = application.operation("sign_up", "")
    names = [field.name for field in sign_up.inputs] if sign_up else []
    of_records = [field.name for record in application.records for field in record.fields]
    is_about_account = mentions(clause.words, names) and not mentions(clause.words, of_records)
    if sign_up and is_about_account and "log_in" not in [it.kind for it in topic if it.path in clause.text]:
        read_rules(clause, sign_up.inputs)
    is_at_door = bool(topic) and all(it.kind in ACCOUNT_KINDS for it in topic)
    return bool(is_about_account or is_at_door or speaks_of_access(clause))


def _names_given(clause: Clause, fields: list[Field]) -> bool:
    return bool(mentions(clause.words, [field.name for field in fields if field.source == "given"]))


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
        # What is said of the record's own fields must not fall on an input.
        read_rules(clause, [*(field.model_copy(deep=True) for field in fields), *operation.inputs])
        _read_references(clause, [it for it in operation.inputs if it.kind == "text"])
    elif order := read_order(clause, fields):
        operation.order = order
        operation.unread += [clause.text] if _TIES.search(clause.words) else []
    elif speaks_of_order(clause) and not re.search(r"\bcrea|\bid\b|added|insert|oldest", clause.words):
        operation.unread = [operation.quote]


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
        application.error_key, application.error_quote = named[1] or named[2], clause.text
    for body in json_literals(clause.text) if clause.errors or re.search(r"\berror", clause.words, re.I) else []:
        if isinstance(body, dict) and len(body) == 1 and (key := next(iter(body))) in ("error", "message", "detail"):
            application.error_key, application.error_quote = key, clause.text
            if len(clause.errors) == 1 and re.fullmatch(r"\w[\w ]{4,}", str(body[key])):
                application.error_messages[clause.errors[0]] = body[key]
    for status, message in re.findall(r'\b(40[04])\b[^"\d;.]{0,20}"(\w[\w ]{4,})"(?! (?:field|key))', clause.words):
        if (status == "404" or not clause.routes) and not re.fullmatch("[a-z]+", message):
            application.error_messages.setdefault(int(status), message)
    for kind, verb in _FOR_EVERY.items() if not clause.routes else ():
        if stated := re.search(rf"{verb}[^,;]*?\b(20[014])\b", clause.words, re.I):
            for operation in application.operations:
                if operation.kind == kind and not operation.status:
                    operation.status, operation.status_quote = int(stated[1]), clause.text
