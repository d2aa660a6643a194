"""Python: scripts, packages and servers, on the interpreter that we run on ourselves."""

import tomllib

from codeteam.plan import Plan
from codeteam.report import Problem
from codeteam.spec import Spec
from codeteam.stacks.project import Mending, Project, is_test
from codeteam.stacks.python import mends, reading, requirements, tracebacks
from codeteam.stacks.python.catalogue import COMES_WITH
from codeteam.stacks.python.entries import find_entries
from codeteam.stacks.python.environment import Environment
from codeteam.stacks.python.fatal import FatalRules
from codeteam.stacks.python.layout import Layout, dotted
from codeteam.stacks.python.lint import find_faults
from codeteam.stacks.python.manifests import mend_requirements
from codeteam.stacks.python.requirements import PYPROJECT, REQUIREMENTS
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.stack import Crash, Entry, Stack, StageResult

PYTEST_INI = "pytest.ini"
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
        self._rules = FatalRules(scratch)

    @classmethod
    def owns(cls, path: str) -> bool:
        return path.endswith(".py") or path == PYPROJECT

    @classmethod
    def applies(cls, project: Project) -> bool:
        return any(path.endswith(".py") for path in project.expected)

    @classmethod
    def syntax_problem(cls, path: str, source: str) -> Problem | None:
        if path != PYPROJECT:
            return reading.syntax_problem(path, source)
        try:
            tomllib.loads(source)
        except tomllib.TOMLDecodeError as error:
            return Problem(check="syntax", file=path, message=f"This is not valid TOML: {error}.")
        return None

    @classmethod
    def interface(cls, path: str, source: str) -> str:
        return "" if path == PYPROJECT else reading.interface(source)

    @classmethod
    def scaffold_paths(cls, spec: Spec, plan: Plan) -> list[str]:
        paths = [
            file.path for file in plan.files if file.path.endswith("__init__.py") and _is_empty_init(plan, file.path)
        ]
        is_needed = requirements.likely(spec, plan.paths) and PYPROJECT not in plan.paths
        target = requirements.scaffold_target(spec, plan.paths) or (REQUIREMENTS if is_needed else None)
        return [*paths, *filter(None, [target]), *[PYTEST_INI] * _needs_pytest_ini(spec, plan.paths)]

    def imports(self, project: Project) -> dict[str, set[str]]:
        return Layout(project).graph

    def entries(self, project: Project) -> list[Entry]:
        return find_entries(Layout(project))

    def roots(self, project: Project) -> list[str]:
        layout = Layout(project)
        return list(layout.graph) if layout.discovers_modules else []

    def dependencies(self, project: Project) -> dict[str, str]:
        listed = requirements.declared(project)
        needed = requirements.implied(project).union(*(COMES_WITH.get(it.name, ()) for it in listed))
        return {it.name: it.file for it in listed if it.name not in needed}

    def lint(self, project: Project) -> list[Problem]:
        layout = Layout(project)
        problems = {}
        for path, findings in self._rules.findings({path: project.texts[path] for path in layout.graph}).items():
            for it in reversed(findings):  # a name that is missing ten times is one fault, at its first use
                problems[path, it.message] = Problem(check="lint", file=path, line=it.line, message=f"{it.message}.")
        return [*sorted(problems.values(), key=lambda it: (it.file, it.line)), *find_faults(layout)]

    def crash(self, project: Project, output: str) -> Crash | None:
        return tracebacks.read_crash(project, output)

    def mend(self, mending: Mending) -> None:
        project = mending.project
        if mending.scaffold:
            self._scaffold(mending)
        mends.mend_paths(mending)
        mends.add_imports(mending, self._rules)
        mends.call_main(mending)
        mend_requirements(mending, Layout(project), self.environment.unavailable)

    def prefetch(self, project: Project) -> None:
        self.environment.provide(set(map(requirements.pinned, requirements.likely(project.spec, project.expected))))

    def install(self, project: Project) -> StageResult | None:
        return self.environment.install(project)

    def test(self, project: Project) -> StageResult | None:
        return tracebacks.run_tests(self.scratch, project)

    def exercise(self, project: Project) -> StageResult | None:
        """A library has nothing to start, so its modules are at least imported."""
        layout = Layout(project)
        paths = [path for path in layout.graph if not is_test(path)]
        if find_entries(layout) or not paths or any(path.startswith("template.y") for path in project.paths):
            return None
        names = [
            dotted(path) if layout.is_imported_from_top("src") else dotted(path.removeprefix("src/")) for path in paths
        ]
        outcome = self.scratch.run(["python", "-c", _IMPORT_EACH, *filter(None, names)], timeout=30)
        step = StageResult(name="import", detail=f"{len(paths)} module{'s' * (len(paths) > 1)}")
        crash = self.crash(project, outcome.output) or Crash(f"It {outcome.breach or 'ended the program'}.")
        # Modules that import their siblings by bare names work only from their own folder.
        is_elsewhere = "No module named" in crash.message and crash.file and not layout.is_package(crash.file)
        if not outcome.ok and not is_elsewhere:
            message = f"Importing the module fails: {crash.message}"
            step.problems = [Problem(check="import", file=crash.file or paths[0], line=crash.line, message=message)]
        return step

    def _scaffold(self, mending: Mending) -> None:
        project = mending.project
        for path in project.plan.paths:
            if path.endswith("__init__.py") and path not in project.paths and _is_empty_init(project.plan, path):
                mending.write(path, "", "Created, to make the folder a package")
        if _needs_pytest_ini(project.spec, project.expected) and PYTEST_INI not in project.paths:
            has_src = any(path.startswith("src/") for path in project.expected)
            text = f"[pytest]\npythonpath = .{' src' * has_src}\n"
            mending.write(PYTEST_INI, text, "Let a plain `pytest` find the project's modules", manifest=True)


def _is_empty_init(plan: Plan, path: str) -> bool:
    file = plan.file(path)
    is_alone = not any(other != path and other.startswith(path.removesuffix("__init__.py")) for other in plan.paths)
    return file.action == "create" and not file.exports and not is_alone


def _needs_pytest_ini(spec: Spec, paths: list[str]) -> bool:
    """A plain `pytest` does not look for modules above the tests' own folder."""
    has_nested_tests = any(is_test(path) and path.endswith(".py") and "/" in path for path in paths)
    is_configured = {PYPROJECT, "conftest.py", "setup.cfg", "tox.ini"}.intersection(paths)
    return has_nested_tests and not is_configured and not spec.mentions("unittest")


STACK = Python
