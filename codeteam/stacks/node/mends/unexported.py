"""Mends the import of a name that the compiler says a package lacks. A small model only tries another package."""

import re
from collections.abc import Collection, Iterable

from codeteam.report import Problem
from codeteam.stacks.node.imports import render
from codeteam.stacks.node.mends.missing_imports import GLOBALS
from codeteam.stacks.node.package import Package
from codeteam.stacks.node.syntax import Edit, edited, removal
from codeteam.stacks.project import Mending

_NO_SUCH_MEMBER = re.compile(r"""Module '"([^."][^"]*)"' has no exported member '([\w$]+)'""")


def unexported_in(problems: Iterable[Problem]) -> set[tuple[str, str]]:
    """Each package with the name that it lacks."""
    return {(found[1], found[2]) for it in problems if (found := _NO_SUCH_MEMBER.match(it.message))}


def mend_unexported(mending: Mending, package: Package, unexported: Collection[tuple[str, str]]) -> None:
    """Only where the file is whole without it: the name is a global, or is never used."""
    for path, module in package.modules.items() if mending.scaffold else ():
        edits: list[Edit] = []
        for statement in module.imports:
            kept = [
                it
                for it in statement.bindings
                if (statement.specifier, it.name) not in unexported
                or (it.local not in GLOBALS and module.uses[it.local] > 1)
            ]
            if statement.span and len(kept) < len(statement.bindings):
                rest = (*statement.span, render(statement.kind, statement.specifier, kept))
                edits.append(rest if kept else removal(module.source, *statement.span))
        if edits and not module.broken:
            mending.write(path, edited(module.source, edits), "Dropped the import of a name that its package lacks")
