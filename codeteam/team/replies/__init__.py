"""Reading what small models really answer."""

import json
import re
from typing import Any

import json5


def without_reasoning(reply: str) -> str:
    """Reasoning may lack its opening tag. The same tags inside code are the code's own."""
    for closing in re.finditer("</think>", reply):
        before = reply[: closing.start()]
        in_code = len(re.findall(r"^\s*```", before, re.M)) % 2 or before.count("<file ") > before.count("</file>")
        if before.lstrip().startswith("<think>") or not (in_code or "<think>" in before or _is_quoted(before)):
            return reply[closing.end() :]
    return reply


def json_object(text: str) -> dict[str, Any] | None:
    """The object that a reply consists of, give or take a fence and some chatter."""
    if (start := text.find("{")) < 0:
        return None
    body = text[start : text.rfind("}") + 1]
    for parse in (lambda: json.loads(body, strict=False), lambda: json5.loads(body)):
        try:
            value = parse()
        except (ValueError, RecursionError):
            continue
        return value if isinstance(value, dict) else None
    return None


def _is_quoted(before: str) -> bool:
    return before.endswith(("'", '"'))
