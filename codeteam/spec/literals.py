"""The numbers, messages and formats that an operation's sentences give, and that its code should therefore hold."""

import re

from codeteam.spec.application import Application, Operation
from codeteam.spec.clauses import Clause
from codeteam.spec.commands import exit_code_in

_QUOTED = re.compile(r"(\b(?:form|format|formato|forma|line is|l[ií]nea es)\W{1,3})?\"([^\"]+)\"", re.I)
_PLACEHOLDER = r"\b[A-Z]+\b|<[^<>]+>|\{[^{}]+\}|\d+(?:\.\d+)?"
_PRINTS = re.compile(r"\b(?:prints?|shows?|lists?|outputs?|imprim\w+|muestran?)\b", re.I)
_FAILS = re.compile(r"\b(?:if|when|unknown|exits?|error|si|salida)\b", re.I)
_UNKNOWN = re.compile(r"(?:not|n't) (?:exist|found)|unknown|no such|no exist|desconocid", re.I)
_DECIMALS = re.compile(r"\b(one|two|three|[1-4]|un|dos|tres) decimal", re.I)
_DIGITS = {"one": 1, "un": 1, "two": 2, "dos": 2, "three": 3, "tres": 3}


def literals_of(operation: Operation, application: Application) -> list[str]:
    if operation.kind == "list":
        return [field.name for field in operation.inputs]
    text = Clause(" ".join(operation.unread) or operation.quote).words
    handled = [rule.quote for field in operation.inputs for rule in field.rules.values() if rule.kind != "exists"]
    for sentence in filter(None, [*handled, application.source.missing_quote if application.source else ""]):
        text = text.replace(Clause(sentence).words, "")
    if operation.kind == "command":
        fixed = [piece.strip() for quoted in _QUOTED.finditer(text) for piece in _pieces(quoted)[::2]]
        return [piece for piece in fixed if re.search(r"\w{3}", piece)]
    numbers = re.findall(
        r"(?<![\w.,=-])\d{2,}(?![\w%-]|[.,]\d| ?(?:%|per ?cent|por ciento))", re.sub(r"\{.*?\}", "", text)
    )
    by_skeleton = [str(status) for status in Clause(text).statuses if status < 400 or status == 404]
    return list(dict.fromkeys(number for number in numbers if number not in by_skeleton))


def words_for_unit(operation: Operation) -> str:
    """Without what the skeleton sees to. Shown its route, a small model sends a request to it."""
    if operation.kind not in ("action", "function"):
        return operation.quote
    checked = [rule.quote for field in operation.inputs for rule in field.rules.values() if rule.kind != "exists"]
    sentences = [Clause(it) for it in re.split(r"(?<=\.) ", operation.quote)]
    done = [it for it in sentences if (it.statuses == [404] and operation.record) or (it.errors and it.text in checked)]
    words = " ".join(it.text for it in sentences if it.names_route or it not in done)
    return re.sub(r"`?\b(?:GET|POST|PUT|PATCH|DELETE) /[^\s,`]*?([\w-]+)(?=[\s,.:`]|$)`?", r'"\1"', words)


def printed_patterns(command: Operation, application: Application) -> list[str]:
    """For lines that the command prints when all goes well."""
    text = _when_all_is_well(command.quote)
    if not _PRINTS.search(text):
        return []
    if "format" in text and not _QUOTED.search(text):  # "in the same format"
        text += " ".join(_when_all_is_well(other.quote) for other in application.operations)
    shown = [_pieces(quoted) for quoted in _QUOTED.finditer(text)]
    lines = ["".join(r"\S.*" if index % 2 else re.escape(it) for index, it in enumerate(parts)) for parts in shown]
    patterns = [r"\S", *(f"^{line}$" for line in dict.fromkeys(lines))]
    if places := _DECIMALS.search(text):
        patterns.append(rf"\d\.\d{{{_count(places[1])}}}\b")
    return patterns


def printed_decimals(prose: str) -> range:
    """How many decimals a result may have. "With two" is exactly two, and "to two" at most two. Empty if not told."""
    for part in filter(_PRINTS.search, _parts(prose)):
        if stated := re.search(rf"\b(?:(with|con)|to|a) (?:exactly |exactamente )?{_DECIMALS.pattern}", part, re.I):
            is_exact = stated[1] and not re.search(r"\b[zc]ero(?:e?s)\b", prose)  # as in "no trailing zeros"
            return range(_count(stated[2]) if is_exact else 0, _count(stated[2]) + 1)
    return range(0)


def _count(word: str) -> int:
    return int(_DIGITS.get(word.lower(), word))


def refusal_of(command: Operation) -> tuple[list[str], int | None]:
    """The fixed words that the command prints when it fails, and its exit code."""
    text = ". ".join(part for part in _parts(command.quote) if _FAILS.search(part))
    said = [piece.strip() for quoted in _QUOTED.finditer(text) for piece in _pieces(quoted)[::2]]
    return [piece for piece in said if re.search(r"\w{3}", piece)], exit_code_in(text)


def about_the_unknown(command: Operation) -> str:
    """The sentences, if any, that have it fail for a record that is not there."""
    sentences = re.split(r"(?<=\.) ", command.quote)
    return " ".join(sentence for sentence in sentences if _FAILS.search(sentence) and _UNKNOWN.search(sentence))


def _parts(quote: str) -> list[str]:
    return re.findall(r"(?:\"[^\"]*\"|[^.;\"]|\.(?! ))+", quote)


def _when_all_is_well(quote: str) -> str:
    return ". ".join(part for part in _parts(quote) if not _FAILS.search(part))


def _pieces(quoted: re.Match[str]) -> list[str]:
    """Fixed text and values, in turn. In a format such as "name: total", a word in lower case is a value too."""
    words = r"|\b[a-záéíóúñ]+\b" if quoted[1] else ""
    return re.split(f"({_PLACEHOLDER}{words})", quoted[2])
