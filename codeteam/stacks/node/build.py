"""Runs tsc or the build script, and reads the errors."""

import re

from codeteam.report import Problem
from codeteam.stacks.failures import excerpt
from codeteam.stacks.node.package import Package, is_configuration
from codeteam.stacks.node.versions import VERSIONS
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.stack import StageResult

_TSC = "node node_modules/typescript/bin/tsc --pretty false"
_PLAIN_TSC = re.compile(r"(?:npx )?tsc(?: (?:-p|--project) (?:\.|(?:\./)?tsconfig\.json))?")
_ERROR = re.compile(r"^(?:(\S[^\n(]*)\((\d+),\d+\): )?error TS(\d+): (.*(?:\n {2,}.*)*)", re.M)
_FRAME = re.compile(r"^ +at .*(?:node_modules/|node:|<anonymous>).*\n?", re.M)
# A tool's launcher in Node adds this to what the tool itself has said.
_LAUNCHER_CRASH = re.compile(r"^node:child_process:\d+$.*", re.M | re.S)
_PLACE = re.compile(r"([\w./-]+\.(?:[cm]?[jt]sx?|s?css|html|vue|svelte))\b(?:(?::| \()(\d+))?")
_UNRESOLVED = re.compile(r"""(?:resolve|load)(?: import)? ["']?([^\s"']+)["']? (?:from|in) ["']?([\w./-]+\w)""")
_NOT_IN_PACKAGE = re.compile(r'Missing "\.(\S*)" specifier in "(\S+)" package')
# Where an import fails, whatever came from it is `any`, and most other errors follow from that.
_IMPORT_ERRORS = {"2307", "7016", "2688", "2580", "2591"}
_HINTS = {
    r"ParsedQs": "A query parameter may be a list or absent: wrap it in String(...).",
    r"does not exist on type 'Request<": "To add a property to the request, write (req as any).name.",
    r"is of type 'unknown'": "Give it a type, as in catch (error: any) or `as Row`.",
    r"does not exist on type '(?:\{\}|unknown)'": "Give the value a type where it is read, as in `as Row | undefined`.",
}


def build(scratch: Scratch, package: Package) -> StageResult | None:
    script = package.scripts.get("build", "").strip()
    script = "" if script.startswith("sam ") else script
    commands = _commands(package, script)
    if not commands:
        return None
    result = StageResult(command="npm run build" if script else "npx tsc")
    outcome = scratch.run(["sh", "-c", " && ".join(commands)], cwd=package.folder, timeout=300)
    if not outcome.ok:
        output = _FRAME.sub("", f"{outcome.stdout}\n{outcome.stderr}")
        output = _LAUNCHER_CRASH.sub("", output).strip() or output
        _, is_vite, output_of_vite = output.partition("error during build:")
        output = output_of_vite or output
        message = f"`{result.command}` " + (outcome.breach or f"failed:\n{excerpt(output, head=bool(is_vite))}")
        result.problems = _compiler_errors(package, output) or [_failure(package, message, output)]
    return result


def _commands(package: Package, script: str) -> list[str]:
    commands = ["npm run build"] if script else []
    has_compiler = package.tsconfig_path in package.expected and "typescript" in package.dependencies
    if not (package.is_typescript and has_compiler):
        return commands
    is_plain = _PLAIN_TSC.fullmatch(script) and not {"prebuild", "postbuild"} & package.scripts.keys()
    if is_plain or not (script or package.is_bundled):
        # Source maps lead a crash back to its line of TypeScript.
        return [_TSC + " --sourceMap" * ("inlineSourceMap" not in package.options)]
    return commands if re.search(r"\btsc\b", script) else [f"{_TSC} --noEmit", *commands]


def _failure(package: Package, message: str, output: str) -> Problem:
    """It is blamed on the first place that the output names, or else on the file whose import leads nowhere."""
    named = [(package.folder + package.local(path), line) for path, line in _PLACE.findall(output)]
    named = [(path, int(line) if line else None) for path, line in named if path in package.project.texts]
    if unresolved := _UNRESOLVED.search(output):
        path = package.folder + package.local(unresolved[2])
        if before := package.project.texts.get(path, "").rpartition(unresolved[1])[0]:
            named.insert(0, (path, before.count("\n") + 1))
    if lacking := _NOT_IN_PACKAGE.search(output):
        imports = ((path, item) for path, module in package.modules.items() for item in module.imports)
        named += [(path, item.line) for path, item in imports if item.specifier == lacking[2] + lacking[1]]
    file, line = min(named, key=lambda place: not place[1], default=(package.manifest_path, None))
    suspects = list(dict.fromkeys(path for path, _ in named if path != file))
    suspects += [] if named else filter(is_configuration, package.modules)
    return Problem(check="build", file=file, line=line, message=message, suspects=suspects)


def _compiler_errors(package: Package, output: str) -> list[Problem]:
    errors = _ERROR.findall(output)
    errors = [error for error in errors if error[2] in _IMPORT_ERRORS] or errors
    first: dict[tuple[str, str], Problem] = {}  # one mistake can give the same error on many lines
    for path, line, code, explanation in errors:
        first.setdefault((path, explanation), _problem(package, package.folder + path, line, code, explanation))
    return list(first.values())


def _problem(package: Package, path: str, line: str, code: str, explanation: str) -> Problem:
    first, *more = (part.strip() for part in explanation.splitlines())
    message = " ".join(part if len(part) < 240 else f"{part[:240]}..." for part in (first, *more[-1:]))
    types = re.search(r"npm i --save-dev (@types/[\w.-]+)", explanation)
    if types and types[1] in VERSIONS:
        return Problem(
            check="build", file=package.manifest_path, message=f"{types[1]} is missing from devDependencies."
        )
    if not (module := package.modules.get(path)):
        file = package.manifest_path if "node_modules/" in path else package.tsconfig_path
        return Problem(check="build", file=file, message=f"TS{code}: {message}")
    if types:  # tsc names one whether or not it exists, and the import itself may be the mistake
        message = f"This package has no types. Do without it, or else declare {types[1]}, if there is such a package."
    message += next((f" {hint}" for pattern, hint in _HINTS.items() if re.search(pattern, first)), "")
    message += f"\n    {module.quote(int(line))}"
    words = set(re.findall(r"[\w$]+", f"{message} {explanation}"))
    related = (package.resolve(path, item) for item in module.imports if words & {b.local for b in item.bindings})
    suspects = list(dict.fromkeys(filter(None, related))) + [package.manifest_path] * bool(types)
    return Problem(check="build", file=path, line=int(line), message=message, suspects=suspects)
