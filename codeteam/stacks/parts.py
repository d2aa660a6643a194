"""A file as parts that are small enough to show to a model, and to take back from it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from codeteam.stacks.trees import text

LONGEST_PART = 35  # lines. A longer function is taken apart
_BODIES = ("statement_block", "class_body", "block")


@dataclass(frozen=True)
class Statement:
    """Its lines, counted from 0, as a slice."""

    start: int
    end: int
    name: str = ""  # of what it defines, or the start of a call that is given a function, such as a route
    is_function: bool = False  # or a class
    is_import: bool = False
    inner: Sequence["Statement"] = ()


@dataclass(frozen=True)
class Part:
    """A function with the comment above it, or a paragraph of other statements."""

    label: str
    start: int
    end: int
    statements: Sequence[Statement]
    owners: Sequence[Statement] = ()  # the classes and functions round it

    @property
    def is_function(self) -> bool:
        return self.statements[0].is_function

    def text(self, lines: Sequence[str]) -> str:
        return "\n".join(lines[self.start : self.end])


def lines_of(source: str) -> list[str]:
    return source.removeprefix("\ufeff").replace("\r\n", "\n").split("\n")


def paragraphs(source: str) -> list[Statement]:
    """For a language that no stack can parse: each line at the margin, with those under it."""
    lines = lines_of(source)
    starts = [at for at, line in enumerate(lines) if line[:1].strip() and line[0] not in ")]}"]
    spans = zip(starts, [*starts[1:], len(lines)], strict=False)
    return [Statement(start, max(at for at in range(start, end) if lines[at].strip()) + 1) for start, end in spans]


def statements_under(parent: Node) -> list[Statement]:
    """From any of tree-sitter's grammars in the family of C."""
    children = [
        it for node in parent.named_children for it in (node.named_children if "_list" in node.type else [node])
    ]
    return [_statement(node) for node in children if node.type != "comment"]


def split(statements: Sequence[Statement], lines: Sequence[str]) -> list[Part]:
    """Labels are unique."""
    parts: dict[str, Part] = {}
    for group, owners in _groups(statements, ()):
        start = group[0].start
        while start and lines[start - 1].strip().startswith(("#", "//", "/*", "*")):
            start -= 1
        name = group[0].name if group[0].is_function else lines[group[0].start].strip()[:50].strip()
        label = name = ".".join([*(it.name for it in owners if it.name.isidentifier()), name])
        while label in parts:
            label = f"{name} ({len(parts)})"
        parts[label] = Part(label, start, group[-1].end, group, owners)
    return list(parts.values())


def _groups(
    statements: Sequence[Statement], owners: tuple[Statement, ...]
) -> Iterator[tuple[list[Statement], tuple[Statement, ...]]]:
    group: list[Statement] = []
    for statement in statements:
        is_long = statement.end - statement.start > LONGEST_PART and len(statement.inner) > 1
        is_long |= statement.name[:1].isupper() and any(it.is_function for it in statement.inner)  # a class
        is_apart = is_long or statement.is_function or any(it.is_function for it in group)
        if group and (is_apart or statement.start > group[-1].end or statement.end - group[0].start > LONGEST_PART):
            yield group, owners
            group = []
        if is_long:
            yield from _groups(statement.inner, (*owners, statement))
        else:
            group.append(statement)
    if group:
        yield group, owners


def _statement(node: Node) -> Statement:
    nodes = [node]
    for inner in nodes:
        nodes += inner.named_children if inner.type not in _BODIES else []
    body = next((it for it in nodes if it.type in _BODIES), None)
    is_control = node.type.endswith("_statement") and node.type not in ("expression_statement", "export_statement")
    head = text(node).partition("\n")[0]
    named = next(filter(None, (it.child_by_field_name("name") for it in nodes[:4])), None)
    if named and node.type != "expression_statement":
        name = text(named)
    else:
        name = head.partition(" =")[0].partition(",")[0].replace('"', "'") if body or " = " in head else ""
    return Statement(
        node.start_point[0],
        node.end_point[0] + 1,
        "" if is_control else name,
        is_function=bool(body) and not is_control,
        is_import=node.type.startswith(("import", "package")) or "= require(" in head,
        inner=statements_under(body) if body else (),
    )
