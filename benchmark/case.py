"""Cases: a description, the files expected of it, and checks that no pipeline ever sees."""

import hashlib
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, Field, ValidationError, model_validator

from codeteam.errors import SetupError
from codeteam.scenario import Action
from codeteam.store.workspace import Workspace, is_safe_path

CASES = Path(__file__).parent / "cases"
SUITES = {
    "small": ["small.toml", "small-untuned.toml"],
    "apps": ["apps.toml", "apps-untuned.toml"],
    "classic": ["classic.toml"],
    "web": ["web.toml", "web-untuned.toml"],
    "changes": ["changes.toml", "changes-untuned.toml"],
}


def _inside_project(path: str) -> str:
    if not is_safe_path(path):
        raise ValueError(f"{path!r} is not a path inside a project")
    return path


ProjectPath = Annotated[str, AfterValidator(_inside_project)]


class Case(BaseModel, extra="forbid", frozen=True):
    name: str = Field(pattern=r"^\w[\w.-]*$")
    suite: str
    description: Path
    project: Path | None = None  # with one, the description is a change to it
    untuned: bool = False
    files: list[ProjectPath]
    inputs: dict[ProjectPath, str] = {}
    serve: str = ""
    port: int | None = None
    checks: list[Action] = []

    @model_validator(mode="after")
    def _is_runnable(self) -> Self:
        if not self.description.is_file():
            raise ValueError(f"there is no description at {self.description}")
        if self.project and not self.project.is_dir():
            raise ValueError(f"there is no project at {self.project}")
        if not self.serve and any(check.request or check.is_on_a_page for check in self.checks):
            raise ValueError("a `request` or a page needs `serve`, the command that starts the server")
        return self

    @property
    def digest(self) -> str:
        """Changes with the description's text and with the checks, but not with where they are kept."""
        fields = self.model_dump_json(exclude={"description", "project"}, exclude_defaults=True)
        fields += "".join(self.start.values())
        return hashlib.sha256(self.description.read_bytes() + fields.encode()).hexdigest()[:12]

    @property
    def start(self) -> dict[str, str]:
        """The files that a run starts from."""
        return Workspace(self.project, foreign=True).texts() if self.project else {}

    @property
    def time_limit(self) -> float:
        return {"small": 300, "changes": 900, "classic": 1800}.get(self.suite, 1200)


def load_suite(name: str) -> list[Case]:
    """A suite of ours by its name, or the user's by the path of its file."""
    if name in SUITES:
        return [case for file in SUITES[name] for case in _load(CASES / file, name)]
    if not Path(name).is_file():
        raise SetupError(f"There is no suite {name!r}. Choose {', '.join(SUITES)}, or give the path of a TOML file.")
    return _load(Path(name), Path(name).stem)


@cache
def references() -> dict[str, Any]:
    """For each case, the `files` of a project that works and a replacement that would `break` it, or its `edits`."""
    texts = (file.read_text(encoding="utf-8") for file in CASES.with_name("references").glob("*.toml"))
    return {name: reference for text in texts for name, reference in tomllib.loads(text).items()}


def select(suites: Sequence[str], names: Sequence[str], limit: int | None = None) -> list[Case]:
    """Without a suite, named cases are looked for in all of ours, and no name means `small`."""
    suites = suites or (list(SUITES) if names else ["small"])
    cases = [case for suite in dict.fromkeys(suites) for case in load_suite(suite)]
    if unknown := [name for name in names if name not in {case.name for case in cases}]:
        known = ", ".join(case.name for case in cases if not case.untuned)
        raise SetupError(f"There is no case {unknown[0]!r}. Besides any untuned ones, the cases are: {known}.")
    return [case for case in cases if not names or case.name in names][:limit]


def _load(file: Path, suite: str) -> list[Case]:
    try:
        tables = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise SetupError(f"Cannot read {file}: {error}.") from None
    if not tables or not all(isinstance(table, dict) for table in tables.values()):
        raise SetupError(f"{file} must hold one [table] for each case, and nothing else.")
    cases = []
    for name, table in tables.items():
        description = (file.parent / str(table.get("description", ""))).resolve()
        table |= {"project": (file.parent / str(table["project"])).resolve()} if "project" in table else {}
        try:
            cases.append(Case.model_validate(table | {"name": name, "suite": suite, "description": description}))
        except ValidationError as error:
            first = error.errors()[0]
            place = ".".join(map(str, [name, *first["loc"]]))
            raise SetupError(f"In {file}, {place}: {first['msg'].removeprefix('Value error, ')}.") from None
    return cases
