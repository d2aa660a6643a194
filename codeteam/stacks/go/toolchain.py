"""The go command in the sandbox, the download of a project's modules, and gofmt."""

import posixpath
import re
import shutil
import subprocess
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path

from codeteam.report import Problem
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.go.build_cache import BuildCache
from codeteam.stacks.go.modules import Module
from codeteam.stacks.go.syntax import GoFile
from codeteam.stacks.scratch import Scratch
from codeteam.tools import ToolMissing

_NEEDS_C = {"C", "github.com/mattn/go-sqlite3", "gorm.io/driver/sqlite"}
_NOT_FOUND = re.compile(r"unknown revision|invalid version|404 Not Found|410 Gone|no matching versions|no such file")
_NO_PACKAGE = re.compile(r"(?:providing|does not contain) package ([^\s:]+)")


@lru_cache(maxsize=1024)
def gofmt(go: Path, source: str) -> str:
    """The same text where it does not parse. gofmt only reads, so it needs no sandbox."""
    if not (program := shutil.which("gofmt", path=go.resolve().parent) or shutil.which("gofmt")):
        return source
    result = subprocess.run([program, "-s"], input=source.encode(errors="replace"), capture_output=True)
    return source if result.returncode else result.stdout.decode()


class Toolchain:
    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.missing_versions: set[str] = set()
        self._tidied: dict[tuple[str, tuple[str, ...]], dict[str, str]] = {}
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

    @cached_property
    def standard(self) -> list[str]:
        """The packages of the standard library."""
        listed = self.scratch.run(
            ["go", "list", "-e", "std"], cwd=self.scratch.packages, env={"GOFLAGS": ""}
        ).stdout.split()
        return [name for name in listed if not re.search(r"\b(?:internal|vendor)\b", name)]

    def exports(self, package: str) -> set[str]:
        files = [it for it in self._library.joinpath(package).glob("*.go") if not it.name.endswith("_test.go")]
        return {name for it in files for name in GoFile(it.read_text("utf-8")).declared}

    def prepare(self, imports: set[str], paths: Iterable[str]) -> None:
        """Compiles what these imports, and any tests among these files, need of the standard library."""
        if imports & _NEEDS_C and not shutil.which("cc"):
            raise ToolMissing("This project needs a C compiler (cc), and there is none. Install one.")
        self.scratch.env["CGO_ENABLED"] = "1" if imports & _NEEDS_C else "0"
        for_tests = {"testing/internal/testdeps" for path in paths if path.endswith("_test.go")}
        self._cache.provide(imports.intersection(self.standard) | for_tests)

    def tidied(self, module: Module) -> dict[str, str]:
        """go.mod and go.sum as `go mod tidy` left them, if it has seen this very state."""
        return self._tidied.get((module.text, tuple(module.external)), {})

    def download(self, module: Module) -> Problem | None:
        scratch = self.scratch
        for target in re.findall(r'=>\s*"?([./][^\s"]*)', module.text):
            if posixpath.normpath(posixpath.join(module.folder, target)).startswith(("/", "..")):
                return unverified("install", "The project", f"{module.manifest} takes a module from the path {target}")
        if unasked := next((name for name in module.external if not module.provider(name)), None):
            if "go.work" in module.project.paths:  # the modules of a workspace need not require each other
                return None
            message = (
                f'"{unasked}" is not in go.mod, and the description does not ask for it. Use the standard library.'
            )
            return Problem(check="install", file=module.imports[unasked], message=message)
        is_vendored = posixpath.join(module.folder, "vendor/modules.txt") in module.project.paths
        if is_vendored or not module.required or self.tidied(module):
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
            return self._failure(module, outcome.stderr)
        # Each stage starts from the project's own go.mod, so go completes it again from what was downloaded.
        proxy = (self._modules / "cache/download").as_uri()
        scratch.env |= {"GOFLAGS": "-buildvcs=false -mod=mod", "GOPROXY": proxy, "GOSUMDB": "off"}
        paths = [scratch.root / module.folder / name for name in ("go.mod", "go.sum")]
        files = {posixpath.join(module.folder, p.name): p.read_text(errors="replace") for p in paths if p.exists()}
        self._tidied |= {(text, tuple(module.external)): files for text in (module.text, files[module.manifest])}
        return None

    def _failure(self, module: Module, output: str) -> Problem:
        said = excerpt(re.sub(r"(?m)^go: (downloading|finding|found) .*\n", "", output), 3)
        said = re.sub(r'"?\b(https?|file)://\S+', "the registry", said)
        if re.search(r"(?m)errors parsing go\.mod|^go\.mod:\d+", output):
            return Problem(check="install", file=module.manifest, message=said)
        for pinned in map("@".join, module.required.items()):
            if pinned in output and _NOT_FOUND.search(output):
                self.missing_versions.add(pinned)
                return Problem(check="install", file=module.manifest, message=f"{pinned} does not exist.")
        if (absent := _NO_PACKAGE.search(output)) and (_NOT_FOUND.search(output) or "does not contain" in output):
            blamed = module.imports.get(absent[1])
            return Problem(check="install", file=blamed, message=f'The package "{absent[1]}" does not exist.')
        return unverified("install", "The project", f"its Go modules could not be downloaded ({said})")
