"""One source file, as the others see it: what it declares, exports and uses."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from tree_sitter import Node

from codeteam.stacks import trees
from codeteam.stacks.node import syntax
from codeteam.stacks.node.imports import DEFAULT, Import, find_imports
from codeteam.stacks.node.syntax import bound_names, parts
from codeteam.stacks.trees import ancestors, text, walk

FUNCTION_VALUES = ("arrow_function", "function_expression", "generator_function", "class")
_ROUTER = re.compile(r"(?:new )?(?:(?:express|require\(.express.\))\.)?Router\(|express\(\)")
_EXPORT_TARGET = re.compile(r"(?:module\.)?exports\.([\w$]+)")


class Declaration(NamedTuple):
    kind: str  # function (or class), router (or Express app), type, or value
    start: int  # of its statement


@dataclass
class Module:
    path: str
    source: str
    broken: bool  # it does not parse, so little is known of it
    imports: tuple[Import, ...]
    declared: dict[str, Declaration] = field(default_factory=dict)  # at the top level, imports aside
    # Each export with the local name behind it, if any. DEFAULT also stands for a `module.exports` that is one value.
    exports: dict[str, str] = field(default_factory=dict)
    exports_more: bool = False  # it may export names that reading it does not reveal
    has_esm: bool = False
    has_commonjs_exports: bool = False
    needs_esm: bool = False  # a top-level await, or import.meta
    listens: bool = False
    free: dict[str, int] = field(default_factory=dict)  # used, and bound nowhere in the file; each with its first line
    uses: Counter[str] = field(default_factory=Counter)  # how often each name occurs
    called: set[str] = field(default_factory=set)  # called, constructed, or handed to `.use()`
    members: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # what follows `name.`

    @property
    def is_typescript(self) -> bool:
        return self.path.endswith(syntax.TYPESCRIPT)

    @property
    def has_commonjs(self) -> bool:
        return self.has_commonjs_exports or "require" in self.free

    @property
    def is_program(self) -> bool:
        """Whether it serves, or reads its command line, so that importing it would run it."""
        return self.listens or "argv" in self.members.get("process", [])

    def kind_of(self, export: str) -> str:
        local = self.exports.get(export, export)
        return self.declared[local].kind if local in self.declared else ""

    def quote(self, line: int) -> str:
        return "".join(self.source.split("\n")[line - 1 : line]).strip()[:160]

    def is_used(self, statement: Import) -> bool:
        """False where it only binds names, and none occurs again."""
        if statement.kind == "reexport" or not statement.bindings:
            return True
        return any(self.uses[binding.local] > 1 for binding in statement.bindings)


@lru_cache(maxsize=4096)
def analyse(path: str, source: str) -> Module:
    """The result is shared between callers, who must not change it."""
    root = syntax.parse(path, source)
    module = Module(path, source, root.has_error, find_imports(root), exports_more=root.has_error)
    module.listens = "@hono/node-server" in source
    for statement in parts(root):
        module.has_esm |= statement.type in ("import_statement", "export_statement")
        names = _declare(module, statement.child_by_field_name("declaration") or statement, statement.start_byte)
        if statement.type == "export_statement":
            _read_export(module, statement, names)
    export_mentions, bound = 0, set[str]()
    for node in walk(root):
        bound.update(map(text, _bound_by(node)))
        if node.type.endswith(("identifier", "identifier_pattern")) and node.type != "property_identifier":
            module.uses[text(node)] += 1
            module.free.setdefault(text(node), syntax.line(node))
        elif node.type == "member_expression":
            owner, member = node.child_by_field_name("object"), trees.field(node, "property")
            if owner and owner.type == "identifier":
                module.members[text(owner)].append(member)
            module.listens |= member == "listen"
        elif node.type in ("call_expression", "new_expression"):
            callee = parts(node)[0]
            mounts = callee.type == "member_expression" and trees.field(callee, "property") == "use"
            functions = parts(node.child_by_field_name("arguments")) if mounts else [callee]
            module.called.update(filter(None, map(local_name, functions)))
        elif node.type == "assignment_expression":
            export_mentions += _read_commonjs_export(module, node)
        elif node.type == "await_expression" or (node.type == "for_in_statement" and node.children[1].type == "await"):
            module.needs_esm |= not any(re.search("function|method", outer.type) for outer in ancestors(node))
        elif node.type == "meta_property":
            module.needs_esm |= text(node) == "import.meta"
    module.free = {name: line for name, line in module.free.items() if name not in bound}
    mentions = module.members["module"].count("exports") + module.uses["exports"] * ("exports" in module.free)
    module.has_commonjs_exports = mentions > 0
    module.exports_more |= mentions > export_mentions  # as in Object.assign(module.exports, ...)
    return module


def object_entries(literal: Node) -> dict[str, Node] | None:
    """Each key with its value, or with its method. None where a spread or a computed key hides some."""
    entries = {}
    for part in parts(literal):
        key = part.child_by_field_name("key") or part.child_by_field_name("name") or part
        if not re.fullmatch(r"[\w$]+", name := text(key).strip("'\"")):
            return None
        entries[name] = part.child_by_field_name("value") or part
    return entries


def local_name(value: Node) -> str:
    return text(value) if value.type in ("identifier", "shorthand_property_identifier") else ""


def _bound_by(node: Node) -> list[Node]:
    if node.type == "import_statement" or (node.type == "export_statement" and node.child_by_field_name("source")):
        return list(walk(node))
    if node.type == "formal_parameters":
        return bound_names(node)
    if node.type in ("export_specifier", "nested_type_identifier"):  # the b of `a as b` and of `a.b`
        return parts(node)[1:]
    fields = ("left",) if node.type == "for_in_statement" else ("name", "parameter")
    is_use = node.type.startswith("jsx_") or node.type == "generic_type"
    return [] if is_use else [name for it in fields for name in bound_names(node.child_by_field_name(it))]


def _declare(module: Module, node: Node, start: int) -> list[str]:
    if node.type == "ambient_declaration" and parts(node):
        node = parts(node)[0]
    found: dict[str, str] = {}
    if node.type in ("lexical_declaration", "variable_declaration"):
        for declarator in parts(node):
            value = declarator.child_by_field_name("value")
            kind = "function" if value and value.type in FUNCTION_VALUES else "value"
            kind = "router" if _ROUTER.match(text(value)) else kind
            if not re.fullmatch(r"require\([^()]*\)", text(value)):
                found |= dict.fromkeys(map(text, bound_names(declarator.child_by_field_name("name"))), kind)
    elif name := trees.field(node, "name"):
        found[name] = "type" if node.type.startswith(("interface", "type_alias")) else "function"
    module.declared |= {name: Declaration(kind, start) for name, kind in found.items()}
    return list(found)


def _read_export(module: Module, statement: Node, names: list[str]) -> None:
    words = [child.type for child in statement.children]
    if "default" in words or "=" in words:
        module.exports[DEFAULT] = names[0] if names else local_name(parts(statement)[-1])
        module.exports_more |= "=" in words
        return
    module.exports |= {name: name for name in names}
    module.exports_more |= "*" in words
    for part in parts(statement):
        if part.type == "namespace_export":
            module.exports[text(parts(part)[0]) if parts(part) else DEFAULT] = ""
        elif part.type == "export_clause":
            for item in parts(part):
                module.exports[trees.field(item, "alias") or trees.field(item, "name")] = trees.field(item, "name")


def _read_commonjs_export(module: Module, assignment: Node) -> bool:
    target, value = trees.field(assignment, "left"), parts(assignment)[-1]
    if named := _EXPORT_TARGET.fullmatch(target):
        module.exports[named[1]] = local_name(value)
        module.exports_more |= named[1] in (DEFAULT, "__esModule")
    elif target != "module.exports":
        return False
    elif value.type == "object" and (entries := object_entries(value)) is not None:
        module.exports |= {name: local_name(entry) for name, entry in entries.items()}
    else:
        module.exports[DEFAULT] = local_name(value) or trees.field(value, "name")
        name = re.escape(module.exports[DEFAULT])
        has_members = re.search(rf"\bstatic\b|\b{name}\.[\w$]+ *=[^=]|Object\.assign\({name}\b", module.source)
        is_plain = module.kind_of(DEFAULT) in ("function", "router") or value.type in FUNCTION_VALUES
        module.exports_more |= bool(has_members) or not is_plain
    return True
