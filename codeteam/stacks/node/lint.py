"""Mistakes that reading shows, whichever branch a run happens to take."""

import re
from collections.abc import Iterator

from codeteam.report import Problem
from codeteam.spec import find_named
from codeteam.stacks.node.dependencies import imported_by, is_ruled_out, may_declare
from codeteam.stacks.node.entries import run_files
from codeteam.stacks.node.imports import DEFAULT, Import
from codeteam.stacks.node.mends.exports import missing_exports
from codeteam.stacks.node.mends.paths import right_specifier
from codeteam.stacks.node.modules import Module
from codeteam.stacks.node.package import MANIFEST, TSCONFIG, Package, is_configuration
from codeteam.stacks.node.standard_library import COMMONJS_GLOBALS, GLOBALS, TEST_GLOBALS
from codeteam.stacks.project import is_test

# A package that comes with another.
_BROUGHT_BY = {"body-parser": "express", "@jest/globals": "jest"}


def lint(package: Package) -> list[Problem]:
    problems = list(_manifests(package))
    for module in package.modules.values():
        problems += [problem for statement in module.imports for problem in _import(package, module, statement)]
    if package.manifest or not package.is_typescript:  # else every package would be reported, for one cause
        problems += _undeclared(package)
    problems += [problem for module in package.for_node for problem in _names(package, module)]
    return list(dict.fromkeys(problems))


def _manifests(package: Package) -> Iterator[Problem]:
    runs_typescript = package.is_bundled or {"tsx", "ts-node"} & package.dependencies.keys()
    for name in [MANIFEST, *[TSCONFIG] * (not runs_typescript)] if package.is_typescript else []:
        if not find_named(name, package.project.expected):
            yield _problem("files", package.folder + name, None, "This file is missing, and the build needs it.")
    for path in run_files(package.scripts.get("start", "")):
        if not package.source_of(path) and path not in (".", "./") and not package.is_bundled:
            message = f'The "start" script runs {path}, which does not exist.'
            yield _problem("files", package.manifest_path, None, message)


def _undeclared(package: Package) -> Iterator[Problem]:
    modules = package.modules.values() if package.available else package.for_node  # a page may load its own
    places = {name: (m.path, line) for m in reversed(modules) for name, line in imported_by(package, m).items()}
    for name, (path, line) in places.items():
        in_lambda = package.is_sam and name.startswith("@aws-sdk/")
        if in_lambda or name in package.available or _BROUGHT_BY.get(name) in package.available:
            continue
        if is_ruled_out(package.spec, name):
            yield _problem("imports", path, line, f"The description rules out the package {name}. Do without it.")
        elif may_declare(package.spec, name):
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
        yield _problem("imports", module.path, statement.line, f"Cannot import '{statement.specifier}'. {advice}")
    elif (other := package.modules.get(target or "")) and other is not module:
        yield from _mismatches(package, module, statement, other)


def _mismatches(package: Package, module: Module, statement: Import, other: Module) -> Iterator[Problem]:
    planned = re.findall(r"[\w$]+", " ".join(package.project.plan.file(other.path).exports))
    # Where the name is there or planned but not exported, or nothing is, the other file has work to do.
    unexported = {*other.declared, *planned} - {other.exports.get(DEFAULT)}
    offers = [f"{it or 'one value'}, no braces" if n == DEFAULT else f"{{ {n} }}" for n, it in other.exports.items()]
    for binding in statement.bindings:
        missing = missing_exports(module, binding, other)
        wanted = f"{binding.local} as its default" if missing == [DEFAULT] else ", ".join(missing)
        if missing and (not other.exports or missing[0] in unexported):
            message = f"{module.path} imports {wanted} from this file, which does not export it."
            yield _problem("imports", other.path, None, message, module.path)
        elif missing:
            message = f"{other.path} does not export {wanted}. It exports {'; '.join(offers[:12])}."
            yield _problem("imports", module.path, statement.line, message, other.path)


def _names(package: Package, module: Module) -> Iterator[Problem]:
    is_esm = package.is_esm(module.path) or (module.has_esm and not module.is_typescript)
    is_transformed = package.is_bundled or is_configuration(module.path)
    is_for_page = is_transformed and module.free.keys() & {"window", "document", "localStorage"}
    known = GLOBALS | COMMONJS_GLOBALS | package.globals | (TEST_GLOBALS if is_test(module.path) else set())
    for name, line in module.free.items():
        if name in COMMONJS_GLOBALS and is_esm and not is_transformed:
            message = f"{name} does not exist in an ES module. Use import and export only, never require."
            yield _problem("names", module.path, line, message)
        elif name not in known and not is_for_page and not module.is_typescript:  # tsc knows better
            yield _problem("names", module.path, line, f"{name} is not defined. Define it, or import it.")
    if module.kind_of("main") == "function" and module.uses["main"] == 1 and "main" not in module.exports.values():
        line = module.source.encode(errors="replace").count(b"\n", 0, module.declared["main"].start) + 1
        yield _problem("names", module.path, line, "main is never called. Call main() at the end of the file.")


def _problem(check: str, file: str | None, line: int | None, message: str, *suspects: str) -> Problem:
    return Problem(check=check, file=file, line=line, message=message, suspects=list(suspects))
