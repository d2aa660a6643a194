"""Go: build, vet and test with the go command, one module at a time."""

import posixpath
import re
import shlex
import threading
from contextlib import suppress
from functools import cached_property, partial

from codeteam.errors import SetupError, TimeUp
from codeteam.plan import Plan
from codeteam.report import Problem
from codeteam.spec import Spec
from codeteam.stacks.failures import obstacle, unverified
from codeteam.stacks.files import uses_by_name
from codeteam.stacks.go import diagnostics, mends, syntax
from codeteam.stacks.go.modules import Module, find_modules, is_source, new_manifest
from codeteam.stacks.go.namesakes import namesake_edits
from codeteam.stacks.go.toolchain import Toolchain, gofmt
from codeteam.stacks.parts import Statement, statements_under
from codeteam.stacks.project import Mending, Project
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.shown import binaries, command_lines
from codeteam.stacks.stack import Crash, Entry, Stack, StageResult

_SERVES = re.compile(r"ListenAndServe|http\.Serve\(|net\.Listen\(|gin-gonic|labstack/echo|gofiber")
_BUILD = ("build", "-ldflags=-s -w", "-o")  # linking is quicker without symbols for a debugger
# Compiles the code and its tests, and links nothing.
_COMPILE = ("list", "-export", "-test", "-gcflags=-e", "./...")
_MENDING_ROUNDS = 8  # a package is compiled only once those that it imports are sound
_TEST_SECONDS = 30


class Go(Stack):
    name = "go"
    suffixes = (".go",)
    ignores = ("/bin/", "*.test", "*.out")
    assertion = r"\.(?:Error|Errorf|Fatal|Fatalf|Fail|FailNow)\(|\b(?:assert|require)\.\w+\(|// (?:Unordered o|O)utput:"
    reads_input = r"os\.(?:Args|Stdin|Open|ReadFile|ReadDir|Getenv)|\bflag\.|fmt\.F?[Ss]can|ioutil\.Read|cobra\.|cli\."

    def __init__(self, scratch: Scratch) -> None:
        super().__init__(scratch)
        self._lock = threading.Lock()  # a mend may come while the prefetch is still compiling

    @cached_property
    def _tools(self) -> Toolchain:
        """Made when it is first needed, as that may install Go."""
        return Toolchain(self.scratch)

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
        planned = [path for path in plan.paths if posixpath.basename(path) == "go.mod"] or ["go.mod"]
        return [*(it for it in planned if it not in spec.files), *(it for it in plan.paths if it.endswith("go.sum"))]

    def imports(self, project: Project) -> dict[str, set[str]]:
        """Methods come with their type. A doc.go declares nothing that could be used."""
        names = {
            path: file.declared | file.receivers for it in find_modules(project) for path, file in it.files.items()
        }
        return uses_by_name(project.texts, {path: [*it - {"main", "init", "_"}] for path, it in names.items() if it})

    def entries(self, project: Project) -> list[Entry]:
        found = []
        for module in find_modules(project):
            for main in module.programs:
                reached = list(module.packages[module.import_path(main)])
                targets = shlex.join([module.target(main)] if module.text else reached)
                for path in filter(module.files.__contains__, reached):
                    reached += {it for name in module.files[path].imports for it in module.packages.get(name, ())} - {
                        *reached
                    }
                serves = any(_SERVES.search(project.texts.get(path, "")) for path in reached)
                found.append(Entry(module.command(f"run {targets}"), main, serves))
        return sorted(found, key=lambda entry: (entry.server != project.spec.wants_server, entry.file.count("/")))

    def roots(self, project: Project) -> list[str]:
        """All of a library counts as used, and so does a file that a build tag selects or that has an `init`."""
        files = [(module, path, file) for module in find_modules(project) for path, file in module.files.items()]
        return [path for module, path, it in files if it.has_build_tag or "init" in it.declared or not module.programs]

    def lint(self, project: Project) -> list[Problem]:
        """Faults that the go command lets pass."""
        faults = []
        for module in find_modules(project):
            if not module.name and (module.manifest in project.texts or module.external):
                faults.append((module.manifest, "go.mod must exist, and start with a line such as `module app`."))
            elif module.routes_need_newer_go:
                faults.append((module.manifest, 'Routes such as "GET /items/{id}" need `go 1.22` or later in go.mod.'))
            for path in module.programs:
                is_empty = re.search(r"^func main\(\) *\{(?:\s|//.*\n)*\}", project.texts[path], re.M)
                if is_empty and "init" not in module.declared(module.import_path(path)):
                    faults.append((path, "`func main` is empty, so the program does nothing."))
        return [Problem(check="lint", file=path, message=message) for path, message in faults]

    def crash(self, project: Project, text: str) -> Crash | None:
        errors = diagnostics.located(Module(project, "", []), text) if "# command-line-arguments" in text else {}
        for path, ((row, _, said), *_) in errors.items():
            return Crash(
                f"{said}. The command names this file alone, so it cannot use others of its folder.", path, row
            )
        return diagnostics.panic(project, text)

    def mend(self, mending: Mending) -> None:
        project = mending.project
        for module in find_modules(project):
            is_ours = mending.scaffold and (
                module.manifest in project.texts or module.manifest not in project.spec.files
            )
            if not module.name and (is_ours or (module.external and not (module.text or mending.scaffold))):
                mending.write(module.manifest, new_manifest(project.spec), "wrote the manifest", manifest=True)
            if mending.scaffold and not module.folder and (makefile := project.texts.get("Makefile")):
                mending.write("Makefile", mends.with_whole_package(module, makefile), "gave go the whole package")
        with suppress(SetupError, TimeUp):  # the check will say so
            for _ in range(_MENDING_ROUNDS if project.sources(".go") else 0):
                before = len(mending.mends)
                for module in find_modules(project):
                    with self._lock:
                        self._mend_once(mending, module)
                if len(mending.mends) == before:
                    break
            mended = {mend.file for mend in mending.mends}
            for path, text in mending.sources(".go").items():
                if is_source(path) and (mending.scaffold or path in mended):  # other people's layout stays
                    mending.write(path, gofmt(self.scratch.tool("go"), text), "formatted it with gofmt")

    def _mend_once(self, mending: Mending, module: Module) -> None:
        """The first of these steps that has anything to do: the files' headers, names, go.mod, the compiler."""
        tools, project = self._tools, mending.project
        paths = [path for path, file in module.files.items() if mending.may_touch(path) and not file.root.has_error]
        edits = {path: mends.header_edits(module, tools, path) for path in paths}
        if mending.scaffold and not any(edits.values()):
            edits = {path: namesake_edits(module, path) for path in paths}
        if not any(edits.values()):
            self.scratch.mirror.sync(mending.workspace, project.paths, project.links)
            mended_manifest = partial(module.mended_manifest, is_new=mending.scaffold)
            manifests = {module.manifest: mended_manifest(tools.missing_versions)} if module.name else {}
            if manifests.get(module.manifest, module.text) == module.text and module.files:
                tools.prepare(set(module.imports), module.files)
                if tools.download(module):
                    manifests = {path: mended_manifest(tools.missing_versions) for path in manifests}
                else:
                    self._lend_manifest(module)
                    errors = diagnostics.located(
                        module, self.scratch.run(["go", *_COMPILE], cwd=module.folder, timeout=600).stderr
                    )
                    edits = {path: mends.compiler_edits(module, tools, path, errors[path]) for path in paths}
                    # Before every file is written, tidying would drop what the rest will need.
                    manifests = tools.tidied(module) if len(module.files) == len(module.paths) else {}
            for path, text in manifests.items():
                mending.write(path, text, "brought it in step with the code", manifest=True)
        for path, changes in edits.items():
            if not syntax.parse(text := mends.edited(project.texts[path], changes)).root.has_error:
                mending.write(path, text, ", ".join(dict.fromkeys(note for *_, note in changes)))

    def _lend_manifest(self, module: Module) -> None:
        """Loose files are built as a module too."""
        if not module.text:
            self.scratch.mirror.write(module.manifest, new_manifest(module.project.spec).encode())

    def prefetch(self, project: Project) -> None:
        if self.scratch.toolbox.find("go"):  # a background thread must not ask for consent
            web = {"net/http", "encoding/json"} if project.spec.wants_server else set()
            with self._lock:
                self._tools.prepare({"fmt", "os", "bufio", "strings", *web}, project.expected)

    def install(self, project: Project) -> StageResult | None:
        modules = find_modules(project)
        self._tools.prepare({name for module in modules for name in module.imports}, project.paths)
        needy = [module for module in modules if module.required or module.external]
        problems = list(filter(None, map(self._tools.download, needy)))
        return StageResult(problems, _commands(needy, "mod tidy")) if needy else None

    def build(self, project: Project) -> StageResult | None:
        modules, problems = [module for module in find_modules(project) if module.files], []
        for module in modules:
            self._lend_manifest(module)
            problems += self._go(module, *_BUILD, "/dev/null", "./...") or self._go(module, "vet", "-json", "./...")
        # A command that says ./name takes for granted that the program has been built.
        programs = [(module, main) for module in modules for main in module.programs]
        for name in binaries(project.spec) if programs and all(it.severity == "warning" for it in problems) else ():
            is_taken = any(path.partition("/")[0] == name for path in project.paths)
            if not is_taken and f"-o {name}" not in command_lines(project.spec):
                module, main = min(programs, key=lambda it: posixpath.basename(posixpath.dirname(it[1])) != name)
                problems += self._go(module, *_BUILD, str(self.scratch.root / name), module.target(main))
        command = _commands([module for module in modules if module.text], "build ./...")
        return StageResult(problems, command, "go build and go vet") if modules else None

    def _go(self, module: Module, verb: str, *arguments: str) -> list[Problem]:
        outcome = self.scratch.run(["go", verb, *arguments], cwd=module.folder, timeout=600)
        if outcome.ok or re.search("no packages to|no main packages|no non-test Go files", outcome.stderr):
            return list(diagnostics.vet_findings(module, f"{outcome.stdout}\n{outcome.stderr}"))
        return diagnostics.build_failure(module, outcome, verb)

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
                step.problems += problems or diagnostics.build_failure(module, outcome, "tests")
        step.detail = f"{step.passed} test{'s' * (step.passed != 1)}"
        return step if modules else None


def _commands(modules: list[Module], arguments: str) -> str:
    return " && ".join(module.command(arguments) for module in modules)


STACK = Go
