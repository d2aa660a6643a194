"""Holds what one file imports against what the other exports, and mends the side that is wrong."""

import re

from codeteam.stacks.node.imports import DEFAULT, WHOLE, Binding, Import, render
from codeteam.stacks.node.modules import Module, analyse
from codeteam.stacks.node.package import Package, loose_name, stem
from codeteam.stacks.node.syntax import appended, edited
from codeteam.stacks.project import Mending, is_test

_ON_EVERY_OBJECT = {"hasOwnProperty", "toString", "constructor"}
_CALLABLE_PACKAGES = {"express", "cors", "helmet", "morgan", "compression", "cookie-parser", "supertest", "multer"}


def missing_exports(module: Module, binding: Binding, target: Module) -> list[str]:
    """The exports that a binding relies on in vain. DEFAULT stands for a file that is used as one function."""
    if target.broken or (target.path.endswith(".d.ts") and not target.has_esm):
        return []
    is_whole = binding.name == WHOLE or (binding.name == DEFAULT and target.has_commonjs_exports)
    if not is_whole:
        # `export * from` never brings a default.
        only_named = target.has_esm and not target.has_commonjs_exports and "export =" not in target.source
        is_hidden = target.exports_more and not (binding.name == DEFAULT and only_named)
        return [] if binding.name in target.exports or is_hidden else [binding.name]
    if target.exports_more or (DEFAULT in target.exports and not target.has_esm):
        return []
    members = [name for name in dict.fromkeys(module.members.get(binding.local, [])) if name not in _ON_EVERY_OBJECT]
    is_used_alone = module.uses[binding.local] > 1 and not members
    is_no_object = not target.exports or target.kind_of(binding.local) == "router"
    if binding.local in module.called or (is_used_alone and is_no_object):
        return [DEFAULT]
    local = re.escape(binding.local)
    is_added_to = re.search(rf"\b{local}\.[\w$]+ *=[^=]", module.source)
    is_shadowed = len(re.findall(rf"\b(?:const|let|var) {local}\b", module.source)) > 1
    is_parameter = re.search(rf"[(,] *{local} *=>", module.source)
    return [] if is_added_to or is_shadowed or is_parameter else [it for it in members if it not in target.exports]


def mend_exports(mending: Mending, package: Package) -> None:
    for path in package.modules:
        module = analyse(path, mending.project.texts[path])  # an earlier file may have added an export to it
        edits = []
        for item in module.imports if not module.broken else ():
            sources: dict[str, list[Binding]] = {}
            for binding in item.bindings:
                specifier, right = _matched(mending, package, module, item, binding)
                sources.setdefault(specifier, []).append(right)
            if item.span and sources and sources != {item.specifier: list(item.bindings)}:
                edits.append((*item.span, "\n".join(render(item.kind, *it, item.quote) for it in sources.items())))
        statements = " ".join(statement.replace("\n", " ") for *_, statement in edits)
        if edits:
            mending.write(path, edited(module.source, edits), f"Matched imports to exports: {statements}")


def _matched(mending: Mending, package: Package, module: Module, item: Import, binding: Binding) -> tuple[str, Binding]:
    """What the importer should say. Where the other file should export more, that is written here."""
    if item.specifier in _CALLABLE_PACKAGES:  # `import * as express` and `import { express }`
        has_interop = package.options.get("esModuleInterop") or package.is_esm(module.path) or not module.is_typescript
        if binding.name == item.specifier or (binding.name == WHOLE and binding.local in module.called and has_interop):
            return item.specifier, binding._replace(name=WHOLE if item.kind == "require" else DEFAULT)
    path = package.resolve(module.path, item)
    target = analyse(path, mending.project.texts[path]) if path in package.modules and path != module.path else None
    if not target or not missing_exports(module, binding, target):
        return item.specifier, binding
    may_rewrite = bool(item.span) and mending.may_touch(module.path)
    name, exports = _remedy(module, item, binding, target, may_rewrite)
    if name and (may_rewrite or name == binding.name) and (mending.may_touch(target.path) or not exports):
        for export, local in exports.items():
            add_export(mending, package, target.path, export, local, f"which {module.path} imports")
        return item.specifier, binding._replace(name=name)
    owners = [path for path, other in package.modules.items() if binding.name in other.exports and not is_test(path)]
    is_elsewhere = binding.name != DEFAULT and len(owners) == 1 and owners != [module.path]
    return package.specifier(module, owners[0]) if is_elsewhere else item.specifier, binding


def _remedy(
    module: Module, item: Import, binding: Binding, target: Module, may_rewrite: bool
) -> tuple[str | None, dict[str, str]]:
    """The export to import, if any will do, and those that `target` must add, with their local names."""
    default = WHOLE if item.kind == "require" and not target.has_esm else DEFAULT
    if binding.name not in (DEFAULT, WHOLE):
        is_unexported = target.exports.get(DEFAULT) != binding.name or not may_rewrite
        meant = binding.name if binding.name in target.declared and is_unexported else _meant(binding.name, target)
    elif DEFAULT in target.exports:
        meant = DEFAULT
    else:
        members = set(module.members.get(binding.local, [])) if binding.local not in module.called else set()
        if members and members <= target.exports.keys() | target.declared.keys():
            name = WHOLE if target.has_esm or module.is_typescript else binding.name
            return name, {member: member for member in sorted(members - target.exports.keys())}
        meant = _meant(binding.local, target) or (None if members else _only_candidate(target))
        is_lone = not target.exports or (target.has_esm and (meant not in target.exports or not may_rewrite))
        if meant in target.declared and is_lone and (binding.name == DEFAULT or default == WHOLE):
            return binding.name, {DEFAULT: meant}
    return default if meant == DEFAULT else meant, {meant: meant} if meant and meant not in target.exports else {}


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
    outermost = [name for name in functions if target.uses[name] == 1]  # the rest are its helpers
    candidates = exported or routers or outermost or functions
    return candidates[0] if len(candidates) == 1 else None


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
