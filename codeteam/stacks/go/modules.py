"""A project's modules, their packages, and which files use which."""

import posixpath
import re
from dataclasses import dataclass

from codeteam.stacks.go.catalogue import VERSIONS, is_standard, is_under, usual_name
from codeteam.stacks.go.syntax import GoFile, Import, parse
from codeteam.stacks.project import Project

_REQUIRE = re.compile(r"^require\s*(?:\((.*?)^\s*\)|([^\n]*))", re.M | re.DOTALL)
_PLACEHOLDER = re.compile(r"\b(your\w*|tu-?usuario|example|user(name)?|my\w+)\b", re.I)


def is_source(path: str) -> bool:
    """As the go command sees it."""
    return path.endswith(".go") and not re.search(r"(?:^|/)(?:vendor/|testdata/|[_.])", path)


@dataclass(frozen=True)
class Requirement:
    version: str
    is_indirect: bool


class Package:
    def __init__(self, folder: str, import_path: str, files: dict[str, GoFile], is_complete: bool) -> None:
        self.folder, self.import_path, self.files = folder, import_path, files
        self.is_complete = is_complete  # no planned file of it is still to come
        self.code = {path: file for path, file in files.items() if not path.endswith("_test.go")}
        self.declared = {name for file in self.code.values() for name in file.declared} - {"_", "init"}
        # A build tag may keep a file out of its package.
        plain = {path: file for path, file in self.code.items() if file.package and not file.has_build_tag}
        self.main = next((path for path, it in plain.items() if it.package == "main" and "main" in it.functions), "")
        names, own = [file.package for file in plain.values()], posixpath.basename(folder)
        self.name = "main" if self.main else own if own in names or not names else max(names, key=names.count)

    def declaring(self, names: set[str]) -> set[str]:
        return {path for path, file in self.code.items() if file.declared & names - {"_", "main"}}


class Module:
    def __init__(self, project: Project, folder: str, paths: list[str]) -> None:
        """`paths` are its Go files, written or planned."""
        self.project, self.folder = project, folder
        self.manifest = posixpath.join(folder, "go.mod")
        self.text = project.texts.get(self.manifest)
        self.name = "".join(re.findall(r'^\s*module[ \t]+"?([^\s"]+)', self.text or "", re.M)[:1])
        listed = "\n".join(block or single for block, single in _REQUIRE.findall(self.text or ""))
        entries = re.findall(r"^[ \t]*(\w\S*)[ \t]*(\S*)(.*)", listed, re.M)
        self.required = {name: Requirement(version, "// indirect" in rest) for name, version, rest in entries}
        self.files = {path: parse(project.texts[path]) for path in paths if path in project.texts}
        self.packages: dict[str, Package] = {}
        for home in sorted(set(map(posixpath.dirname, paths)), key=lambda it: (it.count("/"), it)):
            expected = [path for path in paths if posixpath.dirname(path) == home]
            files = {path: self.files[path] for path in expected if path in self.files}
            import_path = posixpath.join(self.name, home.removeprefix(folder).strip("/")).rstrip("/")
            self.packages[home] = Package(home, import_path, files, len(files) == len(expected))
        self.importable = {it.import_path: it for it in self.packages.values() if self.name}
        self.programs = [it for it in self.packages.values() if it.main]
        imports = [(path, it) for path, file in self.files.items() for it in file.imports]
        # Each import that is neither standard nor the module's own, with its file.
        self.external = [(p, it) for p, it in imports if not is_standard(it.path) and it.path not in self.importable]

    def command(self, arguments: str) -> str:
        """A go command, as typed at the project's top."""
        return f"go -C {self.folder} {arguments}" if self.folder else f"go {arguments}"

    def target(self, package: Package) -> str:
        """A package, as the go command's argument."""
        return f"./{package.folder.removeprefix(self.folder).strip('/')}".rstrip("/")

    def package_of(self, path: str) -> Package:
        return self.packages[posixpath.dirname(path)]

    def qualifier(self, it: Import) -> str:
        """The name by which code refers to an imported package."""
        return it.alias or (self.importable[it.path].name if it.path in self.importable else usual_name(it.path))

    def provider(self, import_path: str) -> str | None:
        """The external module for an import, if that is declared, well known or named in the description."""
        spec = self.project.spec
        known = [name for name in VERSIONS if not spec.forbids_packages or spec.mentions(usual_name(name))]
        candidates = [*self.required, *known, *spec.go.requirements]
        return next((it for it in candidates if is_under(import_path, it) and not is_under(it, self.name)), None)

    def packages_named(self, name: str, importer: str) -> list[Package]:
        """Those that the file could import."""
        own = None if self.files[importer].package.endswith("_test") else self.package_of(importer)
        named = (it for it in self.packages.values() if name in (it.name, posixpath.basename(it.folder)))
        return [it for it in named if it is not own and it.name != "main"]

    def intended(self, importer: str, it: Import) -> Package | None:
        """The one package of the module that a wrong import path can only have stood for."""
        if (importer, it) not in self.external or self.provider(it.path):
            return None
        fitting = self.packages_named(usual_name(it.path), importer)
        if re.match(r"[\w-]+\.", it.path) and not _PLACEHOLDER.search(it.path) and not is_under(it.path, self.name):
            # It may be a real module, whose last word happens to be a folder's name too.
            used = self.files[importer].selected(self.qualifier(it))
            fitting = [package for package in fitting if used and used <= package.declared]
        fitting = [package for package in fitting if it.path.endswith(f"/{package.folder}")] or fitting
        return fitting[0] if len(fitting) == 1 else None

    def used_by(self, path: str) -> set[str]:
        """Methods come with their type, and init functions with their package."""
        file, own = self.files[path], self.package_of(path)
        used = own.declaring(file.identifiers | {"init"})
        used |= {other for other, it in own.code.items() if it.receiver_types & file.declared}
        for it in file.imports:
            if package := self.importable.get(it.path):
                names = package.declared if it.alias in ("_", ".") else file.selected(self.qualifier(it))
                used |= package.declaring(names | {"init"})
        return used - {path}


def find_modules(project: Project) -> list[Module]:
    """A file belongs to the nearest go.mod above it, or else to the project's top."""
    folders = [posixpath.dirname(path) for path in project.expected if posixpath.basename(path) == "go.mod"]
    members: dict[str, list[str]] = {}
    for path in filter(is_source, project.expected):
        members.setdefault(max((it for it in folders if is_under(path, it)), key=len, default=""), []).append(path)
    return [Module(project, folder, members[folder]) for folder in sorted(members)]
