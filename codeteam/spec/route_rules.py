"""Reads what a route does, where that has a set form: a list's order, what an action changes, and a repeat's status."""

import re

from codeteam.spec.application import Effect, Field, Order
from codeteam.spec.clauses import Clause, find_statuses, unaccented
from codeteam.spec.rules import NEGATION, Reading
from codeteam.spec.stated_values import VALUE, fits, literal

_ORDER = (
    r"\b(?:sorted|ordered|(?<!creation )(?<!insertion )order|ordenad[oa]s?|orden(?! de (?:alta|llegada|creaci))"
    r"|(?<!at )first|primero|alphabetical\w*)\b"
)
_DESCENDING = r"\b(?:desc\w*|highest|largest|biggest|most|latest|newest|reverse|de mayor|mas (?:alt|recient|nuev)\w+)\b"
_RECENCY = r"\b(?:newest|most recent|latest|mas (?:recientes?|nuev[oa]s?))\b"
_COUNTS = r"\b(?:by (?:one|1)|(?:adds?|plus) (?:one|1)|increments?|en (?:uno|1)|suma (?:uno?|una|1)|incrementa)\b"
_REPEAT = r"\b(?:already|twice|ya)\b"


def read_order(clause: Clause, fields: list[Field]) -> Order | None:
    reading = Reading(clause, {field.name: field for field in fields if field.kind not in ("list", "object")})
    for match in reading.find(_ORDER):
        near = [(abs(start - match.start()), name) for start, _, name in reading.named]
        if near and min(near)[0] < 35:
            return Order(field=min(near)[1], descending=any(reading.find(_DESCENDING)), quote=clause.text)
        if any(reading.find(_RECENCY)):
            return Order(field="id", descending=True, quote=clause.text)
    return None


def speaks_of_order(clause: Clause) -> bool:
    return bool(re.search(_ORDER, unaccented(clause.words), re.I))


def read_effects(clause: Clause, fields: list[Field]) -> list[Effect]:
    reading = Reading(clause, {field.name: field for field in fields})
    effects: dict[str, Effect] = {}
    condition = next(reading.find(r"\b(?:but|if|unless|pero|si)\b"), None)
    for start, end, name in reading.named:
        if condition and start > condition.start():
            break
        field = reading.fields[name]
        if (
            not clause.names_route
            and any(other != name for at, _, other in reading.named if at < start)
            and not effects
        ):
            break  # it depends on that other field
        stated = re.match(rf"\"? ?(?:to|as|becomes|=|:|a|en|como|pasa a(?: ser)?) {VALUE}", reading.original[end:])
        if stated and fits(value := literal(stated[1]), field):
            effects[name] = Effect(field=name, value=value)
        elif field.kind == "boolean" and re.search(r"\b(?:ma[rk]k?[ec]?\w*|deja\w*) .{0,25}$", reading.text[:start]):
            effects[name] = Effect(field=name, value=not re.search(NEGATION, reading.text[:start][-8:]))
        elif field.kind in ("integer", "number") and re.search(_COUNTS, _phrase_at(reading.text, start), re.I):
            effects[name] = Effect(field=name, counts=True)
    return list(effects.values())


def read_repeat(clause: Clause) -> int | None:
    """The status for doing again what has been done."""
    match = re.search(_REPEAT, clause.words, re.I)
    later = [status for at, status in find_statuses(clause.words) if match and at > match.start() - 30]
    return next((status for status in later if status >= 400 and status != 404), None)


def _phrase_at(text: str, position: int) -> str:
    return re.split("[,;]", text[:position])[-1] + re.split("[,;]", text[position:])[0]
