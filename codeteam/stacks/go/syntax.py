"""One Go file, read with tree-sitter, which needs no toolchain: its syntax, imports, names and interface."""

import re
from functools import lru_cache

import tree_sitter_go
from tree_sitter import Language, Node, Parser

from codeteam.report import Problem
from codeteam.stacks.trees import field, text

_FUNCTIONS = ("function_declaration", "method_declaration")


def specs(declaration: Node) -> list[Node]:
    """The entries of an import, type, var or const declaration, with or without parentheses."""
    inner = [spec for child in declaration.named_children if child.type.endswith("_list") for spec in child.children]
    return [spec for spec in inner or declaration.children if spec.type.endswith(("_spec", "_alias"))]


class GoFile:
    def __init__(self, source: str) -> None:
        # The grammar needs a line end after the last declaration.
        data = (source.removesuffix("\n") + "\n").encode(errors="replace")
        self.root = Parser(Language(tree_sitter_go.language())).parse(data).root_node
        top = self.root.named_children
        self.clause = next((it for it in top if it.type == "package_clause"), None)
        self.package = text(self.clause.named_children[-1]) if self.clause else ""
        self.has_build_tag = bool(re.search(r"^//\s*(go:build|\+build) ", source, re.M))
        entries = [spec for node in top for spec in specs(node)]
        self.imports = {field(it, "path")[1:-1]: it for it in entries if it.type == "import_spec"}
        named = [it for it in (*top, *entries) if it.type not in ("method_declaration", "import_spec")]
        self.declared = {text(name) for it in named for name in it.children_by_field_name("name")}
        self.receivers = set(re.findall(r"^func \((?:\w+ +)?\*?(\w+)", source, re.M))


parse = lru_cache(maxsize=512)(GoFile)


def syntax_problem(path: str, source: str) -> Problem | None:
    node = parse(source).root
    if node.has_error:  # the grammar is older than new(value), which it reads well under any other name
        node = parse(re.sub(r"\bnew\((?![\[*]|(?:map|chan|struct)\b)", "New(", source)).root
    if node.has_error:
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        cause = f"`{node.type}` is missing" if node.is_missing and not node.is_named else "this is not valid Go"
        if node.is_error and source.count("{") > source.count("}"):
            cause = "a `{` is never closed"
    elif stray := [child for child in node.named_children if not _is_top_level(child)]:
        node, cause = stray[0], "a statement stands outside any function"
    else:
        return None
    lines = source.removesuffix("\n").split("\n")[: node.start_point[0] + 1]
    message = f"Syntax error: {cause}: {lines[-1].strip()[:120]}"
    return Problem(check="syntax", file=path, line=len(lines), message=message)


def interface(source: str) -> str:
    """Unexported names are in it too, since the files of one package share them."""
    parts = []
    for node in parse(source).root.named_children:
        if node.type in _FUNCTIONS and field(node, "name") not in ("main", "init"):
            parts.append(text(node).removesuffix(field(node, "body")).strip())
        elif node.type in ("package_clause", "type_declaration", "const_declaration"):
            parts.append(text(node))
        elif node.type == "var_declaration":
            parts += ["var " + re.sub(r"\{\s*\n.*", "{...}", text(spec), flags=re.DOTALL) for spec in specs(node)]
    return "\n".join(parts)


def _is_top_level(node: Node) -> bool:
    return node.type.endswith(("_declaration", "package_clause", "comment")) and node.type != "short_var_declaration"
