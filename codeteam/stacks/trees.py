"""Reading a tree-sitter syntax tree, in any language."""

from collections.abc import Iterator

from tree_sitter import Node


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def field(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def walk(root: Node) -> Iterator[Node]:
    """In source order, and without recursion: generated code can nest deeply."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def ancestors(node: Node) -> Iterator[Node]:
    while node.parent:
        yield (node := node.parent)
