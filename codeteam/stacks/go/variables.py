"""Mends `declared and not used`, only where the program keeps the very meaning that it was written with."""

from collections import Counter
from collections.abc import Collection, Iterator

from tree_sitter import Node

from codeteam.stacks.go.source import Edit, GoFile, specs, text, walk


def unused_variables(file: GoFile, package_names: Collection[str]) -> Iterator[tuple[list[str], list[Edit]]]:
    """A name that occurs twice is left to the model: it may be a `:=` that was meant to be `=`."""
    for function in file.top("function_declaration", "method_declaration"):
        counts = _counts(function)
        lone = {name for name, count in counts.items() if count == 1 and name not in package_names} - {"_"}
        for node in walk(function):
            if node.type == "range_clause" and node.parent and _declares(node):
                yield from _range(node, _counts(node.parent))
            elif node.type == "short_var_declaration":
                yield from _short(file, function, node, lone)
            elif node.type == "var_declaration":
                yield from _var(file, node, lone)
            elif node.type == "type_switch_statement":
                alias, value = node.child_by_field_name("alias"), node.child_by_field_name("value")
                if alias and value and _counts(node)[text(alias)] == 1:
                    yield [text(alias)], [(alias.start_byte, value.start_byte, "")]


def _counts(scope: Node) -> Counter[str]:
    return Counter(text(node) for node in walk(scope) if node.type == "identifier")


def _declares(node: Node) -> Node | None:
    return next((child for child in node.children if child.type == ":="), None)


def _targets(node: Node) -> list[Node]:
    return [name for left in node.children_by_field_name("left") for name in left.children if name.type == "identifier"]


def _blank(name: Node) -> Edit:
    return name.start_byte, name.end_byte, "_"


def _range(node: Node, counts: Counter[str]) -> Iterator[tuple[list[str], list[Edit]]]:
    targets = _targets(node)
    unused = [name for name in targets if counts[text(name)] == 1 and text(name) != "_"]
    if not unused:
        return
    kept = ["_" if name in unused else text(name) for name in targets]
    while kept and kept[-1] == "_":
        kept.pop()
    keyword = next(child for child in node.children if child.type == "range")
    yield list(map(text, unused)), [(node.start_byte, keyword.start_byte, f"{', '.join(kept)} := " if kept else "")]


def _short(file: GoFile, function: Node, node: Node, lone: set[str]) -> Iterator[tuple[list[str], list[Edit]]]:
    targets, operator = _targets(node), _declares(node)
    unused = [name for name in targets if text(name) in lone]
    if not unused or not operator:
        return
    others = {text(name) for name in targets if name not in unused} - {"_"}
    earlier = {text(name) for name in walk(function) if name.type == "identifier" and name.end_byte <= node.start_byte}
    edits = [_blank(name) for name in unused]
    if not others:
        edits.append((operator.start_byte, operator.end_byte, "="))
    elif others <= earlier and node.parent and node.parent.type == "statement_list":
        # Whether `:=` would still declare anything depends on scopes, so the name stays and is discarded.
        before = file.data[file.data.rfind(b"\n", 0, node.start_byte) + 1 : node.start_byte].decode()
        gap = "; " if before.strip() else f"\n{before}"
        edits = [(node.end_byte, node.end_byte, "".join(f"{gap}_ = {text(name)}" for name in unused))]
    yield list(map(text, unused)), edits


def _var(file: GoFile, node: Node, lone: set[str]) -> Iterator[tuple[list[str], list[Edit]]]:
    for spec in specs(node):
        names = [name for name in spec.children_by_field_name("name") if name.type == "identifier"]
        if unused := [name for name in names if text(name) in lone]:
            inert = unused == names and not spec.child_by_field_name("value")
            whole = node if len(specs(node)) == 1 else spec
            yield list(map(text, unused)), [file.removal(whole)] if inert else [_blank(name) for name in unused]
