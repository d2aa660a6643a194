"""What a Python project declares that it needs."""

import re
import sys
import tomllib
from dataclasses import dataclass
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from codeteam.spec import Spec, find_named
from codeteam.stacks.project import Project, is_test
from codeteam.stacks.python.catalogue import IMPLIED, UNMISTAKABLE, VERSIONS

REQUIREMENTS = "requirements.txt"
PYPROJECT = "pyproject.toml"
_REQUIREMENTS_FILE = re.compile(
    r"(?!docs?/|examples?/)(?:[^/]+/)?(?:[\w-]*requirements[\w-]*\.txt)|requirements/\w+\.txt"
)
_DEVELOPMENT_GROUPS = ("dev", "test", "tests", "testing")


@dataclass(frozen=True)
class Declared:
    file: str
    line: int | None
    text: str

    @property
    def requirement(self) -> Requirement | None:
        try:
            return Requirement(self.text)
        except InvalidRequirement:
            return None

    @property
    def name(self) -> str:
        return canonicalize_name(self.requirement.name) if self.requirement else ""

    @property
    def is_standard(self) -> bool:
        return self.name.replace("-", "_") in sys.stdlib_module_names or self.name == "python"


def declared(project: Project) -> list[Declared]:
    found = []
    for path in filter(_REQUIREMENTS_FILE.fullmatch, project.texts):
        for number, line in enumerate(project.texts[path].removeprefix("\ufeff").split("\n"), 1):
            text = re.split(r"(?:^|\s)(?:#|--hash|\\\s*$)", line)[0].strip()
            # Included files are read anyway, and the project itself is never built.
            if text and not re.fullmatch(r"(?:-r|-c|--requirement)[ =]*[\w./-]+|(?:-e )?\.(?:\[.*\])?", text):
                found.append(Declared(path, number, text))
    settings = pyproject(project)
    groups = table(settings, "project", "optional-dependencies") | table(settings, "dependency-groups")
    lists = [table(settings, "project").get("dependencies"), *(groups.get(name) for name in _DEVELOPMENT_GROUPS)]
    texts = [text for items in lists if isinstance(items, list) for text in items if isinstance(text, str)]
    texts += [name for name in table(settings, "tool", "poetry", "dependencies") if name != "python"]
    own = canonicalize_name(str(table(settings, "project").get("name", "")))
    listed = [Declared(PYPROJECT, None, text) for text in texts]
    return found + [it for it in listed if not own or it.name != own]


def pyproject(project: Project) -> dict[str, Any]:
    try:
        return tomllib.loads(project.texts.get(PYPROJECT, ""))
    except tomllib.TOMLDecodeError:
        return {}


def is_installable(project: Project) -> bool:
    return bool(pyproject(project).keys() & {"project", "build-system"}) or "setup.py" in project.texts


def python_wanted(project: Project) -> str:
    return str(table(pyproject(project), "project").get("requires-python", ""))


def console_scripts(project: Project) -> dict[str, str]:
    settings = pyproject(project)
    scripts = table(settings, "tool", "poetry", "scripts") | table(settings, "project", "scripts")
    return {
        name: target
        for name, target in scripts.items()
        if re.fullmatch(r"\w[\w.-]*", name) and re.fullmatch(r"[\w.]+:[\w.]+", str(target))
    }


def uses_pytest(project: Project) -> bool:
    """Tests that are all unittest classes need nothing installed."""
    tests = [text for path, text in project.sources(".py").items() if is_test(path)]
    wanted = project.spec.mentions("pytest") or "pytest" in project.texts.get(REQUIREMENTS, "")
    return bool(tests) and (
        wanted or any(re.search(r"pytest|^(?:async )?def test|^class Test\w*:", it, re.M) for it in tests)
    )


def implied(project: Project) -> set[str]:
    """What the stack needs although no file imports it."""
    code = "\n".join(project.sources(".py").values())
    return {name for name, pattern in IMPLIED.items() if re.search(pattern, code)} | (
        {"pytest"} if uses_pytest(project) else set()
    )


def likely(spec: Spec, paths: list[str]) -> list[str]:
    """Before any code exists."""
    names = [name for name in UNMISTAKABLE if spec.mentions(name)]
    has_tests = any(is_test(path) and path.endswith(".py") for path in paths)
    names += ["pytest"] * (has_tests and not spec.mentions("unittest"))
    names += ["uvicorn", *["httpx"] * has_tests] if "fastapi" in names else []
    return list(dict.fromkeys(names))


def pinned(name: str) -> str:
    return name + VERSIONS.get(name, "")


def scaffold_target(spec: Spec, paths: list[str]) -> str | None:
    """The requirements file that the description or the plan names."""
    named = find_named(REQUIREMENTS, paths) or find_named(REQUIREMENTS, spec.files)
    return named if named and _REQUIREMENTS_FILE.fullmatch(named) else None


def table(settings: dict[str, Any], *keys: str) -> dict[str, Any]:
    for key in keys:
        settings = value if isinstance(value := settings.get(key), dict) else {}
    return settings
