"""Mistakes that reading shows, whichever branch a run happens to take."""

import re
from collections.abc import Iterator

from codeteam.report import Problem
from codeteam.stacks.node.bindings import lacking
from codeteam.stacks.node.catalogue import is_ruled_out, may_declare
from codeteam.stacks.node.imports import DEFAULT, WHOLE, Binding, Import
from codeteam.stacks.node.layout import MANIFEST, TSCONFIG, Layout, is_configuration
from codeteam.stacks.node.modules import Module
from codeteam.stacks.node.names import COMMONJS_GLOBALS, GLOBALS, TEST_GLOBALS
from codeteam.stacks.node.needs import imported_packages, programs_in
from codeteam.stacks.node.paths import right_specifier
from codeteam.stacks.node.starting import run_files
from codeteam.stacks.project import is_test


def lint(layout: Layout) -> list[Problem]:
    problems = [*_manifests(layout), *_packages(layout)]
    for module in layout.modules.values():
        for statement in module.imports:
            problems += _import(layout, module, statement)
        if not layout.is_for_browser(module.path) and not module.broken:
            problems += [*_names(layout, module), *_idle_main(module)]
    return list(dict.fromkeys(problems))


def _manifests(layout: Layout) -> Iterator[Problem]:
    nested = [path for path in layout.expected if path.endswith((f"/{MANIFEST}", f"/{TSCONFIG}"))]
    runs_typescript = layout.is_bundled or {"tsx", "ts-node"} & layout.packages.keys()
    if layout.is_typescript and not nested:
        if MANIFEST not in layout.expected:
            yield _problem(
                "files", MANIFEST, None, "This file is missing. It must declare typescript and the packages."
            )
        if TSCONFIG not in layout.expected and not runs_typescript:
            yield _problem(
                "files", TSCONFIG, None, "This file is missing, and tsc cannot build the project without it."
            )
    for name in ("build", "start", "test") if MANIFEST in layout.expected else ():
        for package in programs_in(layout.scripts.get(name, "")):
            if package not in layout.packages:
                yield _problem(
                    "imports", MANIFEST, None, f'The "{name}" script needs {package}, which is not declared.'
                )
    for path in run_files(layout.scripts.get("start", "")):
        if not layout.source_of(path) and path not in (".", "./") and not layout.is_bundled:
            yield _problem("files", MANIFEST, None, f'The "start" script runs {path}, which does not exist.')


def _packages(layout: Layout) -> Iterator[Problem]:
    spec, seen = layout.project.spec, set()
    if layout.is_typescript and not any(path.endswith(MANIFEST) for path in layout.expected):
        return
    for path, module in layout.modules.items():
        declared = layout.packages_for(path)
        for name, line in imported_packages(layout, module).items():
            # Lambda brings the AWS SDK; Express 4 brings body-parser; Jest brings its globals.
            is_given = (layout.is_sam and name.startswith("@aws-sdk/")) or (
                name == "@jest/globals" and "jest" in declared
            )
            is_given |= name == "body-parser" and "express" in declared
            if (
                name in declared
                or name in seen
                or is_given
                or (layout.is_for_browser(module.path) and not layout.packages)
            ):
                continue
            seen.add(name)
            if is_ruled_out(spec, name):
                yield _problem("imports", path, line, f"The description rules out the package {name}. Do without it.")
            elif may_declare(spec, name):
                message = f"{path} imports the package {name}, which is not among the dependencies."
                yield _problem("imports", layout.manifest_of(path), None, message, path)
            else:
                message = f"{name} is neither a file of the project, nor part of Node, nor a declared package."
                yield _problem("imports", path, line, f"{message} Import a file with ./ or ../, or do without it.")


def _import(layout: Layout, module: Module, statement: Import) -> Iterator[Problem]:
    target = layout.resolve(module.path, statement)
    right = right_specifier(layout, module, statement) if statement.is_relative else None
    is_lost = statement.is_relative and not (target or statement.optional or layout.is_built(module.path, statement))
    if right or is_lost:
        advice = f"Write '{right}'." if right else "There is no such file."
        yield _problem("imports", module.path, statement.line, f"Cannot import '{statement.specifier}'. {advice}")
    elif target in layout.modules and target != module.path:
        other = layout.modules[target]
        for binding in statement.bindings:
            if lacks := lacking(module, binding, other):
                message = _mismatch(binding, lacks, other)
                # Where the name is there but not exported, or nothing like it is, the other file has work to do.
                is_theirs = not other.exports or lacks[0] in other.declared and other.exports.get(DEFAULT) != lacks[0]  # noqa: RUF021
                is_theirs |= lacks[0] in re.findall(r"[\w$]+", " ".join(layout.project.plan.file(target).exports)) and (
                    lacks[0] not in other.declared
                )
                if is_theirs:
                    wanted = binding.local if lacks == [DEFAULT] else ", ".join(lacks)
                    message = f"{module.path} imports {wanted} from this file, which does not export it."
                    yield _problem("imports", target, None, message, module.path)
                else:
                    yield _problem("imports", module.path, statement.line, message, target)


def _mismatch(binding: Binding, lacks: list[str], other: Module) -> str:
    offers = [f"{{ {', '.join(other.named_exports[:12])} }}"] if other.named_exports else []
    if DEFAULT in other.exports:
        offers.append(f"{other.exports[DEFAULT] or 'one value'} as its default, to be imported without braces")
    if lacks != [DEFAULT]:
        fault = f"does not export {', '.join(lacks)}"
    else:
        fault = f"has no default export for {binding.local} to stand for"
        fault = fault if binding.name != WHOLE else f"is used as the function {binding.local}, but is an object"
    return f"{other.path} {fault}. It exports {' and '.join(offers)}."


def _names(layout: Layout, module: Module) -> Iterator[Problem]:
    is_esm = layout.is_esm(module.path) or (module.has_esm and not module.is_typescript)
    is_transformed = layout.is_bundled or is_configuration(module.path)
    if (
        is_esm
        and not is_transformed
        and (found := sorted(COMMONJS_GLOBALS & module.free.keys(), key=module.free.__getitem__))
    ):
        message = f"{found[0]} does not exist in an ES module. Use import and export only, never require."
        yield _problem("names", module.path, module.free[found[0]], message)
    if module.is_typescript:  # the compiler knows better
        return
    known = GLOBALS | COMMONJS_GLOBALS | layout.ambient | (TEST_GLOBALS if is_test(module.path) else frozenset())
    if is_transformed and module.free.keys() & {"window", "document", "localStorage"}:
        return
    for name, line in module.free.items():
        if name not in known:
            yield _problem("names", module.path, line, f"{name} is not defined. Define it, or import it.")


def _idle_main(module: Module) -> Iterator[Problem]:
    if module.kind_of("main") == "function" and module.uses["main"] == 1 and "main" not in module.exports.values():
        line = module.source.encode(errors="replace").count(b"\n", 0, module.declared["main"].start) + 1
        yield _problem("names", module.path, line, "main is never called. Call main() at the end of the file.")


def _problem(check: str, file: str | None, line: int | None, message: str, *suspects: str) -> Problem:
    return Problem(check=check, file=file, line=line, message=message, suspects=list(suspects))
