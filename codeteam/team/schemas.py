"""JSON schemas that constrain replies. None has a `pattern` or a long `maxLength`: those crash Ollama."""

from collections.abc import Iterable, Mapping
from typing import Any

Schema = dict[str, Any]

BOOLEAN: Schema = {"type": "boolean"}
INTEGER: Schema = {"type": "integer"}
TYPE_NAMES = ("string", "number", "integer", "boolean")  # which a small model gives in place of a value
STRING: Schema = {"type": "string"}
OBJECT: Schema = {"type": "object"}


def text(length: int) -> Schema:
    return {"type": "string", "maxLength": length}


def one_of(values: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(values)}


def either(*schemas: Schema) -> Schema:
    return {"anyOf": list(schemas)}


def array(items: Schema, most: int, least: int = 0) -> Schema:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def table(values: Schema) -> Schema:
    return {"type": "object", "additionalProperties": values}


def record(fields: Mapping[str, Schema], optional: Iterable[str] = ()) -> Schema:
    """A server's grammar has the required fields first, each group in this order."""
    required = [name for name in fields if name not in set(optional)]
    return {"type": "object", "properties": dict(fields), "required": required, "additionalProperties": False}
