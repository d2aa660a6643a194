"""Holds what one file imports against what the other exports, and mends the side that is wrong."""

import re

from codeteam.stacks.node.imports import DEFAULT, WHOLE, Binding, Import, render
from codeteam.stacks.node.modules import Module, analyse
from codeteam.stacks.node.package import Package
from codeteam.stacks.node.syntax import appended, edited
from codeteam.stacks.project import Mending


def is_missing(module: Module, binding: Binding, target: Module) -> bool:
    """Whether the other file surely does not give what the binding takes from it."""
    if target.exports_more or target.path.endswith(".d.ts"):
        return False
    if binding.name == WHOLE or (binding.name == DEFAULT and target.has_commonjs_exports):
        is_called = binding.local in module.called and DEFAULT not in target.exports
        return is_called or (not target.exports and module.uses[binding.local] > 1)
    return binding.name not in target.exports


def mend_exports(mending: Mending, package: Package) -> None:
    for path in package.modules:
        module = analyse(path, mending.project.texts[path])  # an earlier file may have added an export to it
        edits = []
        for item in module.imports if not module.broken else ():
            bindings = tuple(_matched(mending, package, module, item, it) for it in item.bindings)
            if item.span and bindings != item.bindings:
                edits.append((*item.span, render(item.kind, item.specifier, bindings)))
        if edits:
            statements = " ".join(statement.replace("\n", " ") for *_, statement in edits)
            mending.write(path, edited(module.source, edits), f"Matched imports to exports: {statements}")


def _matched(mending: Mending, package: Package, module: Module, item: Import, binding: Binding) -> Binding:
    """What the importer should say. Where the other file should export more, that is written here."""
    path = package.resolve(module.path, item)
    if path not in package.modules or path == module.path:
        is_called = item.kind == "import" and binding.name == WHOLE and binding.local in module.called
        return binding._replace(name=DEFAULT) if is_called and package.options.get("esModuleInterop") else binding
    target = analyse(path, mending.project.texts[path])
    if not is_missing(module, binding, target):
        return binding
    name, lacking = _remedy(module, binding, target)
    name = WHOLE if name == DEFAULT and item.kind == "require" and not target.has_esm else name
    may_rewrite = name == binding.name or (item.span and mending.may_touch(module.path))
    if not may_rewrite or (lacking and not mending.may_touch(path)):
        return binding
    for export, local in lacking.items():
        add_export(mending, package, path, export, local, f"which {module.path} imports")
    return binding._replace(name=name)


def _remedy(module: Module, binding: Binding, target: Module) -> tuple[str, dict[str, str]]:
    """The export to import, and those that `target` must add, with their local names."""
    if binding.name not in (DEFAULT, WHOLE):
        if target.exports.get(DEFAULT) == binding.name:
            return DEFAULT, {}
        if binding.name in target.declared:
            return binding.name, {binding.name: binding.name}
        return DEFAULT if binding.local in module.called and target.kind_of(DEFAULT) == "router" else binding.name, {}
    members = set() if binding.local in module.called else set(module.members.get(binding.local, []))
    if members and members <= target.exports.keys() | target.declared.keys():
        return WHOLE if target.has_esm else binding.name, {it: it for it in sorted(members - target.exports.keys())}
    routers = [name for name in target.declared if target.kind_of(name) == "router"]
    functions = [name for name in target.declared if target.kind_of(name) == "function" and target.uses[name] == 1]
    meant = [binding.local] if binding.local in target.declared else routers or ([] if members else functions)
    if len(meant) != 1 or (target.has_commonjs_exports and meant[0] not in target.exports):
        return binding.name, {}
    return (meant[0], {}) if meant[0] in target.exports else (DEFAULT, {DEFAULT: meant[0]})


def add_export(mending: Mending, package: Package, path: str, name: str, local: str, reason: str) -> None:
    module = analyse(path, mending.project.texts[path])
    esm = module.has_esm or module.is_typescript or package.is_esm(path) or path in package.page
    esm = esm and not module.has_commonjs_exports
    mending.write(path, with_export(module, name, local, esm=esm), f"Exported {local}, {reason}")


def with_export(module: Module, name: str, local: str, *, esm: bool) -> str:
    source, entry = module.source, name if name == local else f"{name}: {local}"
    if name == DEFAULT:
        return appended(source, f"export default {local};" if esm else f"module.exports = {local};")
    if esm:
        start = module.declared[local].start
        is_default = source.encode(errors="replace").startswith(b"export", start)
        return appended(source, f"export {{ {local} }};") if is_default else edited(source, [(start, start, "export ")])
    if not module.has_commonjs_exports:
        return appended(source, f"module.exports = {{ {entry} }};")
    if listed := re.search(r"^module\.exports = \{[\w$,\s]*[\w$](?=,?\s*\};?\s*\Z)", source, re.M):
        return f"{source[: listed.end()]}, {entry}{source[listed.end() :]}"
    return appended(source, f"module.exports.{name} = {local};")
