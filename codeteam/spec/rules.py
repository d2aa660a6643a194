"""Reads a field's rules that have a set form, in English and Spanish: required, unique, a default, a range, a choice.

A 2B model put only half of such sentences in the right class, and made up bounds. So a program reads them, and takes
each value from the sentence itself. What it cannot read is left to a unit, and named as not tried.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue

from codeteam.spec.application import Field, Rule, RuleKind
from codeteam.spec.clauses import Clause, find_statuses, mentions, unaccented
from codeteam.spec.stated_values import QUOTED, VALUE, fits, literal

_NUMBER = r"(-?\d+(?:\.\d+)?|zero|cero)(?![\w-])"
_BOUNDS: dict[RuleKind, str] = {
    "minimum": rf"(?:at least|minimum(?: of| is)?|al menos|como minimo|minimo(?: de)?"
    rf"|mayor o igual (?:que|a)|>=) ?{_NUMBER}|{_NUMBER} (?:or (?:more|greater|above|higher)|o mas)",
    "maximum": rf"(?:at most|up to|maximum(?: of| is)?|max\.?|como (?:maximo|mucho)|maximo(?: de)?|hasta"
    rf"|menor o igual (?:que|a)|<=) ?{_NUMBER}|{_NUMBER} (?:or (?:less|fewer)|o menos)",
    "above": rf"(?:above|over|exceeds?|(?:greater|more|longer|higher) than|mayor (?:que|de|a)"
    rf"|mas de|superar?|>) ?{_NUMBER}|(?<!-)\bpositiv[eoa]\b",
    "below": rf"(?:below|under|(?:less|fewer|shorter|lower) than|menor (?:que|de|a)|menos de|<) ?{_NUMBER}"
    r"|\bnegativ[eoa]s?\b",
}
_OPPOSITE: dict[RuleKind, RuleKind] = {"minimum": "below", "maximum": "above", "above": "maximum", "below": "minimum"}
_RANGE = (
    rf"(?:between|entre|from|de|del|\() ?{_NUMBER} (?:and|y|to|through|a|al|hasta) {_NUMBER}"
    r"|(?<![\w-])(\d+) ?(?:-|–|to|\.\.) ?(\d+)(?![\w-])"
)
NEGATION = r"\b(?:not|no|non|never|cannot|nunca|ni)\b|n't"
_DEMAND = r"\b(?:must|should|has to|have to|needs? to|may|can|cannot|debe\w*|tienen? que|han? de|pueden?)\b"
_CONDITION = r"\b(?:if|when|si|cuando)\b"
_OTHERWISE = r"\b(?:otherwise|else|or (?:a |it |you )?\D{0,12}4\d\d|si no[,;]|de lo contrario|en otro caso|o 4\d\d)"
_REQUIRED = (
    r"\b(?:required|mandatory|missing|empty|blank|without|obligatori[oa]s?|requerid[oa]s?|faltan?|vaci[oa]s?|sin)\b"
    r"|^no(?= \w+ (?:means|is an?|gives|gets)\b)"
)
_OPTIONAL = r"\b(?:optional(?:ly)?|opcional(?:es|mente)?|not required|may be (?:left out|omitted|empty))\b"
_UNIQUE = (
    r"\b(?:unique|duplicat\w+|dups?|repeated|no two|already (?:\w+ )?(?:used?|exists?|registered|has)|taken|in use"
    r"|unic[oa]s?|duplicad[oa]s?|repetid[oa]s?|repetir\w*|ya (?:existe|hay|esta (?:registrad|usad|en uso)\w*)"
    r"|(?:haber|existir) dos)\b"
)
_OMITTED = (
    r"(?:(?:if|when) (?:[\w']+ ){0,3}(?:omitted|left out|absent|unset|unspecified|not (?:given|sent|specified|provided)"
    r"|(?:don't|do not|doesn't|does not) (?:say|give|send|pass)(?: \w+)?)|unless (?:given|specified|told otherwise)"
    r"|(?:si|cuando) (?:\w+ ){0,2}(?:no (?:se |l[oa] )?(?:indica|envia|da|trae|viene|llega)|se omite)|de no \w+se)"
)
_TRAILING_DEFAULT = rf"(?:by default|por defecto|\((?:the )?default\)|is assumed|{_OMITTED})"
_DEFAULT = (
    rf"(?:defaults?(?:ing)? (?:to|is|of)|default:?|por (?:defecto|omision),?(?: es| vale)?"
    rf"|{_OMITTED},? (?:it is|it's|it becomes|use|assume|es|vale|sera)) {VALUE}"
    # In "and if omitted it is 3", the word before is no value.
    rf"|(?<!\w)(?!(?:and|but|or|y|pero|o)\b){VALUE},? {_TRAILING_DEFAULT}"
)
_INITIAL = (
    rf"(?:(?:starts?|begins?|starting)(?: out| off)? (?:as|at)|initially|inicialmente"
    rf"|(?:empiezan?|comienzan?|nacen?) (?:en|como|a|siendo|valiendo)) {VALUE}"
    rf"|{VALUE} (?:to (?:begin|start) with|at first|initially|at the start|al (?:principio|crear\w*|inicio))"
)
_WHOLE = r"\b(?:whole numbers?|integers?|int|enter[oa]s?)\b"
_LENGTH = r" ?(?:char|carac|letter|letra)"
_FORMATS = {"date": r"\b(?:YYYY|AAAA)-MM-DD\b", "email": r"(?:contain|include|have|contener|tener|llevar)\D{0,12}@"}


@dataclass
class Reading:
    """One clause, beside the fields that it may speak of."""

    clause: Clause
    fields: dict[str, Field]

    def __post_init__(self) -> None:
        # What is said of the id must not fall on the field beside it.
        self.fields.setdefault("id", Field(name="id", kind="integer", source="computed"))
        self.original = self.clause.with_values_quoted
        self.text = unaccented(self.original)
        blanked = re.sub(QUOTED, lambda it: it[0] if it[0][1:-1] in self.fields else " " * len(it[0]), self.text)
        self.named = mentions(blanked, self.fields)

    def find(self, pattern: str) -> Iterator[re.Match[str]]:
        return re.finditer(pattern, self.text, re.I)

    def subject(self, match: re.Match[str], *kinds: str) -> Field | None:
        """The field that is named last before these words, or else first after them."""
        bracket = re.search(r"\([^()]*$", self.text[: match.start()])
        owners = [name for _, end, name in self.named if bracket and 0 <= bracket.start() - end <= 1]
        before = owners + [name for start, _, name in reversed(self.named) if start < match.start()]
        after = [name for start, _, name in self.named if start >= match.start()]
        fields = [self.fields[name] for name in [*before, *after]]
        numbers = [it for it in self.fields.values() if it.kind in ("integer", "number") and it.source == "given"]
        if not fields and self.clause.errors and self.clause.routes and len(numbers) == 1 and "number" in kinds:
            fields = numbers  # "anything above 50 is a 422"
        return next((field for field in fields if not kinds or field.kind in kinds), None)

    def subjects(self, match: re.Match[str]) -> list[Field]:
        """All that are listed with the subject, as in "title and author are required"."""
        adjacent = [
            it
            for it in self.named
            if re.fullmatch(r"(?: or (?:empty|blank|missing|invalid)| an?| el| la)? ", self.text[match.end() : it[0]])
        ]
        before = [it for it in self.named if it[0] < match.start()]
        after = [it for it in self.named if it[0] >= match.start()]
        run = after if adjacent or not before else before[::-1]
        listed = run[:1]
        in_brackets = self.text.count("(", 0, match.start()) > self.text.count(")", 0, match.start())
        for this, other in zip(run, [] if in_brackets else run[1:], strict=False):
            between = self.text[min(this[1], other[1]) : max(this[0], other[0])]
            if not re.fullmatch(r"(?:[,\s\"]|\b(?:and|or|an?|the|y|e|o|el|la|una?)\b)+", between):
                break
            listed.append(other)
        return [self.fields[name] for _, _, name in listed]

    def value(self, match: re.Match[str]) -> JsonValue:
        group = match.lastindex or 0
        return literal(self.original[match.start(group) : match.end(group)])

    def add(self, field: Field | None, kind: RuleKind, match: re.Match[str], value: JsonValue = None) -> bool:
        if field:
            errors = [(at, status) for at, status in find_statuses(self.text) if status >= 400 and status != 404]
            errors.sort(key=lambda error: (error[0] < match.start(), abs(error[0] - match.start())))
            status = errors[0][1] if errors else None
            field.rules[kind] = Rule(kind=kind, value=value, status=status, quote=self.clause.text)
        return bool(field)

    def is_limit(self, match: re.Match[str]) -> bool:
        """Unlike the comparison in "orders over 100 ship for free"."""
        ends = [end for _, end, _ in self.named if end <= match.start()]
        is_bracketed = ends and re.fullmatch(r" ?\([^()]*", self.text[ends[-1] : match.start()])
        is_length = re.match(_LENGTH, self.text[match.end() :])
        if self.clause.errors or is_bracketed or is_length or re.search(_DEMAND, self.text, re.I):
            return True
        is_about_field = ends and re.match(r" ?[(,:]| (?:is|are|has|goes|es|son|tiene|va)\b", self.text[ends[-1] :])
        is_adjective = any(
            re.fullmatch(rf" (?:{_WHOLE} )?", self.text[match.end() : start]) for start, _, _ in self.named
        )
        return bool(is_about_field or is_adjective) and not re.search(_CONDITION, self.text, re.I)

    def direction(self, kind: RuleKind, limit: JsonValue, match: re.Match[str]) -> RuleKind:
        """A sentence with a refusal may give the sound values or the faulty ones. The tester's example tells which."""
        kind = _OPPOSITE[kind] if self.tells_fault(match) else kind
        field = self.subject(match, "integer", "number")
        is_open = self.clause.errors and not re.search(_DEMAND, self.text, re.I)
        is_length = re.match(_LENGTH, self.text[match.end() :])
        if is_open and not is_length and field and isinstance(field.example, int | float) and field.example != limit:
            is_above = isinstance(limit, int | float) and field.example > limit
            return kind if is_above == (kind in ("minimum", "above")) else _OPPOSITE[kind]
        return kind

    def tells_fault(self, match: re.Match[str]) -> bool:
        """Whether the words describe the values to refuse, as in "a negative price is a 400"."""
        part = re.split("[;:]", self.text[: match.start()])[-1]
        negated = re.search(NEGATION, re.split(r",| and | y ", part)[-1], re.I)
        is_demand = re.search(_DEMAND, part, re.I) or re.search(_OTHERWISE, self.text[match.end() :], re.I)
        is_condition = re.search(_CONDITION, part, re.I) or (
            self.clause.errors and not re.search("[;)]", self.text[match.end() :])
        )
        return bool(negated) != bool(is_condition and not is_demand)


def read_rules(clause: Clause, fields: list[Field]) -> bool:
    """Adds what the clause says to the fields. Whether it said anything."""
    reading = Reading(clause, {field.name: field for field in fields})
    readers = (_read_choices, _read_defaults, _read_bounds, _read_presence, _read_shapes)
    return any([found for reader in readers for found in reader(reading)])  # noqa: C419  every reader must run


def _read_choices(reading: Reading) -> Iterator[bool]:
    quoted = rf"(?:(?:{QUOTED}),? )+(?:or|o|u|and|y) (?:{QUOTED})|(?:(?:{QUOTED}), )+(?:{QUOTED})"
    opening = r"(?:one of|either|un[oa] de|\(|\bbe|\bis|\bser|\bes|\bnam\w+):? ?"
    bare = (
        opening
        + r"((?:[a-z_-]+(?:,? (?:or|o|u) |, ))*[a-z_-]+,? (?:or|o|u) [a-z_-]+|(?:[a-z_-]+, )+[a-z_-]+)(?=[.,;)]|$)"
    )
    for match in reading.find(f"{quoted}|{bare}"):
        words = reading.original[match.start(match.lastindex or 0) : match.end()]
        values = [it[1:-1] for it in re.findall(QUOTED, words)] or re.split(r",? (?:or|o|u) |, ", words)
        is_other = set(values) & set(reading.fields) or re.search(f"{_REQUIRED}|://|true|false", words)
        field = reading.subject(match, "text")
        # Bare words may be any prose, unless the tester's example is among them.
        if field and not is_other and (not match.lastindex or field.example in values):
            yield reading.add(field, "choices", match, list(values))


def _read_defaults(reading: Reading) -> Iterator[bool]:
    for pattern in (_DEFAULT, _INITIAL):
        for match in reading.find(pattern):
            value, word = reading.value(match), match[match.lastindex or 0]
            choosing = [it for it in reading.fields.values() if word in (it.limit("choices") or ())]  # type: ignore[operator]
            if not (field := next(iter(choosing), None) or reading.subject(match)):
                continue
            choices = field.limit("choices")
            if value is None and (word == field.example or (isinstance(choices, list) and word in choices)):
                value = word
            value = [] if value == "" and field.kind == "list" else value
            if fits(value, field):
                field.default, field.default_quote = value, reading.clause.text
                field.source = "initial" if pattern is _INITIAL else "given"
                yield True


def _read_bounds(reading: Reading) -> Iterator[bool]:
    bounds: list[tuple[RuleKind, JsonValue, re.Match[str]]] = []
    for match in reading.find(_RANGE):
        low, high = (literal(group) for group in match.groups() if group)
        bounds += [("minimum", low, match), ("maximum", high, match)]
    for kind, pattern in _BOUNDS.items():
        for match in reading.find(pattern):
            value = reading.value(match) if match.lastindex else 0
            bounds.append((reading.direction(kind, value, match), value, match))
    for kind, value, match in bounds:
        if match.re.pattern != _RANGE and not reading.is_limit(match):
            continue
        if not re.match(_LENGTH, reading.text[match.end() :]):
            field = reading.subject(match, "integer", "number")
            yield bool(field and _leaves_room(field, kind, value)) and reading.add(field, kind, match, value)
        elif isinstance(value, int):
            length = value + {"above": 1, "below": -1}.get(kind, 0)
            limit: RuleKind = "shortest" if kind in ("minimum", "above") else "longest"
            yield reading.add(reading.subject(match, "text"), limit, match, length)
    for match in reading.find(_WHOLE):
        if field := reading.subject(match, "integer", "number"):
            field.kind = "integer"


def _leaves_room(field: Field, kind: RuleKind, value: Any) -> bool:
    """A bound that no value could meet, beside those that are known, is about something else."""
    limits: dict[str, Any] = {it: rule.value for it, rule in field.rules.items()} | {kind: value}
    low, high = limits.get("minimum", limits.get("above")), limits.get("maximum", limits.get("below"))
    return low is None or high is None or bool(low < high)


def _read_presence(reading: Reading) -> Iterator[bool]:
    optional = [field for match in reading.find(_OPTIONAL) for field in reading.subjects(match)]
    for field in optional:
        field.required = False
        field.rules.pop("required", None)
        yield True
    for match in reading.find(_REQUIRED):
        is_demand = re.match("requ|mand|oblig", match[0], re.I) or re.search(_DEMAND, reading.text, re.I)
        if is_demand or set(reading.clause.errors) - {404}:
            is_pair = sum(it.required and it.source == "given" for it in reading.fields.values()) == 2
            every = r"fields?|campos?|any|algun\w*" + "|both|amb[oa]s" * is_pair
            is_general = not reading.named and re.search(rf"\b(?:{every})\b", reading.text, re.I)
            for field in reading.fields.values() if is_general else reading.subjects(match):
                is_given = field.required and field.source == "given"
                if field not in optional and field.default is None and (is_given or not is_general):
                    yield reading.add(field, "required", match)


def _read_shapes(reading: Reading) -> Iterator[bool]:
    for match in reading.find(_UNIQUE):
        near = [(abs(start - match.start()), name) for start, _, name in reading.named]
        # The same two values together, as a room on a date, is another rule.
        if near and not re.search(
            r"\b(?:same|mism[oa]) \w+.{0,20} (?:same|mism[oa]|and \w+[,.]|y \w+[,.])", reading.text
        ):
            yield reading.add(reading.fields[min(near)[1]], "unique", match)
    for match in reading.find(r"(?:starts?|begins?|empezar|empieza|comenzar) (?:with|por|con) (\S+(?: (?:or|o) \S+)*)"):
        prefixes = [word.strip("\"',.;") for word in re.split(" or | o ", reading.original[slice(*match.span(1))])]
        if re.search(r"[\"':/]", match[1]):
            yield reading.add(reading.subject(match, "text"), "prefixes", match, list(prefixes))
    for name, pattern in _FORMATS.items():
        for match in reading.find(pattern):
            yield reading.add(reading.subject(match, "text"), "format", match, name)
