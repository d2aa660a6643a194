"""Reads uncaught errors and failed tests from what Node and the test runners print."""

import re

from codeteam.report import Problem
from codeteam.stacks.failures import excerpt
from codeteam.stacks.node.layout import Layout
from codeteam.stacks.node.starting import reached, uses
from codeteam.stacks.project import is_test
from codeteam.stacks.stack import Crash

_ERROR = re.compile(r"^[ \t#\[]*(?:Uncaught )?(\w*(?:Error|Exception)\b(?: \[\w+\])?(?::.*)?)$", re.M)
_PLACE = re.compile(r"(?<![\w./-])([\w.][\w./-]*\.[cm]?[jt]sx?)(?::(\d+))?")
_ALWAYS_A_BUG = re.compile(
    r"^ReferenceError|^SyntaxError(?!.*JSON)|Cannot find (?:module|package)|ERR_REQUIRE|ERR_UNSUPPORTED|call stack"
    r"|is not a (?:function|constructor)|Assignment to constant|requires a (?:middleware|callback)|must be a function"
)
# How node:test, Jest, Vitest and Mocha open their account of one failure.
_FAILURE = re.compile(r"^ *(?:not ok \d+ - |● (?!Console)|FAIL  (?=\S+ [>\[])|\d+\) )(.+)$", re.M)
_NOISE = re.compile(
    r"\s*(?:at |❯ |>? *\d* *\||(?:duration_ms|location|failureType|type|code|name|operator|stack|exitCode|signal):"
    r"|---$|error: \|-$|⎯)"
)
_MOST_FAILURES = 3


def crash(layout: Layout, output: str) -> Crash | None:
    for error in _ERROR.finditer(output):
        trace = output[error.end() : error.end() + 4000]
        if not re.search(r"^[ #]+at .*(?::\d+:\d+|<anonymous>)|^Node\.js v", trace, re.M):
            continue
        # A syntax error names its file above the message, and has only Node's own frames below.
        heading = re.findall(r"^[# ]*\S+\.[cm]?[jt]s:\d+$", output[: error.start()], re.M)[-1:]
        places = _places(layout, "\n".join([*heading, trace, error[1]]))
        file, line = places[0] if places else (None, None)
        takes_input = any(re.search(r"argv|stdin|readFileSync\(0", module.source) for module in layout.modules.values())
        is_bug = bool(_ALWAYS_A_BUG.search(error[1])) or (error[1].startswith("TypeError") and not takes_input)
        suspects = dict.fromkeys(path for path, _ in places if path != file)
        return Crash(error[1][:300], file, line, is_bug, tuple(suspects))
    return None


def _places(layout: Layout, trace: str) -> list[tuple[str, int | None]]:
    """The project's own frames. A line of compiled code says nothing of the source."""
    found = ((layout.source_of(m[1]), m) for m in _PLACE.finditer(trace) if "node_modules" not in m[1])
    return [(path, int(m[2]) if m[2] and path == m[1] else None) for path, m in found if path]


def test_problems(layout: Layout, command: str, output: str) -> list[Problem]:
    output = re.split(r"\n +\d+ failing\n", output)[-1]  # Mocha lists its failures twice
    headings = list(_FAILURE.finditer(output))
    problems = []
    for heading, following in zip(headings, [*headings[1:], None], strict=False):
        account = output[heading.end() : following.start() if following else None]
        account = re.split(r"\n +\.\.\.\n|\nTest Suites:|\n *Test Files ", account)[0]
        if "subtestsFailed" in account or "cancelledByParent" in account:
            continue
        if "exitCode:" in account and (cause := crash(layout, output)):  # the file did not even load
            problems.append(_crashed(layout, cause))
        else:
            problems.append(_failed(layout, heading[1].strip(), account))
    if not problems and (cause := crash(layout, output)):
        problems.append(_crashed(layout, cause))
    file = layout.tests[0] if layout.tests else "package.json"
    unread = Problem(check="tests", file=file, message=f"`{command}` failed:\n{excerpt(output)}")
    return list(dict.fromkeys(problems))[:_MOST_FAILURES] or [unread]


def _crashed(layout: Layout, cause: Crash) -> Problem:
    file = cause.file or next(iter(layout.tests), None)
    message = f"The tests could not load: {cause.message}"
    return Problem(check="tests", file=file, line=cause.line, message=message, suspects=list(cause.suspects))


def _failed(layout: Layout, title: str, account: str) -> Problem:
    frames = "\n".join(line for line in account.splitlines() if "location:" not in line)
    places = _places(layout, f"{frames}\n{account}\n{title}")
    test, test_line = next((place for place in places if is_test(place[0])), (next(iter(layout.tests), ""), None))
    told = [line.strip() for line in account.partition("  stack: ")[0].splitlines() if not _NOISE.match(line)]
    cause = excerpt("\n".join(told), head=True).removeprefix("error: ")
    message = f'The test "{title}" fails: {cause}'
    if test in layout.modules and test_line:
        quoted = "".join(layout.modules[test].source.split("\n")[test_line - 1 : test_line]).strip()[:160]
        message += f"\n    {test}:{test_line}: {quoted}"
    tested = [path for path in reached(uses(layout), test) if not is_test(path)]
    if places and not is_test(places[0][0]):
        file, line = places[0]
    elif not tested or re.search(r"is not defined|SyntaxError|Cannot find module|must contain at least", cause):
        file, line = test, test_line
    else:
        file, line = tested[0], None
    suspects = [path for path in dict.fromkeys([test, *tested[:4]]) if path and path != file]
    return Problem(check="tests", file=file or None, line=line, message=message, suspects=suspects)
