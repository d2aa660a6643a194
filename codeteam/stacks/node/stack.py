"""The stages of a Node project."""

import json
import posixpath
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import json5

from codeteam.plan import Plan
from codeteam.report import Problem
from codeteam.spec import Spec
from codeteam.stacks.failures import excerpt
from codeteam.stacks.node import syntax
from codeteam.stacks.node.build import build
from codeteam.stacks.node.entries import entry_of, inside, roots_of
from codeteam.stacks.node.installer import Installer
from codeteam.stacks.node.interface import interface
from codeteam.stacks.node.lint import lint
from codeteam.stacks.node.lock_files import locked
from codeteam.stacks.node.mends.constants import mend_constants
from codeteam.stacks.node.mends.exports import mend_exports
from codeteam.stacks.node.mends.missing_imports import mend_missing_imports
from codeteam.stacks.node.mends.module_systems import mend_module_systems
from codeteam.stacks.node.mends.mounts import mend_mounts
from codeteam.stacks.node.mends.namesakes import mend_namesakes
from codeteam.stacks.node.mends.package_json import mend_manifests, scaffold_manifest
from codeteam.stacks.node.mends.paths import mend_folder_imports, mend_idle_imports, mend_paths
from codeteam.stacks.node.mends.react import boilerplate
from codeteam.stacks.node.mends.unexported import mend_unexported, unexported_in
from codeteam.stacks.node.names import undefined_names
from codeteam.stacks.node.package import MANIFEST, TSCONFIG, Package, declared_in, is_source, packages_of
from codeteam.stacks.node.stack_traces import crash_in
from codeteam.stacks.node.testing import run_tests
from codeteam.stacks.parts import Statement, statements_under
from codeteam.stacks.project import Mending, Project
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.stack import Crash, Entry, Stack, StageResult

_LOAD = """
const url = require('url');
(async () => { for (const path of process.argv.splice(1)) await import(url.pathToFileURL(path)); process.exit(); })();
"""


class NodeStack(Stack):
    name = "node"
    suffixes = syntax.SUFFIXES
    ignores = ("node_modules/", "dist/", "coverage/", ".env")
    assertion = r"\b(?:assert|expect|should|strictEqual|deepStrictEqual|deepEqual|equal|throws)\s*[.(]"
    reads_input = r"\bargv\b|\bstdin\b|readline|readFile|createReadStream|process\.env|parseArgs|commander|yargs|prompt"

    def __init__(self, scratch: Scratch) -> None:
        super().__init__(scratch)
        self._installer = Installer(scratch)
        self._unexported: set[tuple[str, str]] = set()  # by the last build's word

    @classmethod
    def owns(cls, path: str) -> bool:
        return is_source(path) or posixpath.basename(path) in (MANIFEST, TSCONFIG)

    @classmethod
    def applies(cls, project: Project) -> bool:
        """The scripts of a web page do not make a Node project."""
        sources = [(package, path) for package in packages_of(project) for path in package.sources]
        return any(
            MANIFEST in package.expected or package.is_vite or not package.is_for_browser(path)
            for package, path in sources
        )

    @classmethod
    def syntax_problem(cls, path: str, source: str) -> Problem | None:
        if not path.endswith(".json"):
            return syntax.syntax_problem(path, source)
        try:
            value = (json.loads if path.endswith(MANIFEST) else json5.loads)(source.removeprefix("\ufeff"))
        except ValueError as error:
            message = f"This is not valid JSON: {str(error).removeprefix('<string>:')}"
            return Problem(check="syntax", file=path, line=getattr(error, "lineno", None), message=message)
        return None if isinstance(value, dict) else Problem(check="syntax", file=path, message="It must be an object.")

    @classmethod
    def interface(cls, path: str, source: str) -> str:
        return "" if path.endswith(".json") else interface(path, source)

    @classmethod
    def statements(cls, path: str, source: str) -> list[Statement]:
        if path.endswith(".json"):
            return super().statements(path, source)
        root = syntax.parse(path, source)
        return [] if root.has_error and syntax.syntax_problem(path, source) else statements_under(root)

    @classmethod
    def scaffold_paths(cls, spec: Spec, plan: Plan) -> list[str]:
        package = Package(Project(spec, plan, [], {}))
        manifests = [path for path in (MANIFEST, *[TSCONFIG] * package.is_typescript) if path not in spec.files]
        return [*manifests, *boilerplate(package)]

    def imports(self, project: Project) -> dict[str, set[str]]:
        return {path: used for package in packages_of(project) for path, used in package.graph.items()}

    def entries(self, project: Project) -> list[Entry]:
        return sorted(filter(None, map(entry_of, packages_of(project))), key=lambda entry: not entry.server)

    def roots(self, project: Project) -> list[str]:
        return [path for package in packages_of(project) for path in roots_of(package)]

    def lint(self, project: Project) -> list[Problem]:
        return [problem for package in packages_of(project) for problem in lint(package)]

    def crash(self, project: Project, output: str) -> Crash | None:
        return crash_in(Package(project), output)

    def mend(self, mending: Mending) -> None:
        for path, text in boilerplate(Package(mending.project)).items() if mending.scaffold else ():
            mending.write(path, text, "Wrote what every React project has", manifest=True)
        manifests = partial(mend_manifests, installer=self._installer)
        mends = (
            manifests,
            mend_paths,
            mend_folder_imports,
            mend_idle_imports,
            partial(mend_unexported, unexported=self._unexported),
            mend_namesakes,
            mend_module_systems,
            mend_missing_imports,
            mend_exports,
            mend_constants,
            mend_mounts,
        )
        # Each mend can give the others something to do: a new import may need an export, or a suffix.
        for _ in range(4):
            before = len(mending.mends)
            for mend in mends:
                for package in packages_of(mending.project):
                    mend(mending, package)
            if len(mending.mends) == before:
                break

    def prefetch(self, project: Project) -> None:
        package = Package(project)
        wanted = declared_in(package.manifest or scaffold_manifest(package))
        if wanted and self.scratch.toolbox.find("node"):
            self._installer.prepare()
            self._installer.stage("", wanted)

    def install(self, project: Project) -> StageResult | None:
        self._installer.prepare()
        packages = packages_of(project)
        if problems := list(filter(None, map(self._installer.fetch, packages))):
            return StageResult(problems)
        notice = self._installer.choose_node(packages)
        if notice and notice.severity != "warning":
            return StageResult([notice])
        result = _for_each_package(project, self._install)
        if notice:
            result = result or StageResult()
            result.problems.append(notice)
        return result

    def build(self, project: Project) -> StageResult | None:
        result = _for_each_package(project, partial(build, self.scratch))
        self._unexported = unexported_in(result.problems if result else [])
        unbuilt = list(filter(None, map(self._installer.unbuilt, packages_of(project))))
        if result and result.problems:
            return result
        names = [problem for package in packages_of(project) for problem in undefined_names(self._installer, package)]
        return replace(result or StageResult(), problems=[*names, *unbuilt]) if names or unbuilt else result

    def test(self, project: Project) -> StageResult | None:
        return _for_each_package(project, partial(run_tests, self.scratch))

    def exercise(self, project: Project) -> StageResult | None:
        return _for_each_package(project, self._load_library)

    def _install(self, package: Package) -> StageResult | None:
        problem = self._installer.install(package)
        command = f"{locked(package).tool} install"
        return StageResult([problem] if problem else [], command) if problem or package.dependencies else None

    def _load_library(self, package: Package) -> StageResult | None:
        """Plain JavaScript that nothing else would run."""
        is_run = package.is_typescript or package.is_bundled or package.is_sam or package.tests or entry_of(package)
        if is_run or not (files := roots_of(package)):
            return None
        outcome = self.scratch.run(["node", "-e", _LOAD, "--", *files], timeout=20)
        if outcome.ok:
            return StageResult(name="load", detail="the modules load")
        crash = crash_in(package, outcome.stderr) or Crash(outcome.breach or excerpt(outcome.stderr))
        message = f"Loading this file fails: {crash.message}"
        problem = Problem(check="load", file=crash.file or files[0], line=crash.line, message=message)
        return StageResult([problem], name="load")


def _for_each_package(project: Project, stage: Callable[[Package], StageResult | None]) -> StageResult | None:
    ran = {package: result for package in packages_of(project) if (result := stage(package))}
    if not ran:
        return None
    return StageResult(
        problems=[problem for result in ran.values() for problem in result.problems],
        command=" && ".join(inside(package, result.command) for package, result in ran.items() if result.command),
        detail=", ".join(dict.fromkeys(result.detail for result in ran.values() if result.detail)),
        passed=sum(result.passed for result in ran.values()),
        name=next(iter(ran.values())).name,
    )
