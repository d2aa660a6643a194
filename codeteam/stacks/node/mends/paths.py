"""Mends imports that name the wrong path."""

import posixpath

from codeteam.stacks.node.imports import DEFAULT, WHOLE, Binding, Import, render
from codeteam.stacks.node.modules import Module
from codeteam.stacks.node.package import Package, stem
from codeteam.stacks.node.syntax import SUFFIXES, TYPESCRIPT, edited, removal
from codeteam.stacks.node.versions import VERSIONS
from codeteam.stacks.project import Mending, is_test


def mend_paths(mending: Mending, package: Package) -> None:
    for path, module in package.modules.items():
        wrong = {item: right for item in module.imports if (right := right_specifier(package, module, item))}
        if wrong and not module.broken:
            source = edited(module.source, [(*item.specifier_span, right) for item, right in wrong.items()])
            changes = ", ".join(f"{item.specifier} to {right}" for item, right in wrong.items())
            mending.write(path, source, f"Corrected the import path {changes}")


def mend_folder_imports(mending: Mending, package: Package) -> None:
    """A model imports the names of several files from their folder, as if that had an index file."""
    for path, module in package.modules.items() if package.project.plan.files else ():
        edits = [(*it.span, apart) for it in module.imports if it.span and (apart := _apart(package, module, it))]
        if edits and not module.broken:
            mending.write(path, edited(module.source, edits), "Imported each name from the file that exports it")


def _apart(package: Package, module: Module, statement: Import) -> str:
    """One statement for each file, where every name is the export of just one file in the folder."""
    if not statement.is_relative or package.resolve(module.path, statement):
        return ""
    named = stem(statement.specifier).removesuffix("/index")
    folder = posixpath.normpath(posixpath.join(posixpath.dirname(module.path), named))
    inside = [it for path, it in package.modules.items() if posixpath.dirname(path) == folder and it is not module]
    taken: dict[str, list[Binding]] = {}
    for binding in statement.bindings:
        owners = [it.path for it in inside if binding.name in it.exports.keys() - {DEFAULT}]
        if len(owners) != 1:
            return ""
        taken.setdefault(package.specifier(module, owners[0]), []).append(binding)
    return "\n".join(render(statement.kind, specifier, bindings) for specifier, bindings in taken.items())


def mend_idle_imports(mending: Mending, package: Package) -> None:
    """Models import a template's style sheet from habit, and with one repaired function, the rest of its own file."""
    for path, module in package.modules.items() if mending.scaffold else ():
        idle = {it.specifier: it.span for it in module.imports if it.span and _is_idle(package, path, it)}
        if idle and not module.broken:
            edits = [removal(module.source, *span) for span in idle.values()]
            reason = "no other file has that name"
            mending.write(path, edited(module.source, edits), f"Dropped the import of {', '.join(idle)}: {reason}")


def _is_idle(package: Package, path: str, statement: Import) -> bool:
    is_sheet = statement.is_relative and statement.specifier.endswith(".css") and not statement.bindings
    target = package.resolve(path, statement)
    return (is_sheet and not target) or (target == path and statement.is_relative)


def right_specifier(package: Package, module: Module, statement: Import) -> str | None:
    """What an import should say instead, where it is wrong and only one file can be meant."""
    target = package.resolve(module.path, statement)
    if target and not _is_misspelt(package, module, statement, target):
        return None
    target = target or _meant(package, module, statement)
    return right if target and (right := package.specifier(module, target)) != statement.specifier else None


def _is_misspelt(package: Package, module: Module, statement: Import, target: str) -> bool:
    """The file is clear, but Node or the compiler would not find it by this spelling."""
    if not statement.is_relative or not target.endswith(SUFFIXES) or package.is_for_browser(module.path):
        return False
    if statement.specifier.endswith(TYPESCRIPT):
        allowed = {"allowImportingTsExtensions", "rewriteRelativeImportExtensions"} & package.options.keys()
        return module.is_typescript and not allowed and package.tsconfig_path in package.expected
    is_transformed = package.is_bundled or (is_test(module.path) and "vitest" in package.dependencies)
    needs_suffix = (statement.kind != "require" and package.needs_suffix(module)) or target.endswith((".cjs", ".mjs"))
    return needs_suffix and not is_transformed and not statement.specifier.endswith(SUFFIXES)


def _meant(package: Package, module: Module, statement: Import) -> str | None:
    is_unknown = statement.package and statement.package not in VERSIONS | package.available | package.spec.packages
    is_lost = statement.is_relative and not package.is_built(module.path, statement)
    *folders, name = [
        "",
        *(it for it in stem(statement.specifier).removesuffix("/index").split("/") if it.strip(".@~")),
    ]
    if statement.optional or not (
        is_unknown or is_lost or (statement.specifier[:2] == "@/" and not package.is_bundled)
    ):
        return None
    others = (path for path in package.expected if path != module.path and not is_test(path))
    namesakes = {
        path for path in others if posixpath.basename(stem(path).removesuffix("/index")).lower() == name.lower()
    }
    in_folder = {path for path in namesakes if set(folders) <= {"", *path.split("/")}}
    choices = [in_folder] if is_unknown else [namesakes, in_folder]  # `lodash/get` is no sibling called get.js
    if is_lost and not namesakes and package.project.plan.files:  # the coder made it up, or took a starter's name
        choices.append(_exporters(package, module, statement))
    return next((paths.pop() for paths in choices if len(paths) == 1), None)


def _exporters(package: Package, module: Module, statement: Import) -> set[str]:
    """The other files that export all that is used of this import."""
    used = (module.members[it.local] if it.name in (DEFAULT, WHOLE) else [it.name] for it in statement.bindings)
    names = set().union(*used)
    return {path for path, it in package.modules.items() if names and names <= it.exports.keys() and it is not module}
