"""How the modules of a Python project find each other."""

import ast
import posixpath
import re
import sys
from collections.abc import Iterator
from functools import cached_property

from codeteam.spec import Spec
from codeteam.spec.languages import simple_commands
from codeteam.stacks.project import Project, is_test
from codeteam.stacks.python.syntax import Definition, Import, parse, root_name

_LOADED_BY_TOOLS = re.compile(
    r"(?:^|/)(?:(?:setup|conf|noxfile|gunicorn\.conf|wsgi|asgi)\.py$|(?:migrations|alembic|docs|examples)/)"
)


class ImportGraph:
    def __init__(self, project: Project) -> None:
        self.project = project
        self.files = {path for path in project.expected if path.endswith(".py")}
        self.folders = {folder for path in self.files for folder in _ancestors(path)}
        self.modules = {path: module for path, text in project.sources(".py").items() if (module := parse(text))}
        self.top_names = {it.top for module in self.modules.values() for it in module.imports}
        self.launched = launched(project.spec)
        alters_path = any("sys.path" in text or "pythonpath" in text for text in project.texts.values())
        self._test_roots = sorted(folder for folder in self.folders if alters_path and folder.count("/") < 2)

    @cached_property
    def uses(self) -> dict[str, set[str]]:
        """The files that each one really uses. Those that a tool loads by name, and empty ones, are left out."""
        return {
            path: set(self._used_by(path)) - {path}
            for path, module in self.modules.items()
            if not _LOADED_BY_TOOLS.search(path) and (not path.endswith("__init__.py") or module.defined)
        }

    @cached_property
    def imported(self) -> set[str]:
        """The files that others import, tests aside."""
        return {other for path, used in self.uses.items() if not is_test(path) for other in used}

    def resolve(self, importer: str, module: str) -> str | None:
        """The file, or the bare folder, that an import names. Any folder above the importer may be on sys.path."""
        name, roots = module.lstrip("."), _ancestors(importer)
        if level := len(module) - len(name):
            roots = roots[level - 1 : level]
        else:
            roots += ["src", *self._test_roots * is_test(importer)]
        if is_standard := module.partition(".")[0] in sys.stdlib_module_names:
            roots = [root for root in roots if f"{root}/__init__.py" not in self.files]  # a package hides nothing
        stems = [posixpath.join(root, *name.split(".")).rstrip("/") for root in roots]
        for path in (path for stem in stems for path in (posixpath.join(stem, "__init__.py"), f"{stem}.py")):
            if path in self.files and (level or path != importer or "/" not in path):
                return path
        return None if is_standard else next((stem for stem in stems if stem in self.folders), None)

    def target(self, importer: str, it: Import) -> str | None:
        """As `resolve`, but `from package import module` gives the module."""
        submodule = it.name and self.resolve(importer, f"{it.module}{'.' * (it.module[-1] != '.')}{it.name}")
        return submodule or self.resolve(importer, it.module)

    def is_local(self, importer: str, it: Import) -> bool:
        return not it.top or self.resolve(importer, it.top) is not None

    def external_imports(self, path: str) -> list[Import]:
        """Those that must work, and are neither the project's nor the standard library's."""
        needed = (it for it in self.modules[path].imports if not it.optional)
        return [it for it in needed if it.top not in sys.stdlib_module_names and not self.is_local(path, it)]

    def definers(self, name: str) -> list[str]:
        """The files that define a name at their top level, tests aside."""
        nodes = ((path, module, module.defined.get(name)) for path, module in self.modules.items() if not is_test(path))
        return [path for path, module, node in nodes if isinstance(node, Definition) or node in module.tree.body]

    def lacks(self, file: str, name: str) -> bool:
        """Whether a file, or a bare folder, certainly does not offer this name."""
        child = posixpath.join(file.removesuffix("__init__.py"), name)
        if name == "*" or name.startswith("__") or f"{child}.py" in self.files or child in self.folders:
            return False
        module = self.modules.get(file)
        return (name not in module.defined and not module.is_open) if module else file in self.folders

    def full_name(self, path: str) -> str:
        """`src` is a folder on sys.path, unless the project imports it as a package."""
        return dotted(path if "src" in self.top_names else path.removeprefix("src/"))

    def name_from(self, importer: str, target: str) -> str:
        """What `importer` should call the module in `target`."""
        folder = posixpath.dirname(importer)
        if folder and any(not it.top for it in self.modules[importer].imports):
            way = posixpath.relpath(target, folder)
            return "." * (way.count("../") + 1) + dotted(way.replace("../", ""))
        is_sibling = folder and target.startswith(f"{folder}/") and not self.is_in_package(importer)
        return dotted(target.removeprefix(f"{folder}/")) if is_sibling else self.full_name(target)

    def is_in_package(self, path: str) -> bool:
        """Whether this file is meant to be imported by its full name, rather than from its own folder."""
        folder = posixpath.dirname(path)
        if not folder or folder in map(posixpath.dirname, self.launched):
            return False
        imports = self.modules[path].imports if path in self.modules else ()
        top = folder.removeprefix("src/").partition("/")[0]
        if top in self.launched or any(it.top in ("", top, "src") for it in imports):
            return True
        has_bare_siblings = any((self.resolve(path, it.top) or "").startswith(f"{folder}/") for it in imports)
        return not has_bare_siblings and (f"{folder}/__init__.py" in self.files or top in self.top_names)

    def acts_on_import(self, path: str) -> bool:
        """It adds routes or models to something that another file owns. A file that is not written yet may."""
        if not (module := self.modules.get(path)):
            return True
        shared = {it.bound for it in module.imports if self.is_local(path, it)}
        for node in module.tree.body:
            hooks = [*node.decorator_list, *getattr(node, "bases", [])] if isinstance(node, Definition) else []
            if shared.intersection(map(root_name, hooks)) or (isinstance(node, ast.Expr) and root_name(node.value)):
                return True
        return False

    def _used_by(self, path: str) -> Iterator[str]:
        module = self.modules[path]
        for it in module.imports:
            is_read = it.bound in module.loaded or it.bound == "*" or path.endswith("__init__.py")
            if (target := self.target(path, it) or "") in self.files and (is_read or self.acts_on_import(target)):
                yield target
        for text in module.loaded:  # as in uvicorn.run("app.main:app")
            named = re.fullmatch(r"(\w+\.[\w.]+|\w+(?=:))(?::\w+)?", text)
            if named and (target := self.resolve(path, named[1]) or "") in self.files:
                yield target
        yield from self.files.intersection(f"{folder}/__init__.py" for folder in _ancestors(path))


def launched(spec: Spec) -> set[str]:
    """What the description's commands start: programs, scripts, and the top package of each module."""
    found = set()
    for line in [spec.start, *(example.command for example in spec.examples)]:
        for words in simple_commands(line):
            program, *rest = words[2:] if words[0] in ("uv", "poetry", "pipenv") and words[2:] else words
            found.add(program.rpartition("/")[2])
            found.update(word.removeprefix("./") for word in [program, *rest[:1]] if word.endswith(".py"))
            modules = re.findall(r"(?:-m|--app) (\w+)|(\w+)[\w.]*:[A-Za-z_]", " ".join(rest))
            found.update(first or second for first, second in modules)
    return found


def _ancestors(path: str) -> list[str]:
    """The nearest first, down to "" for the project's top."""
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(len(parts) - 1, -1, -1)]


def dotted(path: str) -> str:
    return re.sub(r"/?__init__\.py$|\.py$", "", path).replace("/", ".")
