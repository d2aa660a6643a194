"""Skeletons in JavaScript and TypeScript: Express, and a command-line program."""

import posixpath
import re
import shlex
from typing import ClassVar

from tree_sitter import Node

from codeteam.stacks.node.syntax import parse, text
from codeteam.stacks.skeleton.dialect import Definition, Dialect, wanted_names

_PACKAGES = {"express": "express", "fs": "node:fs", "assert": "node:assert/strict", "test": "node:test"}
_PACKAGES |= {"Database": "better-sqlite3"}
_NAMED = {"parseArgs": "node:util", **dict.fromkeys(["NextFunction", "Request", "Response"], "express")}
_USES = ("identifier", "type_identifier", "shorthand_property_identifier")


class JavaScript(Dialect):
    suffix = ".js"
    default_files: ClassVar = {
        **{"express": "server.js", "command": "index.js", "tests": "app.test.js"},
        **{"store": "store.js", "model": "validation.js", "logic": "rules.js"},
    }
    stops = ("\n// Example", "\n// Test", "\n// Usage", "\n// Ejemplo", "\napp.", "\nmodule.exports", "\nconsole.")

    @classmethod
    def definitions(cls, source: str) -> list[Definition]:
        return [_definition(node) for node in parse(f"unit{cls.suffix}", source).named_children]

    def link(self, files: dict[str, str]) -> dict[str, str]:
        parsed = {path: self.definitions(source) for path, source in files.items()}
        wanted = wanted_names(parsed)
        shared = {name for names in wanted.values() for name in names}
        shared |= {"app"} if self.spec.wants_tests else set()  # tests start their own
        linked = {}
        for path, source in files.items():
            sources = {name: _NAMED[name] for name in wanted[path] if name in _NAMED}
            sources |= {name: self.relative(home, path) for name, home in wanted[path].items() if home}
            imports = [self._import(name, _PACKAGES[name]) for name in wanted[path] if name in _PACKAGES]
            for module in dict.fromkeys(sources.values()):
                imports.append(self._import(f"{{ {', '.join(n for n in sources if sources[n] == module)} }}", module))
            exported = [it for it in parsed[path] if it.name in shared]
            linked[path] = self.with_imports("\n" * bool(imports) + self._exporting(source, exported), imports)
        return linked

    @property
    def start(self) -> str:
        return shlex.join(["node", self.entry])

    def literal(self, value: object) -> str:
        """A value that a scenario keeps is a variable in a test."""
        if isinstance(value, dict):
            keys = {key: key if key.isidentifier() else self.literal(key) for key in value}
            return (
                "{ " + ", ".join(f"{keys[key]}: {self.literal(it)}" for key, it in value.items()) + " }"
                if value
                else "{}"
            )
        if isinstance(value, list):
            return f"[{', '.join(map(self.literal, value))}]"
        if isinstance(value, str) and (whole := re.fullmatch(r"\{\{(\w+)\}\}", value)):
            return self.name(whole[1])
        if isinstance(value, str) and "{{" in value and re.fullmatch(r"[\w/?=&%{}.+-]+", value):
            return "`" + re.sub(r"\{\{(\w+)\}\}", lambda kept: f"${{{self.name(kept[1])}}}", value) + "`"
        return super().literal(value)

    def relative(self, target: str, path: str) -> str:
        module = posixpath.relpath(posixpath.splitext(target)[0], posixpath.dirname(path) or ".")
        return module if module.startswith("../") else f"./{module}"

    def _import(self, names: str, module: str) -> str:
        return f'const {names} = require("{module}");'

    def _exporting(self, source: str, exported: list[Definition]) -> str:
        return f"{source}\nmodule.exports = {{ {', '.join(it.name for it in exported)} }};\n" if exported else source


class TypeScript(JavaScript):
    suffix = ".ts"
    default_files: ClassVar = {role: f"src/{path[:-3]}.ts" for role, path in JavaScript.default_files.items()}

    @property
    def start(self) -> str:
        return shlex.join(["node", f"dist/{self.entry.removeprefix('src/').removesuffix('.ts')}.js"])

    def _import(self, names: str, module: str) -> str:
        return f'import {names} from "{module}";'

    def _exporting(self, source: str, exported: list[Definition]) -> str:
        for definition in exported:
            source = source.replace(definition.code, f"export {definition.code}", 1)
        return source


def _definition(node: Node) -> Definition:
    """Without any `export`, which stays with the place and not with the code."""
    node = node.child_by_field_name("declaration") or node
    nodes = [node]
    for inner in nodes:
        nodes += inner.named_children
    uses = frozenset(text(it) for it in nodes if it.type in _USES)
    if node.type == "import_statement" or (
        node.type.endswith("_declaration") and re.match(r"[^\n(]*= require\(", text(node))
    ):
        patterns = (text(it) for it in nodes if it.type == "shorthand_property_identifier_pattern")
        return Definition("", text(node), uses.union(patterns) - {"require"}, is_import=True)
    declared = node.named_children[0] if node.type in ("lexical_declaration", "variable_declaration") else node
    name = text(declared.child_by_field_name("name")) if node.type.endswith("_declaration") else ""
    return Definition(name, text(node), uses)


DIALECTS = {"javascript": JavaScript, "typescript": TypeScript}
