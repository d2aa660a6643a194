"""Reads what the compiler, vet, the tests and a panic print."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from codeteam.report import Problem
from codeteam.sandbox import Outcome
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.go.modules import Module, usual_name
from codeteam.stacks.project import Project
from codeteam.stacks.stack import Crash

_DIAGNOSTIC = re.compile(r"^(?:vet: )?([^\s:][^:\n]*\.go|go\.mod):(\d+)(?::(\d+))?: (.*(?:\n\t.*)*)", re.M)
_FRAME = re.compile(r"^\s+(\S.*\.go):(\d+)(?: \+0x\w+)?$", re.M)
_PANIC = re.compile(r"(?:^panic|http: panic serving \S+|^fatal error): (.*?)(?: \[recovered.*)?$", re.M)
# What vet dislikes in a program that works. `go test` runs the rules on formats itself, and fails on them.
_COSMETIC = ("unreachable", "composites", "assign", "hostport")
_COSMETIC_UNLESS_TESTED = re.compile(r"redundant newline|non-constant format")


def located(module: Module, output: str) -> dict[str, list[tuple[int, int, str]]]:
    """The line, column and message of each error, by file."""
    errors = defaultdict(list)
    for name, row, column, said in dict.fromkeys(_DIAGNOSTIC.findall(output)):
        path = posixpath.normpath(posixpath.join(module.folder, name))
        if path in module.project.texts and said != "too many errors":
            errors[path].append((int(row), int(column or 1), said))
    return errors


def build_failure(module: Module, outcome: Outcome, check: str) -> list[Problem]:
    said = excerpt(outcome.stderr, 5)
    if outcome.ended_by != "exit":
        return [unverified(check, "The project", f"the compiler reached the sandbox's limit ({outcome.ended_by})")]
    if "requires go >=" in said:
        return [unverified(check, "The project", f"it needs a newer Go ({said})")]
    if errors := located(module, outcome.stderr):
        return [_explained(module, check, path, row, it) for path in errors for row, _, it in errors[path]]
    # No line is named, as for an import cycle. The last file that is named closes that.
    words = re.findall(r"[\w./-]+", said)[::-1]
    blamed = [module.manifest] if "go.mod" in said else []
    blamed += [path for word in words for path in module.files if f"/{path}".endswith(f"/{word}")]
    blamed += sorted((it for word in words for it in module.packages.get(word, ())), key=lambda it: "main.go" not in it)
    return [_blaming(sorted(blamed, key=lambda path: path.endswith("_test.go")), check, said)]


def _explained(module: Module, check: str, path: str, row: int, said: str) -> Problem:
    """With what the project does offer, and the files that declare the names in the message."""
    message, words = excerpt(said.replace("\n\t", "\n"), 4, head=True), set(re.findall(r"\w+", said))
    suspects = [other for other, file in module.files.items() if file.declared & words - {"main", "_"}]
    if absent := re.match(
        r"package (\S+) is not in (?:std|GOROOT)|no required module provides package ([^\s;]+)", said
    ):
        own = ", ".join(f'"{name}"' for name in module.packages if name != module.import_path(path))
        advice = f"The project's packages: {own}." if own else "Files of one folder need no import."
        message = f'There is no package "{absent[1] or absent[2]}". {advice}'
    for name, files in module.packages.items():
        if said.startswith(f"undefined: {usual_name(name)}."):
            offered = ", ".join(sorted(it for it in module.declared(name) if it[0].isupper())[:12]) or "nothing"
            message, suspects = f"{message}. Package {usual_name(name)} exports: {offered}", files
    return _blaming([path, *suspects], check, message, row)


def vet_findings(module: Module, output: str) -> Iterator[Problem]:
    """From `go vet -json`, which prints an object for each package."""
    is_tested = any(path.endswith("_test.go") for path in module.files)
    packages = [it for text in re.findall(r"^\{\n.*?^\}", output, re.M | re.DOTALL) for it in json.loads(text).values()]
    for rule, findings in (entry for package in packages for entry in package.items()):
        for finding in findings if isinstance(findings, list) else ():
            if (place := re.fullmatch(r"(.+):(\d+):\d+", finding["posn"])) and place[1] in module.files:
                is_mild = rule in _COSMETIC or (_COSMETIC_UNLESS_TESTED.search(finding["message"]) and not is_tested)
                problem = _blaming([place[1]], "vet", finding["message"], int(place[2]))
                yield problem.model_copy(update={"severity": "warning"}) if is_mild else problem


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
    problems = [
        _failed_test(module, name, test, said[name, test] + said[name, ""] * bool(test)) for name, test in failed
    ]
    return sum(bool(test) and ending == "pass" for (_, test), ending in endings.items()), problems


def _failed_test(module: Module, package: str, test: str, output: str) -> Problem:
    """The code under test is blamed before the test, and x.go first for x_test.go."""
    lines = [row.strip() for row in output.splitlines() if not re.match(r"\s*(=== |--- |FAIL|exit status|ok\s)", row)]
    cause, number = excerpt("\n".join(lines), 5, head=True) or "it ended the program", None
    home = [
        path for path, file in module.files.items() if test in file.declared and module.import_path(path) == package
    ]
    blamed = [*sorted(module.packages.get(package, ()), key=lambda path: f"{path[:-3]}_test.go" not in home), *home]
    if crash := panic(module.project, output):
        cause = "it did not end. Look for an endless loop" if "test timed out" in crash.message else crash.message
        blamed, number = [*filter(None, [crash.file, *crash.suspects]), *home, *blamed], crash.line
    return _blaming(blamed, "tests", f"{test or 'The tests'} failed: {cause}", number)


def _blaming(paths: list[str], check: str, message: str, number: int | None = None) -> Problem:
    paths = list(dict.fromkeys(paths))
    return Problem(check=check, file=next(iter(paths), None), line=number, message=message, suspects=paths[1:])
