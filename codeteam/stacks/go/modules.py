"""A project's modules, and what each one's go.mod must say."""

import posixpath
import re

from codeteam.spec import Spec
from codeteam.stacks.go.syntax import parse
from codeteam.stacks.project import Project
from codeteam.stacks.shown import binaries, command_lines

# Safe to add on a model's word, in versions that build with Go 1.22 and that small models have seen.
_WELL_KNOWN = """github.com/gin-gonic/gin@v1.10.0 github.com/go-chi/chi/v5@v5.1.0 github.com/gofiber/fiber/v2@v2.52.5
    github.com/golang-jwt/jwt/v5@v5.2.1 github.com/google/uuid@v1.6.0 github.com/gorilla/mux@v1.8.1
    github.com/gorilla/websocket@v1.5.3 github.com/joho/godotenv@v1.5.1
    github.com/labstack/echo/v4@v4.12.0 github.com/lib/pq@v1.10.9 github.com/mattn/go-sqlite3@v1.14.24
    github.com/pkg/errors@v0.9.1 github.com/rs/cors@v1.11.1 github.com/sirupsen/logrus@v1.9.3
    github.com/spf13/cobra@v1.8.1 github.com/stretchr/testify@v1.9.0 golang.org/x/crypto@v0.31.0
    golang.org/x/sync@v0.10.0 golang.org/x/text@v0.21.0 golang.org/x/time@v0.8.0 gopkg.in/yaml.v3@v3.0.1
    gorm.io/gorm@v1.25.12 modernc.org/sqlite@v1.34.1"""
_VERSIONS = dict(entry.split("@") for entry in _WELL_KNOWN.split())
_REQUIRE = re.compile(r"^require\s*(?:\((.*?)^\s*\)|([^\n]*))", re.M | re.DOTALL)
_ROUTE_PATTERN = re.compile(r'\.Handle(?:Func)?\(\s*"(?:[A-Z]+ +/|[^"\n]*\{\w)')
_OLD_GO = re.compile(r"^go[ \t]+1\.(?:1?\d|2[01])\b\S*", re.M)


def is_source(path: str) -> bool:
    """As the go command sees it."""
    return path.endswith(".go") and not re.search(r"(?:^|/)(?:vendor/|testdata/|[_.])", path)


def is_under(path: str, parent: str) -> bool:
    return path == parent or path.startswith(f"{parent}/")


def is_remote(import_path: str) -> bool:
    return bool(re.match(r"[\w-]+\.", import_path))


def usual_name(import_path: str) -> str:
    return re.sub(r"[/.]v\d+$", "", import_path).rpartition("/")[2].removeprefix("go-")


def new_manifest(spec: Spec) -> str:
    names = [*re.findall(r"\bgo mod init ([\w./-]+)", command_lines(spec)), *binaries(spec), "app"]
    return f"module {next(name for name in names if name != 'main')}\n\ngo 1.22\n"


class Module:
    def __init__(self, project: Project, folder: str, paths: list[str]) -> None:
        """`paths` are its Go files, written or planned."""
        self.project, self.folder, self.paths = project, folder, paths
        self.manifest = posixpath.join(folder, "go.mod")
        self.text = project.texts.get(self.manifest, "")
        self.name = "".join(re.findall(r'^\s*module[ \t]+"?([^\s"]+)', self.text, re.M)[:1])
        listed = "\n".join(block or single for block, single in _REQUIRE.findall(self.text))
        self.required: dict[str, str] = dict(re.findall(r"^[ \t]*(\w\S*)[ \t]*(\S*)", listed, re.M))
        self.files = {path: parse(project.texts[path]) for path in paths if path in project.texts}
        plain = {path: file for path, file in self.files.items() if not file.has_build_tag}
        self.programs = [path for path, file in plain.items() if file.package == "main" and "main" in file.declared]
        self.packages: dict[str, list[str]] = {}  # the files of each, without tests, by its import path
        for path in paths:
            self.packages.setdefault(self.import_path(path), []).extend([path] * (not path.endswith("_test.go")))
        self.imports = {name: path for path, file in self.files.items() for name in file.imports}  # with an importer
        self.external = sorted(name for name in self.imports if is_remote(name) and not is_under(name, self.name))

    def command(self, arguments: str) -> str:
        """A go command, as typed at the project's top."""
        return f"go -C {self.folder} {arguments}" if self.folder else f"go {arguments}"

    def target(self, path: str) -> str:
        """A file's package, as the go command's argument."""
        return f"./{posixpath.dirname(path).removeprefix(self.folder).strip('/')}".rstrip("/")

    def import_path(self, path: str) -> str:
        return self.name + self.target(path)[1:]

    def declared(self, import_path: str) -> set[str]:
        files = [self.files[path] for path in self.packages.get(import_path, ()) if path in self.files]
        return {name for file in files for name in file.declared}

    def provider(self, import_path: str) -> str | None:
        """The external module for an import, if that is required, well known or named in the description."""
        candidates = [*self.required, *_VERSIONS, *filter(is_remote, self.project.spec.packages)]
        return next((name for name in candidates if is_under(import_path, name)), None)

    @property
    def routes_need_newer_go(self) -> bool:
        """Under an older go.mod, routes with methods or wildcards compile, and answer 404."""
        is_old = self.text and (_OLD_GO.search(self.text) or not re.search(r"^go\w*\s", self.text, re.M))
        sources = (self.project.texts[path] for path in self.files)
        return bool(is_old) and not self.required and any(map(_ROUTE_PATTERN.search, sources))

    def mended_manifest(self, missing: set[str], *, is_new: bool) -> str:
        """`missing` holds each module@version that does not exist. `go mod tidy` turns "latest" into a version."""
        text, asked = self.text, self.project.spec.packages
        # Tidying would drop an unused module too, but only after a download that an invented one fails.
        is_untidy = is_new and len(self.files) == len(self.paths) and not self.project.sources("go.sum")
        for name, version in self.required.items():
            entry = rf"(?m)^([ \t]*(?:require[ \t]+)?{re.escape(name)})(?!\S)(?!.*=>).*"
            is_unused = is_untidy and not any(is_under(it, name) for it in self.external)
            if (is_unused or not is_remote(name)) and "=>" not in text:  # or a standard package
                text = re.sub(r"\nrequire \(\s*\)\n", "", re.sub(rf"{entry}\n?", "", text))
            elif f"{name}@{version}" in missing:
                better = _VERSIONS[name] if _VERSIONS.get(name, version) != version else "latest"
                text = re.sub(entry, rf"\1 {better}", text)
        for name in sorted(set(filter(None, map(self.provider, self.external))) - self.required.keys()):
            number = re.search(r"\d[\w.+-]*", asked.get(name) or asked.get(usual_name(name), ""))
            text = f"{text.rstrip()}\n\nrequire {name} {f'v{number[0]}' if number else _VERSIONS.get(name, 'latest')}\n"
        if self.routes_need_newer_go:
            return _OLD_GO.sub("go 1.22", text) if _OLD_GO.search(text) else f"{text.rstrip()}\n\ngo 1.22\n"
        return text


def find_modules(project: Project) -> list[Module]:
    """A file belongs to the nearest go.mod above it, or else to the project's top."""
    folders = [posixpath.dirname(path) for path in project.expected if posixpath.basename(path) == "go.mod"]
    members: dict[str, list[str]] = {}
    for path in filter(is_source, project.expected):
        members.setdefault(max((it for it in folders if is_under(path, it)), key=len, default=""), []).append(path)
    return [Module(project, folder, members[folder]) for folder in sorted(members)]
