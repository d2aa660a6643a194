"""Reading what small models really answer."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import json5


def without_reasoning(reply: str) -> str:
    """Reasoning may lack its opening tag. The same tags inside code are the code's own."""
    for closing in re.finditer("</think>", reply):
        before = reply[: closing.start()]
        in_code = len(re.findall(r"^\s*```", before, re.M)) % 2 or before.count("<file ") > before.count("</file>")
        if before.lstrip().startswith("<think>") or not (in_code or "<think>" in before or _is_quoted(before)):
            return reply[closing.end() :]
    return "" if reply.lstrip().startswith("<think>") else reply


def json_object(text: str) -> dict[str, Any] | None:
    """The object that a reply consists of, give or take a fence and some chatter."""
    if (start := text.find("{")) < 0:
        return None
    body = text[start : text.rfind("}") + 1]
    parsers: list[Callable[[str], Any]] = [partial(json.loads, strict=False), json5.loads]
    for parse in parsers:
        try:
            value = parse(body)
        except (ValueError, RecursionError):
            continue
        return value if isinstance(value, dict) else None
    return None


def _is_quoted(before: str) -> bool:
    return before.endswith(("'", '"'))
