"""A description as clauses, each with the routes that it speaks of."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from codeteam.spec.endpoints import Endpoint, find_endpoints

_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!ej\.)\s+(?=[^\s}\]])")
_ROUTE = re.compile(r"\b(?:GET|POST|PUT|PATCH|DELETE)\W{1,3}/[^\s`]*")
_BULLET = re.compile(r"\s*(?:[-*•]|\d+[.)])\s+")
_NEW_LINE = re.compile(r"\n(?![ \t]*[a-záéíóú(])(?!(?<=[a-záéíóú,]\n)[ \t]*[\"“])|(?<=[.:])\n")
_STATUS = re.compile(r"(?<![\w.,/-])(20[0-4]|30[12378]|40[0-59]|41[0-5]|42[239])(?![\w%]|[.,]\d)")
_MEASURED = re.compile(
    r"(?:most|least|than|to|over|under|above|below|between|exceed\w*|m[aá]ximo|m[ií]nimo|hasta|entre|que) $", re.I
)
_UNIT = re.compile(r" (?:char|carac|letter|letra|word|palabra|cent|gram|point|punto|euro|dollar|per\b|por\b)", re.I)
# A sentence that opens like this speaks of the whole, and no longer of the route before it.
_GENERAL = re.compile(
    r"(?:any|all|every(?:thing)?|errors?|todos?|todas?|cualquier|los errores)\b|.*\beverywhere\b", re.I
)


@dataclass(frozen=True)
class Clause:
    text: str
    routes: tuple[str, ...] = ()  # named in it, or just before it in its paragraph
    paragraph: int = 0

    @property
    def words(self) -> str:
        """Without the routes, whose segments would pass for fields."""
        return _ROUTE.sub(" ", self.text).replace("`", "")

    @property
    def names_route(self) -> bool:
        return bool(_ROUTE.search(self.text))

    @property
    def with_values_quoted(self) -> str:
        """A word in backticks is as good as one in quotes."""
        return Clause(re.sub(r"`(?!true`|false`)([^\W\d][\w-]*)`", r'"\1"', self.text)).words

    @property
    def statuses(self) -> list[int]:
        return [status for _, status in find_statuses(self.words)]

    @property
    def errors(self) -> list[int]:
        return [status for status in self.statuses if status >= 400]


def find_statuses(text: str) -> list[tuple[int, int]]:
    """Each with its position. In "at most 200 characters" there is none."""
    return [
        (match.start(), int(match[1]))
        for match in _STATUS.finditer(text)
        if not _MEASURED.search(text[: match.start()]) and not _UNIT.match(text, match.end())
    ]


def route_name(endpoint: Endpoint) -> str:
    return f"{(*endpoint.methods, 'GET')[0]} {endpoint.path}"


def split_clauses(prose: str, endpoints: Sequence[Endpoint] = ()) -> list[Clause]:
    known = {
        _shape(route_name(endpoint).replace(f" {base}", " ", 1)): route_name(endpoint)
        for endpoint in endpoints
        for base in ("", endpoint.base)
    }
    clauses: list[Clause] = []
    for number, paragraph in enumerate(re.split(r"\n\s*\n", prose)):
        topic: tuple[str, ...] = ()
        depth = 0
        for line in _NEW_LINE.split(paragraph):
            indent = len(line) - len(line.lstrip())
            if indent <= depth and (_BULLET.match(line) or line.rstrip().endswith(":")):
                topic = ()
            line = _BULLET.sub("", line, count=1) if _BULLET.match(line) else line
            line = re.sub(r"(`[^`\n]*`)|\s+", lambda it: it[1] or " ", line).strip()  # a command keeps its spaces
            for text in (piece for sentence in _SENTENCE_END.split(line) for piece in _by_route(sentence)):
                shapes = (_shape(route_name(endpoint)) for endpoint in find_endpoints(text))
                if named := tuple(known[shape] for shape in shapes if shape in known):
                    topic, depth = named, indent
                elif _GENERAL.match(text):
                    topic = ()
                if text:
                    clauses.append(Clause(text, topic, number))
    return clauses


def mentions(text: str, names: Iterable[str]) -> list[tuple[int, int, str]]:
    """Where the text names these, in order. `weightKg` may be called "weight", and `titulo` "título"."""
    plain = unaccented(text)
    found: dict[int, tuple[int, int, str]] = {}
    names = list(names)
    for name in sorted(names, key=len):
        parts = split_name(name)
        forms = [r"[ _-]?".join(map(re.escape, parts))]
        if parts[1:] and parts[-1] != "id" and sum(split_name(other)[:1] == parts[:1] for other in names) == 1:
            forms.append(re.escape(parts[0]) if len(parts[0]) > 3 else "(?!)")
        for match in re.finditer(rf"(?<![\w/-])(?:{'|'.join(forms)})(?:e?s)?(?![\w-])", plain, re.I):
            found[match.start()] = (match.start(), match.end(), name)
    return sorted(found.values())


def split_name(name: str) -> list[str]:
    return re.findall(r"[a-z0-9]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unaccented(name)).lower())


def unaccented(text: str) -> str:
    """Of the same length, so that positions hold."""
    return "".join(unicodedata.normalize("NFD", letter)[0] for letter in text)


def singular(name: str) -> str:
    for ending, stem in (("ies$", "y"), ("(ss|x|ch|sh)es$", r"\1"), ("(ion|or|dad|al)es$", r"\1"), ("(?<!s)s$", "")):
        if re.search(ending, name) and not re.search("(?:mov|cook)ies$|(?:sc|st|^s)[ao][lr]es$", name):
            return re.sub(ending, stem, name)
    return name.removesuffix("s")


def _by_route(sentence: str) -> list[str]:
    """Splits before a further route, unless the routes are only listed together."""
    pieces, start, end = [], 0, None
    for route in _ROUTE.finditer(sentence):
        if end is not None and len(sentence[end : route.start()].split()) > 1:
            cut = route.start() - len(_lead_in(sentence[end : route.start()]))
            pieces.append(sentence[start:cut].strip())
            start = cut
        end = route.end()
    return [*pieces, sentence[start:].strip()]


def _lead_in(between: str) -> str:
    """The last of the words between two routes, where they bring in the second: "…, and log in at"."""
    for pause in (r"; |, (?=and |y )", ", "):
        words = re.split(pause, between)
        if words[1:] and len(words[-1].split()) <= 8 and not find_statuses(words[-1]):
            return words[-1] if re.search(r"(?:\b(?:at|with|via|and|en|con|y) |\(|^)`?$", words[-1]) else ""
    return ""


def _shape(route: str) -> str:
    return re.sub(r"\{\w+\}", "{}", route)
