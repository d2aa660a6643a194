"""Faults that show only on a branch that no example may take: wrong imports, wrong calls and stubs."""

import ast
import difflib
import importlib
import pkgutil
import re
import sys
from collections import Counter
from collections.abc import Iterator
from inspect import Parameter, Signature

from codeteam.report import Problem
from codeteam.stacks.project import is_test
from codeteam.stacks.python.catalogue import PORTABLE
from codeteam.stacks.python.entries import uncalled_main
from codeteam.stacks.python.layout import Layout
from codeteam.stacks.python.reading import Function, Import, Module

_MAY_DO_NOTHING = re.compile(r"_|no_?op|dummy|ignore|on_|log_|set_?up|tear_?down|close|flush|cli$", re.I)


def find_faults(layout: Layout) -> Iterator[Problem]:
    bases = {
        ast.unparse(base).rpartition(".")[2]
        for module in layout.modules.values()
        for node in module.nodes
        if isinstance(node, ast.ClassDef)
        for base in node.bases
    }
    for path in layout.graph:
        module = layout.modules[path]
        yield from filter(None, (_wrong_import(layout, path, it) for it in module.imports if not it.optional))
        if main := uncalled_main(layout, path):
            message = "main() is never called, so running the file does nothing. Call it at the end of the file."
            yield Problem(check="lint", file=path, line=main.lineno, message=message)
        if not is_test(path):  # a test may make a wrong call on purpose, and every line of it runs anyway
            yield from _wrong_uses(layout, path, module)
            yield from _stubs(path, module, bases)


def lacks(layout: Layout, file: str, name: str) -> bool:
    """Whether a file, or a bare folder, certainly does not offer this name."""
    folder = file.removesuffix("__init__.py").rstrip("/")
    child = f"{folder}/{name}".lstrip("/")
    if name == "*" or name.startswith("__") or f"{child}.py" in layout.files or child in layout.folders:
        return False
    module = layout.modules.get(file)
    return (name not in module.defined and not module.is_open) if module else file in layout.folders


def _wrong_import(layout: Layout, path: str, it: Import) -> Problem | None:
    line, target = it.node.lineno, layout.resolve(path, it.module)
    if target is None and layout.is_local(path, it.module):
        return Problem(
            check="imports", file=path, line=line, message=f"There is no module `{it.module}` in this project."
        )
    if target == path and not it.module.startswith(".") and not path.endswith("__init__.py"):
        hidden = " Its name hides the standard module." * (it.module in sys.stdlib_module_names)
        return Problem(
            check="imports", file=path, line=line, message=f"The file imports itself.{hidden} Remove the import."
        )
    return _absent(layout, path, line, it.module, it.name) if it.name else None


def _absent(layout: Layout, path: str, line: int, module: str, name: str) -> Problem | None:
    target = layout.resolve(path, module)
    if target is None and module in PORTABLE:
        standard = importlib.import_module(module)
        if name == "*" or hasattr(standard, name) or (hasattr(standard, "__path__") and name in _submodules(module)):
            return None
        close = difflib.get_close_matches(name, dir(standard), 1)
        hint = f" Did you mean `{close[0]}`?" if close else ""
        return Problem(check="imports", file=path, line=line, message=f"The module `{module}` has no `{name}`.{hint}")
    if target is None or not lacks(layout, target, name):
        return None
    if homes := layout.definers.get(name):
        message = f"`{name}` is not in {target or 'this folder'}, but in {homes[0]}."
        return Problem(check="imports", file=path, line=line, message=message, suspects=[target])
    if any(re.match(rf"(?:def |class )?{name}\b", export) for export in layout.project.plan.file(target).exports):
        return Problem(
            check="imports", file=target, message=f"`{name}` must be defined here: {path} uses it.", suspects=[path]
        )
    offered = [other for other, files in layout.definers.items() if target in files][:10]
    message = f"{target or 'This folder'} has no `{name}`." + f" It has: {', '.join(offered)}." * bool(offered)
    return Problem(check="imports", file=path, line=line, message=message, suspects=[target] * (target in layout.files))


def _submodules(package: str) -> set[str]:
    return {it.name for it in pkgutil.iter_modules(importlib.import_module(package).__path__)}


def _wrong_uses(layout: Layout, path: str, module: Module) -> Iterator[Problem]:
    bindings = Counter(_bound_names(module))
    imports = {it.bound: it for it in module.imports if bindings[it.bound] == 1 and not it.optional}
    is_adaptive = bool({"hasattr", "AttributeError"} & module.loaded) or "version_info" in layout.project.texts[path]

    def module_named(node: ast.expr) -> str | None:
        it = imports.get(node.id) if isinstance(node, ast.Name) else None
        if it and it.name:
            return f"{it.module}{'.' * (it.module[-1] != '.')}{it.name}" if _is_module(layout, path, it) else None
        return it.module if it and "." not in it.module else None

    def definition(node: ast.expr) -> tuple[str, ast.AST | None]:
        if isinstance(node, ast.Name) and bindings[node.id] == 1 and node.id not in imports:
            return path, module.defined.get(node.id)
        owner, name = None, None
        if isinstance(node, ast.Name) and node.id in imports:
            owner, name = imports[node.id].module, imports[node.id].name
        elif isinstance(node, ast.Attribute):
            owner, name = module_named(node.value), node.attr
        file = (layout.resolve(path, owner) if owner else None) or ""
        return file, layout.modules[file].defined.get(name or "") if file in layout.modules else None

    assigned = {it.attr for it in module.nodes if isinstance(it, ast.Attribute) and isinstance(it.ctx, ast.Store)}
    for node in module.nodes:
        if isinstance(node, ast.Attribute) and not is_adaptive and node.attr not in assigned:
            if (owner := module_named(node.value)) and (
                problem := _absent(layout, path, node.lineno, owner, node.attr)
            ):
                yield problem
        elif isinstance(node, ast.Call):
            home, function = definition(node.func)
            if isinstance(function, Function) and (misfit := _misfit(function, node)):
                message = f"The call does not fit `{function.name}({ast.unparse(function.args)})`: {misfit}."
                yield Problem(
                    check="lint", file=path, line=node.lineno, message=message, suspects=[home] * (home != path)
                )


def _is_module(layout: Layout, path: str, it: Import) -> bool:
    """A package may give the name of one of its modules to something else."""
    package = layout.modules.get(layout.resolve(path, it.module) or "")
    return bool(layout.submodule(path, it)) and not (package and it.name in package.defined)


def _bound_names(module: Module) -> Iterator[str]:
    for node in module.nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            yield node.id
        elif isinstance(node, ast.arg):
            yield node.arg
        elif isinstance(node, ast.alias):
            yield node.asname or node.name.partition(".")[0]
        elif isinstance(name := getattr(node, "name", None), str):
            yield name


def _misfit(function: Function, call: ast.Call) -> str | None:
    unpacks = any(isinstance(it, ast.Starred) for it in call.args) or any(not it.arg for it in call.keywords)
    if function.decorator_list or unpacks:
        return None
    spec = function.args
    positional = [*spec.posonlyargs, *spec.args]
    required = len(positional) - len(spec.defaults)
    parameters = [
        Parameter(it.arg, Parameter.POSITIONAL_OR_KEYWORD, default=Parameter.empty if index < required else None)
        for index, it in enumerate(positional)
    ]
    parameters += [Parameter(spec.vararg.arg, Parameter.VAR_POSITIONAL)] if spec.vararg else []
    parameters += [
        Parameter(it.arg, Parameter.KEYWORD_ONLY, default=default or Parameter.empty)
        for it, default in zip(spec.kwonlyargs, spec.kw_defaults, strict=True)
    ]
    parameters += [Parameter(spec.kwarg.arg, Parameter.VAR_KEYWORD)] if spec.kwarg else []
    try:
        Signature(parameters).bind(*call.args, **{str(it.arg): it for it in call.keywords})
    except TypeError as error:
        return str(error)
    return None


def _stubs(path: str, module: Module, bases: set[str]) -> Iterator[Problem]:
    """A method of a class that has a parent or children may be empty on purpose."""
    classes = [it for it in module.tree.body if isinstance(it, ast.ClassDef)]
    methods = [node for it in classes if not (it.bases or it.keywords or it.name in bases) for node in it.body]
    for node in [*module.tree.body, *methods]:
        if not isinstance(node, Function) or _MAY_DO_NOTHING.match(node.name):
            continue
        if any(not re.search(r"\.(?:route|get|post|put|patch)\(", ast.unparse(it)) for it in node.decorator_list):
            continue
        body = [it for it in node.body if not (isinstance(it, ast.Expr) and isinstance(it.value, ast.Constant))]
        if all(isinstance(it, ast.Pass | ast.Raise) and re.match("pass|raise NotImpl", ast.unparse(it)) for it in body):
            message = f"{node.name}() has no body. Write what it must do."
            yield Problem(check="placeholders", file=path, line=node.lineno, message=message)
