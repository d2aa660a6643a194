"""The go command in the sandbox, and the download of a project's modules."""

import posixpath
import re
import shutil
from pathlib import Path

from codeteam.report import Problem
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.go.cache import BuildCache
from codeteam.stacks.go.known import is_standard, is_under
from codeteam.stacks.go.layout import Layout, Module, is_go_test
from codeteam.stacks.scratch import Scratch
from codeteam.tools import ToolMissing

_NEEDS_C = ("C", "github.com/mattn/go-sqlite3", "gorm.io/driver/sqlite")
_NOT_FOUND = re.compile(r"unknown revision|invalid version|404 Not Found|410 Gone|no matching versions|no such file")
_NO_PACKAGE = re.compile(r"(?:providing|does not contain) package ([^\s:]+)")
_Key = tuple[str | None, frozenset[str]]


class Toolchain:
    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.missing_versions: set[str] = set()
        self._tidied: dict[_Key, dict[str, str]] = {}
        self._modules = scratch.downloads / "go"
        go = scratch.tool("go")
        scratch.env |= {"GOTOOLCHAIN": "local", "GOPROXY": "off", "GOFLAGS": "-buildvcs=false", "CGO_ENABLED": "0"}
        answer = scratch.run([go, "env", "GOROOT", "GOVERSION"], cwd=scratch.packages)
        if not answer.ok or len(answer.stdout.splitlines()) != 2:
            raise ToolMissing(f"go does not run in the sandbox: {excerpt(answer.stderr, 2)}")
        root, version = answer.stdout.splitlines()
        self._library = Path(root, "src")
        scratch.readable.append(Path(root))
        self._cache = BuildCache(scratch, go, re.sub(r"[^\w.]", "_", version))
        scratch.env |= {"GOCACHE": str(self._cache.own), "GOPATH": str(scratch.cache / "gopath")}

    def compile_library(self, packages: set[str]) -> None:
        self._cache.provide({name for name in packages if any(self._library.joinpath(name).glob("*.go"))})

    def prepare(self, layout: Layout) -> None:
        imported = {item.path for file in layout.files.values() for item in file.imports}
        needs_c = any(name in imported for name in _NEEDS_C)
        if needs_c and not shutil.which("cc"):
            raise ToolMissing("This project needs a C compiler (cc), and there is none. Install one.")
        self.scratch.env["CGO_ENABLED"] = str(int(needs_c))
        for_tests = {"testing/internal/testdeps"} if any(map(is_go_test, layout.files)) else set()
        self.compile_library({name for name in imported if is_standard(name) and ".." not in name} | for_tests)

    def tidied(self, layout: Layout, module: Module) -> dict[str, str]:
        """go.mod and go.sum as `go mod tidy` left them, if it has seen this very state."""
        return self._tidied.get(_key(layout, module), {})

    def download(self, layout: Layout, module: Module) -> Problem | None:
        scratch = self.scratch
        if refused := _replaced_from_outside(module):
            return unverified("install", "The project", f"{module.manifest} takes a module from the path {refused}")
        if self.tidied(layout, module):
            return None
        # The fetch must be able to write there; afterwards project code may only read.
        scratch.readable[:] = [path for path in scratch.readable if path != self._modules]
        offline = {name: scratch.env.pop(name) for name in scratch.env.keys() & {"GOPROXY", "GOSUMDB"}}
        scratch.env["GOMODCACHE"] = str(self._modules)
        try:
            env = {"GOFLAGS": "-modcacherw", "GOVCS": "*:off", "GOPATH": str(self._modules / "path"), "GOWORK": "off"}
            outcome = scratch.fetch(["go", "mod", "tidy"], cwd=module.folder, env=env)
        finally:
            scratch.env |= offline
            scratch.readable.append(self._modules)
        if not outcome.ok:
            return self._failure(layout, module, outcome.stderr)
        # Each stage starts from the project's own go.mod, so go completes it again from what was downloaded.
        proxy = (self._modules / "cache/download").as_uri()
        scratch.env |= {"GOFLAGS": "-buildvcs=false -mod=mod", "GOPROXY": proxy, "GOSUMDB": "off"}
        paths = [scratch.root / module.folder / name for name in ("go.mod", "go.sum")]
        files = {posixpath.join(module.folder, p.name): p.read_text(errors="replace") for p in paths if p.exists()}
        for text in (module.text, files[module.manifest]):
            self._tidied[_key(layout, Module(module.folder, text), module)] = files
        return None

    def _failure(self, layout: Layout, module: Module, output: str) -> Problem:
        said = excerpt(re.sub(r"^go: (downloading|finding|found) .*\n", "", output, flags=re.MULTILINE), 3)
        said = re.sub(r'"?\b(https?|file)://\S+', "the registry", said)
        if "errors parsing go.mod" in output or re.search(r"^go\.mod:\d+", output, re.MULTILINE):
            return Problem(check="install", file=module.manifest, message=said)
        if _NOT_FOUND.search(output):
            for name, rest in module.required.items():
                if (pinned := f"{name}@{''.join(rest.split()[:1])}") in output:
                    self.missing_versions.add(pinned)
                    return Problem(check="install", file=module.manifest, message=f"{pinned} does not exist.")
        absent = _NO_PACKAGE.search(output)
        if absent and (_NOT_FOUND.search(output) or "does not contain" in output):
            blamed = next((path for path, item in layout.outside(module) if is_under(item.path, absent[1])), None)
            return Problem(check="install", file=blamed, message=f'The package "{absent[1]}" does not exist.')
        return unverified("install", "The project", f"its Go modules could not be downloaded ({said})")


def _key(layout: Layout, module: Module, original: Module | None = None) -> _Key:
    return module.text, frozenset(item.path for _, item in layout.outside(original or module))


def _replaced_from_outside(module: Module) -> str | None:
    for target in re.findall(r'=>\s*"?([./][^\s"]*)', module.text or ""):
        if posixpath.normpath(posixpath.join(module.folder, target)).startswith(("/", "..")):
            return str(target)
    return None
