"""What a Python project declares, in requirements.txt and pyproject.toml."""

import re
import sys
import tomllib
from contextlib import suppress
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from codeteam.stacks.project import Project

REQUIREMENTS = "requirements.txt"
PYPROJECT = "pyproject.toml"
REQUIREMENTS_FILE = re.compile(r"(?!docs?/|examples?/)(?:[^/]+/)?[\w-]*requirements[\w-]*\.txt|requirements/\w+\.txt")
_SCRIPT = re.compile(r"\w[\w.-]*=[\w.]+:[\w.]+")


class Dependency:
    def __init__(self, file: str, line: int | None, text: str) -> None:
        self.file, self.line, self.text = file, line, text
        self.requirement: Requirement | None = None
        with suppress(InvalidRequirement):
            self.requirement = Requirement(text)
        self.name: str = canonicalize_name(self.requirement.name) if self.requirement else ""
        self.is_standard = self.name.replace("-", "_") in sys.stdlib_module_names or self.name == "python"


class Manifest:
    def __init__(self, project: Project) -> None:
        self._texts = project.texts
        self._settings: dict[str, Any] = {}
        with suppress(tomllib.TOMLDecodeError):
            self._settings = tomllib.loads(project.texts.get(PYPROJECT, ""))
        self.metadata = self._table("project")
        self.is_installable = bool(self._settings.keys() & {"project", "build-system"}) or "setup.py" in project.texts
        scripts = self._table("tool", "poetry", "scripts") | self._table("project", "scripts")
        self.scripts = {name: it for name, it in scripts.items() if _SCRIPT.fullmatch(f"{name}={it}")}

    @property
    def dependencies(self) -> list[Dependency]:
        found = []
        for path in filter(REQUIREMENTS_FILE.fullmatch, self._texts):
            for number, line in enumerate(self._texts[path].removeprefix("\ufeff").split("\n"), 1):
                text = re.split(r"(?:^|\s)(?:#|--hash|\\\s*$)", line)[0].strip()
                # Included files are read anyway, and the project itself is never built.
                if text and not re.fullmatch(r"(?:-r|-c|--requirement)[ =]*[\w./-]+|(?:-e )?\.(?:\[.*\])?", text):
                    found.append(Dependency(path, number, text))
        groups = self._table("project", "optional-dependencies") | self._table("dependency-groups")
        lists = [self.metadata.get("dependencies"), *map(groups.get, ("dev", "test", "tests", "testing"))]
        texts = [text for items in lists if isinstance(items, list) for text in items if isinstance(text, str)]
        texts += [name for name in self._table("tool", "poetry", "dependencies") if name != "python"]
        own = canonicalize_name(str(self.metadata.get("name", "-")))
        return found + [it for text in texts if (it := Dependency(PYPROJECT, None, text)).name != own]

    def _table(self, *keys: str) -> dict[str, Any]:
        table = self._settings
        for key in keys:
            table = value if isinstance(value := table.get(key), dict) else {}
        return table
