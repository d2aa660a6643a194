"""A project's symbols, and the parts of its code that have most in common with a text."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from codeteam.check import is_test, parts_of
from codeteam.spec.acceptance import FILE
from codeteam.spec.languages import language_of
from codeteam.stacks.parts import Part, lines_of
from codeteam.team.prompting import count_tokens

T = TypeVar("T")

_SHORT_LINES = 60  # of a file that is edited whole
_MOST_PARSED = 40  # files
_LONGEST_FILE = 400_000  # characters. A longer one is generated
_LEAST_MAPPED = 8  # lines
_MOST_RELATED = 2
_STEM = 6  # letters, so that two forms of a word meet in any language


@dataclass(frozen=True)
class Place:
    path: str
    part: Part
    text: str
    heading: str = ""  # the line that opens its class

    @property
    def name(self) -> str:
        return f"{self.path}: {self.part.label}"

    @property
    def is_on_the_map(self) -> bool:
        """A function, a table, or a stretch of a function too long to be one part."""
        is_long = self.part.end - self.part.start >= _LEAST_MAPPED and not self.part.statements[0].is_import
        return self.part.is_function or is_long

    @property
    def is_import_or_export(self) -> bool:
        return any(it.is_import or it.name == "module.exports" for it in self.part.statements)

    @cached_property
    def defines(self) -> set[str]:
        is_local = self.part.owners and not self.part.is_function
        return {it.name for it in self.part.statements if it.name.isidentifier() and not (it.is_import or is_local)}


def is_short(source: str) -> bool:
    return source.count("\n") <= _SHORT_LINES


def places_in(path: str, source: str) -> list[Place]:
    lines = lines_of(source)

    def heading(part: Part) -> str:
        classes = (it for it in part.owners[:1] if it.name[:1].isupper())
        return next((line for it in classes for line in lines[it.start : it.end] if it.name in line), "")

    return [Place(path, part, part.text(lines), heading(part)) for part in parts_of(path, source)]


class Outline:
    """`about` is the text that files and places are ranked by."""

    def __init__(self, texts: Mapping[str, str], about: str) -> None:
        texts = {path: text for path, text in texts.items() if path != FILE and len(text) < _LONGEST_FILE}
        scores = dict(zip(texts, _scores([f"{path} {text}" for path, text in texts.items()], about), strict=True))
        self.texts, self._about = texts, about
        self.paths = sorted(texts, key=lambda it: (it not in about, not language_of(it), is_test(it), -scores[it]))
        tests = [it for it in self.paths if is_test(it)][:5]
        parsed = [it for it in dict.fromkeys([*self.paths[:_MOST_PARSED], *tests]) if language_of(it) or it in about]
        self.places = [place for path in parsed for place in places_in(path, texts[path])]

    def listing(self, room: int) -> dict[str, list[str]]:
        """Each file with its functions and classes. Half of the room is for names, of the closest files first."""
        listing: dict[str, list[str]] = {}
        for path in within(self.paths, [count_tokens(it) + 2 for it in self.paths], room // 2):
            listing[path], room = [], room - count_tokens(path) - 2
        named = [it for it in self.ranked() if it.is_on_the_map and it.path in listing and not is_test(it.path)]
        kept = {it.name for it in within(named, [count_tokens(it.part.label) + 1 for it in named], room)}
        for place in (it for it in self.places if it.name in kept):
            listing[place.path].append(place.part.label)
        return dict(sorted(listing.items()))

    def ranked(self, places: Iterable[Place] | None = None) -> list[Place]:
        places = list(self.places if places is None else places)
        scores = _scores([f"{it.name} {it.part.label} {it.text}" for it in places], self._about)
        names = set(re.findall(r"\w+", self._about))
        bonus = [(1 + bool(it.defines & names)) * (1 + (it.path in self._about) / 2) for it in places]
        return [places[at] for at in sorted(range(len(places)), key=lambda at: -scores[at] * bonus[at])]

    def closest(self, room: int, first: Sequence[Place] = (), *, tests: bool = False) -> list[Place]:
        """Of the code, or else of the tests. The best few bring along what they call."""
        ranked = [*first, *self.ranked(it for it in self.places if is_test(it.path) == tests)]
        best = [it for one in ranked[:3] for it in (one, *self.used_by([one])[: 4 if tests else 2])]
        return self.fitted([*best, *ranked[3:]], room)

    def used_by(self, users: Sequence[Place]) -> list[Place]:
        names = {name for it in users for name in re.findall(r"\w+", it.text)}
        own, has_tests = {it.name for it in users}, any(is_test(it.path) for it in users)
        used = (it for it in self.places if it.defines & names and it.name not in own)
        return self.ranked(it for it in used if is_test(it.path) == has_tests)

    def needed_for(self, targets: Sequence[Place]) -> list[Place]:
        """What an edit of these may use: what they use now, the fields of the classes spoken of, and related code."""
        words, is_of_tests = set(_words(self._about)), any(is_test(it.path) for it in targets)
        others = self.ranked(it for it in self.places if is_test(it.path) == is_of_tests and it not in targets)
        fields = (it for it in others if it.heading and not it.part.is_function)
        fields = (it for it in fields if words.issuperset(_words(it.part.owners[0].name)))
        related = [it for it in others if it.part.is_function][: _MOST_RELATED * (not is_of_tests)]
        return [*self.used_by(targets), *fields, *related]

    def users_of(self, used: Sequence[Place]) -> list[Place]:
        """In the program's own code."""
        names, own = {name for it in used for name in it.defines}, {it.name for it in used}
        others = (it for it in self.places if it.name not in own and not is_test(it.path))
        return self.ranked(it for it in others if names.intersection(re.findall(r"\w+", it.text)))

    def at(self, path: str | None, line: int | None) -> list[Place]:
        return [it for it in self.places if it.path == path and line and it.part.start < line <= it.part.end]

    @staticmethod
    def fitted(places: Sequence[Place], room: int) -> list[Place]:
        unique = list({it.name: it for it in places}.values())
        kept = within(unique, [count_tokens(it.text) + 12 for it in unique], room)
        return sorted(kept, key=lambda it: (it.path, it.part.start))


def by_file(places: Iterable[Place]) -> dict[str, str]:
    texts: dict[str, list[str]] = {}
    for place in places:
        parts = texts.setdefault(place.path, [])
        parts += [place.heading] * bool(place.heading and place.heading not in parts) + [place.text]
    return {path: "\n\n".join(parts) for path, parts in texts.items()}


def within(items: Sequence[T], sizes: Sequence[int], room: int) -> list[T]:
    """In their order, passing over each that no longer fits."""
    kept = []
    for item, size in zip(items, sizes, strict=True):
        if size <= room:
            kept.append(item)
            room -= size
    return kept


def _scores(texts: Sequence[str], about: str) -> list[float]:
    """BM25: a word counts for more the rarer it is in this project."""
    counts, wanted = [Counter(_words(text)) for text in texts], set(_words(about))
    spread = Counter(word for count in counts for word in wanted & count.keys())
    usual = sum(count.total() for count in counts) / max(1, len(counts)) or 1
    return [
        sum(
            math.log(1 + len(texts) / spread[word]) * count[word] / (count[word] + 0.6 + 0.6 * count.total() / usual)
            for word in sorted(wanted & count.keys())
        )
        for count in counts
    ]


def _words(text: str) -> list[str]:
    return [it.lower()[:_STEM] for it in re.findall(r"[A-Z]{2,}(?![a-z])|[^\W\d_][^\W\d_A-Z]{2,}|\d{2,}", text)]
