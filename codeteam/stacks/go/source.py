"""One Go file, read with tree-sitter: its syntax, imports, declarations and interface."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import tree_sitter_go
from tree_sitter import Language, Node, Parser

from codeteam.report import Problem

Edit = tuple[int, int, str]  # start byte, end byte, new text
_FUNCTIONS = ("function_declaration", "method_declaration")
_VALUES = ("var_declaration", "const_declaration")
_TOP_LEVEL = {"package_clause", "import_declaration", "type_declaration", "comment", *_FUNCTIONS, *_VALUES}


@dataclass(frozen=True)
class Import:
    path: str
    alias: str | None
    node: Node


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def line(node: Node) -> int:
    return node.start_point[0] + 1


def walk(node: Node) -> Iterator[Node]:
    ahead = [node]
    while ahead:
        yield (node := ahead.pop())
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

    def top(self, *types: str) -> list[Node]:
        return [node for node in self.root.named_children if node.type in types]

    @cached_property
    def package_name(self) -> Node | None:
        return next((name for clause in self.top("package_clause") for name in clause.named_children[-1:]), None)

    @property
    def package(self) -> str:
        return text(self.package_name)

    @property
    def constrained(self) -> bool:
        """A build tag may keep it out of its package."""
        return bool(re.search(r"^//\s*(go:build|\+build) ", self.source, re.MULTILINE))

    @cached_property
    def imports(self) -> list[Import]:
        return [
            Import(text(spec.child_by_field_name("path"))[1:-1], text(spec.child_by_field_name("name")) or None, spec)
            for declaration in self.top("import_declaration")
            for spec in specs(declaration)
        ]

    @cached_property
    def functions(self) -> dict[str, Node]:
        return {text(node.child_by_field_name("name")): node for node in self.top("function_declaration")}

    @cached_property
    def declared(self) -> set[str]:
        entries = [spec for node in self.top("type_declaration", *_VALUES) for spec in specs(node)]
        return {*self.functions, *(text(name) for spec in entries for name in spec.children_by_field_name("name"))}

    @cached_property
    def receivers(self) -> set[str]:
        """The types to which it adds methods."""
        lists = filter(None, (method.child_by_field_name("receiver") for method in self.top("method_declaration")))
        return {text(node) for receiver in lists for node in walk(receiver) if node.type == "type_identifier"}

    @cached_property
    def mentioned(self) -> set[str]:
        return {text(node) for node in walk(self.root) if node.type in ("identifier", "type_identifier")}

    @cached_property
    def selections(self) -> list[tuple[Node, str, bool]]:
        """Each `a.B`: the node of `a`, the name `B`, and whether `a` is certainly not a local variable."""
        found = []
        for declaration in self.root.named_children:
            pairs = []
            bare = []
            for node in walk(declaration):
                if node.type in ("selector_expression", "qualified_type"):
                    owner, member = node.named_children[0], node.named_children[-1]
                    if owner.type in ("identifier", "package_identifier"):
                        pairs.append((owner, text(member)))
                elif node.type == "identifier":
                    bare.append(node)
            owners = {owner.id for owner, _ in pairs}
            variables = {text(node) for node in bare if node.id not in owners}
            found += [(o, m, o.type == "package_identifier" or text(o) not in variables) for o, m in pairs]
        return found

    @cached_property
    def qualifiers(self) -> set[str]:
        return {text(owner) for owner, _, _ in self.selections}

    @cached_property
    def members(self) -> dict[str, set[str]]:
        """What is taken from each name that is not a local variable."""
        found: dict[str, set[str]] = {}
        for owner, member, free in self.selections:
            if free:
                found.setdefault(text(owner), set()).add(member)
        return found

    def edited(self, edits: Iterable[Edit]) -> str:
        data = self.data
        for start, end, new in sorted(set(edits), reverse=True):
            data = data[:start] + new.encode() + data[end:]
        return self.source if data == self.data else data.decode()

    def removal(self, node: Node) -> Edit:
        """Takes the whole line, where the node is alone on it."""
        start = self.data.rfind(b"\n", 0, node.start_byte) + 1
        end = self.data.find(b"\n", node.end_byte) + 1
        rest = self.data[node.end_byte : end].strip()
        if not self.data[start : node.start_byte].strip() and (not rest or rest.startswith(b"//")):
            return start, end, ""
        return node.start_byte, node.end_byte + self.data.startswith(b";", node.end_byte), ""


@lru_cache(maxsize=2048)
def parse(source: str) -> GoFile:
    return GoFile(source)


def syntax_problem(path: str, source: str) -> Problem | None:
    file = parse(source)
    # The grammar is older than new(value), which it reads well under any other name.
    if (
        file.root.has_error
        and not parse(re.sub(r"\bnew\((?![\[*]|(?:map|chan|struct)\b)", "New(", source)).root.has_error
    ):
        return None
    if file.root.has_error:
        node = file.root
        while inner := next((child for child in node.children if child.has_error), None):
            node = inner
        cause = f"`{node.type}` is missing" if node.is_missing and not node.is_named else "this is not valid Go"
        if source.count("{") > source.count("}"):
            cause = "a `{` is never closed" if node.is_error else cause
    elif stray := [child for child in file.root.named_children if child.type not in _TOP_LEVEL]:
        node, cause = stray[0], "a statement stands outside any function"
    else:
        return None
    lines = file.data.decode().split("\n")
    number = min(line(node), len(lines) - 1)
    message = f"Syntax error: {cause}: {lines[number - 1].strip()[:120]}"
    return Problem(check="syntax", file=path, line=number, message=message)


def interface(source: str) -> str:
    """Unexported names are in it too, since the files of one package share them."""
    parts = []
    for node in parse(source).root.named_children:
        if node.type in _FUNCTIONS and text(node.child_by_field_name("name")) not in ("main", "init"):
            parts.append(text(node).removesuffix(text(node.child_by_field_name("body"))).strip())
        elif node.type in ("package_clause", "type_declaration", "const_declaration"):
            parts.append(text(node))
        elif node.type == "var_declaration":
            parts += ["var " + re.sub(r"\{\s*\n.*", "{...}", text(spec), flags=re.DOTALL) for spec in specs(node)]
    return "\n".join(parts)
