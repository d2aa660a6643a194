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
        if copies := _copies(graph.modules[path], graph.modules[home]):
            lines, names = text.split("\n"), ", ".join(it.name for it in copies)
            for it in reversed(copies):
                statement = [f"from {graph.name_from(path, home)} import {names}"] * (it is copies[0])
                lines[it.lineno - 1 : it.end_lineno] = statement
            return "\n".join(lines), f"Imported {names} from {home}, in place of a copy"
    return None


def _copies(module: Module, home: Module) -> list[ast.FunctionDef]:
    """The functions that both have, and that use only each other and what both import."""
    originals = _by_code(home)
    copies = [it for code, it in _by_code(module).items() if code in originals]
    ours, theirs = ({(it.bound, it.module, it.name) for it in each.imports} for each in (module, home))
    while True:
        others = {*module.defined, *home.defined} - {it.name for it in copies} - {it[0] for it in ours & theirs}
        kept = [it for it in copies if others.isdisjoint(getattr(node, "id", "") for node in ast.walk(it))]
        if kept == copies:
            return copies
        copies = kept


def _by_code(module: Module) -> dict[str, ast.FunctionDef]:
    return {
        f"{it.name}({ast.unparse(it.args)}) {[*map(ast.dump, it.body[bool(ast.get_docstring(it)) :])]}": it
        for it in module.tree.body
        if isinstance(it, ast.FunctionDef) and not it.decorator_list
    }
