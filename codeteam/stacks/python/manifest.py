"""What a Python project declares, in any of the usual files."""

import ast
import configparser
import re
import sys
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from codeteam.stacks.project import Project
from codeteam.stacks.python.syntax import parse

REQUIREMENTS = "requirements.txt"
PYPROJECT = "pyproject.toml"
REQUIREMENTS_FILE = re.compile(r"(?!docs?/|examples?/)(?:[^/]+/)?[\w-]*requirements[\w-]*\.txt|requirements/\w+\.txt")
_FOR_TESTS = ("dev", "test", "tests", "testing")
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
        self.metadata = self.table("project")
        self.is_installable = bool(self._settings.keys() & {"project", "build-system"}) or "setup.py" in project.texts
        scripts = self.table("tool", "poetry", "scripts") | self.table("project", "scripts")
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
        groups = self.table("project", "optional-dependencies") | self.table("dependency-groups")
        lists = [self.metadata.get("dependencies"), *map(groups.get, _FOR_TESTS)]
        texts = [text for items in lists if isinstance(items, list) for text in items if isinstance(text, str)]
        texts += [name for name in self.table("tool", "poetry", "dependencies") if name != "python"]
        tables = [self.table("tool", "poetry", "dev-dependencies")]
        tables += [self.table("tool", "poetry", "group", name, "dependencies") for name in _FOR_TESTS]
        declared = [(PYPROJECT, text) for text in [*texts, *(name for table in tables for name in table)]]
        own = canonicalize_name(str(self.metadata.get("name", "-")))
        found += [it for file, text in declared if (it := Dependency(file, None, text)).name != own]
        older = (Dependency(file, None, text) for file, text in _declared_elsewhere(self._texts))
        return found + [it for it in older if it.requirement and it.name not in [own, *(other.name for other in found)]]

    def table(self, *keys: str) -> dict[str, Any]:
        table = self._settings
        for key in keys:
            table = value if isinstance(value := table.get(key), dict) else {}
        return table


def ini_lines(text: str, section: str, key: str) -> list[str]:
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#",))
    with suppress(configparser.Error):
        parser.read_string(text.removeprefix("\ufeff"))
    return [line for line in parser.get(section, key, fallback="").replace("\\\n", " ").splitlines() if line]


def _declared_elsewhere(texts: dict[str, str]) -> Iterator[tuple[str, str]]:
    """setup.py is read, and never run."""
    extras = [("setup.cfg", "options.extras_require", name) for name in _FOR_TESTS]
    for file, section, key in [("setup.cfg", "options", "install_requires"), *extras, ("tox.ini", "testenv", "deps")]:
        yield from ((file, line) for line in ini_lines(texts.get(file, ""), section, key))
    with suppress(tomllib.TOMLDecodeError):
        pipfile = tomllib.loads(texts.get("Pipfile", ""))
        yield from (("Pipfile", name) for table in ("packages", "dev-packages") for name in pipfile.get(table, ()))
    module = parse(texts.get("setup.py", ""))
    for node in module.nodes if module else ():
        if module and isinstance(node, ast.keyword) and node.arg in ("install_requires", "tests_require"):
            value = module.defined.get(node.value.id, node) if isinstance(node.value, ast.Name) else node
            lists = (it for it in ast.walk(value) if isinstance(it, ast.List | ast.Tuple))
            yield from (("setup.py", str(it.value)) for at in lists for it in at.elts if isinstance(it, ast.Constant))
