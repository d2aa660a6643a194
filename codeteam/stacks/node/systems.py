"""Brings files that mix `require` and `import` to the one module system that Node will load them with."""

import re

from tree_sitter import Node

from codeteam.spec.text import affirms
from codeteam.stacks.node.imports import DEFAULT, WHOLE, Binding, render
from codeteam.stacks.node.layout import Layout, is_configuration
from codeteam.stacks.node.modules import Module, analyse, local_name, object_entries
from codeteam.stacks.node.syntax import Edit, appended, edited, field, parse, parts, prepended, text, walk
from codeteam.stacks.project import Mending

_ASKS_FOR_ESM = r"""esm|es ?6? ?modules?|ecmascript modules?|m[oó]dulos (?:de )?(?-i:ES)6?|type["'`]?: *["'`]?module"""
_IN_ESM = {
    "__dirname": "import.meta.dirname",
    "__filename": "import.meta.filename",
    "require.main === module": "process.argv[1] === import.meta.filename",
    "require.main == module": "process.argv[1] === import.meta.filename",
}


def chooses_esm(layout: Layout) -> bool:
    """The system of a project whose package.json is ours: what was asked for, else what most files use."""
    description = layout.project.spec.text
    if affirms(description, "common ?js"):
        return False
    if affirms(description, _ASKS_FOR_ESM):
        return True
    modules = [module for module in layout.modules.values() if module.path.endswith((".js", ".ts"))]
    modules = [module for module in modules if not layout.is_for_browser(module.path) and not module.broken]
    if any(module.needs_esm for module in modules):
        return True
    if layout.is_typescript:
        return False
    return sum(module.has_esm - module.has_commonjs for module in modules) > 0


def mend_systems(mending: Mending) -> None:
    layout = Layout(mending.project)
    esm = chooses_esm(layout) if mending.scaffold else None
    imported = {
        layout.resolve(path, statement)
        for path, module in layout.modules.items()
        for statement in module.imports
        if statement.kind != "require"
    }
    for path, module in layout.modules.items():
        if module.broken or layout.is_for_browser(module.path) or (layout.is_bundled and not module.is_typescript):
            continue
        is_ours = esm is not None and path.endswith((".js", ".ts"))
        is_esm = esm if is_ours else layout.is_esm(path)
        if is_esm and (module.has_commonjs or module.free.keys() & _IN_ESM):
            if not (layout.is_bundled or (module.is_typescript and is_configuration(path))):
                _rewrite(mending, module, to_esm(module), "Rewrote require and module.exports as an ES module")
        elif module.is_typescript:
            if module.has_commonjs_exports and path in imported:
                _rewrite(mending, module, to_esm(module, exports_only=True), "Rewrote module.exports as export")
        elif module.has_esm and not is_esm and not module.needs_esm:
            # Left to itself, Node takes a file with nothing but `import` for an ES module.
            told = is_ours or path.endswith(".cjs") or "type" in layout.json(layout.manifest_of(path))
            if told or module.has_commonjs:
                _rewrite(mending, module, to_commonjs(module), "Rewrote import and export as CommonJS")


def _rewrite(mending: Mending, module: Module, source: str | None, description: str) -> None:
    if source is not None and not analyse(module.path, source).broken:
        mending.write(module.path, source, description)


def to_esm(module: Module, *, exports_only: bool = False) -> str | None:
    """None where the exports are too intricate to translate."""
    root = parse(module.path, module.source)
    edits: list[Edit] = []
    for statement in parts(root):
        assignment = parts(statement)[0] if statement.type == "expression_statement" else statement
        if assignment.type == "assignment_expression" and (export := _as_export(module, assignment)) is not None:
            edits.append((statement.start_byte, statement.end_byte, export))
    if not exports_only:
        for item in module.imports:
            if item.kind == "require" and item.span and item.top_level and not item.specifier.endswith(".json"):
                bindings = [Binding(DEFAULT if name == WHOLE else name, local) for name, local, _ in item.bindings]
                edits.append((*item.span, render("import", item.specifier, bindings, item.quote)))
        for node in walk(root):
            if node.type in ("identifier", "binary_expression") and text(node) in _IN_ESM:
                edits += [(node.start_byte, node.end_byte, _IN_ESM[text(node)])] * (_head(node) in module.free)
    result = analyse(module.path, edited(module.source, edits))
    if result.has_commonjs_exports or "module" in result.free:
        return None
    if "require" in result.free and not exports_only:
        opening = "import { createRequire } from 'node:module';\nconst require = createRequire(import.meta.url);"
        return prepended(module.path, result.source, opening)
    return result.source


def _head(node: Node) -> str:
    return text(node).partition(".")[0]


def _as_export(module: Module, assignment: Node) -> str | None:
    target, value = field(assignment, "left"), parts(assignment)[-1]
    declared_exports = re.findall(r"(?m)^export (?:async )?(?:\w+\*? )?([\w$]+)", module.source)
    if named := re.fullmatch(r"(?:module\.)?exports\.([\w$]+)", target):
        if local := local_name(value):
            return "" if named[1] in declared_exports else _export_list({named[1]: local})
        return None if module.uses[named[1]] else f"export const {named[1]} = {text(value)};"
    if target != "module.exports":
        return None
    entries = object_entries(value) if value.type == "object" else None
    if entries is None:
        return "" if re.search(r"(?m)^export default\b", module.source) else f"export default {text(value)};"
    if all(map(local_name, entries.values())):
        return _export_list({name: local_name(item) for name, item in entries.items() if name not in declared_exports})
    locals_ = {name: name for name in entries if name in module.declared}
    fresh = [name for name in entries if not module.uses[name]]
    lines = [f"const exported = {text(value)};", "export default exported;", _export_list(locals_)]
    return "\n".join(filter(None, [*lines, f"export const {{ {', '.join(fresh)} }} = exported;" if fresh else ""]))


def _export_list(names: dict[str, str]) -> str:
    items = [name if name == local else f"{local} as {name}" for name, local in names.items()]
    return f"export {{ {', '.join(items)} }};" if items else ""


def to_commonjs(module: Module) -> str | None:
    """None where it passes on another file's exports."""
    if any(item.kind == "reexport" for item in module.imports):
        return None
    edits: list[Edit] = []
    for item in module.imports:
        if item.kind == "import":
            if not item.span:
                return None
            bindings = [Binding(WHOLE if name == DEFAULT else name, local) for name, local, _ in item.bindings]
            edits.append((*item.span, render("require", item.specifier, bindings, item.quote)))
    for statement in parts(parse(module.path, module.source)):
        if statement.type == "export_statement":
            if declaration := statement.child_by_field_name("declaration"):
                edits.append((statement.start_byte, declaration.start_byte, ""))
            elif value := statement.child_by_field_name("value"):
                edits.append((statement.start_byte, value.start_byte, "module.exports = "))
            else:
                edits.append((statement.start_byte, statement.end_byte, ""))
    result = analyse(module.path, edited(module.source, edits))
    source = result.source
    lost = {name: local for name, local in module.exports.items() if name not in result.exports and local}
    if DEFAULT in lost and not result.has_commonjs_exports:
        source = appended(source, f"module.exports = {lost[DEFAULT]};")
    lost.pop(DEFAULT, None)
    return with_commonjs_exports(analyse(module.path, source), lost) if lost else source


def with_commonjs_exports(module: Module, names: dict[str, str]) -> str:
    """The source, exporting these local names too."""
    entries = ", ".join(name if name == local else f"{name}: {local}" for name, local in names.items())
    if not module.has_commonjs_exports:
        return appended(module.source, f"module.exports = {{ {entries} }};")
    last = parts(parse(module.path, module.source))[-1]
    if listed := re.fullmatch(r"module\.exports = \{([\w$,\s]*?),?\s*\};?", text(last)):
        position = last.start_byte + len(listed[0][: listed.end(1)].encode())
        return edited(module.source, [(position, position, f", {entries}" if listed[1].strip() else f" {entries} ")])
    return appended(module.source, "\n".join(f"module.exports.{name} = {local};" for name, local in names.items()))
