"""Go: build, vet and test with the go command, one module at a time."""

import posixpath
import re
import shlex

from codeteam.plan import Plan
from codeteam.report import Problem
from codeteam.sandbox import Outcome
from codeteam.spec import Spec
from codeteam.stacks.failures import excerpt, obstacle, unverified
from codeteam.stacks.go import manifest, output, source
from codeteam.stacks.go.known import usual_name
from codeteam.stacks.go.layout import Layout, Module, Package, is_go_test, is_source
from codeteam.stacks.go.lint import lint
from codeteam.stacks.go.mends import mend_sources
from codeteam.stacks.go.toolchain import Toolchain
from codeteam.stacks.project import Mending, Project
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.stack import Crash, Entry, Stack, StageResult

_LISTENS = re.compile(r"ListenAndServe|http\.Serve\(|net\.Listen\(")
_FRAMEWORK = re.compile(r"gin-gonic|labstack/echo|gofiber")
_TEST_SECONDS = 30


class Go(Stack):
    name = "go"
    suffixes = (".go",)
    ignores = ("/bin/", "*.test", "*.out")
    assertion = r"\.(?:Error|Errorf|Fatal|Fatalf|Fail|FailNow)\(|\b(?:assert|require)\.\w+\(|// (?:Unordered o|O)utput:"
    reads_input = r"os\.(?:Args|Stdin|Open|ReadFile|ReadDir|Getenv)|\bflag\.|fmt\.F?[Ss]can|ioutil\.Read|cobra\.|cli\."

    def __init__(self, scratch: Scratch) -> None:
        super().__init__(scratch)
        self._toolchain: Toolchain | None = None

    @classmethod
    def owns(cls, path: str) -> bool:
        return is_source(path)

    @classmethod
    def syntax_problem(cls, path: str, text: str) -> Problem | None:
        return source.syntax_problem(path, text)

    @classmethod
    def interface(cls, path: str, text: str) -> str:
        return source.interface(text)

    @classmethod
    def scaffold_paths(cls, spec: Spec, plan: Plan) -> list[str]:
        named = [path for path in plan.paths if posixpath.basename(path) in ("go.mod", "go.sum")]
        return named if any(path.endswith("go.mod") for path in named) else ["go.mod", *named]

    def imports(self, project: Project) -> dict[str, set[str]]:
        layout = Layout(project)
        graph = layout.graph()
        # A doc.go declares nothing that could be used.

        return {p: used for p, used in graph.items() if layout.files[p].declared or layout.files[p].receivers}

    def entries(self, project: Project) -> list[Entry]:
        layout = Layout(project)
        graph = layout.graph()
        found = []
        for package in _programs(layout):
            module, file = layout.module_of(package.folder), package.main or ""
            command = module.command(f"go run {shlex.quote(_relative(module, package))}")
            if module.text is None:
                command = shlex.join(["go", "run", *package.code])
            code = "".join(layout.files[path].source for path in _reached(graph, file))
            server = bool(_LISTENS.search(code) or _FRAMEWORK.search(code))
            found.append(Entry(command, file, server))
        return sorted(found, key=lambda entry: entry.server != bool(project.spec.endpoints))

    def roots(self, project: Project) -> list[str]:
        layout = Layout(project)
        tagged = [path for path, file in layout.files.items() if file.constrained]
        return tagged if _programs(layout) else [path for path in layout.files if not is_go_test(path)]

    def dependencies(self, project: Project) -> dict[str, str]:
        # People ask for "gin", not for its whole path.
        return {
            name: module.manifest
            for module in Layout(project).modules
            for name, rest in module.required.items()
            if "// indirect" not in rest and not project.spec.mentions(usual_name(name))
        }

    def lint(self, project: Project) -> list[Problem]:
        return lint(Layout(project))

    def crash(self, project: Project, text: str) -> Crash | None:
        layout = Layout(project)
        if "# command-line-arguments" in text and (found := output.diagnostics(layout, Module("", None), text, "")):
            advice = "The command names this file alone, so it cannot use other files of its folder."
            return Crash(f"{found[0].message}. {advice}", found[0].file, found[0].line)
        return output.panic(layout, text)

    def mend(self, mending: Mending) -> None:
        layout = Layout(mending.project)
        for module in layout.modules:
            if not module.name and (mending.scaffold or layout.outside(module)):
                text = manifest.in_step(layout, module, ours=mending.scaffold, missing=set())
                mending.write(module.manifest, text, "wrote the module's manifest", manifest=True)
        mend_sources(mending)
        layout = Layout(mending.project)
        missing = self._toolchain.missing_versions if self._toolchain else set()
        for module in filter(lambda module: module.name, layout.modules):
            text = manifest.in_step(layout, module, ours=mending.scaffold, missing=missing)
            mending.write(module.manifest, text, "brought it in step with the code", manifest=True)
            if self._toolchain and text == module.text:
                for path, tidy in self._toolchain.tidied(layout, module).items():
                    mending.write(path, tidy, "kept the result of `go mod tidy`", manifest=True)

    def _tools(self) -> Toolchain:
        self._toolchain = self._toolchain or Toolchain(self.scratch)
        return self._toolchain

    def prefetch(self, project: Project) -> None:
        if self.scratch.toolbox.find("go"):  # a background thread must not ask for consent
            web = {"net/http", "encoding/json"} if project.spec.endpoints else set()
            tests = {"testing/internal/testdeps"} if any(map(is_go_test, project.expected)) else set()
            self._tools().compile_library({"fmt", "os", "bufio", "strings", *web, *tests})

    def install(self, project: Project) -> StageResult | None:
        layout, tools = Layout(project), self._tools()
        tools.prepare(layout)
        vendored = {path.removesuffix("vendor/modules.txt") for path in project.paths}
        needy = [
            module
            for module in layout.modules
            if module.required and module.manifest.removesuffix("go.mod") not in vendored
        ]
        problems = [problem for module in needy if (problem := tools.download(layout, module))]
        return StageResult(problems, " && ".join(module.command("go mod tidy") for module in needy)) if needy else None

    def build(self, project: Project) -> StageResult | None:
        layout = Layout(project)
        modules = [module for module in layout.modules if any(layout.module_of(p) == module for p in layout.files)]
        problems = []
        for module in modules:
            if module.text is None:
                self.scratch.mirror.write(module.manifest, manifest.scaffold(project.spec).encode())
            # Vet also compiles the tests.
            problems += self._compile(layout, module, "build", "-o", "/dev/null", "./...") or self._compile(
                layout, module, "vet", "./..."
            )
        if not any(problem.severity != "warning" for problem in problems):
            problems += self._build_for_examples(layout)
        commands = [module.command("go build ./...") for module in modules if module.text is not None]
        return StageResult(problems, " && ".join(commands), "go build and go vet") if modules else None

    def _compile(self, layout: Layout, module: Module, verb: str, *arguments: str) -> list[Problem]:
        outcome = self.scratch.run(["go", verb, *arguments], cwd=module.folder, timeout=600)
        if outcome.ok or re.search("no packages to|no main packages|no non-test Go files", outcome.stderr):
            return []
        return output.diagnostics(layout, module, outcome.stderr, verb) or [_unplaced(layout, module, verb, outcome)]

    def _build_for_examples(self, layout: Layout) -> list[Problem]:
        """An example that says ./name takes for granted that the program has been built."""
        problems = []
        programs, commands = _programs(layout), [example.command for example in layout.project.spec.examples]
        for name in manifest.binaries(layout.project.spec):
            taken = any(path.partition("/")[0] == name for path in layout.project.paths)
            if programs and not taken and not any(f"-o {name}" in command for command in commands):
                package = min(programs, key=lambda package: posixpath.basename(package.folder) != name)
                module, target = layout.module_of(package.folder), str(self.scratch.root / name)
                problems += self._compile(layout, module, "build", "-o", target, _relative(module, package))
        return problems

    def test(self, project: Project) -> StageResult | None:
        layout = Layout(project)
        modules = list(dict.fromkeys(layout.module_of(path) for path in layout.files if is_go_test(path)))
        step = StageResult(command=" && ".join(module.command("go test ./...") for module in modules))
        for module in modules:
            command = ["go", "test", "-json", "-vet=off", "-count=1", f"-timeout={_TEST_SECONDS}s", "./..."]
            outcome = self.scratch.run(command, cwd=module.folder, timeout=600)
            passed, problems = output.test_results(layout, module, outcome.stdout)
            step.passed += passed
            if not outcome.ok and (reason := obstacle(project.spec, outcome.stdout)):
                step.problems.append(unverified("tests", "The tests", reason))
            elif outcome.ended_by != "exit":
                limit = f"`go test` {outcome.breach}."
                step.problems += [p.model_copy(update={"message": limit}) for p in problems[-1:]]
                step.problems += [] if problems else [Problem(check="tests", message=limit)]
            elif not outcome.ok:
                step.problems += problems or [_unplaced(layout, module, "tests", outcome)]
        step.detail = f"{step.passed} test{'s' * (step.passed != 1)}"
        return step if modules else None


def _programs(layout: Layout) -> list[Package]:
    return sorted((p for p in layout.packages.values() if p.main), key=lambda p: (p.folder.count("/"), p.folder))


def _relative(module: Module, package: Package) -> str:
    return f"./{package.folder.removeprefix(module.folder).strip('/')}".rstrip("/")


def _reached(graph: dict[str, set[str]], start: str) -> set[str]:
    seen, ahead = set(), [start]
    while ahead:
        seen.add(path := ahead.pop())
        ahead += graph[path] - seen
    return seen


def _unplaced(layout: Layout, module: Module, check: str, outcome: Outcome) -> Problem:
    """A failure for which go names no line."""
    said = excerpt(outcome.stderr, 5)
    if outcome.ended_by != "exit":
        return unverified(check, "The project", f"the compiler reached the sandbox's limit ({outcome.ended_by})")
    if "requires go >=" in said:
        return unverified(check, "The project", f"it needs a newer Go ({said})")
    named = [(path, layout.import_path(layout.package_of(path))) for path in layout.files]
    importers = re.findall(r"from (\S+\.go)", said)[-1:]  # the import that closes a cycle
    by_file = [path for path, package in named if re.search(rf"{re.escape(package)} from|{re.escape(path)}", said)]
    by_file.sort(key=lambda path: path.rpartition("/")[2] in importers)
    by_package = [path for path, package in named if package and package in said.split()]
    blamed = [module.manifest] if "go.mod" in said else list(dict.fromkeys(by_file[::-1] + by_package))
    return Problem(check=check, file=next(iter(blamed), None), message=said, suspects=blamed[1:4])


STACK = Go
