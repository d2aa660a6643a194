"""Mends `declared and not used`, only where the program keeps the very meaning that it was written with."""

from collections import Counter
from collections.abc import Iterator

from tree_sitter import Node

from codeteam.stacks.go.syntax import FUNCTIONS, Edit, GoFile, find, specs, text

_DECLARATIONS = ("short_var_declaration", "range_clause", "type_switch_statement", "var_spec")


def unused_variables(file: GoFile, package_names: set[str]) -> Iterator[tuple[list[str], list[Edit]]]:
    """A name that occurs twice is left to the model: it may be a `:=` that was meant to be `=`."""
    for function in file.top(*FUNCTIONS):
        for node in find(function, *_DECLARATIONS):
            if node.type != "var_spec" and all(child.type != ":=" for child in node.children):
                continue
            # What a loop or a switch declares lives only there, and is never a mistaken assignment.
            scope = {"range_clause": node.parent, "type_switch_statement": node}.get(node.type)
            counts = Counter(map(text, find(scope or function, "identifier")))
            lone = {name for name, count in counts.items() if count == 1 and (scope or name not in package_names)}
            lists = (it for field in ("left", "alias", "name") for it in node.children_by_field_name(field))
            names = [name for it in lists for name in find(it, "identifier") if text(name) != "_"]
            if unused := [name for name in names if text(name) in lone]:
                yield list(map(text, unused)), _discard(function, node, unused, set(map(text, names)) - lone)


def _discard(function: Node, node: Node, unused: list[Node], used: set[str]) -> list[Edit]:
    """`used` are the declaration's other names. gofmt tidies the result, such as `for _ = range`."""
    blanks = [(name.start_byte, name.end_byte, "_") for name in unused]
    if node.type == "var_spec":
        whole = node.parent if node.parent and specs(node.parent) == [node] else node
        end = whole.next_named_sibling.start_byte if whole.next_named_sibling else whole.end_byte
        return blanks if used or node.child_by_field_name("value") else [(whole.start_byte, end, "")]
    operator = next(child for child in node.children if child.type == ":=")
    if node.type == "type_switch_statement":
        return [(unused[0].start_byte, operator.end_byte, "")]
    if not used:
        return [*blanks, (operator.start_byte, operator.end_byte, "=")]
    earlier = {text(name) for name in find(function, "identifier") if name.end_byte <= node.start_byte}
    if used <= earlier and node.parent and node.parent.type == "statement_list":
        # Whether `:=` would still declare anything depends on scopes, so the name stays and is discarded.
        return [(node.end_byte, node.end_byte, "".join(f"; _ = {text(name)}" for name in unused))]
    return blanks
