"""Asks TypeScript's checker for the names that JavaScript uses and never defines, whichever branch a run takes."""

import json
import os
import re
import shutil

from codeteam.report import Problem
from codeteam.settings import data_home
from codeteam.stacks.node.installer import Installer
from codeteam.stacks.node.package import Package, is_configuration
from codeteam.stacks.project import is_test

_VERSION = "5.6.3"
# With no library of types to read it is quick, and the Node that will run the code says what is global.
_FIND = """
const [ts, fs] = [require('./typescript.cjs'), require('fs')];
const options = { allowJs: true, checkJs: true, noLib: true, noResolve: true, types: [],
  target: ts.ScriptTarget.Latest, moduleDetection: ts.ModuleDetectionKind.Force };
const host = { ...ts.createCompilerHost(options), jsDocParsingMode: ts.JSDocParsingMode.ParseNone };
const paths = JSON.parse(fs.readFileSync(0, 'utf8')), program = ts.createProgram(paths, options, host);
console.log(JSON.stringify(paths.flatMap((path) => program.getSemanticDiagnostics(program.getSourceFile(path))
  .filter(({ code }) => [2304, 2552, 2662, 2663, 18004].includes(code))
  .map(({ file, start, length }) =>
    [path, file.getLineAndCharacterOfPosition(start).line + 1, file.text.substr(start, length)])
  .filter(([, , name]) => !(name in globalThis)))));
"""
_GIVEN = {"require", "module", "exports", "__dirname", "__filename", "arguments", "awslambda"}
_GIVEN_TO_TESTS = re.compile(r"[xf]?(?:describe|it|test|context|suite)|(?:before|after)\w*|expect|jest|vi|fail|should")


def undefined_names(installer: Installer, package: Package) -> list[Problem]:
    """Code that also runs in a browser is left out, since that has other globals."""
    modules = [it for it in package.for_node if not it.free.keys() & {"window", "document", "localStorage", "self"}]
    paths = [it.path for it in modules if not it.is_typescript and not is_configuration(it.path)]
    if not paths:
        return []
    scratch = installer.scratch
    script = scratch.packages / "undefined-names.cjs"
    script.write_text(_FIND)
    outcome = _supply_compiler(installer) and scratch.run(["node", script], stdin=json.dumps(paths))
    if not (outcome and outcome.ok):
        message = "Undefined names were not looked for, since the TypeScript compiler could not be fetched or run."
        return [Problem(check="names", severity="warning", message=message)]
    first_lines = {(path, name): line for path, line, name in reversed(json.loads(outcome.stdout))}
    return [
        Problem(check="names", file=path, line=line, message=f"{name} is not defined. Define it, or import it.")
        for (path, name), line in reversed(first_lines.items())
        if not _may_exist(package, path, name)
    ]


def _may_exist(package: Package, path: str, name: str) -> bool:
    word = re.escape(name)
    made = rf"(?:typeof |\bglobal(?:This)?\.|/\* *globals? [^*]*\b){word}\b|\(global(?:This)?,|\bglobal(?:This)?\["
    assigned = rf"(?m)(?:^|[;(]) *{word} *(?:=[^=>]|in |of )"  # outside strict mode, that creates it
    is_made = any(
        re.search(made, it.source) or (not it.has_esm and re.search(assigned, it.source))
        for it in package.modules.values()
    )
    return is_made or name in _GIVEN or bool(is_test(path) and _GIVEN_TO_TESTS.fullmatch(name))


def _supply_compiler(installer: Installer) -> bool:
    """It is one file, which is kept between runs."""
    kept, copy = data_home() / "tools" / f"typescript-{_VERSION}.cjs", installer.scratch.packages / "typescript.cjs"
    if not kept.exists():
        if installer.stage("typescript", {"typescript": _VERSION}):
            return False
        kept.parent.mkdir(parents=True, exist_ok=True)
        partial = kept.with_suffix(f".{os.getpid()}")
        shutil.copy(installer.modules_of("typescript") / "typescript/lib/typescript.js", partial)
        partial.replace(kept)
    if not copy.exists():
        shutil.copy(kept, copy)
    return True
