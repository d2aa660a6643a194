"""Whether a program's output is the one that an example shows."""

import json
import re
from datetime import UTC, datetime, timedelta

_UUID = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b", re.I)
_MOMENT = re.compile(r"\b(\d{4}-\d\d-\d\d)(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?")
_RESPONSE = re.compile(r"HTTP/[\d.]+ (\d{3})[^\n]*\n?(?:[\w-]+: [^\n]*\n?)*\n?(.*)", re.S)
_ELLIPSIS = "..."
_MASK = re.compile(r"\.\.\.|<[\w -]+>")  # in place of a generated value


def matches(expected: str, stdout: str, stderr: str = "", given: str = "") -> bool:
    """JSON may have a field that the example leaves out, unless it is one that the program was `given`."""
    # A terminal shows both streams, and the order between them is lost to us.
    shown = [stdout, stdout + stderr, stderr + stdout] if stderr else [stdout]
    return any(_same(tidy(expected), tidy(actual), given) for actual in shown)


def tidy(text: str) -> str:
    return "\n".join(line.rstrip() for line in text.splitlines()).strip("\n")


def _same(expected: str, actual: str, given: str) -> bool:
    if expected == actual:
        return True
    if (wanted := _RESPONSE.fullmatch(expected)) and (answer := _RESPONSE.fullmatch(actual)):
        return wanted[1] == answer[1] and (not wanted[2] or _same(wanted[2], answer[2], given))
    expected, actual = _without_volatile(expected, actual)
    try:
        quoted = re.sub(rf"(?<=[:,\[]) *({_MASK.pattern})(?=\s*[,}}\]])", r'"\1"', expected)
        return _same_json(json.loads(quoted), json.loads(actual), given)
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


def _same_json(expected: object, actual: object, given: str, *, top: bool = True) -> bool:
    if isinstance(expected, dict) and isinstance(actual, dict):
        is_echoed = any(f'"{key}"' in given for key in actual.keys() - expected.keys()) or (actual and not expected)
        has_all = all(key in actual and _same_json(it, actual[key], given, top=False) for key, it in expected.items())
        return has_all and not is_echoed
    if isinstance(expected, list) and isinstance(actual, list):
        pairs = zip(expected, actual, strict=False)
        return len(expected) == len(actual) and all(_same_json(one, other, given, top=False) for one, other in pairs)
    if top:
        raise ValueError("a bare number is text: 5.0 is not the 5.00 that was asked for")
    is_masked = isinstance(expected, str) and _MASK.fullmatch(expected)
    return bool(is_masked) or (expected == actual and isinstance(expected, bool) == isinstance(actual, bool))


def _same_line(expected: str, actual: str) -> bool:
    """A mask in the middle of a line stands for one word. Markup is no mask."""
    parts = [expected] if "</" in expected else re.split(r"(?<=[ #=:])<[\w -]+>", expected)
    return expected == actual or bool(re.fullmatch(r"\S+".join(map(re.escape, parts[:6])), actual[:2000]))


def _same_lines(expected: list[str], actual: list[str]) -> bool:
    """A line of three dots stands for any lines."""
    reached = {0}
    for line in expected:
        if line.strip() == _ELLIPSIS and reached:
            reached = set(range(min(reached), len(actual) + 1))
        else:
            reached = {index + 1 for index in reached if index < len(actual) and _same_line(line, actual[index])}
    return len(actual) in reached
