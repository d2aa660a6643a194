"""What a file imports, whether by `import` or by `require`, and how to write that back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from tree_sitter import Node

from codeteam.stacks.node.syntax import line, parts
from codeteam.stacks.trees import ancestors, field, text, walk

DEFAULT, WHOLE = "default", "*"
BUILTIN_MODULES = frozenset(
    """assert async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns domain
    events fs http http2 https inspector module net os path perf_hooks process punycode querystring readline repl
    stream string_decoder sys timers tls trace_events tty url util v8 vm wasi worker_threads zlib""".split()  # noqa: SIM905
)


class Binding(NamedTuple):
    name: str  # an export, DEFAULT or WHOLE
    local: str
    is_type: bool = False


@dataclass(frozen=True)
class Import:
    specifier: str
    kind: Literal["import", "require", "dynamic", "reexport"]
    line: int
    specifier_span: tuple[int, int]
    bindings: tuple[Binding, ...] = ()
    span: tuple[int, int] | None = None  # of the statement, where `render` could say all that it says
    top_level: bool = True
    optional: bool = False  # inside a `try`

    @property
    def is_relative(self) -> bool:
        return bool(re.match(r"\.\.?(?:/|$)", self.specifier))

    @property
    def package(self) -> str | None:
        """The package that it needs from the registry, if it looks like one."""
        match = re.match(r"(?:@[\w][\w.-]*/)?\w[\w.-]*(?=/|$)", self.specifier)
        return match[0] if match and match[0] not in BUILTIN_MODULES else None


def find_imports(root: Node) -> tuple[Import, ...]:
    found = []
    for node in walk(root):
        if node.type in ("import_statement", "export_statement", "import_require_clause"):
            source = node.child_by_field_name("source")
            if source and source.type == "string":
                found.append(_statement(node, source))
        elif node.type == "call_expression" and field(node, "function") in ("require", "import"):
            for source in parts(node.child_by_field_name("arguments"))[:1]:
                if source.type in ("string", "template_string") and "${" not in text(source):
                    found.append(_call(node, source))
    return tuple(found)


def render(kind: str, specifier: str, bindings: Sequence[Binding]) -> str:
    """One statement, or several where one cannot hold these bindings."""
    source = f"'{specifier}'"
    single = [binding for binding in bindings if binding.name in (WHOLE, DEFAULT if kind != "require" else WHOLE)]
    named = [binding for binding in bindings if binding not in single]
    if kind == "require":
        clauses = [binding.local for binding in single]
        names = [name if name == local else f"{name}: {local}" for name, local, _ in named]
    else:
        clauses = ["type " * is_type + "* as " * (name == WHOLE) + local for name, local, is_type in single]
        names = [
            "type " * is_type + (name if name == local else f"{name} as {local}") for name, local, is_type in named
        ]
    clauses += [f"{{ {', '.join(names)} }}"] if names else []
    if kind == "require":
        return "\n".join(f"const {clause} = require({source});" for clause in clauses) or f"require({source});"
    if len(clauses) == 2 and named and single[0].name == DEFAULT and not single[0].is_type:
        clauses = [", ".join(clauses)]
    return "\n".join(f"import {clause} from {source};" for clause in clauses) or f"import {source};"


def _statement(node: Node, source: Node) -> Import:
    all_types = any(child.type == "type" for child in node.children)
    bindings = []
    for part in walk(node):
        if part.type in ("import_specifier", "export_specifier"):
            is_type = all_types or part.children[0].type == "type"
            bindings.append(Binding(field(part, "name"), field(part, "alias") or field(part, "name"), is_type))
        elif part.type in ("import_clause", "namespace_import"):
            name = DEFAULT if part.type == "import_clause" else WHOLE
            bindings += [Binding(name, text(child), all_types) for child in parts(part) if child.type == "identifier"]
    plain = node.type == "import_statement" and parts(node)[-1] == source
    return Import(
        text(source)[1:-1],
        "reexport" if node.type == "export_statement" else "import",
        line(node),
        (source.start_byte + 1, source.end_byte - 1),
        tuple(bindings),
        (node.start_byte, node.end_byte) if plain else None,
    )


def _call(node: Node, source: Node) -> Import:
    outer = list(ancestors(node))
    is_require = field(node, "function") == "require"
    bindings: tuple[Binding, ...] | None = None
    statement = None
    if is_require and outer[0].type == "expression_statement":
        statement = outer[0]
    elif is_require and outer[0].type == "variable_declarator":
        bindings = _destructured(parts(outer[0])[0])
        alone = len(parts(outer[1])) == 1 and len(parts(outer[0])) == 2 and outer[2].type != "export_statement"
        statement = outer[1] if alone and bindings is not None else None
    return Import(
        text(source)[1:-1],
        "require" if is_require else "dynamic",
        line(node),
        (source.start_byte + 1, source.end_byte - 1),
        bindings or (),
        (statement.start_byte, statement.end_byte) if statement else None,
        top_level=bool(statement and statement.parent and statement.parent.type == "program"),
        optional=any(it.type == "try_statement" for it in outer),
    )


def _destructured(pattern: Node) -> tuple[Binding, ...] | None:
    """None for a pattern with defaults or nesting."""
    if pattern.type == "identifier":
        return (Binding(WHOLE, text(pattern)),)
    matches = [re.fullmatch(r"([\w$]+)(?:\s*:\s*([\w$]+))?", text(part)) for part in parts(pattern)]
    if pattern.type != "object_pattern" or not all(matches):
        return None
    return tuple(Binding(match[1], match[2] or match[1]) for match in matches if match)
