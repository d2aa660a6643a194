"""Reads Python's tracebacks, and the reports of pytest and unittest."""

import re
import shlex

from codeteam.report import Problem
from codeteam.stacks.failures import excerpt
from codeteam.stacks.project import Project, is_test
from codeteam.stacks.python.layout import Layout
from codeteam.stacks.python.requirements import is_installable, uses_pytest
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.stack import Crash, StageResult

_TRACEBACK = "Traceback (most recent call last):"
_FRAME = re.compile(r'^[ |]*File "(?:\./)?([^"\n]+)", line (\d+)|^([^\s:]+\.py):(\d+): ', re.M)
_EXCEPTION = re.compile(r"^(?: *\| )?([A-Za-z_][\w.]*)(?::.*)?$", re.M)
_CHAINED = re.compile(r"(?:During handling of the above|The above exception was)[^\n]*\s*(?:\+ Exception Group )?$")
# Missing or odd input can raise these in a sound program.
_EXCUSABLE = re.compile(
    r"(?:EOF|Index|Key|Value|ZeroDivision|OS|IO|Permission|\w*NotFound|\w*Directory|\w*Decode|Statistics|Runtime|URL"
    r"|Assertion|Timeout|\w*Connect\w*|\w*Credentials|NoRegion|Validation|Tcl|Parse|EmptyData|gai|)[Ee]rror"
    r"|Exception|StopIteration|InvalidOperation|\w*Timeout"
)
_SECTION = re.compile(r"^(?:_+ (.+?) _+|(?:FAIL|ERROR): (\S+).*)$", re.M)
_TEST_FILE = re.compile(r"(?:^|/)(?:tests?(?:_\w*)?|\w+_test)\.py$")
_MOST_FAILURES = 4


def read_crash(project: Project, output: str) -> Crash | None:
    """The last exception, with the innermost place in the project that it or its causes passed through."""
    before, found, last = output.rpartition(_TRACEBACK)
    if not found or not (exception := _EXCEPTION.search(last)):
        return None
    frames = _frames(project, last[: exception.start()])
    if not frames and _CHAINED.search(before):
        frames = _frames(project, before.rpartition(_TRACEBACK)[2])
    kind = exception[1].rpartition(".")[2]
    detail = re.match(r"(?:\n  +\S.*|\n\w+(?=\n  +\S)){0,3}", last[exception.end() :])
    message = exception[0].lstrip(" |") + (detail[0] if detail else "")
    file, line = frames[-1] if frames else (None, None)
    code = _line(project, file, line)
    excused = _EXCUSABLE.fullmatch(kind) or code.startswith("raise ") or "onnect" in exception[0]
    is_bug = "tkinter" not in message and (kind == "ModuleNotFoundError" or not excused)
    others = tuple(dict.fromkeys(path for path, _ in reversed(frames) if path != file))
    return Crash(_message(message, code), file, line, is_bug, others)


def run_tests(scratch: Scratch, project: Project) -> StageResult | None:
    files = [path for path in project.sources(".py") if _TEST_FILE.search(path)]
    if not files:
        return None
    layout = Layout(project)
    in_src = any(used.startswith("src/") for path in files for used in layout.graph.get(path, ()))
    needs_path = in_src and not (is_installable(project) or layout.is_imported_from_top("src"))
    prefix = "PYTHONPATH=src " * (needs_path and "pythonpath" not in project.texts.get("pytest.ini", ""))
    if "manage.py" in project.texts and not uses_pytest(project):
        command, options = "python manage.py test", ""
    elif uses_pytest(project):
        unusual = not any(re.search(r"(?:^|/)test_|_test\.py", path) for path in files)
        command = f"{prefix}python -m pytest {shlex.join(files * unusual)}".strip()
        options = " -q --tb=short --show-capture=no --disable-warnings --maxfail=50 -p no:cacheprovider"
    else:
        command, options = f"{prefix}python -m unittest {shlex.join(files)}", ""
    outcome = scratch.run(["sh", "-c", command + options], timeout=60)
    text = outcome.stdout if options and outcome.stdout.strip() else outcome.stderr
    failures = _failures(project, layout, text, files[0])
    counted = re.findall(r"(\d+) passed|^Ran (\d+) test", text, re.M)
    passed = int("".join(counted[-1])) if counted else 0
    if not options:
        passed = max(0, passed - sum(map(int, re.findall(r"(?:failures|errors|skipped)=(\d+)", text[-200:]))))
    problems = failures[:_MOST_FAILURES]
    suspects = _tested(layout, files[0])
    if outcome.breach:
        problems = [Problem(check="tests", file=files[0], message=f"The test run {outcome.breach}.", suspects=suspects)]
    elif not failures and outcome.exit_code not in (0, 5):
        problems = [_failure(project, layout, "The test run", outcome.output, files[0])]
    elif not failures and not passed:
        message = "No test ran. A test is a function whose name starts with test_, and that is not skipped."
        severity = "error" if project.spec.wants_tests or files[0] in project.plan.paths else "warning"
        problems = [
            Problem.model_validate({"check": "tests", "severity": severity, "file": files[0], "message": message})
        ]
    return StageResult(problems, command, f"{passed} passed" + f", {len(failures)} failed" * bool(failures), passed)


def _failures(project: Project, layout: Layout, output: str, fallback: str) -> list[Problem]:
    output = re.split(r"^=+ short test summary|^Ran \d+ test", output, flags=re.M)[0]
    headers = [header for header in _SECTION.finditer(output) if (header[1] or header[2]).strip("_ ")]
    ends = [header.start() for header in headers[1:]] + [len(output)]
    return [
        _failure(
            project,
            layout,
            re.sub(r"^ERROR (?:collecting|at \w+ of) ", "", it[1] or it[2]),
            output[it.end() : end],
            fallback,
        )
        for it, end in zip(headers, ends, strict=False)
    ]


def _failure(project: Project, layout: Layout, name: str, report: str, fallback: str) -> Problem:
    frames = _frames(project, report)
    file, line = frames[-1] if frames else (fallback, None)
    test = next((path for path, _ in frames if is_test(path)), fallback)
    blocks = re.findall(r"(?:^E(?: .*)?\n?)+", report, re.M)
    said = re.sub(r"(?m)^E *| at 0x\w+|^E +(?:Use -v|Full diff).*", "", blocks[-1]) if blocks else ""
    if not said and (crash := read_crash(project, report)):
        said = crash.message.partition(", in `")[0]
    said = _message(excerpt(said, 3, head=True) or excerpt(report, 4), _line(project, file, line))
    suspects = _tested(layout, test)
    if is_test(file) and suspects and re.match(r"assert|AssertionError|Failed: DID NOT", said):
        # The test may be wrong too, but it is never the first thing to change.
        message = f"{name} ({file}:{line}) fails: {said}"
        return Problem(check="tests", file=suspects[0], message=message, suspects=[file, *suspects[1:]])
    suspects = [path for path in dict.fromkeys([test, *suspects]) if path != file]
    return Problem(check="tests", file=file, line=line, message=f"{name} fails: {said}", suspects=suspects)


def _tested(layout: Layout, test: str) -> list[str]:
    """The file that the test is named after comes first."""
    near = sorted(layout.graph.get(test, ()))
    near += sorted({other for path in near for other in layout.graph.get(path, ())})
    sources = [path for path in dict.fromkeys(near) if not is_test(path) and path in layout.graph]
    sources = sources or [path for path in layout.graph if not is_test(path)]
    return sorted(sources, key=lambda path: (path.endswith("__init__.py"), path.rpartition("/")[2] not in test))[:3]


def _frames(project: Project, text: str) -> list[tuple[str, int]]:
    frames = ((it[1] or it[3], int(it[2] or it[4])) for it in _FRAME.finditer(text))
    return [(path, line) for path, line in frames if path in project.texts]


def _line(project: Project, file: str | None, line: int | None) -> str:
    return "".join(project.texts[file].split("\n")[line - 1 : line]).strip() if file and line else ""


def _message(said: str, code: str) -> str:
    return excerpt(said, 4, head=True) + (f", in `{code[:120]}`" if code else "")
