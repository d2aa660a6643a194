"""Brings files that mix `require` and `import` to the one module system that Node will load them with."""

import re

from tree_sitter import Node

from codeteam.stacks.node.imports import DEFAULT, WHOLE, Binding, render
from codeteam.stacks.node.mends.exports import with_export
from codeteam.stacks.node.modules import Module, analyse, local_name, object_entries
from codeteam.stacks.node.package import Package, is_configuration
from codeteam.stacks.node.syntax import Edit, edited, parse, parts, prepended
from codeteam.stacks.project import Mending
from codeteam.stacks.trees import field, text, walk

_IN_ESM = {
    "__dirname": "import.meta.dirname",
    "__filename": "import.meta.filename",
    "require.main === module": "process.argv[1] === import.meta.filename",
    "require.main == module": "process.argv[1] === import.meta.filename",
}


def mend_module_systems(mending: Mending, package: Package) -> None:
    imported = {package.resolve(m.path, it) for m in package.for_node for it in m.imports if it.kind != "require"}
    for module in (it for it in package.for_node if it.is_typescript or not package.is_bundled):
        path, source = module.path, None
        if package.is_esm(path):
            is_mixed = module.has_commonjs or module.free.keys() & _IN_ESM
            if is_mixed and not (package.is_bundled or (module.is_typescript and is_configuration(path))):
                source, description = _to_esm(module), "Rewrote require and module.exports as an ES module"
        elif module.is_typescript:
            if module.has_commonjs_exports and path in imported:
                source, description = _to_esm(module, exports_only=True), "Rewrote module.exports as export"
        # Left to itself, Node takes a file with nothing but `import` for an ES module.
        elif (
            module.has_esm
            and not module.needs_esm
            and (path.endswith(".cjs") or "type" in package.manifest or module.has_commonjs)
        ):
            source, description = _to_commonjs(module), "Rewrote import and export as CommonJS"
        if source is not None and not analyse(path, source).broken:
            mending.write(path, source, description)


def _to_esm(module: Module, *, exports_only: bool = False) -> str | None:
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
                edits.append((*item.span, render("import", item.specifier, bindings)))
        for node in walk(root):
            if text(node) in _IN_ESM and node.type != "property_identifier" and text(node).split(".")[0] in module.free:
                edits.append((node.start_byte, node.end_byte, _IN_ESM[text(node)]))
    result = analyse(module.path, edited(module.source, edits))
    if result.has_commonjs_exports or "module" in result.free:
        return None
    if "require" in result.free and not exports_only:
        opening = "import { createRequire } from 'node:module';\nconst require = createRequire(import.meta.url);"
        return prepended(module.path, result.source, opening)
    return result.source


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
    names = {name: local_name(item) for name, item in entries.items() if name not in declared_exports}
    return _export_list(names) if all(names.values()) else None


def _export_list(names: dict[str, str]) -> str:
    items = [name if name == local else f"{local} as {name}" for name, local in names.items()]
    return f"export {{ {', '.join(items)} }};" if items else ""


def _to_commonjs(module: Module) -> str | None:
    """None where it passes on another file's exports."""
    if any(item.kind == "reexport" or (item.kind == "import" and not item.span) for item in module.imports):
        return None
    edits: list[Edit] = []
    for item in module.imports:
        if item.kind == "import" and item.span:
            bindings = [Binding(WHOLE if name == DEFAULT else name, local) for name, local, _ in item.bindings]
            edits.append((*item.span, render("require", item.specifier, bindings)))
    for statement in parts(parse(module.path, module.source)):
        if statement.type == "export_statement":
            value = statement.child_by_field_name("value")
            kept = value or statement.child_by_field_name("declaration")
            end = kept.start_byte if kept else statement.end_byte
            edits.append((statement.start_byte, end, "module.exports = " if value else ""))
    result = analyse(module.path, edited(module.source, edits))
    lost = {name: local for name, local in module.exports.items() if name not in result.exports and local}
    for name in sorted(lost, key=lambda name: name != DEFAULT):
        if name != DEFAULT or not result.has_commonjs_exports:
            result = analyse(module.path, with_export(result, name, lost[name], esm=False))
    return result.source
