"""How the modules of a Python project find each other."""

import ast
import posixpath
import re
import sys
from collections.abc import Iterator
from functools import cached_property

from codeteam.stacks.project import Project, is_test
from codeteam.stacks.python.reading import Definition, Import, Module, parse, root_name

# Tools load these by their names.
_LOADED_BY_TOOLS = re.compile(
    r"(?:^|/)(?:(?:setup|conf|noxfile|gunicorn\.conf|wsgi|asgi)\.py$|(?:migrations|alembic|docs|examples)/)"
)
_DISCOVERS_MODULES = re.compile(r"import_module\(|iter_modules\(|walk_packages\(|__import__\(|DJANGO_SETTINGS_MODULE")


class Layout:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.files = {path for path in project.expected if path.endswith(".py")}
        self.folders = {folder for path in self.files for folder in ancestors(path)}
        self.modules = {path: module for path, text in project.sources(".py").items() if (module := parse(text))}

    def resolve(self, importer: str, module: str) -> str | None:
        """The file, or the bare folder, that an import names. Any folder above the importer may be on sys.path."""
        name = module.lstrip(".")
        if level := len(module) - len(name):
            roots = ancestors(importer)[level - 1 : level]
        else:
            roots = [*ancestors(importer), "src", *(self._script_folders if is_test(importer) else ())]
        stems = [posixpath.join(root, *name.split(".")).rstrip("/") for root in roots]
        top = name.partition(".")[0]
        for root, stem in zip(roots, stems, strict=True):
            if not level and top in sys.stdlib_module_names and root and f"{root}/__init__.py" in self.files:
                continue  # inside a package, `import types` is still the standard library's
            for path in (posixpath.join(stem, "__init__.py"), f"{stem}.py"):
                if path in self.files and (level or path != importer or not root):
                    return path
        is_standard = not level and top in sys.stdlib_module_names
        return None if is_standard else next((stem for stem in stems if stem in self.folders), None)

    def submodule(self, importer: str, it: Import) -> str | None:
        """The file for `from package import module`."""
        joint = "" if it.module.endswith(".") else "."
        return self.resolve(importer, f"{it.module}{joint}{it.name}") if it.name else None

    def is_local(self, importer: str, module: str) -> bool:
        return module.startswith(".") or self.resolve(importer, module.partition(".")[0]) is not None

    def foreign_imports(self, paths: "list[str] | None" = None) -> Iterator[tuple[str, Import]]:
        """Imports of what is neither the project's nor the standard library's."""
        for path in self.modules if paths is None else filter(self.modules.__contains__, paths):
            for it in self.modules[path].imports:
                if it.module.partition(".")[0] not in sys.stdlib_module_names and not self.is_local(path, it.module):
                    yield path, it

    def name_from(self, importer: str, target: str) -> str:
        """What `importer` should call the module in `target`."""
        folder = posixpath.dirname(importer)
        imports = self.modules[importer].imports if importer in self.modules else ()
        if folder and any(it.module.startswith(".") for it in imports):
            way = posixpath.relpath(target, folder)
            return "." * (way.count("../") + 1) + dotted(way.replace("../", ""))
        if folder and target.startswith(f"{folder}/") and not self.is_package(importer):
            return dotted(target.removeprefix(f"{folder}/"))
        return dotted(target).removeprefix("" if self.is_imported_from_top("src") else "src.")

    def is_package(self, path: str) -> bool:
        """Whether this file is meant to be imported by its full name, rather than from its own folder."""
        folder = posixpath.dirname(path)
        if not folder or re.search(rf"python3? +(?:\./)?{re.escape(folder)}/\w+\.py", self.project.spec.text):
            return False
        imports = self.modules[path].imports if path in self.modules else ()
        top = folder.removeprefix("src/").partition("/")[0]
        if self.is_launched_as_package(path) or any(it.module.partition(".")[0] in ("", top, "src") for it in imports):
            return True
        siblings = (self.resolve(path, it.module.partition(".")[0]) or "" for it in imports)
        if any(sibling.startswith(f"{folder}/") for sibling in siblings):
            return False
        return f"{folder}/__init__.py" in self.files or self.is_imported_from_top(top)

    def is_launched_as_package(self, path: str) -> bool:
        top, slash, _ = path.removeprefix("src/").partition("/")
        return bool(slash and re.search(rf"(?:-m {re.escape(top)}\b|corn {re.escape(top)}\.)", self.project.spec.text))

    def is_imported_from_top(self, folder: str) -> bool:
        return folder in self._imported_tops

    @cached_property
    def graph(self) -> dict[str, set[str]]:
        return {
            path: set(self._uses(path, module)) - {path}
            for path, module in self.modules.items()
            if not _LOADED_BY_TOOLS.search(path) and (not path.endswith("__init__.py") or module.defined)
        }

    @cached_property
    def imported(self) -> set[str]:
        """The files that others import, tests aside."""
        return {other for path, used in self.graph.items() if not is_test(path) for other in used}

    @cached_property
    def discovers_modules(self) -> bool:
        return any(_DISCOVERS_MODULES.search(self.project.texts[path]) for path in self.modules if not is_test(path))

    @cached_property
    def definers(self) -> dict[str, list[str]]:
        """For each public name, the files that define it at their top level."""
        found: dict[str, list[str]] = {}
        for path, module in self.modules.items():
            for name, node in module.defined.items() if not is_test(path) else ():
                if (isinstance(node, Definition) or node in module.tree.body) and not name.startswith("_"):
                    found.setdefault(name, []).append(path)
        return found

    @cached_property
    def _imported_tops(self) -> set[str]:
        return {it.module.partition(".")[0] for module in self.modules.values() for it in module.imports}

    @cached_property
    def _script_folders(self) -> list[str]:
        """A test may put any of these on sys.path."""
        alters_path = any("sys.path" in text or "pythonpath" in text for text in self.project.texts.values())
        return sorted(folder for folder in self.folders if folder.count("/") < 2) if alters_path else []

    def _uses(self, path: str, module: Module) -> Iterator[str]:
        for it in module.imports:
            target = self.submodule(path, it) or self.resolve(path, it.module) or ""
            is_read = it.bound in module.loaded or it.bound == "*" or path.endswith("__init__.py")
            if target in self.files and (is_read or self._acts_on_import(target)):
                yield target
        for node in module.nodes:  # as in uvicorn.run("app.main:app")
            named = isinstance(node, ast.Constant) and re.fullmatch(r"(\w+\.[\w.]+|\w+(?=:))(?::\w+)?", str(node.value))
            if named and (target := self.resolve(path, named[1]) or "") in self.files:
                yield target
        yield from (init for folder in ancestors(path) if (init := f"{folder}/__init__.py") in self.files)

    def _acts_on_import(self, path: str) -> bool:
        """It adds routes or models to something that another file owns."""
        if not (module := self.modules.get(path)):
            return True
        shared = {it.bound for it in module.imports if self.is_local(path, it.module)}
        for node in module.tree.body:
            hooks = [*node.decorator_list, *getattr(node, "bases", [])] if isinstance(node, Definition) else []
            if shared.intersection(map(root_name, hooks)) or (isinstance(node, ast.Expr) and root_name(node.value)):
                return True
        return False


def ancestors(path: str) -> list[str]:
    """The nearest first, down to "" for the project's top."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts) - 1, -1, -1)]


def dotted(path: str) -> str:
    return re.sub(r"/?__init__\.py$|\.py$", "", path).replace("/", ".")
