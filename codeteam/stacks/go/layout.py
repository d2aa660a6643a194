"""A project's modules and packages, and which files use which."""

import posixpath
import re
from dataclasses import dataclass, field
from functools import cached_property

from codeteam.stacks.go.known import VERSIONS, is_standard, is_under, usual_name
from codeteam.stacks.go.source import GoFile, Import, parse
from codeteam.stacks.project import Project

_REQUIRE = re.compile(r"^require\s*(?:\((.*?)^\s*\)|([^\n]*))", re.MULTILINE | re.DOTALL)


def is_source(path: str) -> bool:
    """As the go command sees it."""
    skipped = any(part in ("vendor", "testdata") or part.startswith(("_", ".")) for part in path.split("/"))
    return path.endswith(".go") and not skipped


def is_go_test(path: str) -> bool:
    return path.endswith("_test.go")


@dataclass(frozen=True)
class Module:
    folder: str
    text: str | None  # of its go.mod, if there is one

    @property
    def manifest(self) -> str:
        return posixpath.join(self.folder, "go.mod")

    @cached_property
    def name(self) -> str:
        match = re.search(r'^\s*module[ \t]+"?([^\s"]+)', self.text or "", re.MULTILINE)
        return match[1] if match else ""

    @cached_property
    def required(self) -> dict[str, str]:
        """Each module, with the rest of its line."""
        blocks = "\n".join(block or single for block, single in _REQUIRE.findall(self.text or ""))
        return dict(re.findall(r"^[ \t]*(\w\S*)[ \t]*(.*)", blocks, re.MULTILINE))

    def requires(self, path: str) -> bool:
        return any(is_under(path, module) for module in self.required)

    def import_path(self, folder: str) -> str:
        return posixpath.join(self.name, folder.removeprefix(self.folder).strip("/")).rstrip("/")

    def command(self, command: str) -> str:
        """As typed at the project's top."""
        return command.replace("go ", f"go -C {self.folder} ", 1) if self.folder else command


@dataclass
class Package:
    folder: str
    files: dict[str, GoFile] = field(default_factory=dict)
    complete: bool = True  # no planned file of it is still to come

    @cached_property
    def code(self) -> dict[str, GoFile]:
        return {path: file for path, file in self.files.items() if not is_go_test(path)}

    @cached_property
    def main(self) -> str | None:
        """The file that holds the program's entry."""
        programs = (path for path, file in self.code.items() if file.package == "main" and not file.constrained)
        return next((path for path in programs if "main" in self.files[path].functions), None)

    @cached_property
    def name(self) -> str:
        names = [file.package for file in self.code.values() if file.package and not file.constrained]
        own = posixpath.basename(self.folder)
        return "main" if self.main else own if own in names or not names else max(names, key=names.count)

    @cached_property
    def declared(self) -> dict[str, list[str]]:
        """Each top-level name outside the tests, with the files that declare it."""
        found: dict[str, list[str]] = {}
        for path, file in self.code.items():
            for name in file.declared - {"_", "init"}:
                found.setdefault(name, []).append(path)
        return found


class Layout:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.files = {path: parse(source) for path, source in project.texts.items() if is_source(path)}
        self.packages: dict[str, Package] = {}
        for path in filter(is_source, project.expected):
            package = self.packages.setdefault(posixpath.dirname(path), Package(posixpath.dirname(path)))
            if path in self.files:
                package.files[path] = self.files[path]
            else:
                package.complete = False
        manifests = [path for path in project.expected if posixpath.basename(path) == "go.mod"]
        self._modules = [Module(posixpath.dirname(path), project.texts.get(path)) for path in manifests]
        self._importable = {self.import_path(package): package for package in self.packages.values()}

    @property
    def modules(self) -> list[Module]:
        return list(dict.fromkeys(map(self.module_of, sorted(self.packages))))

    def module_of(self, path: str) -> Module:
        around = [module for module in self._modules if not module.folder or is_under(path, module.folder)]
        return max(around, key=lambda module: len(module.folder), default=Module("", None))

    def package_of(self, path: str) -> Package:
        return self.packages[posixpath.dirname(path)]

    def import_path(self, package: Package) -> str:
        return self.module_of(package.folder).import_path(package.folder)

    def local(self, path: str) -> Package | None:
        package = self._importable.get(path)
        return package if package and self.module_of(package.folder).name else None

    def name_of(self, item: Import) -> str:
        package = self.local(item.path)
        return item.alias or (package.name if package else usual_name(item.path))

    def imports_in(self, module: Module) -> list[tuple[str, Import]]:
        mine = (path for path in self.files if self.module_of(path) == module)
        return [(path, item) for path in mine for item in self.files[path].imports]

    def outside(self, module: Module) -> list[tuple[str, Import]]:
        """The imports that are neither standard nor the project's own."""
        return [(p, i) for p, i in self.imports_in(module) if not is_standard(i.path) and not self.local(i.path)]

    def provider(self, path: str, module: Module) -> str | None:
        """The outside module for an import, if that is declared, well known or named in the description."""
        spec = self.project.spec
        named = re.findall(r"\b(?:[a-z0-9-]+\.)+[a-z]{2,}(?:/[\w.-]*\w)+", spec.text)
        known = [name for name in VERSIONS if spec.mentions(usual_name(name))] if spec.forbids_packages else VERSIONS
        candidates = [*module.required, *known, *filter(spec.mentions, named)]
        return next((name for name in candidates if is_under(path, name) and not is_under(name, module.name)), None)

    def meant(self, importer: str, item: Import) -> Package | None:
        """The one package of the project that a wrong import path can only have stood for."""
        module, own = self.module_of(importer), self.package_of(importer)
        if self.local(item.path) or is_standard(item.path) or self.provider(item.path, module):
            return None
        used = self.files[importer].members.get(item.alias or usual_name(item.path), set())
        fitting = [
            package
            for package in self.packages.values()
            if usual_name(item.path) in (package.name, posixpath.basename(package.folder))
            and (package is not own or self.files[importer].package.endswith("_test"))
            and package.name != "main"
            # An address may be a real module's, whose last word happens to be a folder's name too.
            and (used and used <= package.declared.keys() if self._is_address(item.path, module) else True)
        ]
        exact = [package for package in fitting if item.path.endswith(f"/{package.folder}")]
        return (exact or fitting)[0] if len(exact or fitting) == 1 else None

    @staticmethod
    def _is_address(path: str, module: Module) -> bool:
        placeholder = re.search(r"\b(your\w*|tu-?usuario|example|user(name)?|my\w+)\b", path, re.IGNORECASE)
        return bool(re.match(r"[\w-]+\.", path)) and not placeholder and not is_under(path, module.name)

    def graph(self) -> dict[str, set[str]]:
        return {path: self._used_by(path) - {path} for path in self.files}

    def _used_by(self, path: str) -> set[str]:
        file, own = self.files[path], self.package_of(path)
        used = {other for name in file.mentioned - {"main"} for other in own.declared.get(name, [])}
        # Methods come with their type, and init functions with their package.
        used |= {other for other, it in own.code.items() if it.receivers & file.declared or "init" in it.functions}
        for item in file.imports:
            if package := self.local(item.path):
                names = package.declared if item.alias in ("_", ".") else self._selected(file, self.name_of(item))
                used |= {other for name in names for other in package.declared.get(name, [])}
                used |= {other for other, it in package.code.items() if "init" in it.functions}
        return used

    @staticmethod
    def _selected(file: GoFile, qualifier: str) -> set[str]:
        return {member for owner, member, _ in file.selections if owner.text == qualifier.encode()}
