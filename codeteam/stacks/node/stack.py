"""The stages of a Node project."""

import json
import posixpath
from dataclasses import replace

import json5

from codeteam.plan import Plan
from codeteam.report import Problem
from codeteam.spec import Spec
from codeteam.stacks.failures import unverified
from codeteam.stacks.node import printed, rules, starting, syntax
from codeteam.stacks.node.bindings import mend_bindings
from codeteam.stacks.node.catalogue import is_development_only
from codeteam.stacks.node.compiler import Compiler
from codeteam.stacks.node.folders import inside, packages_of, together, within
from codeteam.stacks.node.installer import Installer
from codeteam.stacks.node.interface import interface
from codeteam.stacks.node.layout import MANIFEST, TSCONFIG, Layout, declared_packages, is_source, table
from codeteam.stacks.node.manifest import mend_manifests, scaffold_manifest, wants_manifest
from codeteam.stacks.node.missing import mend_missing_imports
from codeteam.stacks.node.paths import mend_paths
from codeteam.stacks.node.steps import build, load_library, run_tests
from codeteam.stacks.node.systems import mend_systems
from codeteam.stacks.node.wiring import unmounted
from codeteam.stacks.project import Mending, Project
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.stack import Crash, Entry, Stack, StageResult


class NodeStack(Stack):
    name = "node"
    suffixes = syntax.SUFFIXES
    ignores = ("node_modules/", "dist/", "coverage/", ".env")
    assertion = r"\b(?:assert|expect|should|strictEqual|deepStrictEqual|deepEqual|equal|throws)\s*[.(]"
    reads_input = r"\bargv\b|\bstdin\b|readline|readFile|createReadStream|process\.env|parseArgs|commander|yargs|prompt"

    def __init__(self, scratch: Scratch) -> None:
        super().__init__(scratch)
        self._installer = Installer(scratch)
        self._compiler = Compiler(scratch)

    @classmethod
    def owns(cls, path: str) -> bool:
        return is_source(path) or posixpath.basename(path) in (MANIFEST, TSCONFIG)

    @classmethod
    def applies(cls, project: Project) -> bool:
        """The scripts of a web page do not make a Node project."""
        if not any(map(is_source, project.expected)):
            return False
        layout = Layout(project)
        return MANIFEST in layout.expected or not all(map(layout.is_for_browser, layout.sources))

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
    def scaffold_paths(cls, spec: Spec, plan: Plan) -> list[str]:
        is_typescript = Layout(Project(spec, plan, [], {})).is_typescript
        return [MANIFEST, *[TSCONFIG] * is_typescript] if wants_manifest(spec) else []

    def imports(self, project: Project) -> dict[str, set[str]]:
        return starting.uses(Layout(project))

    def entries(self, project: Project) -> list[Entry]:
        found = [
            replace(entry, command=inside(folder, entry.command), file=folder + entry.file)
            for folder, layout in packages_of(project).items()
            for entry in starting.entries(layout)
        ]
        return sorted(found, key=lambda entry: not entry.server)

    def roots(self, project: Project) -> list[str]:
        return [folder + path for folder, layout in packages_of(project).items() for path in starting.roots(layout)]

    def dependencies(self, project: Project) -> dict[str, str]:
        return {
            name: folder + MANIFEST
            for folder, layout in packages_of(project).items()
            for name in table(layout.manifest, "dependencies")
            if not is_development_only(name) and not _is_implied(project.spec, name)
        }

    def lint(self, project: Project) -> list[Problem]:
        return rules.lint(Layout(project))

    def crash(self, project: Project, output: str) -> Crash | None:
        return printed.crash(Layout(project), output)

    def mend(self, mending: Mending) -> None:
        # Each mend can give the others something to do: a new import may need an export, or a suffix.
        for _ in range(3):
            before = len(mending.mends)
            mend_paths(mending)
            mend_systems(mending)
            mend_manifests(mending, self._installer.absent)
            mend_missing_imports(mending)
            mend_bindings(mending)
            if len(mending.mends) == before:
                break

    def prefetch(self, project: Project) -> None:
        layout = Layout(project)
        packages = declared_packages(layout.manifest or scaffold_manifest(layout))
        if packages and self.scratch.toolbox.find("node"):
            self._installer.prepare()
            self._installer.stage("", packages, project.texts.get("package-lock.json", ""))

    def install(self, project: Project) -> StageResult | None:
        self._installer.prepare()
        steps = []
        for folder, layout in packages_of(project).items():
            if "workspaces" in layout.manifest:
                return StageResult([unverified("install", "The project", "npm workspaces are not supported")])
            lock = layout.project.texts.get("package-lock.json", "")
            problems = self._installer.install(folder, layout.packages, lock)
            steps += [StageResult(problems, inside(folder, "npm install"))] if layout.packages else []
        return together(steps)

    def build(self, project: Project) -> StageResult | None:
        return together(
            [
                within(folder, build(self._compiler, self._installer, folder, layout))
                for folder, layout in packages_of(project).items()
            ]
        )

    def test(self, project: Project) -> StageResult | None:
        return together(
            [within(folder, run_tests(self.scratch, folder, layout)) for folder, layout in packages_of(project).items()]
        )

    def exercise(self, project: Project) -> StageResult | None:
        if problems := unmounted(Layout(project)):
            return StageResult(problems, name="unused")
        return together(
            [within(folder, load_library(self.scratch, folder, it)) for folder, it in packages_of(project).items()]
        )


def _is_implied(spec: Spec, name: str) -> bool:
    """A package that the description asks for in other words."""
    words = {"jsonwebtoken": "jwt", "bcryptjs": "bcrypt", "mongoose": "mongodb", "dotenv": ".env", "ws": "websocket"}
    words |= {"pg": "postgresql", "mysql2": "mysql", "sqlite3": "sqlite", "better-sqlite3": "sqlite", "js-yaml": "yaml"}
    return spec.mentions(words.get(name, name)) or (spec.sam and name.startswith("@aws-sdk/"))
