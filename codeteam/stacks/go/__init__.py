"""Go: build, vet and test with the go command, one module at a time."""

import posixpath
import re
import shlex
from contextlib import suppress

from codeteam.plan import Plan
from codeteam.report import Problem
from codeteam.spec import Spec
from codeteam.stacks.failures import obstacle, unverified
from codeteam.stacks.go import diagnostics, gomod, syntax
from codeteam.stacks.go.catalogue import usual_name
from codeteam.stacks.go.lint import lint
from codeteam.stacks.go.mends import mend_sources
from codeteam.stacks.go.modules import Module, find_modules, is_source
from codeteam.stacks.go.toolchain import Toolchain, gofmt
from codeteam.stacks.parts import Statement, statements_under
from codeteam.stacks.project import Mending, Project
from codeteam.stacks.stack import Crash, Entry, Stack, StageResult
from codeteam.tools import ToolMissing

_SERVES = re.compile(r"ListenAndServe|http\.Serve\(|net\.Listen\(|gin-gonic|labstack/echo|gofiber")
_BUILD = ("build", "-ldflags=-s -w", "-o")  # linking is quicker without symbols for a debugger
_TEST_SECONDS = 30


class Go(Stack):
    name = "go"
    suffixes = (".go",)
    ignores = ("/bin/", "*.test", "*.out")
    assertion = r"\.(?:Error|Errorf|Fatal|Fatalf|Fail|FailNow)\(|\b(?:assert|require)\.\w+\(|// (?:Unordered o|O)utput:"
    reads_input = r"os\.(?:Args|Stdin|Open|ReadFile|ReadDir|Getenv)|\bflag\.|fmt\.F?[Ss]can|ioutil\.Read|cobra\.|cli\."
    _toolchain: Toolchain | None = None  # made when it is first needed, as that may install Go

    @classmethod
    def owns(cls, path: str) -> bool:
        return is_source(path)

    @classmethod
    def syntax_problem(cls, path: str, text: str) -> Problem | None:
        return syntax.syntax_problem(path, text)

    @classmethod
    def interface(cls, path: str, text: str) -> str:
        return syntax.interface(text)

    @classmethod
    def statements(cls, path: str, source: str) -> list[Statement]:
        return statements_under(syntax.GoFile(source).root)

    @classmethod
    def scaffold_paths(cls, spec: Spec, plan: Plan) -> list[str]:
        named = [path for path in plan.paths if posixpath.basename(path) in ("go.mod", "go.sum")]
        return named if any(path.endswith("go.mod") for path in named) else ["go.mod", *named]

    def imports(self, project: Project) -> dict[str, set[str]]:
        # A doc.go declares nothing that could be used.
        files = [(module, path, file) for module in find_modules(project) for path, file in module.files.items()]
        return {path: module.used_by(path) for module, path, file in files if file.declared or file.receiver_types}

    def entries(self, project: Project) -> list[Entry]:
        found = []
        for module in find_modules(project):
            for package in module.programs:
                targets = [module.target(package)] if module.text else list(package.code)
                reached = {package.main}
                while further := set().union(*map(module.used_by, reached)) - reached:
                    reached |= further
                serves = any(_SERVES.search(project.texts[path]) for path in reached)
                found.append(Entry(module.command(f"run {shlex.join(targets)}"), package.main, serves))
        return sorted(found, key=lambda entry: entry.server != bool(project.spec.endpoints))

    def roots(self, project: Project) -> list[str]:
        """All of a library counts as used, and so does a file that a build tag selects."""
        files = [(module, path, file) for module in find_modules(project) for path, file in module.files.items()]
        return [path for module, path, file in files if file.has_build_tag or not module.programs]

    def dependencies(self, project: Project) -> dict[str, str]:
        # People ask for "gin", not for its whole path.
        return {
            name: module.manifest
            for module in find_modules(project)
            for name, it in module.required.items()
            if not it.is_indirect and not project.spec.mentions(usual_name(name))
        }

    def lint(self, project: Project) -> list[Problem]:
        return [problem for module in find_modules(project) for problem in lint(module)]

    def crash(self, project: Project, text: str) -> Crash | None:
        is_alone = "# command-line-arguments" in text
        if is_alone and (found := diagnostics.compile_errors(Module(project, "", []), text, "")):
            advice = "The command names this file alone, so it cannot use other files of its folder."
            return Crash(f"{found[0].message}. {advice}", found[0].file, found[0].line)
        return diagnostics.panic(project, text)

    def mend(self, mending: Mending) -> None:
        project, tools = mending.project, self._toolchain
        for module in find_modules(project):
            if not module.name and (mending.scaffold or (module.external and not (module.text or "").strip())):
                mending.write(module.manifest, gomod.scaffold(project.spec), "wrote the manifest", manifest=True)
        mend_sources(mending)
        self._format(mending)
        for module in filter(lambda module: module.name, find_modules(project)):
            text = gomod.in_step(module, prune=mending.scaffold, missing=tools.missing_versions if tools else set())
            mending.write(module.manifest, text, "brought it in step with the code", manifest=True)
            for path, tidy in tools.tidied(module).items() if tools and text == module.text else ():
                mending.write(path, tidy, "kept the result of `go mod tidy`", manifest=True)

    def _format(self, mending: Mending) -> None:
        """In a project that is not ours, a file that needed no mend keeps its layout."""
        mended = {mend.file for mend in mending.mends}
        with suppress(ToolMissing):  # the check will say so
            for path, text in mending.sources(".go").items():
                if is_source(path) and (mending.scaffold or path in mended):
                    mending.write(path, gofmt(self.scratch.tool("go"), text), "formatted it with gofmt")

    def _tools(self) -> Toolchain:
        self._toolchain = self._toolchain or Toolchain(self.scratch)
        return self._toolchain

    def prefetch(self, project: Project) -> None:
        if self.scratch.toolbox.find("go"):  # a background thread must not ask for consent
            web = {"net/http", "encoding/json"} if project.spec.endpoints else set()
            self._tools().prepare({"fmt", "os", "bufio", "strings", *web}, project.expected)

    def install(self, project: Project) -> StageResult | None:
        modules, tools = find_modules(project), self._tools()
        imports = {it.path for module in modules for file in module.files.values() for it in file.imports}
        tools.prepare(imports, project.paths)
        vendored = {path.removesuffix("vendor/modules.txt") + "go.mod" for path in project.paths}
        needy = [module for module in modules if module.required and module.manifest not in vendored]
        return StageResult([*filter(None, map(tools.download, needy))], _commands(needy, "mod tidy")) if needy else None

    def build(self, project: Project) -> StageResult | None:
        modules, problems = [module for module in find_modules(project) if module.files], []
        for module in modules:
            if module.text is None:
                self.scratch.mirror.write(module.manifest, gomod.scaffold(project.spec).encode())
            # Vet also compiles the tests.
            problems += self._go(module, *_BUILD, "/dev/null", "./...") or self._go(module, "vet", "./...")
        if all(problem.severity == "warning" for problem in problems):
            problems += self._build_binaries(project, modules)
        command = _commands([module for module in modules if module.text], "build ./...")
        return StageResult(problems, command, "go build and go vet") if modules else None

    def _go(self, module: Module, verb: str, *arguments: str) -> list[Problem]:
        outcome = self.scratch.run(["go", verb, *arguments], cwd=module.folder, timeout=600)
        if outcome.ok or re.search("no packages to|no main packages|no non-test Go files", outcome.stderr):
            return []
        placed = diagnostics.compile_errors(module, outcome.stderr, verb)
        return placed or [diagnostics.command_failure(module, outcome, verb)]

    def _build_binaries(self, project: Project, modules: list[Module]) -> list[Problem]:
        """An example that says ./name takes for granted that the program has been built."""
        programs, problems = [(module, package) for module in modules for package in module.programs], []
        for name in project.spec.go.binaries if programs else ():
            is_taken = any(path.partition("/")[0] == name for path in project.paths)
            if not is_taken and not any(f"-o {name}" in example.command for example in project.spec.examples):
                module, package = min(programs, key=lambda it: posixpath.basename(it[1].folder) != name)
                problems += self._go(module, *_BUILD, str(self.scratch.root / name), module.target(package))
        return problems

    def test(self, project: Project) -> StageResult | None:
        modules = [it for it in find_modules(project) if any(path.endswith("_test.go") for path in it.files)]
        step = StageResult(command=_commands(modules, "test ./..."))
        for module in modules:
            command = ["go", "test", "-json", "-vet=off", "-count=1", f"-timeout={_TEST_SECONDS}s", "./..."]
            outcome = self.scratch.run(command, cwd=module.folder, timeout=600)
            passed, problems = diagnostics.test_results(module, outcome.stdout)
            step.passed += passed
            if not outcome.ok and (reason := obstacle(project.spec, outcome.stdout)):
                step.problems.append(unverified("tests", "The tests", reason))
            elif outcome.ended_by != "exit":
                file = problems[-1].file if problems else None
                step.problems.append(Problem(check="tests", file=file, message=f"`go test` {outcome.breach}."))
            elif not outcome.ok:
                step.problems += problems or [diagnostics.command_failure(module, outcome, "tests")]
        step.detail = f"{step.passed} test{'s' * (step.passed != 1)}"
        return step if modules else None


def _commands(modules: list[Module], arguments: str) -> str:
    return " && ".join(module.command(arguments) for module in modules)


STACK = Go
