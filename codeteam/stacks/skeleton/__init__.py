"""Skeletons: a project that already runs, written by a program in the files that the user named.

A framework's template is a run of sections, each opened by a line `@@ role owner`. Each section goes to the file that
has this role, and the language's dialect adds the imports between the files.
"""

import importlib
import posixpath
import re
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from pathlib import PurePosixPath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from codeteam.plan import Plan, PlannedFile, Unit
from codeteam.spec import Spec
from codeteam.spec.api_scenarios import api_scenarios
from codeteam.spec.application import Application, Operation
from codeteam.spec.languages import language_of
from codeteam.stacks import stack_of
from codeteam.stacks.files import find_entry, sources
from codeteam.stacks.page.skeleton import page_skeleton
from codeteam.stacks.project import is_test
from codeteam.stacks.skeleton.dialect import Dialect, wanted_names
from codeteam.stacks.skeleton.placement import Placement
from codeteam.stacks.skeleton.views import Views

_FOLDERS = {"python": "python", "javascript": "node", "typescript": "node", "go": "go"}
_SECTION = re.compile(r"^@@ (\w+) ?(.*)\n", re.M)
_PURPOSES = {
    "main": "starts the program",
    "model": "validation",
    "store": "storage",
    "logic": "rules",
    "handlers": "request handlers",
    "routes": "routes",
    "tests": "tests",
    "errors": "errors",
    "logger": "logs each request",
    "app": "the application",
}


@dataclass(frozen=True)
class Skeleton:
    plan: Plan
    files: dict[str, str]


def dialect_of(language: str | None) -> type[Dialect] | None:
    if language not in _FOLDERS:
        return None
    dialects: dict[str, type[Dialect]] = importlib.import_module(_package(language)).DIALECTS
    return dialects[language]


def build_skeleton(spec: Spec) -> Skeleton | None:
    """None where there is no template, or where a file that the user named would be left with nothing in it."""
    if not (page := spec.page):
        return _program_skeleton(spec)
    if page.kind == "other" or (spec.wants_tests and page.kind != "served"):
        return None
    plan, files = page_skeleton(spec, page)
    if page.kind != "served":
        return Skeleton(plan, files)
    if not (api := _program_skeleton(replace(spec, files=tuple(it for it in spec.files if not page.has(it))))):
        return None
    both = {"files": [*api.plan.files, *plan.files], "page": plan.page, "boilerplate": plan.boilerplate}
    return Skeleton(api.plan.model_copy(update=both), api.files | files)


def _program_skeleton(spec: Spec) -> Skeleton | None:
    application, kind = spec.application, dialect_of(spec.language)
    if not application or not application.framework or not kind or (spec.page and spec.language == "go"):
        return None
    paths = sources(spec.files) or _default_files(kind, application)
    entry = find_entry(spec, paths) or next((path for path in paths if not spec.stores_in(path)), None)
    if not entry or any(not path.endswith(kind.suffix) for path in paths):
        return None
    views = Views(application, kind(spec, entry))
    owners = list(dict.fromkeys([*(it.name for it in application.records), *map(views.owner, application.operations)]))
    placement = Placement.of(spec, paths, entry, owners, {it.name: it.parent for it in application.records})
    tests = [path for path in spec.files if is_test(path) and not path.endswith(("conftest.py", "__init__.py"))]
    tests = tests or [kind.default_files["tests"]] * spec.wants_tests
    units: list[Unit] = []
    sections: dict[str, list[tuple[str, str]]] = {path: [] for path in paths}
    parts = _SECTION.split(_render(spec, views, placement, units, next(iter(tests), "")))
    for role, owner, code in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
        if code.strip():
            path = tests[0] if role == "tests" else placement.file(role, owner)
            sections.setdefault(path, []).append((role, code.strip("\n")))
    if not all(sections.values()):
        return None
    files = {path: "\n\n".join(code for _, code in it) + "\n" for path, it in sections.items()}
    files = {} if kind.has_modules and _is_circular(kind, files) else views.dialect.link(files)
    if not files or any((stack := stack_of(path)) and stack.syntax_problem(path, it) for path, it in files.items()):
        return None
    files |= {path: "\n" for path in spec.files if PurePosixPath(path).name in ("__init__.py", "conftest.py")}
    purposes = {path: ", ".join(dict.fromkeys(_PURPOSES[role] for role, _ in it)) for path, it in sections.items()}
    planned = [
        PlannedFile(
            path=path,
            purpose=purposes.get(path, ""),
            depends_on=[] if path in files or not language_of(path) else paths,
        )
        for path in dict.fromkeys(
            [*sorted(files, key=lambda path: (is_test(path), path == entry)), *tests, *spec.files]
        )
    ]
    order = [operation.name for operation in application.operations]
    units.sort(
        key=lambda unit: (
            application.operations[order.index(unit.operation)].kind != "create",
            order.index(unit.operation),
        )
    )
    return Skeleton(Plan(files=planned, units=units, has_skeleton=True), files)


def _is_circular(dialect: type[Dialect], files: dict[str, str]) -> bool:
    parsed = {path: dialect.definitions(source) for path, source in files.items()}
    needs = {path: set(filter(None, wanted.values())) for path, wanted in wanted_names(parsed).items()}
    try:
        TopologicalSorter(needs).prepare()
    except CycleError:
        return True
    return False


def _default_files(kind: type[Dialect], application: Application) -> list[str]:
    roles: list[str] = ["command" if application.framework == "command" else application.framework or ""]
    roles += ["store"] * bool(application.records) + ["model"] * bool(application.records and roles[0] != "command")
    roles += ["logic"] * any(operation.needs_unit for operation in application.operations)
    return [kind.default_files[role] for role in roles]


def _render(spec: Spec, views: Views, placement: Placement, units: list[Unit], test_file: str) -> str:
    application, dialect = views.application, views.dialect

    def leave_unit(operation: Operation, signature: str, context: str = "") -> str:
        path = placement.file("logic", views.owner(operation))
        units.append(
            Unit(
                name=views.unit(operation),
                path=path,
                operation=operation.name,
                signature=signature.strip(),
                context=context.strip(),
            )
        )
        return signature.strip()

    templates = Environment(
        loader=PackageLoader(_package(spec.language or ""), "."),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["literal"] = dialect.literal
    tested = api_scenarios(application) if test_file and application.framework != "command" else ()
    values: dict[str, Any] = {
        "spec": spec,
        "application": application,
        "views": views,
        "dialect": dialect,
        "name": dialect.name,
        "type_name": dialect.type_name,
        "placement": placement,
        "test_file": test_file,
        "static_folder": posixpath.dirname(spec.page.html) if spec.page else "",
        "leave_unit": leave_unit,
        "scenarios": [it for it in tested if it.is_stated and not any(step.restart for step in it.checks)],
    }
    templates.globals |= values
    return templates.get_template(f"{(application.framework or '').replace('/', '_')}.j2").render()


def _package(language: str) -> str:
    return f"codeteam.stacks.{_FOLDERS[language]}.skeleton"
