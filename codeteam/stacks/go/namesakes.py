"""The files of a package share their names, which a coder that writes one file at a time forgets."""

import re

from tree_sitter import Node

from codeteam.stacks.go.mends import Edit
from codeteam.stacks.go.modules import Module
from codeteam.stacks.go.syntax import text


def namesake_edits(module: Module, path: str) -> list[Edit]:
    """In the file with main(), a copy of another file's declaration goes, and a handler gives up a shared name."""
    if path not in module.programs:
        return []
    peers = [module.files[it] for it in module.packages[module.import_path(path)] if it != path and it in module.files]
    peers = [it for it in peers if not it.has_build_tag]
    copies = {_words(node) for it in peers for node in it.root.named_children if _declares_a_name(node)}
    taken, file = {name for it in peers for name in it.declared}, module.files[path]
    edits: list[Edit] = []
    for node in file.root.named_children:
        name = text(node.child_by_field_name("name"))
        new = f"handle{name[:1].upper()}{name[1:]}"
        is_handler = node.type == "function_declaration" and "ResponseWriter" in _parameters(node)
        if _words(node) in copies:
            edits.append((*node.byte_range, "", "removed what another file declares"))
        elif is_handler and name in taken and new not in taken | file.declared:
            edits += [(*it.byte_range, new, f"renamed the handler {name}") for it in _as_handler(file.root, name)]
    return edits


def _declares_a_name(node: Node) -> bool:
    is_repeatable = node.type == "import_declaration" or text(node.child_by_field_name("name")) == "init"
    return node.type.endswith("_declaration") and not is_repeatable


def _words(node: Node) -> str:
    return " ".join(text(node).split())


def _parameters(function: Node) -> str:
    return text(function.child_by_field_name("parameters"))


def _as_handler(root: Node, name: str) -> list[Node]:
    """Each use but the calls, which mean the other function unless they pass the request on."""
    nodes = [root]
    for node in nodes:
        nodes += node.named_children
    uses = [it for it in nodes if it.type == "identifier" and text(it) == name]
    return [it for it in uses if not _is_called(it) or re.match(r"\(w, r\w*\)", text(it.next_named_sibling))]


def _is_called(name: Node) -> bool:
    return name.parent is not None and name.parent.type == "call_expression"
