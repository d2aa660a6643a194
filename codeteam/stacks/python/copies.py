"""A coder that is shown a file to call may write its functions out again, and leave that file unused."""

import ast

from codeteam.stacks.python.entries import acts
from codeteam.stacks.python.import_graph import ImportGraph
from codeteam.stacks.python.syntax import Module


def without_copies(graph: ImportGraph, path: str, text: str) -> tuple[str, str] | None:
    """An import takes the place of each copy. Only from a file that this one was planned to use."""
    for home in graph.project.plan.file(path).depends_on:
        if home in graph.imported or home not in graph.modules or acts(graph.modules[home]) or graph.uses.get(home):
            continue
        originals = _self_contained(graph.modules[home])
        if copies := [it for code, it in _self_contained(graph.modules[path]).items() if code in originals]:
            lines, names = text.split("\n"), ", ".join(it.name for it in copies)
            for it in reversed(copies):
                statement = [f"from {graph.name_from(path, home)} import {names}"] * (it is copies[0])
                lines[it.lineno - 1 : it.end_lineno] = statement
            return "\n".join(lines), f"Imported {names} from {home}, in place of a copy"
    return None


def _self_contained(module: Module) -> dict[str, ast.FunctionDef]:
    """By their code, the plain functions that use nothing else that the module defines."""
    return {
        f"{it.name}({ast.unparse(it.args)}) {[*map(ast.dump, it.body[bool(ast.get_docstring(it)) :])]}": it
        for it in module.tree.body
        if isinstance(it, ast.FunctionDef) and not it.decorator_list
        if not any(getattr(node, "id", it.name) in module.defined.keys() - {it.name} for node in ast.walk(it))
    }
