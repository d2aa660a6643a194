"""Mends imports that name the wrong path."""

import posixpath

from codeteam.stacks.node.catalogue import VERSIONS
from codeteam.stacks.node.imports import DEFAULT, WHOLE, Import
from codeteam.stacks.node.layout import Layout, loose_name, stem
from codeteam.stacks.node.modules import Module
from codeteam.stacks.node.syntax import SUFFIXES, TYPESCRIPT, edited
from codeteam.stacks.project import Mending, is_test


def mend_paths(mending: Mending) -> None:
    layout = Layout(mending.project)
    for path, module in layout.modules.items():
        wrong = {item: right for item in module.imports if (right := right_specifier(layout, module, item))}
        if wrong and not module.broken:
            source = edited(module.source, [(*item.specifier_span, right) for item, right in wrong.items()])
            changes = ", ".join(f"{item.specifier} to {right}" for item, right in wrong.items())
            mending.write(path, source, f"Corrected the import path {changes}")


def right_specifier(layout: Layout, module: Module, statement: Import) -> str | None:
    """What an import should say instead, where it is wrong and only one file can be meant."""
    if target := layout.resolve(module.path, statement):
        is_wrong = (
            statement.is_relative and target.endswith(SUFFIXES) and _is_misspelt(layout, module, statement, target)
        )
    else:
        target = None if statement.optional else _meant(layout, module, statement)
        is_wrong = True
    right = layout.specifier(module, target) if target and is_wrong else None
    return right if right != statement.specifier else None


def _is_misspelt(layout: Layout, module: Module, statement: Import, target: str) -> bool:
    """The file is clear, but Node or the compiler would not find it by this spelling."""
    if layout.is_for_browser(module.path):
        return False
    if statement.specifier.endswith(TYPESCRIPT):
        allowed = {"allowImportingTsExtensions", "rewriteRelativeImportExtensions"} & layout.options.keys()
        return module.is_typescript and not allowed and "tsconfig.json" in layout.expected
    if statement.kind != "require" and layout.needs_suffix(module):
        is_transformed = is_test(module.path) and "vitest" in layout.packages
        return not statement.specifier.endswith(SUFFIXES) and not is_transformed
    return target.endswith((".cjs", ".mjs")) and not statement.specifier.endswith(SUFFIXES) and not layout.is_bundled


def _meant(layout: Layout, module: Module, statement: Import) -> str | None:
    package = statement.package
    if not statement.is_relative:
        is_alias = statement.specifier.startswith(("@/", "~/", "/")) and not layout.is_bundled
        if not is_alias and (not package or package in VERSIONS or package in layout.packages_for(module.path)):
            return None
    elif layout.is_built(module.path, statement):
        return None
    wanted = [part for part in stem(statement.specifier).removesuffix("/index").split("/") if part.strip(".@~")]
    if not wanted:
        return None
    if statement.specifier.endswith(".json"):
        candidates = [path for path in layout.expected if posixpath.basename(path) == wanted[-1]]
    else:
        candidates = [path for path in layout.by_name.get(loose_name(wanted[-1]), []) if not is_test(path)]
    candidates = [path for path in candidates if path != module.path]
    if package and len(wanted) > 1:  # `lodash/get` is no sibling called get.js
        candidates = [path for path in candidates if f"/{stem(path)}".endswith("/" + "/".join(wanted))]
    names = {binding.name for binding in statement.bindings} - {DEFAULT, WHOLE}
    if not candidates and statement.is_relative and names:
        candidates = [path for path, other in layout.modules.items() if names <= other.exports.keys()]
        candidates = [path for path in candidates if path != module.path and not is_test(path)]
    if len(candidates) > 1:
        candidates = [path for path in candidates if set(wanted[:-1]) <= set(path.split("/")) and wanted[:-1]] or [
            path
            for path in candidates
            if names and path in layout.modules and names <= set(layout.modules[path].exports)
        ]
    return candidates[0] if len(candidates) == 1 else None
