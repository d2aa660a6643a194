"""Which names a file uses without defining them."""

from collections import defaultdict

from tree_sitter import Node

from codeteam.stacks.node.syntax import ancestors, bound_names, field, line, parts, text, walk

_FUNCTIONS = {"function_declaration", "function_expression", "arrow_function", "method_definition", "function"}
_BLOCKS = {*_FUNCTIONS, "statement_block", "for_statement", "for_in_statement", "switch_body", "class"}
_USES = {"identifier", "type_identifier", "shorthand_property_identifier"}


def free_names(root: Node, *, strict: bool) -> dict[str, int]:
    """Each with the line of its first use. Outside `strict` mode, assigning to a name creates it."""
    scopes: dict[str, list[Node]] = defaultdict(list)
    for node in walk(root):
        names, scope = _declared(node, root, strict)
        for name in names:
            scopes[text(name)].append(scope)
    free: dict[str, int] = {}
    for use in (node for node in walk(root) if node.type in _USES and not _is_html_tag(node)):
        if not any(scope.start_byte <= use.start_byte < scope.end_byte for scope in reversed(scopes[text(use)])):
            free.setdefault(text(use), line(use))
    return free


def _is_html_tag(name: Node) -> bool:
    return bool(name.parent and name.parent.type.endswith("_element") and text(name)[:1].islower())


def _declared(node: Node, root: Node, strict: bool) -> tuple[list[Node], Node]:
    """The names that a node brings into being, and the node within which they hold."""

    def nearest(kinds: set[str]) -> Node:
        return next((outer for outer in ancestors(node) if outer.type in kinds), root)

    kind, child = node.type, node.child_by_field_name
    if kind == "variable_declarator" and node.parent:
        return bound_names(child("name")), nearest(_BLOCKS if node.parent.type == "lexical_declaration" else _FUNCTIONS)
    if kind == "formal_parameters":
        return bound_names(node), node.parent or root
    if kind in ("arrow_function", "catch_clause", "function_expression", "generator_function", "class"):
        return bound_names(child("parameter") or child("name")), node
    if kind.endswith("_declaration") or kind in ("function_signature", "internal_module", "type_parameter"):
        hoisted = kind == "function_declaration" and not strict
        return bound_names(child("name")), nearest(_FUNCTIONS if hoisted else _BLOCKS)
    if kind in ("for_in_statement", "assignment_expression") and (child("kind") or not strict):
        return bound_names(child("left")), {"": root, "var": nearest(_FUNCTIONS)}.get(field(node, "kind"), node)
    if kind == "import_statement":
        return list(walk(node)), root
    if kind == "export_statement" and child("source"):  # its names are another file's
        return list(walk(node)), node
    if kind in ("export_specifier", "nested_type_identifier"):  # so are the b of `a as b` and of `a.b`
        return parts(node)[1:], node
    if kind == "unary_expression" and field(node, "operator") == "typeof":  # asking whether a name exists
        return bound_names(child("argument")), root
    return [], root
