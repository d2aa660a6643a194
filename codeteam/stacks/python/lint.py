"""Faults that show only on a branch that no example may take: ruff's, wrong imports and stubs."""

import ast
import re
from collections.abc import Iterator

from codeteam.report import Problem
from codeteam.stacks.project import is_test
from codeteam.stacks.python import ruff
from codeteam.stacks.python.import_graph import ImportGraph
from codeteam.stacks.python.interpreter import other_python
from codeteam.stacks.python.syntax import Function, Import, syntax_problem


def lint(graph: ImportGraph) -> Iterator[Problem]:
    is_other = bool(other_python(graph.project))
    for path in graph.uses:
        text = graph.project.texts[path]
        if not is_other and (problem := syntax_problem(path, text, as_ours=True)):
            yield problem
            continue
        found = ruff.findings(text, ruff.FATAL, "py314" if is_other else "py313")  # 3.14 allows forward references
        fatal = [it for it in found if it.rule in ruff.FATAL.split(",")]
        for message in dict.fromkeys(it.message for it in fatal):  # a name that is missing ten times is one fault
            line = next(it.line for it in fatal if it.message == message)
            yield Problem(check="lint", file=path, line=line, message=f"{message}.")
        yield from filter(
            None, (_wrong_import(graph, path, it) for it in graph.modules[path].imports if not it.optional)
        )
        for node in graph.modules[path].tree.body:
            if isinstance(node, Function) and not is_test(path) and _is_stub(node, graph.modules[path].nodes):
                message = f"{node.name}() has no body. Write what it must do."
                yield Problem(check="placeholders", file=path, line=node.lineno, message=message)


def _wrong_import(graph: ImportGraph, path: str, it: Import) -> Problem | None:
    target = graph.resolve(path, it.module)
    if target is None and graph.is_local(path, it):
        message = f"There is no module `{it.module}` in this project."
    elif target == path and it.top and not path.endswith("__init__.py"):
        message = "The file imports itself, and hides any other module of that name. Remove the import."
    elif it.name and target is not None and graph.lacks(target, it.name):
        defined = graph.modules[target].defined if target in graph.modules else {}
        offered = ", ".join([name for name in defined if target in graph.definers(name)][:10]) or "nothing"
        message = f"{target or 'This folder'} has no `{it.name}`. It has: {offered}."
    else:
        return None
    suspects = [*graph.files & {target or ""} - {path}]
    return Problem(check="imports", file=path, line=it.node.lineno, message=message, suspects=suspects)


def _is_stub(function: Function, nodes: tuple[ast.AST, ...]) -> bool:
    """A function that is handed on as a callback, or has a decorator other than a route, may be empty on purpose."""
    steps = [it for it in function.body if not (isinstance(it, ast.Expr) and isinstance(it.value, ast.Constant))]
    if not all(re.match("pass$|raise NotImpl", ast.unparse(it)) for it in steps) or function.name.startswith("_"):
        return False
    called = {it.func for it in nodes if isinstance(it, ast.Call)}
    is_callback = any(isinstance(it, ast.Name) and it.id == function.name and it not in called for it in nodes)
    is_plain = all(re.search(r"\.(?:route|get|post|put|patch)\(", ast.unparse(it)) for it in function.decorator_list)
    return is_plain and not is_callback
