"""Holds what one file imports against what the other exports, and mends the side that is wrong."""

import re
from typing import NamedTuple

from codeteam.stacks.node.imports import DEFAULT, WHOLE, Binding, Import, render
from codeteam.stacks.node.layout import Layout, loose_name, stem
from codeteam.stacks.node.modules import Module, analyse
from codeteam.stacks.node.syntax import Edit, appended, edited
from codeteam.stacks.node.systems import with_commonjs_exports
from codeteam.stacks.project import Mending, is_test

_ON_EVERY_OBJECT = {"hasOwnProperty", "toString", "constructor"}
_CALLABLE_PACKAGES = {"express", "cors", "helmet", "morgan", "compression", "cookie-parser", "supertest", "multer"}


class Remedy(NamedTuple):
    binding: Binding  # what the importer should say
    exports: dict[str, str]  # what the other file should export too, with the local names


def lacking(module: Module, binding: Binding, target: Module) -> list[str]:
    """The exports that a binding relies on in vain. DEFAULT stands for a file that is used as one function."""
    if target.broken or (target.path.endswith(".d.ts") and not target.has_esm):
        return []
    is_whole = binding.name == WHOLE or (binding.name == DEFAULT and target.has_commonjs_exports)
    if not is_whole:
        is_hidden = target.exports_more and not (binding.name == DEFAULT and _only_passes_on(target))
        return [] if binding.name in target.exports or is_hidden else [binding.name]
    if target.exports_more or (DEFAULT in target.exports and not target.has_esm):
        return []
    members = [name for name in dict.fromkeys(module.members.get(binding.local, [])) if name not in _ON_EVERY_OBJECT]
    is_used_alone = module.uses[binding.local] > 1 and not members
    is_no_object = not target.exports or target.kind_of(binding.local) == "router"
    if binding.local in module.called or (is_used_alone and is_no_object):
        return [DEFAULT]
    if re.search(rf"\b{re.escape(binding.local)}\.[\w$]+ *=[^=]|[(,] *{re.escape(binding.local)} *=>", module.source):
        return []  # it is added to, or another variable has its name
    is_shadowed = len(re.findall(rf"\b(?:const|let|var) {re.escape(binding.local)}\b", module.source)) > 1
    return [] if is_shadowed else [name for name in members if name not in target.exports]


def _only_passes_on(target: Module) -> bool:
    """`export * from` never brings a default."""
    return target.has_esm and not target.has_commonjs_exports and "export =" not in target.source


def mend_bindings(mending: Mending) -> None:
    layout = Layout(mending.project)
    for path in layout.modules:
        module = analyse(path, mending.project.texts[path])
        edits: list[Edit] = []
        statements = []
        wanted: dict[str, dict[str, str]] = {}
        for statement in module.imports if not module.broken else ():
            target = layout.resolve(path, statement)
            if target in layout.modules and target != path:
                right = _mend_statement(mending, layout, module, statement, target, wanted)
            else:
                right = _mend_package_import(layout, module, statement)
            if right and statement.span:
                edits.append((*statement.span, right))
                statements.append(right.replace("\n", " "))
        if edits:
            mending.write(path, edited(module.source, edits), f"Matched imports to exports: {' '.join(statements)}")
        for target, exports in wanted.items():
            other = analyse(target, mending.project.texts[target])
            description = f"Exported {', '.join(exports.values())}, which {path} imports"
            mending.write(target, with_exports(layout, other, exports), description)


def _mend_statement(
    mending: Mending, layout: Layout, module: Module, statement: Import, path: str, wanted: dict[str, dict[str, str]]
) -> str | None:
    target = analyse(path, mending.project.texts[path])
    may_rewrite = bool(statement.span) and mending.may_touch(module.path)
    bindings, moved = [], []
    for binding in statement.bindings:
        lacks = lacking(module, binding, target)
        remedy = _remedy(module, statement, binding, target, may_rewrite) if lacks else None
        if remedy and (may_rewrite or remedy.binding == binding) and (mending.may_touch(path) or not remedy.exports):
            binding = remedy.binding
            if remedy.exports:
                wanted.setdefault(path, {}).update(remedy.exports)
        elif lacks == [binding.name] != [DEFAULT] and (owner := _only_exporter(layout, module, binding.name)):
            moved.append(render(statement.kind, layout.specifier(module, owner), [binding], statement.quote))
            continue
        bindings.append(binding)
    if tuple(bindings) == statement.bindings:
        return None
    kept = [render(statement.kind, statement.specifier, bindings, statement.quote)] if bindings else []
    return "\n".join(kept + moved)


def _remedy(module: Module, statement: Import, binding: Binding, target: Module, may_rewrite: bool) -> Remedy | None:
    default = WHOLE if statement.kind == "require" and not target.has_esm else DEFAULT
    if binding.name not in (DEFAULT, WHOLE):
        if binding.name in target.declared and (target.exports.get(DEFAULT) != binding.name or not may_rewrite):
            return Remedy(binding, {binding.name: binding.name})
        meant = _meant(binding.name, target)
    else:
        members = set(module.members.get(binding.local, []))
        is_namespace = members and binding.local not in module.called and DEFAULT not in target.exports
        if is_namespace and members <= target.exports.keys() | target.declared.keys():
            name = WHOLE if target.has_esm or module.is_typescript else binding.name
            return Remedy(binding._replace(name=name), {item: item for item in sorted(members - target.exports.keys())})
        if DEFAULT in target.exports:
            return Remedy(binding._replace(name=default), {})
        meant = _meant(binding.local, target) or (None if is_namespace else _only_candidate(target))
        is_lone = not target.exports or (target.has_esm and (meant not in target.exports or not may_rewrite))
        if meant in target.declared and is_lone and (binding.name == DEFAULT or default == WHOLE):
            return Remedy(binding, {DEFAULT: meant or ""})
    if meant is None:
        return None
    if meant == DEFAULT:
        return Remedy(binding._replace(name=default), {})
    return Remedy(binding._replace(name=meant), {} if meant in target.exports else {meant: meant})


def _meant(name: str, target: Module) -> str | None:
    """The export, or else the top-level name, that differs from `name` in spelling only."""
    spelling = loose_name(name)
    for export, local in target.exports.items():
        if spelling == loose_name(local if export == DEFAULT else export):
            return export
    if DEFAULT in target.exports and spelling == loose_name(stem(target.path)):
        return DEFAULT
    if name in target.declared:
        return name
    routers = [local for local, declaration in target.declared.items() if declaration.kind == "router"]
    if len(routers) == 1 and re.search(r"rout|ruta|^app$", spelling):
        return next((export for export, local in target.exports.items() if local == routers[0]), routers[0])
    return None


def _only_candidate(target: Module) -> str | None:
    """What a default import can only mean."""
    routers = [name for name in target.declared if target.kind_of(name) == "router"]
    exported = [name for name in target.exports if target.kind_of(name) != "type"]
    functions = [name for name in target.declared if target.kind_of(name) == "function"]
    candidates = exported or routers or functions
    return candidates[0] if len(candidates) == 1 else None


def _only_exporter(layout: Layout, module: Module, name: str) -> str | None:
    owners = [path for path, other in layout.modules.items() if name in other.exports and not is_test(path)]
    return owners[0] if len(owners) == 1 and owners[0] != module.path else None


def with_exports(layout: Layout, module: Module, exports: dict[str, str]) -> str:
    named = {name: local for name, local in exports.items() if name != DEFAULT}
    uses_keyword = module.has_esm or module.is_typescript or layout.is_esm(module.path)
    if uses_keyword and not module.has_commonjs_exports:
        starts = {module.declared[local].start for local in named.values()}
        data = module.source.encode(errors="replace")
        plain = {start for start in starts if not data.startswith(b"export", start)}
        source = edited(module.source, [(start, start, "export ") for start in plain])
        if rest := [local for local in named.values() if module.declared[local].start not in plain]:
            source = appended(source, f"export {{ {', '.join(rest)} }};")
        return appended(source, f"export default {exports[DEFAULT]};") if DEFAULT in exports else source
    if DEFAULT in exports:
        module = analyse(module.path, appended(module.source, f"module.exports = {exports[DEFAULT]};"))
    return with_commonjs_exports(module, named) if named else module.source


def _mend_package_import(layout: Layout, module: Module, statement: Import) -> str | None:
    """`import * as express` and `import { express }`, for a package that is one function."""
    if statement.specifier not in _CALLABLE_PACKAGES:
        return None
    has_interop = layout.options.get("esModuleInterop") or layout.is_esm(module.path) or not module.is_typescript
    default = WHOLE if statement.kind == "require" else DEFAULT
    bindings = [
        binding._replace(name=default)
        if binding.name == statement.specifier
        or (binding.name == WHOLE and binding.local in module.called and has_interop)
        else binding
        for binding in statement.bindings
    ]
    if tuple(bindings) == statement.bindings:
        return None
    return render(statement.kind, statement.specifier, bindings, statement.quote)
