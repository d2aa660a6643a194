"""The files of a package share their names, which a coder that writes one file at a time forgets."""

from tree_sitter import Node

from codeteam.stacks.go.mends import Edit
from codeteam.stacks.go.modules import Module
from codeteam.stacks.trees import field, text, walk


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
        name = field(node, "name")
        new = f"handle{name[:1].upper()}{name[1:]}"
        is_handler = node.type == "function_declaration" and "ResponseWriter" in field(node, "parameters")
        if _words(node) in copies:
            edits.append((*node.byte_range, "", "removed what another file declares"))
        elif is_handler and name in taken and new not in taken | file.declared:
            edits += [(*it.byte_range, new, f"renamed the handler {name}") for it in _as_handler(file.root, name)]
    return edits


def _declares_a_name(node: Node) -> bool:
    is_repeatable = node.type == "import_declaration" or field(node, "name") == "init"
    return node.type.endswith("_declaration") and not is_repeatable


def _words(node: Node) -> str:
    return " ".join(text(node).split())


def _as_handler(root: Node, name: str) -> list[Node]:
    """Each use but the calls, which mean the other function unless they begin by passing the writer on."""
    writers = {field(it, "name") for it in walk(root) if field(it, "type") == "http.ResponseWriter"}

    def is_other_call(use: Node) -> bool:
        arguments = use.parent and use.parent.child_by_field_name("arguments")
        return bool(arguments and text(arguments.child(1)) not in writers)

    return [it for it in walk(root) if it.type == "identifier" and text(it) == name and not is_other_call(it)]
