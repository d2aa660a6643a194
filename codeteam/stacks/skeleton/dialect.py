"""What a skeleton needs to know of a language: how it spells things, and how its files are taken apart and joined."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from codeteam.spec import Spec
from codeteam.spec.clauses import split_name

# The skeletons' own variables, and words that some language reserves.
_TAKEN = (
    "and app args async await body break case catch class const continue data def default del delete do else enum err"
    " error export fields finally for from func function global go if import in input interface is json lambda let list"
    " map new next not options or package pass query r raise range req request res return router select store string"
    " struct switch this time try type var w while with yield"
)


@dataclass(frozen=True)
class Definition:
    """A statement at the top of a file."""

    name: str  # empty where it defines nothing
    code: str
    uses: frozenset[str]
    is_import: bool = False


def wanted_names(parsed: Mapping[str, list[Definition]]) -> dict[str, dict[str, str | None]]:
    """For each file, the names that it uses and lacks, in order, each with the file that defines it, if any does."""
    homes = {it.name: path for path, definitions in parsed.items() for it in definitions if it.name}
    wanted = {}
    for path, definitions in parsed.items():
        names = {name for it in definitions for name in it.uses} - {it.name for it in definitions}
        wanted[path] = {name: homes.get(name) for name in sorted(names)}
    return wanted


class Dialect(ABC):
    """A folder `stacks/<language>/skeleton/` has one, beside a template for each framework."""

    suffix: ClassVar[str]
    default_files: ClassVar[Mapping[str, str]]  # by role, where the description names none
    stops: ClassVar[tuple[str, ...]]  # what opens a demonstration after a unit
    has_modules: ClassVar[bool] = True  # or else all files share their names

    def __init__(self, spec: Spec, entry: str) -> None:
        self.spec = spec
        self.entry = entry

    @classmethod
    @abstractmethod
    def definitions(cls, source: str) -> list[Definition]: ...

    @abstractmethod
    def link(self, files: dict[str, str]) -> dict[str, str]:
        """Gives each file the imports, and the exports, that the files need of one another."""

    @classmethod
    def with_imports(cls, source: str, imports: list[str]) -> str:
        return "".join(f"{line}\n" for line in imports) + source

    @classmethod
    def as_file(cls, code: str) -> str:
        return code

    @classmethod
    def tidy(cls, source: str) -> str:
        return source

    @property
    @abstractmethod
    def start(self) -> str:
        """The command that runs a command-line program."""

    def quick_start(self, folder: Path) -> tuple[list[str], str]:
        """For running it many times: a command that builds it into the folder, if need be, and one that starts it."""
        return [], self.start

    def name(self, *words: str) -> str:
        parts = [part for word in words for part in split_name(word)]
        if " ".join(parts) in _TAKEN.split() or not parts or parts[0][0].isdigit():
            parts.insert(0, "the")
        return self.joined(parts)

    def joined(self, parts: list[str]) -> str:
        return parts[0] + "".join(part.capitalize() for part in parts[1:])

    def type_name(self, *words: str) -> str:
        return "".join("ID" if part == "id" else part.capitalize() for word in words for part in split_name(word))

    def literal(self, value: object) -> str:
        return json.dumps(value, ensure_ascii=False)
