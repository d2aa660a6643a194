"""JSON schemas that constrain replies. None has a `pattern` or a long `maxLength`: those crash Ollama."""

from typing import Any

Schema = dict[str, Any]


def text(length: int) -> Schema:
    return {"type": "string", "maxLength": length}


def one_of(values: list[str]) -> Schema:
    return {"type": "string", "enum": values}


def array(items: Schema, most: int, least: int = 0) -> Schema:
    return {"type": "array", "items": items, "minItems": least, "maxItems": most}


def record(fields: dict[str, Schema]) -> Schema:
    """Every field is required, which also fixes their order."""
    return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
