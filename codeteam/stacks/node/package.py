"""A folder with a package.json: its modules, what their imports lead to, and how Node loads them."""

import json
import posixpath
import re
from contextlib import suppress
from functools import cached_property, lru_cache
from typing import Any

import json5

from codeteam.stacks.node.imports import Import
from codeteam.stacks.node.modules import Module, analyse
from codeteam.stacks.node.syntax import JAVASCRIPT, SUFFIXES, TYPESCRIPT
from codeteam.stacks.project import Project, is_test

Json = dict[str, Any]
MANIFEST, TSCONFIG = "package.json", "tsconfig.json"

_GENERATED = re.compile(r"(?:dist|build|coverage)/|.*\.min\.js$")
_CONFIGURATION = re.compile(r"(?:.*/)?(?:[\w.-]*\.(?:config|setup|d)|\.\w+rc|gulpfile|knexfile)\.[cm]?[jt]s")
_FOR_BROWSER = re.compile(r"(?:.*/)?(?:public|static|assets|www)/|.*\.[jt]sx$")
_SERVER = re.compile(r"(?:^|/)(?:server|backend)[./]")
_BUNDLERS = re.compile(r"vite|webpack|parcel|rollup|esbuild|next|react-scripts|@babel/(?:node|cli|register|preset-env)")
_COMPUTED_IMPORT = re.compile(r"\b(?:require|import)\( *(?:[^'\"\s)]|['\"][^'\"\n]*['\"] *\+)")
_WRITTEN_AS = {".js": (".ts", ".tsx"), ".mjs": (".mts",), ".cjs": (".cts",), ".jsx": (".tsx",)}


class Package:
    """A view of one moment: make another after a write. Paths are from the project's root."""

    def __init__(self, project: Project, folder: str = "") -> None:
        self.project, self.spec, self.folder = project, project.spec, folder
        self.expected = set(project.expected)
        self.sources = sorted(p for p in self.expected if is_source(p) and folder_of(p, self.expected) == folder)
        self.modules = {path: analyse(path, project.texts[path]) for path in self.sources if path in project.texts}
        self.manifest_path, self.tsconfig_path = folder + MANIFEST, folder + TSCONFIG
        self.manifest, self.tsconfig = self._json(self.manifest_path), self._json(self.tsconfig_path)
        self.scripts = {name: str(script) for name, script in table(self.manifest, "scripts").items()}
        self.dependencies = declared_in(self.manifest)
        self.available = declared_in(self._json(MANIFEST)) | self.dependencies  # Node also looks in the folders above
        self.options = table(self.tsconfig, "compilerOptions")
        self.is_typescript = any(path.endswith(TYPESCRIPT) and not is_configuration(path) for path in self.sources)
        templates = project.sources("template.yaml", "template.yml").values()
        self.is_sam = self.spec.kind == "sam" or any("AWS::Serverless" in text for text in templates)
        has_page = "vite" in self.dependencies and f"{folder}index.html" in self.expected
        self.has_jsx = any(path.endswith((".jsx", ".tsx")) for path in self.sources)
        is_new_react = self.spec.framework == "react" and self.has_jsx and not self.manifest
        self.is_vite = has_page or is_new_react or any(self.local(it).startswith("vite.config.") for it in self.sources)
        # A bundler resolves imports and mixes module systems more freely than Node does.
        self.is_bundled = self.is_vite or (self.is_sam and self.is_typescript)
        self.is_bundled |= any(map(_BUNDLERS.fullmatch, self.dependencies))

    def local(self, path: str) -> str:
        """As a command that runs in the package's folder names it."""
        return path.removeprefix(self.folder)

    def is_esm(self, path: str) -> bool:
        """Whether Node is told to load it as an ES module."""
        if path.endswith((".mjs", ".mts", ".cjs", ".cts")):
            return path[-3] == "m"
        return self.manifest.get("type") == "module"

    def is_for_browser(self, path: str) -> bool:
        return bool(_FOR_BROWSER.match(path)) or path in self.page

    def needs_suffix(self, module: Module) -> bool:
        """Whether this file's `import` statements must name files in full."""
        if self.is_bundled or (module.is_typescript and str(self.options.get("moduleResolution")).lower() == "bundler"):
            return False
        return self.is_esm(module.path) or (module.has_esm and not module.is_typescript)

    def resolve(self, importer: str, statement: Import) -> str | None:
        """The project's file that an import means, written or only planned."""
        if statement.is_relative:
            return self.find(posixpath.join(posixpath.dirname(importer), statement.specifier), importer)
        paths = [
            str(target).replace("*", statement.specifier.removeprefix(alias.removesuffix("*")))
            for alias, targets in table(self.options, "paths").items()
            if isinstance(targets, list) and re.fullmatch(re.escape(alias).replace(r"\*", ".*"), statement.specifier)
            for target in targets
        ]
        base = str(self.options.get("baseUrl", ""))
        paths += [statement.specifier] if base else []
        return next(filter(None, (self.find(posixpath.join(self.folder, base, path)) for path in paths)), None)

    def find(self, path: str, importer: str = ".ts") -> str | None:
        path = posixpath.normpath(path)
        base, suffix = posixpath.splitext(path)
        suffixes = SUFFIXES if importer.endswith(TYPESCRIPT) else JAVASCRIPT + TYPESCRIPT
        candidates = [path, *(base + written for written in _WRITTEN_AS.get(suffix, ()))]
        candidates += [path + suffix for suffix in (*suffixes, ".json", ".d.ts")]
        if main := (parse_json(self.project.texts.get(posixpath.normpath(f"{path}/{MANIFEST}"), "")) or {}).get("main"):
            candidates += [posixpath.normpath(f"{path}/{main}{suffix}") for suffix in ("", *suffixes)]
        candidates += [posixpath.normpath(f"{path}/index{suffix}") for suffix in suffixes]
        return next((candidate for candidate in candidates if candidate in self.expected), None)

    def is_built(self, importer: str, statement: Import) -> bool:
        """Whether an import means something that a build or an install has yet to make."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), statement.specifier))
        is_made = _GENERATED.match(f"{path}/") and ("build" in self.scripts or self.is_typescript)
        return bool(is_made) or "node_modules/" in path or "?" in path

    def source_of(self, path: str) -> str | None:
        """The source behind a path in a script or a trace, which may name what the compiler makes of it."""
        path = self.local(posixpath.normpath(path))
        inner = path.removeprefix(posixpath.normpath(str(self.options.get("outDir", "dist"))) + "/")
        roots = (str(self.options.get("rootDir", "src")), "src", ".") if self.is_typescript else ()
        found = (self.find(self.folder + it) for it in (path, *(f"{root}/{inner}" for root in roots)))
        return next((source for source in found if source and is_source(source)), None)

    def specifier(self, importer: Module, target: str) -> str:
        """How `importer` should write the path to `target`."""
        path = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{importer.path}"))
        path = path if path.startswith("../") else f"./{path}"
        if self.needs_suffix(importer) or not target.endswith((".js", ".jsx", ".ts", ".tsx")):
            return re.sub(r"(\.[cm]?)tsx?$", r"\1js", path)
        return stem(path).removesuffix("/index") if path.count("/") > 1 else stem(path)

    def reached(self, start: str) -> list[Module]:
        """A module and those that it uses, the nearest first."""
        order = [start]
        for path in order:
            order += sorted(self.graph.get(path, set()).difference(order))
        return [self.modules[path] for path in order if path in self.modules]

    @cached_property
    def graph(self) -> dict[str, set[str]]:
        """The files that each module really uses."""
        graph = {}
        for path, module in self.modules.items():
            if not is_configuration(path) and not self.is_for_browser(path):
                graph[path] = set(filter(None, (self.resolve(path, it) for it in module.imports if module.is_used(it))))
                if _COMPUTED_IMPORT.search(module.source):  # it may lead to any of them
                    graph[path] |= {other for other in self.modules if not is_test(other) and other != path}
        return graph

    @cached_property
    def page(self) -> set[str]:
        """The sources that a page loads, or is planned to load: all that is no test and no part of a server."""
        servers = [path for path, it in self.modules.items() if it.listens and not _FOR_BROWSER.match(path)]
        pages = self.project.sources(".html", ".ejs", ".hbs").values()
        named = {name for page in pages for name in re.findall(r"""([\w.-]+\.m?[jt]sx?)["']""", page)}
        loaded = [path for path in self.sources if posixpath.basename(path) in named and path not in servers]
        servers += [path for path in self.sources if _SERVER.search(self.local(path))]
        planned = {path for path in self.sources if not is_test(path) and not is_configuration(path)}
        if self.is_vite:
            planned = {path for path in planned if self.local(path).startswith("src/")}
        elif self.spec.kind != "page" or self.spec.framework in ("express", "http"):
            planned = set()
        return (planned - self._imported_from(servers)) | self._imported_from(loaded)

    @cached_property
    def for_node(self) -> list[Module]:
        """The modules that parse, and that are for Node and not for a browser."""
        return [module for path, module in self.modules.items() if not module.broken and not self.is_for_browser(path)]

    @cached_property
    def tests(self) -> list[str]:
        """The files that hold tests, without those that only serve them."""
        served = {self.resolve(path, item) for path, module in self.modules.items() for item in module.imports}
        return [path for path in self.sources if is_test(path) and path not in served and not is_configuration(path)]

    def _imported_from(self, starts: list[str]) -> set[str]:
        order = list(starts)
        for path in order:
            imports = self.modules[path].imports if path in self.modules else ()
            order += {it for item in imports if (it := self.resolve(path, item)) and it not in order}
        return set(order)

    def _json(self, path: str) -> Json:
        return parse_json(self.project.texts.get(path, "{}")) or {}


def packages_of(project: Project) -> list[Package]:
    """The root, and each folder that has sources and a package.json of its own."""
    paths = set(project.expected)
    folders = {"", *(folder_of(path, paths) for path in paths if is_source(path))}
    return [Package(project, folder) for folder in sorted(folders)]


def folder_of(path: str, paths: set[str]) -> str:
    """The nearest folder above a file that has a package.json, with its slash."""
    while path := posixpath.dirname(path):
        if f"{path}/{MANIFEST}" in paths:
            return f"{path}/"
    return ""


@lru_cache(maxsize=64)
def parse_json(text: str) -> Json | None:
    """None for anything but an object. Comments are allowed, as they are in a tsconfig.json."""
    for parser in (json, json5):  # json5 is far slower
        with suppress(ValueError, RecursionError):
            value = parser.loads(text.removeprefix("\ufeff"))
            return value if isinstance(value, dict) else None
    return None


def table(owner: Json, key: str) -> Json:
    value = owner.get(key)
    return dict(value) if isinstance(value, dict) else {}


def declared_in(manifest: Json) -> dict[str, str]:
    sections = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
    return {name: str(version) for section in sections for name, version in table(manifest, section).items()}


def stem(path: str) -> str:
    return posixpath.splitext(path)[0] if path.endswith(SUFFIXES) else path


def is_source(path: str) -> bool:
    return path.endswith(SUFFIXES) and not _GENERATED.match(path)


def is_configuration(path: str) -> bool:
    return bool(_CONFIGURATION.fullmatch(path))
