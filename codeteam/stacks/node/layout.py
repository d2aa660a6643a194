"""How a project's files and manifests fit together: what an import leads to, and how a file is loaded."""

import posixpath
import re
from collections import defaultdict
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
_BROWSER_FOLDER = re.compile(r"(?:.*/)?(?:public|static|assets|www)/")
_BUNDLERS = re.compile(r"vite|webpack|parcel|rollup|esbuild|next|react-scripts|@babel/(?:node|cli|register|preset-env)")
_WRITTEN_AS = {".js": (".ts", ".tsx"), ".mjs": (".mts",), ".cjs": (".cts",), ".jsx": (".tsx",)}


@lru_cache(maxsize=64)
def _parsed(text: str) -> Json:
    try:
        value = json5.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def table(owner: Json, key: str) -> Json:
    value = owner.get(key)
    return dict(value) if isinstance(value, dict) else {}


def declared_packages(manifest: Json) -> dict[str, str]:
    sections = ("peerDependencies", "optionalDependencies", "devDependencies", "dependencies")
    return {name: str(version) for section in sections for name, version in table(manifest, section).items()}


def stem(path: str) -> str:
    return posixpath.splitext(path)[0] if path.endswith(SUFFIXES) else path


def is_source(path: str) -> bool:
    return path.endswith(SUFFIXES) and not _GENERATED.match(path)


def is_configuration(path: str) -> bool:
    return bool(_CONFIGURATION.fullmatch(path))


class Layout:
    """A view of a project at one moment: make another after a write."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.expected = set(project.expected)
        self.sources = sorted(filter(is_source, self.expected))
        self.modules = {path: analyse(path, project.texts[path]) for path in self.sources if path in project.texts}
        self.manifest = self.json(MANIFEST)
        self.scripts = {name: str(script) for name, script in table(self.manifest, "scripts").items()}
        self.packages = declared_packages(self.manifest)
        self.options = table(self.json(TSCONFIG), "compilerOptions")
        self.is_typescript = any(path.endswith(TYPESCRIPT) and not is_configuration(path) for path in self.sources)
        self.is_sam = project.spec.sam or "AWS::Serverless" in "".join(
            project.sources("template.yaml", "template.yml").values()
        )
        # A bundler resolves imports and mixes module systems more freely than Node does.
        self.is_bundled = self.is_sam and self.is_typescript
        self.is_bundled |= any(_BUNDLERS.fullmatch(name) for name in self.packages)

    def json(self, path: str) -> Json:
        return _parsed(self.project.texts.get(path, "{}"))

    def manifest_of(self, path: str) -> str:
        """The nearest package.json above a file."""
        while path := posixpath.dirname(path):
            if f"{path}/{MANIFEST}" in self.project.texts:
                return f"{path}/{MANIFEST}"
        return MANIFEST

    def is_esm(self, path: str) -> bool:
        """Whether Node is told to load it as an ES module."""
        if path.endswith((".mjs", ".mts", ".cjs", ".cts")):
            return path[-3] == "m"
        return self.json(self.manifest_of(path)).get("type") == "module"

    def is_for_browser(self, path: str) -> bool:
        if path.endswith((".jsx", ".tsx")) or _BROWSER_FOLDER.match(path):
            return True
        return posixpath.basename(path) in self._in_pages

    def needs_suffix(self, module: Module) -> bool:
        """Whether this file's `import` statements must name files in full."""
        if self.is_bundled:
            return False
        if module.is_typescript:
            return self.is_esm(module.path) and str(self.options.get("moduleResolution")).lower() != "bundler"
        return module.has_esm or self.is_esm(module.path)

    def resolve(self, importer: str, statement: Import) -> str | None:
        """The project's file that an import means, written or only planned."""
        if statement.is_relative:
            return self.find(posixpath.join(posixpath.dirname(importer), statement.specifier), importer)
        base = str(self.options.get("baseUrl", ""))
        for alias, targets in table(self.options, "paths").items():
            match = re.fullmatch(re.escape(alias).replace(r"\*", "(.*)"), statement.specifier)
            for target in targets if match and isinstance(targets, list) else []:
                path = str(target).replace("*", match[match.lastindex or 0] if match else "")
                if found := self.find(posixpath.join(base, path), importer):
                    return found
        return self.find(posixpath.join(base, statement.specifier), importer) if base else None

    def find(self, path: str, importer: str = ".ts") -> str | None:
        path = posixpath.normpath(path)
        base, suffix = posixpath.splitext(path)
        suffixes = SUFFIXES if importer.endswith(TYPESCRIPT) else JAVASCRIPT + TYPESCRIPT
        candidates = [path, *(base + written for written in _WRITTEN_AS.get(suffix, ()))]
        candidates += [path + suffix for suffix in (*suffixes, ".json", ".d.ts")]
        candidates += [posixpath.normpath(f"{path}/index{suffix}") for suffix in suffixes]
        return next((candidate for candidate in candidates if candidate in self.expected), None)

    def is_built(self, importer: str, statement: Import) -> bool:
        """Whether an import means something that a build or an install has yet to make."""
        path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), statement.specifier))
        is_made = _GENERATED.match(f"{path}/") and ("build" in self.scripts or self.is_typescript)
        return bool(is_made) or "node_modules/" in path or "?" in path

    def source_of(self, path: str) -> str | None:
        """The source behind a path in a script, which may name what the compiler makes of it."""
        output = posixpath.normpath(str(self.options.get("outDir", "dist")))
        inner = posixpath.normpath(path).removeprefix(f"{output}/")
        folders = (str(self.options.get("rootDir", "src")), "src", ".")
        candidates = [path, *(posixpath.join(folder, inner) for folder in folders if self.is_typescript)]
        return next((found for candidate in candidates if (found := self.find(candidate)) and is_source(found)), None)

    def specifier(self, importer: Module, target: str) -> str:
        """How `importer` should write the path to `target`."""
        path = posixpath.relpath(f"/{target}", posixpath.dirname(f"/{importer.path}"))
        path = path if path.startswith("../") else f"./{path}"
        if not target.endswith(SUFFIXES):
            return path
        suffix = posixpath.splitext(target)[1]
        if self.needs_suffix(importer) or len(suffix) == 4 and suffix[1] in "mc":  # noqa: RUF021
            return stem(path) + suffix.replace("tsx", "js").replace("ts", "js")
        return stem(path).removesuffix("/index") if stem(path).count("/") > 1 else stem(path)

    def packages_for(self, path: str) -> dict[str, str]:
        return self.packages | declared_packages(self.json(self.manifest_of(path)))

    def wanted_packages(self, module: Module) -> list[Import]:
        """Its imports of things that only the registry can give."""
        own = self.manifest.get("name") if "exports" in self.manifest else None
        return [
            statement
            for statement in module.imports
            if statement.package not in (None, own) and not self.resolve(module.path, statement)
        ]

    @cached_property
    def tests(self) -> list[str]:
        """The files that hold tests, without those that only serve them."""
        served = {self.resolve(path, item) for path, module in self.modules.items() for item in module.imports}
        return [path for path in self.sources if is_test(path) and path not in served and not is_configuration(path)]

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        """Sources under the name by which an import would end, in lower case and without punctuation."""
        index = defaultdict(list)
        for path in self.sources:
            index[loose_name(stem(path).removesuffix("/index"))].append(path)
        return index

    @cached_property
    def declaring(self) -> dict[str, list[Module]]:
        """For each top-level name, the files that have it."""
        index = defaultdict(list)
        for module in self.modules.values():
            for name in module.declared.keys() | module.named_exports:
                index[name].append(module)
        return index

    @cached_property
    def ambient(self) -> set[str]:
        """Names that the project itself makes global."""
        names: set[str] = set()
        for module in self.modules.values():
            names.update(module.members.get("global", []), module.members.get("globalThis", []))
            if module.path.endswith(".d.ts") and not module.has_esm:
                names.update(module.declared)
            for listed in re.findall(r"/\* *globals? ([^*]+)\*/", module.source):
                names.update(re.findall(r"[\w$]+", listed))
        return names

    @cached_property
    def _in_pages(self) -> set[str]:
        pages = self.project.sources(".html", ".ejs", ".hbs").values()
        return {name for page in pages for name in re.findall(r"""([\w.-]+\.m?[jt]s)["']""", page)}


def loose_name(path: str) -> str:
    return re.sub(r"[\W_]", "", posixpath.basename(path)).lower()
