"""One Go file, read with tree-sitter: its syntax, imports, declarations and interface."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache

import tree_sitter_go
from tree_sitter import Language, Node, Parser

from codeteam.report import Problem

Edit = tuple[int, int, str]  # start byte, end byte, new text
FUNCTIONS = ("function_declaration", "method_declaration")
_DEFINITIONS = ("type_declaration", "var_declaration", "const_declaration")
_TOP_LEVEL = {"package_clause", "import_declaration", "comment", *FUNCTIONS, *_DEFINITIONS}


@dataclass(frozen=True)
class Import:
    path: str
    alias: str = ""
    line: int | None = field(default=None, compare=False)


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def part(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def line(node: Node) -> int:
    return node.start_point[0] + 1


def find(node: Node, *types: str) -> Iterator[Node]:
    """At any depth, in the order of the text."""
    ahead = [node]
    while ahead:
        if (node := ahead.pop()).type in types:
            yield node
        ahead += reversed(node.children)


def specs(declaration: Node) -> list[Node]:
    """The entries of an import, type, var or const declaration, with or without parentheses."""
    inner = [spec for child in declaration.named_children if child.type.endswith("_list") for spec in child.children]
    return [spec for spec in inner or declaration.children if spec.type.endswith(("_spec", "_alias"))]


class GoFile:
    def __init__(self, source: str) -> None:
        self.source = source
        # The grammar needs a line end after the last declaration.
        self.data = (source if source.endswith("\n") else source + "\n").encode(errors="replace")
        self.root = Parser(Language(tree_sitter_go.language())).parse(self.data).root_node
        self.clause = next(iter(self.top("package_clause")), None)
        self.package = text(self.clause.named_children[-1]) if self.clause else ""
        self.has_build_tag = bool(re.search(r"^//\s*(go:build|\+build) ", source, re.M))
        imports = find(self.root, "import_spec")
        self.imports = [Import(part(it, "path")[1:-1], part(it, "name"), line(it)) for it in imports]
        self.functions = {part(node, "name"): node for node in self.top("function_declaration")}
        entries = [spec for node in self.top(*_DEFINITIONS) for spec in specs(node)]
        self.declared = {*self.functions, *(text(name) for it in entries for name in it.children_by_field_name("name"))}
        receivers = (it for node in self.top("method_declaration") for it in node.children_by_field_name("receiver"))
        self.receiver_types = {text(name) for it in receivers for name in find(it, "type_identifier")}
        self.identifiers = set(map(text, find(self.root, "identifier", "type_identifier")))
        self.selectors = _selectors(self.root)
        self.members: dict[str, set[str]] = {}  # what is taken from each name that is not a local variable
        for declaration in self.root.named_children:
            pairs = _selectors(declaration)
            variables = set(map(text, set(find(declaration, "identifier")) - {owner for owner, _ in pairs}))
            for owner, member in pairs:
                if owner.type == "package_identifier" or text(owner) not in variables:
                    self.members.setdefault(text(owner), set()).add(member)

    def top(self, *types: str) -> list[Node]:
        return [node for node in self.root.named_children if node.type in types]

    def selected(self, qualifier: str) -> set[str]:
        """Each `B` of `qualifier.B`, even where the qualifier may be a variable."""
        return {member for owner, member in self.selectors if text(owner) == qualifier}

    def edited(self, edits: Iterable[Edit]) -> str:
        data = self.data
        for start, end, new in sorted(set(edits), reverse=True):
            data = data[:start] + new.encode() + data[end:]
        return data.decode()


parse = lru_cache(maxsize=2048)(GoFile)


def _selectors(scope: Node) -> list[tuple[Node, str]]:
    """Each `a.B`: the node of `a`, and the name `B`."""
    pairs = (node.named_children for node in find(scope, "selector_expression", "qualified_type"))
    return [(pair[0], text(pair[-1])) for pair in pairs if pair[0].type in ("identifier", "package_identifier")]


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
    elif stray := [child for child in node.named_children if child.type not in _TOP_LEVEL]:
        node, cause = stray[0], "a statement stands outside any function"
    else:
        return None
    lines = source.removesuffix("\n").split("\n")[: line(node)]
    message = f"Syntax error: {cause}: {lines[-1].strip()[:120]}"
    return Problem(check="syntax", file=path, line=len(lines), message=message)


def interface(source: str) -> str:
    """Unexported names are in it too, since the files of one package share them."""
    parts = []
    for node in parse(source).root.named_children:
        if node.type in FUNCTIONS and part(node, "name") not in ("main", "init"):
            parts.append(text(node).removesuffix(part(node, "body")).strip())
        elif node.type in ("package_clause", "type_declaration", "const_declaration"):
            parts.append(text(node))
        elif node.type == "var_declaration":
            parts += ["var " + re.sub(r"\{\s*\n.*", "{...}", text(spec), flags=re.DOTALL) for spec in specs(node)]
    return "\n".join(parts)
