"""Turns a `const` that is assigned to into a `let`. Shown that error, a small model writes the same code again."""

from tree_sitter import Node

from codeteam.stacks.node.package import Package
from codeteam.stacks.node.syntax import bound_names, edited, parse, parts
from codeteam.stacks.project import Mending
from codeteam.stacks.trees import ancestors, field, text, walk

_TARGETS = {"assignment_expression": "left", "augmented_assignment_expression": "left", "update_expression": "argument"}


def mend_constants(mending: Mending, package: Package) -> None:
    for path, module in package.modules.items():
        assignments = (node for node in walk(parse(path, module.source)) if node.type in _TARGETS)
        declared = (_declaration(field(node, _TARGETS[node.type]), node) for node in assignments)
        starts = sorted({node.start_byte for node in declared if node and field(node, "kind") == "const"})
        if starts and not module.broken:
            source = edited(module.source, [(start, start + len("const"), "let") for start in starts])
            mending.write(path, source, "Declared with let what is assigned to later")


def _declaration(name: str, use: Node) -> Node | None:
    """The nearest `let` or `const` of this name, unless a parameter hides it."""
    for scope in ancestors(use):
        parameters = scope.child_by_field_name("parameters") or scope.child_by_field_name("parameter")
        if name in map(text, bound_names(parameters)):
            return None
        for statement in (it for it in parts(scope) if it.type == "lexical_declaration"):
            if any(name in map(text, bound_names(it.child_by_field_name("name"))) for it in parts(statement)):
                return statement
    return None
