"""Reads what the compiler, vet, the tests and a panic print."""

import json
import posixpath
import re
from collections import Counter
from contextlib import suppress

from codeteam.report import Problem
from codeteam.stacks.failures import excerpt
from codeteam.stacks.go.layout import Layout, Module, is_go_test
from codeteam.stacks.go.source import line, text
from codeteam.stacks.stack import Crash

_DIAGNOSTIC = re.compile(r"^(vet: )?([^\s:][^:\n]*\.go|go\.mod):(\d+)(?::\d+)?: (.*(?:\n\t.*)*)", re.MULTILINE)
_FRAME = re.compile(r"^\s+(\S.*\.go):(\d+)(?: \+0x\w+)?$", re.MULTILINE)
_PANIC = re.compile(r"(?:^panic|http: panic serving \S+|^fatal error): (.*?)(?: \[recovered.*)?$", re.MULTILINE)
# What vet dislikes in a program that works.
_COSMETIC = re.compile(r"unreachable code|unkeyed fields|self-assignment|redundant newline|non-constant format|IPv6")
_MOST_PER_FILE = 5


def diagnostics(layout: Layout, module: Module, output: str, check: str) -> list[Problem]:
    problems: dict[tuple[str, str], Problem] = {}
    per_file: Counter[str] = Counter()
    for type_error, name, number, message in _DIAGNOSTIC.findall(output):
        path = posixpath.normpath(posixpath.join(module.folder, name))
        if path not in layout.project.texts or message == "too many errors" or (path, message) in problems:
            continue
        per_file[path] += 1
        if per_file[path] <= _MOST_PER_FILE:
            # `go test` runs some of vet's rules itself, and fails on them.
            tested = path in layout.files and any(map(is_go_test, layout.package_of(path).files))
            mild = check == "vet" and not type_error and _COSMETIC.search(message)
            fatal = not mild or (tested and re.search("newline|format", message))
            hint, suspects = _explain(layout, path, message)
            problems[path, message] = Problem(
                check=check,
                severity="error" if fatal else "warning",
                file=path,
                line=int(number),
                message=excerpt(message.replace("\n\t", "\n"), 4, head=True) + hint,
                suspects=suspects,
            )
    return list(problems.values())


def _explain(layout: Layout, path: str, message: str) -> tuple[str, list[str]]:
    """What the package does offer, and the files that declare the names in the message."""
    if path not in layout.files:
        return "", []
    packages = {layout.name_of(item): layout.local(item.path) for item in layout.files[path].imports}
    if (missing := re.match(r"undefined: (\w+)\.\w+", message)) and (package := packages.get(missing[1])):
        offered = ", ".join(sorted(name for name in package.declared if name[0].isupper())[:12]) or "nothing"
        return f". Package {missing[1]} exports: {offered}", list(package.code)
    near = [layout.package_of(path), *filter(None, packages.values())]
    words = re.findall(r"\w+", message)
    declaring = [other for word in words for package in near for other in package.declared.get(word, [])]
    return "", [other for other in dict.fromkeys(declaring) if other != path]


def panic(layout: Layout, output: str) -> Crash | None:
    if not (match := _PANIC.search(output)) or "goroutine " not in output:
        return None
    frames = [(path, int(number)) for path, number in _FRAME.findall(output[match.end() :]) if path in layout.files]
    file, number = frames[0] if frames else (None, None)
    source = layout.files[file].source.split("\n")[number - 1 : number] if file and number else []
    # A bare panic(err) is how many programs answer missing input, and so is reading an argument that was not given.
    by_runtime = re.match(r"runtime error|assignment to|interface conversion|regexp|pattern|parsing|http:", match[1])
    bug = (by_runtime or "fatal error" in match[0] or "serving" in match[0]) and "os.Args" not in "".join(source)
    callers = tuple(dict.fromkeys(path for path, _ in frames if path != file))
    return Crash(f"panic: {match[1][:300]}", file, number, bool(bug), callers)


def test_results(layout: Layout, module: Module, events: str) -> tuple[int, list[Problem]]:
    """How many tests passed, and a problem for each that failed, from `go test -json`."""
    said: dict[tuple[str, str], str] = {}
    endings: dict[tuple[str, str], str] = {}
    for row in events.splitlines():
        with suppress(ValueError, KeyError, TypeError):
            event = json.loads(row)
            key = (event["Package"], event.get("Test", "").partition("/")[0])
            said[key] = said.get(key, "") + event.get("Output", "")
            if event["Action"] in ("run", "pass", "fail", "skip") and "/" not in event.get("Test", ""):
                endings[key] = event["Action"]
    # A test that never ended has hung or ended the process. A package fails alone if it panics while starting.
    failed = [key for key, ending in endings.items() if key[1] and ending in ("fail", "run")]
    failed += [key for key, ending in endings.items() if ending == "fail" and key[0] not in dict(failed)]
    problems = []
    for package, test in failed[:_MOST_PER_FILE]:
        output = said[package, test] + (said.get((package, ""), "") if test else "")
        problems.append(_failed_test(layout, module, package, test, output))
    return sum(bool(test) and ending == "pass" for (_, test), ending in endings.items()), problems


def _failed_test(layout: Layout, module: Module, package: str, test: str, output: str) -> Problem:
    folder = posixpath.join(module.folder, package.removeprefix(module.name or package.partition("/")[0]).strip("/"))
    files = found.files if (found := layout.packages.get(folder.rstrip("/"))) else {}
    test_file = next((path for path, file in files.items() if test in file.functions), None)
    name, tests = test or "The tests", [test_file] if test_file else []
    if crash := panic(layout, output):
        cause = "it did not end. Look for an endless loop" if "test timed out" in crash.message else crash.message
        others = [path for path in dict.fromkeys([*crash.suspects, *tests]) if path != crash.file]
        message = f"{name} failed: {cause}"
        return Problem(check="tests", file=crash.file or test_file, line=crash.line, message=message, suspects=others)
    lines = [row.strip() for row in output.splitlines() if not re.match(r"\s*(=== |--- |FAIL|exit status|ok\s)", row)]
    message = f"{name} failed: " + (excerpt("\n".join(lines), 5, head=True) or "it ended the program")
    if not test_file:
        return Problem(check="tests", file=next(iter(files), None), message=message)
    function = layout.files[test_file].functions[test]
    called = _files_called(layout, test_file, text(function))
    if not called:
        return Problem(check="tests", file=test_file, line=line(function), message=message)
    return Problem(check="tests", file=called[0], message=message, suspects=[*called[1:], test_file])


def _files_called(layout: Layout, test_file: str, function: str) -> list[str]:
    """The files that a test uses, first the one that it is named after, then those that its own body names."""
    words = set(re.findall(r"\w+", function))
    used = layout.graph()[test_file] or set(layout.package_of(test_file).code)
    namesake = test_file.removesuffix("_test.go") + ".go"
    return sorted(used, key=lambda path: (not words & layout.files[path].declared, path != namesake, path))
