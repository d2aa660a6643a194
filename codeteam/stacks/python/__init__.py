"""Python: scripts, packages and servers, on our own interpreter unless they ask for another."""

import re
import tomllib

from codeteam.plan import Plan
from codeteam.report import Problem
from codeteam.spec import Spec
from codeteam.stacks.parts import Statement
from codeteam.stacks.project import Mending, Project, is_test
from codeteam.stacks.python import syntax
from codeteam.stacks.python.dependencies import likely, mend_manifest, pinned, requirements_file
from codeteam.stacks.python.entries import find_entries
from codeteam.stacks.python.environment import Environment
from codeteam.stacks.python.import_graph import ImportGraph
from codeteam.stacks.python.lint import lint
from codeteam.stacks.python.manifest import PYPROJECT, REQUIREMENTS, Manifest
from codeteam.stacks.python.mends import mend_sources
from codeteam.stacks.python.testing import run_tests
from codeteam.stacks.python.tracebacks import read_crash
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.stack import Crash, Entry, Stack, StageResult

_DISCOVERS_MODULES = re.compile(r"import_module\(|iter_modules\(|walk_packages\(|__import__\(|DJANGO_SETTINGS_MODULE")
_SLOW_TO_COMPILE = ("flask", "fastapi", "uvicorn")
_IMPORT_EACH = "import importlib, sys; sys.path.append('src'); [importlib.import_module(it) for it in sys.argv[1:]]"


class Python(Stack):
    name = "python"
    suffixes = (".py",)
    ignores = ("__pycache__/", "*.pyc", ".venv/", ".pytest_cache/")
    comment = "#"
    assertion = r"(?m)^\s*assert\b(?! +(?:True|1)\s*(?:$|,|#))|\.assert(?!True\(True\))\w*\(|\braises\(|\.fail\("
    reads_input = (
        r"\bargv\b|\bstdin\b|\binput\(|argparse|optparse|fileinput|getpass|\b(?:click|typer|fire|docopt)\b|\bopen\("
        r"|\bread_\w+\(|\.connect\(|\b(?:listdir|scandir|walk|r?glob|iterdir)\("
    )

    def __init__(self, scratch: Scratch) -> None:
        super().__init__(scratch)
        self.environment = Environment(scratch)

    @classmethod
    def owns(cls, path: str) -> bool:
        return path.endswith(".py") or path == PYPROJECT

    @classmethod
    def applies(cls, project: Project) -> bool:
        return any(path.endswith(".py") for path in project.expected)

    @classmethod
    def syntax_problem(cls, path: str, source: str) -> Problem | None:
        if path != PYPROJECT:
            return syntax.syntax_problem(path, source)
        try:
            tomllib.loads(source)
        except tomllib.TOMLDecodeError as error:
            return Problem(check="syntax", file=path, message=f"This is not valid TOML: {error}.")
        return None

    @classmethod
    def interface(cls, path: str, source: str) -> str:
        return "" if path == PYPROJECT else syntax.interface(source)

    @classmethod
    def statements(cls, path: str, source: str) -> list[Statement]:
        return super().statements(path, source) if path == PYPROJECT else syntax.statements(source)

    @classmethod
    def scaffold_paths(cls, spec: Spec, plan: Plan) -> list[str]:
        is_needed = likely(spec, plan.paths) and PYPROJECT not in plan.paths
        manifest = requirements_file(spec, plan.paths) or (REQUIREMENTS if is_needed else None)
        return [*_boilerplate(spec, plan, plan.paths), *([manifest] if manifest and manifest not in spec.files else [])]

    def imports(self, project: Project) -> dict[str, set[str]]:
        return ImportGraph(project).uses

    def entries(self, project: Project) -> list[Entry]:
        return find_entries(ImportGraph(project))

    def roots(self, project: Project) -> list[str]:
        code = "\n".join(text for path, text in project.sources(".py").items() if not is_test(path))
        return list(self.imports(project)) if _DISCOVERS_MODULES.search(code) else []

    def lint(self, project: Project) -> list[Problem]:
        return list(lint(ImportGraph(project)))

    def crash(self, project: Project, output: str) -> Crash | None:
        return read_crash(project, output)

    def mend(self, mending: Mending) -> None:
        project = mending.project
        for path, text in _boilerplate(project.spec, project.plan, project.expected).items():
            if mending.scaffold and path not in project.paths:
                mending.write(path, text, "Created, so that the project's modules are found", manifest=bool(text))
        mend_sources(mending)
        mend_manifest(mending, self.environment.unavailable, self.environment.versions)

    def prefetch(self, project: Project) -> None:
        listed, names = Manifest(project).dependencies, likely(project.spec, project.expected)
        wanted = {it.text for it in listed} or {name + pinned(project.spec, name) for name in names}
        servers = names.intersection(_SLOW_TO_COMPILE)
        if not self.environment.provide(wanted) and servers:
            # An import leaves the bytecode that the first start would have to wait for.
            self.scratch.run(["python", "-c", _IMPORT_EACH, *servers], cwd=self.scratch.packages)

    def install(self, project: Project) -> StageResult | None:
        return self.environment.install(project)

    def test(self, project: Project) -> StageResult | None:
        return run_tests(self.scratch, ImportGraph(project))

    def exercise(self, project: Project) -> StageResult | None:
        """A library has nothing to start, so its modules are at least imported."""
        graph = ImportGraph(project)
        paths = [path for path in graph.uses if not is_test(path)]
        if find_entries(graph) or not paths or any(path.startswith("template.y") for path in project.paths):
            return None
        names = filter(None, map(graph.full_name, paths))
        outcome = self.scratch.run(["python", "-c", _IMPORT_EACH, *names], timeout=30)
        step = StageResult(name="import", detail=f"{len(paths)} module{'s' * (len(paths) > 1)}")
        crash = self.crash(project, outcome.output) or Crash(f"It {outcome.breach or 'ended the program'}.")
        # Modules that import their siblings by bare names work only from their own folder.
        is_elsewhere = "No module named" in crash.message and crash.file and not graph.is_in_package(crash.file)
        if not outcome.ok and not is_elsewhere:
            message = f"Importing the module fails: {crash.message}"
            step.problems = [Problem(check="import", file=crash.file or paths[0], line=crash.line, message=message)]
        return step


def _boilerplate(spec: Spec, plan: Plan, paths: list[str]) -> dict[str, str]:
    """Each `__init__.py` that only marks a package, and a pytest.ini where a plain `pytest` would find no modules."""
    files = {}
    is_marker = spec.framework != "flask" and spec.kind != "library"  # else it may hold a factory, or the exports
    for file in plan.files:
        is_alone = sum(path.startswith(file.path.removesuffix("__init__.py")) for path in plan.paths) == 1
        is_empty = (is_marker and not is_alone) or is_test(file.path)
        if file.path.endswith("__init__.py") and file.action == "create" and is_empty:
            files[file.path] = ""
    if "pytest" in likely(spec, paths) and "pytest.ini" not in spec.files and "manage.py" not in paths:
        files["pytest.ini"] = f"[pytest]\npythonpath = .{' src' * any(path.startswith('src/') for path in paths)}\n"
    return files


STACK = Python
