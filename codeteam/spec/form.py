"""The form that the tester fills in: examples, from which a program learns names and kinds. Any of it may be wrong."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, cast

from codeteam.spec.application import Field, Kind
from codeteam.spec.clauses import split_name
from codeteam.spec.stated_values import kind_of

Answers = Mapping[str, Mapping[str, Any]]
"""The tester's JSON for each question's subject."""

_MOST_FIELDS = 16


@dataclass(frozen=True)
class Form:
    """An example, as JSON."""

    subject: str  # a route, or a part of a command-line program
    parts: tuple[Literal["sent", "query", "answer", "uses", "options", "input", "record"], ...]
    names: tuple[str, ...] = ()  # of the query's parameters, of the options, or of a record's fields


@dataclass(frozen=True)
class Call:
    """An example of a request, as a curl command. Unlike a form, it can show that a route takes nothing."""

    subject: str  # the route
    words: str  # all that is shown of the description, or the model borrows the fields of other routes


@dataclass(frozen=True)
class Use:
    """An example of a subcommand, as it is typed."""

    subject: str  # the subcommand
    start: str  # what is typed before it


@dataclass(frozen=True)
class Choice:
    """Which routes a sentence that stands apart from them is about."""

    subject: str  # the sentence
    routes: tuple[tuple[str, str], ...]  # each with its own words


@dataclass(frozen=True)
class Visit:
    """What a person types and presses at a page."""

    sentence: str  # that gives the values; empty for the page's main use

    @property
    def subject(self) -> str:
        return f"the page: {self.sentence}".removesuffix(": ")


Question = Form | Call | Use | Choice | Visit


def fields_of(example: object, text: str) -> list[Field]:
    """Those of an example's keys that the text has, spelt as it spells them."""
    fields: dict[str, Field] = {}
    for key, value in list(example.items())[:_MOST_FIELDS] if isinstance(example, dict) else []:
        name, kind = spelling(str(key), text), kind_of(value)
        if name and kind and name not in ("id", "required", "optional"):
            is_reference = split_name(name)[-1] == "id" and isinstance(value, int)
            kind = "integer" if is_reference else kind
            if split_name(name)[-1] in ("date", "fecha") and isinstance(value, str):
                value = re.sub(r"(?<=\d)T\d\d:.*", "", value)  # a date has no time
            fields[name] = Field(name=name, kind=cast(Kind, kind), example=tame(value), required=True)
    return list(fields.values())


def spelling(name: str, text: str) -> str | None:
    """Names end up in code and in SQL, so only a plain identifier will do."""
    if not re.fullmatch(r"[^\W\d_]\w{0,39}", name) or not (parts := split_name(name)):
        return None
    if re.search(rf"(?<![\w/]){re.escape(name)}(?!\w)", text):
        return name
    written = [word for word in re.findall(r"(?<![\w/])[^\W\d_]\w*", text) if split_name(word) == parts]
    if written:
        return name if name.islower() and written[0].lower() == name else str(written[0])
    return name if re.search(rf"\b{' '.join(parts)}\b", text, re.I) else None


def tame(value: Any) -> Any:
    """Short, on one line, and with nothing that a scenario would take for a kept value."""
    if isinstance(value, list):
        return [tame(item) for item in value[:4]]
    if isinstance(value, dict):
        return {key: tame(item) for key, item in value.items()}
    if isinstance(value, str):
        return "".join(filter(str.isprintable, value.replace("{{", "")))[:80].strip() or "example"
    return value if abs(value or 0) < 1e12 else 1
