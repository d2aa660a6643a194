"""Takes out of a tester's step what it expects although the description leaves that to the coder."""

import re
from collections.abc import Sequence
from typing import Any

from codeteam.scenario import Action
from codeteam.spec import Spec
from codeteam.team.prompting import as_json, as_line
from codeteam.team.schemas import TYPE_NAMES


def without_inventions(spec: Spec, entry: dict[str, Any], before: Sequence[Action]) -> dict[str, Any]:
    """Those are the names of fields and headers, and the words of an error, a log or a greeting.

    `before` are the steps so far.
    """
    text = " ".join([spec.text, *spec.assumptions, *map(as_line, spec.interface)]).casefold()
    own = [entry.get(key) for key in ("method", "path", "request", "send", "arguments", "start_with_arguments")]
    sent = as_json([own, *([it.request, it.send, it.run, it.files] for it in before)])
    variable_parts = "|".join([r"\d+", *(rf"\b{word}\b" for word in re.findall(r"\w+", sent))])

    def is_given(value: Any) -> bool:
        if isinstance(value, dict | list):
            return all(map(is_given, [*value, *value.values()] if isinstance(value, dict) else value))
        pieces = re.split(variable_parts, value) if isinstance(value, str) else []
        return all(re.sub(r"^\W+|\W+$", "", piece).casefold() in text for piece in pieces)

    is_refusal = entry.get("status", 200) >= 400 or entry.get("exit_code", 0) != 0
    worded = ["logs", "before_any_new_file", *["contains", "prints"] * is_refusal]
    entry = {key: it for key, it in entry.items() if key not in worded or is_given(it)}
    if headers := entry.get("answer_headers"):
        entry["answer_headers"] = {name: it for name, it in headers.items() if name.casefold() in text or is_given(it)}
    if is_refusal and isinstance(expected := entry.get("expect"), dict):
        entry["expect"] = {key: it if is_given(it) else {} for key, it in expected.items()}
    return entry | {"expect": _with_known_fields(entry.get("expect", {}), f"{text} {sent.casefold()} _id")}


def _with_known_fields(value: Any, known: str) -> Any:
    if isinstance(value, dict):
        return {key: _with_known_fields(it, known) for key, it in value.items() if key.casefold() in known}
    return [_with_known_fields(it, known) for it in value] if isinstance(value, list) else value


def without_placeholders(value: Any, keys: list[str], sent: str) -> Any:
    """A field that holds a type's name or {}, or an id that is only a word, may hold anything, and joins `keys`."""
    if not isinstance(value, dict):
        return [without_placeholders(it, keys, sent) for it in value] if isinstance(value, list) else value
    ids = [it for it in ("id", "_id") if re.fullmatch(r"[^\d{]+", word := str(value.get(it, ""))) and word not in sent]
    free = [key for key, item in value.items() if item in (*TYPE_NAMES, {}) or key in ids]
    keys += [key for key in free if key not in keys]
    return {key: without_placeholders(item, keys, sent) for key, item in value.items() if key not in free}
