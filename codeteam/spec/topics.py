"""Which routes a sentence is about, where it names none."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import dropwhile

from codeteam.spec.application import Application, Operation
from codeteam.spec.clauses import Clause, mentions, singular, unaccented
from codeteam.spec.form import Answers
from codeteam.spec.rules import read_rules

_OF_EVERY_ROUTE = {400, 404, 405, 422}
_OF_THOSE_BEFORE = re.compile(r"(?:\w+ ){0,2}(?:each|both|either|amb[oa]s|l[oa]s dos|cada un[oa])\b(?! \w+ has)", re.I)


def loose_rules(operations: Sequence[Operation], clauses: Sequence[Clause]) -> list[Clause]:
    """Sentences after the actions that give a number or a refusal of their own, and do not say for which action."""
    actions = [it for it in operations if it.kind == "action" and it.method != "GET"]
    later = dropwhile(lambda clause: not any(it.name in clause.routes for it in actions), clauses)
    return [
        clause
        for clause in later
        if not (clause.routes or _by_verb(clause, operations) or _OF_THOSE_BEFORE.match(clause.text))
        and {int(it) for it in re.findall(r"(?<![\w.:])\d{1,9}\b", clause.words)} - _OF_EVERY_ROUTE
        and not re.search(r"\b(?:port|puerto)\b", clause.words, re.I)
    ]


def with_topics(clauses: Sequence[Clause], application: Application, answers: Answers) -> list[Clause]:
    """The sentence's own verb decides, and then the tester."""
    operations = application.operations
    fields = [it for record in application.records for it in record.editable]
    read: list[Clause] = []
    for clause in clauses:
        is_opening = not any(it.routes for it in read)
        routes = clause.routes or (() if is_opening and not clause.errors else _by_verb(clause, operations))
        if not clause.names_route and _OF_THOSE_BEFORE.match(clause.text):
            near = [name for it in read if it.paragraph == read[-1].paragraph for name in it.routes]
            routes = tuple(it.name for it in operations if it.kind == "action" and it.name in near) or routes
        is_field_rule = read_rules(clause, [it.model_copy(deep=True) for it in fields])
        # "Litres must be above 0" holds for every action that takes litres.
        taking = [it.name for it in operations if it.kind == "action" and _opens_with_input(clause, it)]
        routes = routes or tuple(taking)
        if not routes and not is_field_rule:
            chosen = answers.get(clause.text, {}).get("routes", [])
            routes = tuple(it.name for it in operations if it.name in chosen and it.kind == "action")
        read.append(replace(clause, routes=routes))
    return read


def _opens_with_input(clause: Clause, action: Operation) -> bool:
    return any(start < 5 for start, _, _ in mentions(clause.words, [it.name for it in action.inputs]))


def _by_verb(clause: Clause, operations: Sequence[Operation]) -> tuple[str, ...]:
    """ "Borrowing a book twice is a 409" is about the route that ends in /borrow, and "a borrowed book" is not."""
    words = re.sub(r'"[^"]*"', "", unaccented(clause.words))
    actions = [it for it in operations if it.kind == "action" and not it.path.endswith("}")]
    stems = {it.name: re.sub("(?:e|ar|er|ir)$", "", singular(it.path.rpartition("/")[2])) for it in actions}
    endings = r"(?:e?s?|\w?ing|e?ar|er|ir)"
    return tuple(name for name, stem in stems.items() if re.search(rf"\b{re.escape(stem)}{endings}\b", words, re.I))
