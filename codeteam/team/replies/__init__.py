"""Reading what small models really answer."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import json5

from codeteam.team.replies.markers import after_reasoning, without_turn_marks


def without_reasoning(reply: str) -> str:
    """The answer alone: after any reasoning, and up to the end of the model's turn."""
    return without_turn_marks(after_reasoning(reply))


def json_object(text: str) -> dict[str, Any] | None:
    """The object that a reply consists of, give or take a fence and some chatter."""
    if (start := text.find("{")) < 0:
        return None
    body = text[start : text.rfind("}") + 1]
    parsers: list[Callable[[str], Any]] = [partial(json.loads, strict=False), json5.loads, _escaped_twice]
    for parse in parsers:
        try:
            value = _storable(parse(body))
        except (ValueError, RecursionError):
            continue
        return value if isinstance(value, dict) else None
    return None


def by_number(value: Any) -> dict[int, Any]:
    """The fields of what should be an object, by the number that each key starts with."""
    fields = value if isinstance(value, dict) else {}
    return {int(it[1]): field for key, field in fields.items() if (it := re.match(r"\W*(\d{1,5})", key))}


def strings_in(value: Any) -> list[str]:
    """The distinct texts of what should be a list of them."""
    items = value if isinstance(value, list) else [value]
    texts = (str(item).strip() for item in items if isinstance(item, str | int | float))
    return list(dict.fromkeys(filter(None, texts)))


def _storable(value: Any) -> Any:
    """JSON can spell a NUL or half a character, which no command line or checkpoint can hold."""
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_storable(item) for item in value]
    return re.sub("[\0\ud800-\udfff]", "\ufffd", value) if isinstance(value, str) else value


def _escaped_twice(body: str) -> Any:
    return json.loads(json.loads(f'"{body}"', strict=False), strict=False)
