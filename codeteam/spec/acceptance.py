"""acceptance.toml: a project's scenarios, for people to read, edit and run again. docs/verified.md has the format."""

import tomllib
from bisect import bisect_left
from collections.abc import Sequence
from typing import Any

import tomlkit
from pydantic import BaseModel, Field, ValidationError

from codeteam.errors import SetupError
from codeteam.scenario import Action, Example, Scenario

FILE = "acceptance.toml"
VERSION = 2  # which adds the keys `start`, `files` and `logs`, and `fresh` in an example
MAX_BYTES = 1024 * 1024

_HEADING = "What this project was asked to do. Each table is a scenario; `codeteam check .` runs them all."


class _Shown(BaseModel, extra="forbid"):
    run: str = Field(min_length=1)
    output: str = ""
    or_output: str = ""
    fresh: bool = False


class Acceptance(BaseModel, extra="forbid"):
    version: int = Field(default=VERSION, ge=1)
    serve: str = ""
    port: int | None = Field(default=None, gt=0, lt=65536)
    variables: dict[str, str] = {}
    keeps_running: bool = False  # an example is then stopped after a while
    needs: list[str] = []  # outside services
    not_tried: list[str] = []
    examples: list[_Shown] = []
    scenarios: list[Scenario] = []

    @classmethod
    def showing(cls, examples: Sequence[Example], **fields: Any) -> "Acceptance":
        shown = [
            _Shown(run=it.command, output=it.output, or_output=it.other_reading, fresh=it.fresh) for it in examples
        ]
        return cls(examples=shown, **fields)

    @property
    def shown(self) -> list[Example]:
        return [Example(it.run, it.output, it.or_output, fresh=it.fresh) for it in self.examples]


def write_acceptance(acceptance: Acceptance) -> str:
    document = tomlkit.document().add(tomlkit.comment(_HEADING))
    top = acceptance.model_dump(exclude_defaults=True, exclude={"scenarios"})
    for key, value in ({"version": VERSION} | top).items():
        document[key] = inline(value).multiline(True) if isinstance(value, list) else inline(value)
    for scenario in (it for it in acceptance.scenarios if not _lists_null(it.model_dump())):
        table = document[scenario.name] = tomlkit.table()
        for key, value in scenario.model_dump(by_alias=True, exclude_defaults=True, exclude={"name"}).items():
            table[key] = inline(value).multiline(key == "checks") if isinstance(value, list) else value
    return tomlkit.dumps(document)


def read_acceptance(text: str) -> Acceptance:
    """Raises SetupError, with the line of the mistake."""
    if len(text) > MAX_BYTES:
        raise SetupError(f"{FILE} is over the limit of {MAX_BYTES // 2**20} MB.")
    try:
        document = tomllib.loads(text := text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{FILE} is not valid TOML: {error}.") from None
    if isinstance(version := document.get("version"), int) and version > VERSION:
        raise SetupError(f"{FILE} is of version {version}, from a later release. Upgrade to run it.")
    tables = {name: it for name, it in document.items() if isinstance(it, dict) and name != "variables"}
    top = {key: value for key, value in document.items() if key not in tables}
    place: tuple[str, ...] = ()
    try:
        # As in a benchmark's case, the steps may stand at the top.
        scenarios = [Scenario(name="checks", checks=top.pop("checks"))] if "checks" in top else []
        for name, table in tables.items():
            place = (name,)
            scenarios.append(Scenario.model_validate(table | {"name": name}))
        place = ()
        acceptance = Acceptance.model_validate(top)  # which may have [[scenarios]] too
        return acceptance.model_copy(update={"scenarios": [*acceptance.scenarios, *scenarios]})
    except ValidationError as error:
        first = error.errors()[0]
        path = _existing(document, [*place, *first["loc"]])
        field = next((it for it in reversed(first["loc"]) if it in {*Action.model_fields, *path, "checks"}), "")
        reason = "there is no such key" if first["type"] == "extra_forbidden" else first["msg"]
        cause = f"{f'`{field}`: ' * isinstance(field, str) * bool(field)}{reason.removeprefix('Value error, ')}"
        raise SetupError(f"{FILE}, line {_line_of(text, path)}: {cause}.") from None


def inline(value: Any) -> Any:
    """TOML has no null. A field that must be null is one that may be left out."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({key: inline(item) for key, item in value.items() if item is not None})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(inline(item) for item in value)
        return array
    return value


def _lists_null(value: Any) -> bool:
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list) else []
    return (isinstance(value, list) and None in value) or any(map(_lists_null, items))


def _existing(document: Any, path: list[Any]) -> list[Any]:
    """As much of the path as the document has."""
    for depth, key in enumerate(path):
        try:
            document = document[key]
        except (LookupError, TypeError):
            return path[:depth]
    return path


def _line_of(text: str, path: list[Any]) -> int:
    """The parser keeps no positions, so this is the first line by which it has seen the path."""
    lines = text.split("\n")

    def has_seen(count: int) -> bool:
        for end in range(count, min(count + 50, len(lines) + 1)):
            for closing in ("", "\n]"):
                try:
                    return _existing(tomllib.loads("\n".join(lines[:end]) + "\n" + closing), path) == path
                except tomllib.TOMLDecodeError:
                    continue
        return True

    return max(1, bisect_left(range(len(lines)), True, key=has_seen))
