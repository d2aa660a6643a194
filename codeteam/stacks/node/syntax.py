"""Parses JavaScript and TypeScript, and edits source text by position."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache

import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from codeteam.report import Problem
from codeteam.stacks.trees import text

TYPESCRIPT = (".ts", ".tsx", ".mts", ".cts")
JAVASCRIPT = (".js", ".jsx", ".mjs", ".cjs")
SUFFIXES = TYPESCRIPT + JAVASCRIPT

Edit = tuple[int, int, str]
"""The bytes from a start to an end, and what takes their place."""

# Sound TypeScript that the grammar refuses, and what it accepts instead.
_GRAMMAR_GAPS = (
    (r"\bexport type \*", "export *"),
    (r"(?<=[<,]) ?(?:in out|in|out) (?=[A-Z])", ""),
    (r"""\bimport\((['"])[^'"\n]*\1\)""", "Imported"),
    (r"\bunique\b(?! symbol)|\busing\b(?! \w)", "name"),
    (r"\b(?:in|symbol|any|string|number|object|boolean)(?=\??:)", "name"),
    (r"(?m)^( *)<\w[^()\n]*>(?=\()", r"\1call"),
)


@cache
def _language(suffix: str) -> Language:
    if suffix == ".tsx":
        return Language(tree_sitter_typescript.language_tsx())
    if suffix in TYPESCRIPT:
        return Language(tree_sitter_typescript.language_typescript())
    return Language(tree_sitter_javascript.language())


@lru_cache(maxsize=32)
def parse(path: str, source: str) -> Node:
    return Parser(_language(path[path.rfind(".") :])).parse(source.encode(errors="replace")).root_node


def line(node: Node) -> int:
    return node.start_point[0] + 1


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if child.type != "comment"] if node else []


def bound_names(pattern: Node | None) -> list[Node]:
    """The identifiers that a parameter list or the left side of a declaration brings into being."""
    if pattern is None:
        return []
    if pattern.type in ("identifier", "type_identifier", "shorthand_property_identifier_pattern"):
        return [pattern]
    if pattern.type.endswith(("assignment_pattern", "pair_pattern", "_parameter")):
        return bound_names(next(filter(None, map(pattern.child_by_field_name, ("left", "pattern", "value"))), None))
    if pattern.type.endswith(("_pattern", "formal_parameters")):
        return [name for child in pattern.named_children for name in bound_names(child)]
    return []


def edited(source: str, edits: Iterable[Edit]) -> str:
    """An edit that overlaps an earlier one is left out."""
    data, pieces, position = source.encode(errors="replace"), [], 0
    newline = "\r\n" if "\r\n" in source else "\n"
    for start, end, replacement in sorted(edits, key=lambda edit: edit[:2]):
        if start >= position:
            pieces += [data[position:start], re.sub(r"\r?\n", newline, replacement).encode()]
            position = end
    return b"".join([*pieces, data[position:]]).decode()


def removal(source: str, start: int, end: int) -> Edit:
    """Of a statement, with the line end after it."""
    return start, end + source.encode(errors="replace").startswith(b"\n", end), ""


def appended(source: str, statement: str) -> str:
    newline = "\r\n" if "\r\n" in source else "\n"
    return f"{source.rstrip()}{newline * 2}{statement}{newline}"


def prepended(path: str, source: str, statement: str) -> str:
    """After the shebang, the directives and the imports that open the file."""
    position = 0
    for node in parts(parse(path, source)):
        if node.type not in ("hash_bang_line", "import_statement") and not re.match("['\"]use ", text(node)):
            break
        position = node.end_byte
    if position:
        return edited(source, [(position, position, f"\n{statement}")])
    start = len("\ufeff".encode()) if source.startswith("\ufeff") else 0
    return edited(source, [(start, start, f"{statement}\n")])


def syntax_problem(path: str, source: str) -> Problem | None:
    root = parse(path, source)
    if root.has_error and path.endswith(TYPESCRIPT):
        masked = source
        for pattern, replacement in _GRAMMAR_GAPS:
            masked = re.sub(pattern, replacement, masked)
        root = parse(path, masked)
    if not root.has_error:
        return None
    node = root
    while faulty := next((child for child in node.children if child.has_error or child.is_missing), None):
        node = faulty
    lines = source.split("\n")
    number = min(line(node), len(lines))
    if path.endswith(JAVASCRIPT) and not parse("typed.ts", source).has_error:
        cause = "this is TypeScript, but the file is plain JavaScript. Remove the types"
    else:
        cause = f"`{node.type}` is missing" if node.is_missing else "this code is malformed or unfinished"
    message = f"Syntax error: {cause}: {lines[number - 1].strip()[:160]}"
    return Problem(check="syntax", file=path, line=number, message=message)
