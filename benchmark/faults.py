"""Faults that can be planted in a sound project, one at a time, as mutation testing does."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import tree_sitter_go
import tree_sitter_typescript
from tree_sitter import Language, Node, Parser

from codeteam.stacks.project import is_test

Edit = tuple[int, int, str]  # the bytes from a start to an end, and what takes their place
_PAIRS = [("<", "<="), (">", ">="), ("==", "!="), ("===", "!=="), ("+", "-"), ("+=", "-="), ("*", "/")]
_PAIRS += [("&&", "||"), ("and", "or"), ("true", "false"), ("True", "False"), ("++", "--"), ("in", "not in")]
_SWAPS = dict(_PAIRS) | {other: one for one, other in _PAIRS}


@dataclass(frozen=True)
class Fault:
    path: str
    line: int
    before: str
    after: str
    text: str  # of the whole file, with the fault in it

    def __str__(self) -> str:
        return f"{self.path}:{self.line}: `{' '.join(self.before.split())[:60]}` -> `{self.after}`"


def faults_in(files: Mapping[str, str]) -> Iterator[Fault]:
    """An operator swapped, a number off by one, a condition that never holds, or a statement left out."""
    for path, text in files.items():
        source, suffix = text.encode(), path.rpartition(".")[2]
        if is_test(path) or suffix not in ("py", "js", "ts", "go"):
            continue
        if suffix == "py":
            edits = _python_edits(source)
        else:
            grammar = tree_sitter_go.language() if suffix == "go" else tree_sitter_typescript.language_typescript()
            edits = _tree_edits(Parser(Language(grammar)).parse(source).root_node)
        for start, end, after in edits:
            changed = (source[:start] + after.encode() + source[end:]).decode()
            yield Fault(path, source.count(b"\n", 0, start) + 1, source[start:end].decode(), after, changed)


def _tree_edits(node: Node) -> Iterator[Edit]:
    text, span = (node.text or b"").decode(), (node.start_byte, node.end_byte)
    is_operator = node.parent and node.parent.child_by_field_name("operator") == node
    if (is_operator or node.type in ("true", "false", "++")) and text in _SWAPS and text != "in":
        yield *span, _SWAPS[text]
    elif node.type in ("number", "int_literal") and text.isdigit():
        yield *span, str(int(text) + 1)
    elif node.type == "if_statement" and (condition := node.child_by_field_name("condition")):
        yield condition.start_byte, condition.end_byte, f"(false && ({(condition.text or b'').decode()}))"
    elif node.type in ("expression_statement", "assignment_statement") and "\n" not in text:
        yield *span, ";"
    for child in node.children:
        yield from _tree_edits(child)


def _python_edits(source: bytes) -> Iterator[Edit]:
    starts = [0]
    for line in source.splitlines(keepends=True):
        starts.append(starts[-1] + len(line))

    def span(node: ast.expr | ast.stmt) -> tuple[int, int]:
        return starts[node.lineno - 1] + node.col_offset, starts[(node.end_lineno or 0) - 1] + (
            node.end_col_offset or 0
        )

    def swapped(start: int, end: int) -> Iterator[Edit]:
        if (operator := source[start:end].decode().strip()) in _SWAPS:
            yield start, end, f" {_SWAPS[operator]} " if operator[0] not in "TF" else _SWAPS[operator]

    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Compare(one, _, [other, *_]) | ast.BinOp(one, _, other) | ast.BoolOp(_, [one, other, *_]):
                yield from swapped(span(one)[1], span(other)[0])
            case ast.Constant(bool()):
                yield from swapped(*span(node))
            case ast.Constant(int(number)):
                yield *span(node), str(number + 1)
            case ast.If(condition):
                yield *span(condition), "False"
            case ast.Expr(ast.Call()) | ast.AugAssign() | ast.Delete() | ast.Assign([ast.Subscript()]):
                yield *span(node), "pass"
