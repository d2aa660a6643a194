"""Mends a name that a file both imports and declares. Shown that error, a small model writes the same code again."""

from tree_sitter import Node

from codeteam.stacks.node.imports import WHOLE, Binding, Import, render
from codeteam.stacks.node.modules import Module, analyse
from codeteam.stacks.node.package import Package
from codeteam.stacks.node.syntax import Edit, edited, parse, parts, removal
from codeteam.stacks.project import Mending
from codeteam.stacks.trees import text, walk


def mend_namesakes(mending: Mending, package: Package) -> None:
    """Inside its own declaration, as where a handler calls a store, the name means the imported one."""
    for path in package.modules if mending.scaffold else ():
        module = analyse(path, mending.project.texts[path])
        edits = [edit for statement in module.imports for edit in _edits(package, module, statement)]
        if edits and not module.broken:
            mending.write(path, edited(module.source, edits), "Told apart what it imports and what it declares")


def _edits(package: Package, module: Module, statement: Import) -> list[Edit]:
    target = package.modules.get(package.resolve(module.path, statement) or "")
    if not (target and statement.span and statement.top_level):
        return []
    bindings: list[Binding] = []
    edits: list[Edit] = []
    for binding in statement.bindings:
        own, imported = module.declared.get(binding.local), target.kind_of(binding.name)
        may_share = own and imported and (imported == "type") != (own.kind == "type")  # a type and a value
        if not own or may_share or binding.name == WHOLE or own.start == statement.span[0]:
            bindings.append(binding)
        elif imported and (uses := _uses_of_itself(module, binding.local)):
            alias = f"imported{binding.local[0].upper()}{binding.local[1:]}"
            bindings.append(binding._replace(local=alias))
            edits += [(it.start_byte, it.end_byte, alias) for it in uses]
    if tuple(bindings) == statement.bindings:
        return []
    if bindings:
        return [*edits, (*statement.span, render(statement.kind, statement.specifier, bindings))]
    return [removal(module.source, *statement.span)]


def _uses_of_itself(module: Module, name: str) -> list[Node]:
    statements = parts(parse(module.path, module.source))
    declaration = next(it for it in statements if it.start_byte == module.declared[name].start)
    return [it for it in walk(declaration) if it.type == "identifier" and text(it) == name][1:]
