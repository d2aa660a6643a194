"""Whether an answer is the one that a scenario's step asks for."""

import json
import math
import re
from collections.abc import Iterator
from typing import Any

import regex

from codeteam.errors import SetupError
from codeteam.sandbox import Outcome, Response
from codeteam.scenario import Action

_PATTERN_SECONDS = 2


def mismatch(action: Action, text: str, outcome: Outcome | None = None, response: Response | None = None) -> str | None:
    """How it differs, if it does."""
    if outcome and (fault := _wrong_ending(action, outcome)):
        return fault
    if response and (fault := _wrong_head(action, response)):
        return fault
    if action.output is not None and not is_same_output(text, action.output):
        return f"Expected {action.output!r}, got {clip(text)!r}"
    value = parsed(text)
    # A server may escape accents and slashes.
    plain = text if value is None else f"{as_json(value)}\n{text}"
    if absent := [part for part in [*action.contains, *action.in_order] if part not in plain]:
        return f"Expected to find {absent[0]!r} in {clip(text)!r}"
    if unseen := [part for part in action.see if not is_seen(part, text)]:
        return f"Expected to see {unseen[0]!r}, but it shows {clip(' '.join(text.split()))!r}"
    if present := [part for part in action.lacks if part in plain]:
        return f"Expected not to find {present[0]!r} in {clip(text)!r}"
    if action.in_order != sorted(action.in_order, key=plain.index):
        return f"Expected {', then '.join(map(repr, action.in_order))}, got {clip(text)!r}"
    if unmatched := [pattern for pattern in action.matches if not _is_found(pattern, text)]:
        return f"Expected a line like {unmatched[0]!r} in {clip(text)!r}"
    if action.json_ is not None and not fits(value, action.json_):
        return f"Expected the answer to have {as_json(action.json_)}, got {clip(text)!r}"
    if lacking := [it for it in action.holds if not any(fits(inner, it) for inner in objects_in(value))]:
        return f"Expected the answer to have {as_json(lacking[0])}, got {clip(text)!r}"
    if unwanted := [it for it in action.absent if any(fits(inner, it) for inner in objects_in(value))]:
        return f"Expected no {as_json(unwanted[0])}, got {clip(text)!r}"
    listed = [inner for inner in objects_in(value) if any(fits(inner, row) for row in action.rows)]
    if not fits(listed, action.rows):
        return f"Expected {as_json(action.rows)} in that order, got {clip(text)!r}"
    if unset := [key for key in [*action.keys, *action.keep.values()] if key and find_value(value, key) is None]:
        return f"Expected the answer to have the field {unset[0]!r}, got {clip(text)!r}"
    return None


def parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def find_value(value: Any, key: str) -> Any:
    """The outermost one under this key, or under one of "a|b"."""
    found = (inner.get(name) for inner in objects_in(value) for name in key.split("|"))
    return next((it for it in found if it is not None), None)


def clip(text: str) -> str:
    """Both ends, since Python gives the cause last and Node first. The cuts fall between words, never in a path."""
    text = text.strip()
    if len(text) <= 700:
        return text
    head, tail = re.sub(r"\S*/\S*$", "", text[:350]), re.sub(r"^\S*/\S*", "", text[-350:])
    return f"{head} […] {tail}"


def _is_found(pattern: str, text: str) -> bool:
    try:
        return bool(regex.search(pattern, text, regex.M, timeout=_PATTERN_SECONDS))
    except TimeoutError:
        raise SetupError(f"The pattern {pattern!r} in `matches` takes too long. Write a simpler one.") from None


def is_seen(wanted: str, text: str) -> bool:
    """A number may have further zeros, either decimal mark, and marks between its thousands."""
    if number := re.fullmatch(r"(-?\d+)(?:[.,](\d+))?", wanted):
        is_grouped = re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", wanted)  # or else it has three decimals
        if is_grouped and is_seen(re.sub("[.,]", "", wanted), text):
            return True
        whole = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", lambda _: "[,. ]?", number[1])
        fraction = rf"[.,]{number[2]}0*" if number[2] else r"(?:[.,]0{1,2})?"
        return bool(re.search(rf"(?<!\d)(?<!\d[.,])(?<!(?<!\w)-){whole}{fraction}(?![.,]?\d)", text))
    if number := re.fullmatch(r"(-?\d{1,3}(?:([.,])\d{3})+)((?!\2)[.,]\d+)?", wanted):
        return is_seen(re.sub("[.,]", "", number[1]) + (number[3] or ""), text)
    # Text that runs on from one element to the next, such as a row and its button, has no space between.
    words = r"\s+".join(map(re.escape, wanted.split()))
    return bool(re.search(rf"(?<![a-zA-Z])(?i:{words})(?![a-z])|(?<=[a-z])(?=[A-Z]){words}(?![a-z])", text))


def _wrong_ending(action: Action, outcome: Outcome) -> str | None:
    if outcome.ended_by != "exit":
        return f"It {outcome.breach}."
    if action.allows_exit_code(outcome.exit_code):
        return None
    wanted = "" if action.exit_code == 0 else f", where it must be {action.exit_code}"
    return f"Exit code {outcome.exit_code}{wanted}. {clip(outcome.output)}".strip()


def _wrong_head(action: Action, response: Response) -> str | None:
    if response.error:
        return f"No answer: {response.error}."
    if response.status not in action.statuses:
        wanted = "below 500" if action.status == "any" else " or ".join(map(str, action.statuses))
        return f"Expected status {wanted}, got {response.status}: {clip(response.body)}"
    for name, part in action.answer_headers.items():
        if part not in (given := response.headers.get(name.lower(), "")):
            return f"Expected {part!r} in the header {name}, got {given!r}"
    return None


def objects_in(value: Any) -> Iterator[dict[str, Any]]:
    waiting = [value]
    for item in waiting:
        if isinstance(item, dict):
            yield item
        waiting += item.values() if isinstance(item, dict) else item if isinstance(item, list) else []


def fits(actual: object, expected: object) -> bool:
    """An object may have further fields; all else is equal."""
    if isinstance(expected, dict):
        return isinstance(actual, dict) and all(fits(actual.get(key), value) for key, value in expected.items())
    if isinstance(expected, list):
        return isinstance(actual, list) and len(actual) == len(expected) and all(map(fits, actual, expected))
    if isinstance(expected, float) and isinstance(actual, float):
        return math.isclose(actual, expected, rel_tol=1e-9)
    return actual == expected and isinstance(actual, bool) == isinstance(expected, bool)


def as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def is_same_output(text: str, wanted: str) -> bool:
    return _lines(text) == _lines(wanted)


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.strip().splitlines()]
