"""Reads what the compiler, vet, the tests and a panic print."""

import json
import posixpath
import re
from collections import defaultdict
from contextlib import suppress

from codeteam.report import Problem
from codeteam.sandbox import Outcome
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.go.modules import Module, Package
from codeteam.stacks.go.syntax import find, line, text
from codeteam.stacks.project import Project
from codeteam.stacks.stack import Crash

_DIAGNOSTIC = re.compile(r"^(?:vet: )?([^\s:][^:\n]*\.go|go\.mod):(\d+)(?::\d+)?: (.*(?:\n\t.*)*)", re.M)
_FRAME = re.compile(r"^\s+(\S.*\.go):(\d+)(?: \+0x\w+)?$", re.M)
_PANIC = re.compile(r"(?:^panic|http: panic serving \S+|^fatal error): (.*?)(?: \[recovered.*)?$", re.M)
# What vet dislikes in a program that works. `go test` runs the rules on formats itself, and fails on them.
_COSMETIC = re.compile(r"unreachable code|unkeyed fields|self-assignment|IPv6")
_COSMETIC_UNLESS_TESTED = re.compile(r"redundant newline|non-constant format")


def compile_errors(module: Module, output: str, check: str) -> list[Problem]:
    problems: dict[tuple[str, str], Problem] = {}
    for name, number, said in _DIAGNOSTIC.findall(output):
        path = posixpath.normpath(posixpath.join(module.folder, name))
        if path not in module.project.texts or said == "too many errors" or (path, said) in problems:
            continue
        is_tested = path in module.files and module.package_of(path).files != module.package_of(path).code
        is_mild = _COSMETIC.search(said) or (_COSMETIC_UNLESS_TESTED.search(said) and not is_tested)
        hint, suspects = _explain(module, path, said) if path in module.files else ("", [])
        message = excerpt(said.replace("\n\t", "\n"), 4, head=True) + hint
        problem = Problem(check=check, file=path, line=int(number), message=message, suspects=suspects)
        problems[path, said] = problem.model_copy(update={"severity": "warning"}) if is_mild else problem
    return list(problems.values())


def _explain(module: Module, path: str, message: str) -> tuple[str, list[str]]:
    """What the package does offer, and the files that declare the names in the message."""
    packages = {module.qualifier(it): module.importable.get(it.path) for it in module.files[path].imports}
    if (missing := re.match(r"undefined: (\w+)\.\w+", message)) and (package := packages.get(missing[1])):
        offered = ", ".join(sorted(name for name in package.declared if name[0].isupper())[:12]) or "nothing"
        return f". Package {missing[1]} exports: {offered}", list(package.code)
    near, words = [module.package_of(path), *filter(None, packages.values())], set(re.findall(r"\w+", message))
    return "", [other for package in near for other in sorted(package.declaring(words) - {path})]


def command_failure(module: Module, outcome: Outcome, check: str) -> Problem:
    """A failure for which go names no line, such as an import cycle. The last file that it names closes that."""
    said = excerpt(outcome.stderr, 5)
    if outcome.ended_by != "exit":
        return unverified(check, "The project", f"the compiler reached the sandbox's limit ({outcome.ended_by})")
    if "requires go >=" in said:
        return unverified(check, "The project", f"it needs a newer Go ({said})")
    words = re.findall(r"[\w./-]+", said)[::-1]
    blamed = [module.manifest] if "go.mod" in said else []
    blamed += [path for word in words for path in module.files if f"/{path}".endswith(f"/{word}")]
    blamed += [path for word in words if word in module.importable for path in module.importable[word].code]
    return _blaming(blamed, check, said)


def panic(project: Project, output: str) -> Crash | None:
    if not (match := _PANIC.search(output)) or "goroutine " not in output:
        return None
    frames = [(path, int(number)) for path, number in _FRAME.findall(output[match.end() :]) if path in project.texts]
    file, number = frames[0] if frames else (None, None)
    source = project.texts[file].split("\n")[number - 1 : number] if file and number else []
    # A bare panic(err) is how many programs answer missing input, and so is reading an argument that was not given.
    by_runtime = re.match(r"runtime error|assignment to|interface conversion|regexp|pattern|parsing|http:", match[1])
    is_bug = (by_runtime or not match[0].startswith("panic")) and "os.Args" not in "".join(source)
    callers = tuple(dict.fromkeys(path for path, _ in frames if path != file))
    return Crash(f"panic: {match[1][:300]}", file, number, bool(is_bug), callers)


def test_results(module: Module, events: str) -> tuple[int, list[Problem]]:
    """How many tests passed, and a problem for each that failed, from `go test -json`."""
    said: dict[tuple[str, str], str] = defaultdict(str)
    endings: dict[tuple[str, str], str] = {}
    for row in events.splitlines():
        with suppress(ValueError, KeyError, TypeError):
            event = json.loads(row)
            test, _, subtest = event.get("Test", "").partition("/")
            said[event["Package"], test] += event.get("Output", "")
            if event["Action"] in ("run", "pass", "fail", "skip") and not subtest:
                endings[event["Package"], test] = event["Action"]
    # A test that never ended has hung or ended the process. A package fails alone if it panics while starting.
    failed = [key for key, ending in endings.items() if key[1] and ending in ("fail", "run")]
    failed += [key for key, ending in endings.items() if ending == "fail" and key[0] not in dict(failed)]
    problems = []
    for name, test in failed[:5]:
        package = module.importable.get(name) or next(iter(module.packages.values()))
        problems.append(_failed_test(module, package, test, said[name, test] + said[name, ""] * bool(test)))
    return sum(bool(test) and ending == "pass" for (_, test), ending in endings.items()), problems


def _failed_test(module: Module, package: Package, test: str, output: str) -> Problem:
    """The code that a test calls is blamed before the test."""
    lines = [row.strip() for row in output.splitlines() if not re.match(r"\s*(=== |--- |FAIL|exit status|ok\s)", row)]
    cause = excerpt("\n".join(lines), 5, head=True) or "it ended the program"
    blamed, number = list(package.files), None
    if home := next((path for path, file in package.files.items() if test in file.functions), None):
        function = module.files[home].functions[test]
        called = set(map(text, find(function, "identifier", "type_identifier", "field_identifier")))
        used = sorted(module.used_by(home) or package.code, key=lambda path: (f"{path[:-3]}_test.go" != home, path))
        blamed = [*sorted(used, key=lambda path: not called & module.files[path].declared), home]
        number = None if used else line(function)
    if crash := panic(module.project, output):
        cause = "it did not end. Look for an endless loop" if "test timed out" in crash.message else crash.message
        blamed, number = [*filter(None, [crash.file, *crash.suspects, home]), *blamed], crash.line
    return _blaming(blamed, "tests", f"{test or 'The tests'} failed: {cause}", number)


def _blaming(paths: list[str], check: str, message: str, number: int | None = None) -> Problem:
    paths = list(dict.fromkeys(paths))
    return Problem(check=check, file=next(iter(paths), None), line=number, message=message, suspects=paths[1:])
