"""Whether a program's output is the one that an example shows."""

import json
import re
from datetime import UTC, datetime, timedelta

_UUID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.I)
_MOMENT = re.compile(r"\b(\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?")
_RESPONSE = re.compile(r"HTTP/[\d.]+ (\d{3})[^\n]*\n?(?:[\w-]+: [^\n]*\n?)*\n?(.*)", re.S)
_ELLIPSIS = "..."


def matches(expected: str, stdout: str, stderr: str = "") -> bool:
    """A terminal shows both streams, and the order between them is lost to us."""
    shown = [stdout, stdout + stderr, stderr + stdout] if stderr else [stdout]
    return any(_same(tidy(expected), tidy(actual)) for actual in shown)


def tidy(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n")


def _same(expected: str, actual: str) -> bool:
    if expected == actual:
        return True
    if (wanted := _RESPONSE.fullmatch(expected)) and (given := _RESPONSE.fullmatch(actual)):
        return wanted[1] == given[1] and (not wanted[2] or _same(wanted[2], given[2]))
    expected, actual = _without_volatile(expected, actual)
    try:
        return _same_json(json.loads(expected), json.loads(actual))
    except (ValueError, RecursionError):
        pass
    if "\t" in expected + actual:  # a terminal, or an editor, has turned tabs into spaces
        expected, actual = (re.sub(r"[ \t]+", " ", text) for text in (expected, actual))
    return _same_lines(expected.split("\n"), actual.split("\n"))


def _without_volatile(expected: str, actual: str) -> tuple[str, str]:
    """Random identifiers, and the time of the run, cannot be those of the example."""
    now = datetime.now(UTC)
    today = {(now + timedelta(days=days)).date().isoformat() for days in (-1, 0, 1)}
    if any(date in today for date in _MOMENT.findall(actual)):
        expected, actual = _MOMENT.sub("<time>", expected), _MOMENT.sub("<time>", actual)
    return _UUID.sub("<id>", expected), _UUID.sub("<id>", actual)


def _same_json(expected: object, actual: object, *, top: bool = True) -> bool:
    if isinstance(expected, dict) and isinstance(actual, dict):
        return expected.keys() == actual.keys() and all(_same_json(expected[k], actual[k], top=False) for k in expected)
    if isinstance(expected, list) and isinstance(actual, list):
        pairs = zip(expected, actual, strict=False)
        return len(expected) == len(actual) and all(_same_json(one, other, top=False) for one, other in pairs)
    if top:
        raise ValueError("a bare number is text: 5.0 is not the 5.00 that was asked for")
    return expected == _ELLIPSIS or (expected == actual and isinstance(expected, bool) == isinstance(actual, bool))


def _same_lines(expected: list[str], actual: list[str]) -> bool:
    """A line of three dots stands for any lines."""
    reached = {0}
    for line in expected:
        if line.strip() == _ELLIPSIS and reached:
            reached = set(range(min(reached), len(actual) + 1))
        else:
            reached = {index + 1 for index in reached if actual[index : index + 1] == [line]}
    return len(actual) in reached
