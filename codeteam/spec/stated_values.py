"""A value as a sentence states it, such as `"open"`, `3` or `falso`, and whether it suits a field."""

import json
import re

from pydantic import JsonValue

from codeteam.spec.application import Field
from codeteam.spec.clauses import unaccented

QUOTED = r"\"[^\"]*\"|(?<!\w)'[^']*'(?!\w)"
VALUE = rf"({QUOTED}|-?\d+(?:\.\d+)?|\[\]|[a-z_]+)"
_WORDS: dict[str, JsonValue] = {
    **{"true": True, "verdadero": True, "false": False, "falso": False},
    **{"zero": 0, "cero": 0, "empty": "", "vacio": "", "vacia": ""},
}


def literal(word: str) -> JsonValue:
    """None for a bare word that is no value."""
    if word[:1] in "\"'":
        return word[1:-1]
    try:
        return _WORDS[plain] if (plain := unaccented(word).lower()) in _WORDS else json.loads(word)
    except ValueError:
        return None


def kind_of(value: JsonValue) -> str | None:
    return {bool: "boolean", int: "number", float: "number", str: "text", list: "list", dict: "object"}.get(type(value))


def fits(value: JsonValue, field: Field) -> bool:
    return kind_of(value) == field.kind.replace("integer", "number")


def starting_value(words: str, field: Field) -> JsonValue:
    """From what is said of a new record, such as `status "open"` or `hits at 0`."""
    stated = re.search(
        rf"\b{re.escape(field.name)},? (?:at |of |as |a |en )?({QUOTED}|\d+|true|false)(?! ?[-.]?\d| \w+ \d)", words
    )
    return value if stated and (value := literal(stated[1])) == field.example and fits(value, field) else None
