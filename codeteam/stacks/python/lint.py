"""Faults that show only on a branch that no example may take: ruff's, wrong imports, wrong calls and stubs."""

import ast
import re
from collections import Counter
from collections.abc import Iterator

from codeteam.report import Problem
from codeteam.stacks.project import is_test
from codeteam.stacks.python import ruff
from codeteam.stacks.python.entries import uncalled_main
from codeteam.stacks.python.import_graph import ImportGraph
from codeteam.stacks.python.syntax import Function, Import

_MAY_DO_NOTHING = re.compile(r"_|no_?op|dummy|ignore|on_|log_|set_?up|tear_?down|close|flush|cli$", re.I)


def lint(graph: ImportGraph) -> Iterator[Problem]:
    for path in graph.uses:
        fatal = [it for it in ruff.findings(graph.project.texts[path]) if it.rule != ruff.UNUSED_IMPORT]
        for message in dict.fromkeys(it.message for it in fatal):  # a name that is missing ten times is one fault
            line = next(it.line for it in fatal if it.message == message)
            yield Problem(check="lint", file=path, line=line, message=f"{message}.")
    for path in graph.uses:
        yield from filter(None, (_wrong_import(graph, path, it) for it in graph.modules[path].imports))
        if main := uncalled_main(graph, path):
            message = "main() is never called, so running the file does nothing. Call it at the end of the file."
            yield Problem(check="lint", file=path, line=main.lineno, message=message)
        if not is_test(path):  # a test may make a wrong call on purpose, and every line of it runs anyway
            yield from _wrong_calls(graph, path)
            yield from _stubs(graph, path)


def _wrong_import(graph: ImportGraph, path: str, it: Import) -> Problem | None:
    target = graph.resolve(path, it.module)
    if it.optional:
        return None
    if target is None and graph.is_local(path, it):
        message = f"There is no module `{it.module}` in this project."
    elif target == path and it.top and not path.endswith("__init__.py"):
        message = "The file imports itself, and hides any other module of that name. Remove the import."
    else:
        return _absent(graph, path, it.node.lineno, target, it.name) if it.name and target is not None else None
    return Problem(check="imports", file=path, line=it.node.lineno, message=message)


def _absent(graph: ImportGraph, path: str, line: int, target: str, name: str) -> Problem | None:
    if not graph.lacks(target, name):
        return None
    if homes := graph.definers(name):
        message = f"`{name}` is not in {target or 'this folder'}, but in {homes[0]}."
    elif any(re.match(rf"(?:def |class )?{name}\b", export) for export in graph.project.plan.file(target).exports):
        message = f"`{name}` must be defined here: {path} uses it."
        return Problem(check="imports", file=target, message=message, suspects=[path])
    else:
        defined = graph.modules[target].defined if target in graph.modules else {}
        offered = ", ".join([it for it in defined if target in graph.definers(it)][:10]) or "nothing"
        message = f"{target or 'This folder'} has no `{name}`. It has: {offered}."
    return Problem(check="imports", file=path, line=line, message=message, suspects=[*graph.files & {target}])


def _wrong_calls(graph: ImportGraph, path: str) -> Iterator[Problem]:
    """Of `function()` and `module.function()`, where the name has one meaning in the whole file."""
    module = graph.modules[path]
    bindings = Counter(map(_bound_name, module.nodes))
    imports = {it.bound: it for it in module.imports if not it.optional}
    for call in (node for node in module.nodes if isinstance(node, ast.Call)):
        first, *members = ast.unparse(call.func).split(".")
        if bindings[first] != 1:
            continue
        home, names = path, [first, *members]
        if it := imports.get(first):
            home, owner, names = graph.target(path, it) or "", graph.resolve(path, it.module) or "", members
            # A package may give the name of one of its modules to something else.
            if it.name and (home == owner or (owner in graph.modules and it.name in graph.modules[owner].defined)):
                home, names = owner, [it.name, *members]
        if home not in graph.modules or len(names) != 1 or not names[0].isidentifier():
            continue
        function = graph.modules[home].defined.get(names[0])
        if members and (problem := _absent(graph, path, call.lineno, home, names[0])):
            yield problem
        elif isinstance(function, Function) and not function.decorator_list and not _fits(call, function.args):
            message = f"`{ast.unparse(call)[:80]}` does not fit `{function.name}({ast.unparse(function.args)})`."
            yield Problem(check="lint", file=path, line=call.lineno, message=message, suspects=[home] * (home != path))


def _bound_name(node: ast.AST) -> object:
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    return node.arg if isinstance(node, ast.arg) else getattr(node, "asname", None) or getattr(node, "name", None)


def _fits(call: ast.Call, it: ast.arguments) -> bool:
    count, keywords = len(call.args), {keyword.arg for keyword in call.keywords}
    if None in keywords or any(isinstance(argument, ast.Starred) for argument in call.args):
        return True
    positional = [parameter.arg for parameter in (*it.posonlyargs, *it.args)]
    named = {parameter.arg: default for parameter, default in zip(it.kwonlyargs, it.kw_defaults, strict=True)}
    required = {*positional[count : len(positional) - len(it.defaults)], *(name for name in named if not named[name])}
    unknown = keywords - {*positional[count:], *named}
    return required <= keywords and bool(it.vararg or count <= len(positional)) and bool(it.kwarg or not unknown)


def _stubs(graph: ImportGraph, path: str) -> Iterator[Problem]:
    """A method of a class that has a parent or children may be empty on purpose."""
    body, code = graph.modules[path].tree.body, "\n".join(graph.project.sources(".py").values())
    classes = [it for it in body if isinstance(it, ast.ClassDef) and not it.bases and not it.keywords]
    methods = [node for it in classes if not re.search(rf"class \w+\([^)]*\b{it.name}\b", code) for node in it.body]
    for node in [*body, *methods]:
        if not isinstance(node, Function) or _MAY_DO_NOTHING.match(node.name):
            continue
        is_plain = all(re.search(r"\.(?:route|get|post|put|patch)\(", ast.unparse(it)) for it in node.decorator_list)
        steps = [it for it in node.body if not (isinstance(it, ast.Expr) and isinstance(it.value, ast.Constant))]
        if is_plain and all(re.match("pass$|raise NotImpl", ast.unparse(it)) for it in steps):
            message = f"{node.name}() has no body. Write what it must do."
            yield Problem(check="placeholders", file=path, line=node.lineno, message=message)
