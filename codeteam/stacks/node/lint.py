"""Imports and manifests that cannot work."""

import posixpath
from collections.abc import Iterator

from codeteam.report import Problem
from codeteam.stacks.node.entries import run_files
from codeteam.stacks.node.imports import DEFAULT, WHOLE, Import
from codeteam.stacks.node.mends.exports import is_missing
from codeteam.stacks.node.mends.package_json import imported_by, may_declare
from codeteam.stacks.node.mends.paths import right_specifier
from codeteam.stacks.node.modules import Module
from codeteam.stacks.node.package import MANIFEST, TSCONFIG, Package, is_configuration

# A package that comes with another.
_BROUGHT_BY = {"body-parser": "express", "@jest/globals": "jest"}


def lint(package: Package) -> list[Problem]:
    problems = list(_manifests(package))
    for module in package.modules.values():
        problems += [problem for statement in module.imports for problem in _import(package, module, statement)]
    if package.manifest or not package.is_typescript:  # else every package would be reported, for one cause
        problems += _undeclared(package)
    for module in (it for it in package.for_node if not package.is_bundled and not is_configuration(it.path)):
        is_esm = package.is_esm(module.path) or (module.has_esm and not module.is_typescript)
        for name in (it for it in ("require", "module", "exports", "__dirname") if is_esm and it in module.free):
            message = f"{name} does not exist in an ES module. Use import and export only, never require."
            problems.append(_problem("names", module.path, module.free[name], message))
    return list(dict.fromkeys(problems))


def _manifests(package: Package) -> Iterator[Problem]:
    runs_typescript = package.is_bundled or {"tsx", "ts-node"} & package.dependencies.keys()
    for name in [MANIFEST, *[TSCONFIG] * (not runs_typescript)] if package.is_typescript else []:
        if name not in map(posixpath.basename, package.expected):
            yield _problem("files", package.folder + name, None, "This file is missing, and the build needs it.")
    for path in run_files(package.scripts.get("start", "")):
        if not package.source_of(path) and path not in (".", "./") and not package.is_bundled:
            yield _problem(
                "files", package.manifest_path, None, f'The "start" script runs {path}, which does not exist.'
            )


def _undeclared(package: Package) -> Iterator[Problem]:
    modules = package.modules.values() if package.available else package.for_node  # a page may load its own
    places = {name: (m.path, line) for m in reversed(modules) for name, line in imported_by(package, m).items()}
    for name, (path, line) in places.items():
        in_lambda = package.is_sam and name.startswith("@aws-sdk/")
        if in_lambda or name in package.available or _BROUGHT_BY.get(name) in package.available:
            continue
        if may_declare(package, name):
            message = f"{path} imports the package {name}, which is not among the dependencies."
            yield _problem("imports", package.manifest_path, None, message, path)
        else:
            message = f"{name} is neither a file of the project, nor part of Node, nor a declared package."
            yield _problem("imports", path, line, f"{message} Import a file with ./ or ../, or do without it.")


def _import(package: Package, module: Module, statement: Import) -> Iterator[Problem]:
    target = package.resolve(module.path, statement)
    right = statement.is_relative and right_specifier(package, module, statement)
    is_lost = statement.is_relative and not (target or statement.optional or package.is_built(module.path, statement))
    if right or is_lost:
        advice = f"Write '{right}'." if right else "There is no such file."
        problem = _problem("imports", module.path, statement.line, f"Cannot import '{statement.specifier}'. {advice}")
        yield problem.model_copy(update={"missing_file": None if right else _module_path(module, statement)})
    elif (other := package.modules.get(target or "")) and other is not module:
        offers = [
            f"{it or 'one value'}, no braces" if n == DEFAULT else f"{{ {n} }}" for n, it in other.exports.items()
        ]
        for name, local, _ in (it for it in statement.bindings if is_missing(module, it, other)):
            wanted = f"{local} as its default" if name in (DEFAULT, WHOLE) else name
            if not other.exports or (name in other.declared and name != other.exports.get(DEFAULT)):
                message = f"{module.path} imports {wanted} from this file, which does not export it."
                yield _problem("imports", other.path, None, message, module.path)
            else:
                message = f"{other.path} does not export {wanted}. It exports {'; '.join(offers[:12])}."
                yield _problem("imports", module.path, statement.line, message, other.path)


def _problem(check: str, file: str, line: int | None, message: str, *suspects: str) -> Problem:
    return Problem(check=check, file=file, line=line, message=message, suspects=list(suspects))


def _module_path(importer: Module, statement: Import) -> str | None:
    """Where a module in the importer's language would have to be. None for data, a style sheet or an image."""
    path = posixpath.normpath(posixpath.join(posixpath.dirname(importer.path), statement.specifier))
    stem, suffix = posixpath.splitext(path)
    return stem + posixpath.splitext(importer.path)[1] if suffix in ("", ".js", ".ts") else None
