"""Skeletons in Go: net/http, and a command-line program."""

import posixpath
import re
import shlex
from pathlib import Path
from typing import ClassVar

from tree_sitter import Node

from codeteam.spec.application import Field
from codeteam.stacks.go.syntax import GoFile, specs, text
from codeteam.stacks.skeleton.dialect import Definition, Dialect

_PACKAGES = (
    "bufio bytes cmp encoding/csv encoding/json errors flag fmt io log maps math math/rand net/http net/http/httptest"
    " net/url os"
    " regexp slices sort strconv strings sync testing time unicode unicode/utf8"
)
_BY_NAME = {posixpath.basename(path): path for path in _PACKAGES.split()}
_TYPES = {"text": "string", "integer": "int", "number": "float64", "boolean": "bool"}


class Go(Dialect):
    suffix = ".go"
    default_files: ClassVar = {
        **{"net/http": "main.go", "command": "main.go", "tests": "main_test.go"},
        **{"store": "store.go", "model": "models.go", "logic": "rules.go"},
    }
    has_modules = False
    stops = ("\nfunc main(", "\n// Example")

    @classmethod
    def definitions(cls, source: str) -> list[Definition]:
        """Imports are left out: `tidy` works them out."""
        nodes = GoFile(source).root.named_children
        return [_definition(node) for node in nodes if node.type.endswith("_declaration") and "import" not in node.type]

    def link(self, files: dict[str, str]) -> dict[str, str]:
        """Nothing where the files are of several packages."""
        if len(set(map(posixpath.dirname, files))) > 1:
            return {}
        return {path: self.tidy(self.as_file(source)) for path, source in files.items()}

    @classmethod
    def as_file(cls, code: str) -> str:
        return f"package main\n\n{code}"

    @classmethod
    def tidy(cls, source: str) -> str:
        file = GoFile(source)
        selected = (
            it.child_by_field_name("operand") or it.child_by_field_name("package")
            for it in find(file.root, "selector_expression", "qualified_type")
        )
        paths = sorted({_BY_NAME[name] for name in map(text, selected) if name in _BY_NAME})
        for declaration in find(file.root, "import_declaration"):
            source = source.replace(f"{text(declaration)}\n\n", "", 1)
        imports = "import (\n" + "".join(f'\t"{path}"\n' for path in paths) + ")\n\n" if paths else ""
        return source.replace("package main\n\n", f"package main\n\n{imports}", 1)

    @property
    def start(self) -> str:
        return f"go run ./{posixpath.dirname(self.entry)}".removesuffix("/")

    def quick_start(self, folder: Path) -> tuple[list[str], str]:
        """`go run` also hides the program's exit code."""
        program = str(folder / "program")
        return ["go", "build", "-o", program, f"./{posixpath.dirname(self.entry)}"], shlex.quote(program)

    def type_of(self, field: Field) -> str:
        if isinstance(field.example, dict):
            return "map[string]int" if all(type(it) is int for it in field.example.values()) else "map[string]any"
        if field.kind != "list":
            return _TYPES[field.kind]
        kinds = {type(item) for item in field.example} if isinstance(field.example, list) else set()
        return "[]string" if kinds <= {str} else "[]float64" if kinds <= {int, float} else "[]any"

    def literal(self, value: object) -> str:
        """A value that a scenario keeps is a variable in a test."""
        if isinstance(value, dict):
            return (
                "map[string]any{" + ", ".join(f"{self.literal(k)}: {self.literal(v)}" for k, v in value.items()) + "}"
            )
        if isinstance(value, list):
            kind = "string" if all(isinstance(item, str) for item in value) else "any"
            return f"[]{kind}{{{', '.join(map(self.literal, value))}}}"
        if isinstance(value, str) and (kept := re.findall(r"\{\{(\w+)\}\}", value)):
            pattern, names = re.sub(r"\{\{\w+\}\}", "%v", value.replace("%", "%%")), ", ".join(map(self.name, kept))
            return names if pattern == "%v" else f"fmt.Sprintf({super().literal(pattern)}, {names})"
        return "nil" if value is None else super().literal(value)

    def columns(self, rows: list[list[str]]) -> str:
        """The fields of a struct, lined up as gofmt does."""
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        return "\n".join("\t" + " ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def find(node: Node, *types: str) -> list[Node]:
    return [node] * (node.type in types) + [it for child in node.children for it in find(child, *types)]


def _definition(node: Node) -> Definition:
    named = next(iter(specs(node)), node) if node.type != "function_declaration" else node
    uses = frozenset(text(it) for it in find(node, "identifier", "type_identifier", "field_identifier"))
    return Definition(text(named.child_by_field_name("name")), text(node), uses)


DIALECTS = {"go": Go}
