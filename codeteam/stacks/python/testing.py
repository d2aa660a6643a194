"""Runs a project's tests, with pytest or unittest, and reads their reports."""

import re
import shlex
from contextlib import suppress
from xml.etree import ElementTree

from codeteam.report import Problem
from codeteam.stacks.failures import excerpt
from codeteam.stacks.project import is_test
from codeteam.stacks.python.dependencies import uses_pytest
from codeteam.stacks.python.import_graph import ImportGraph
from codeteam.stacks.python.manifest import Manifest
from codeteam.stacks.python.tracebacks import frames, read_crash, source_line
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.stack import StageResult

_TEST_FILE = re.compile(r"(?:^|/)(?:tests?(?:_\w*)?|\w+_test)\.py$")
# The report is read inside the sandbox, since the tests could put a link in its place.
_JUNIT = " -q --tb=short --maxfail=50 -p no:cacheprovider --junitxml=.junit.xml >&2; s=$?; cat .junit.xml; exit $s"
_Results = tuple[int, list[tuple[str, str]]]  # how many passed, and the name and report of each that failed


def run_tests(scratch: Scratch, graph: ImportGraph) -> StageResult | None:
    project = graph.project
    if not (files := [path for path in project.sources(".py") if _TEST_FILE.search(path)]):
        return None
    command, is_pytest = _command(graph, files), uses_pytest(project)
    outcome = scratch.run(["sh", "-c", command + _JUNIT * is_pytest], timeout=60)
    passed, failures = _read_junit(outcome.stdout) if is_pytest else _read_unittest(outcome.stderr)
    problems = [_failure(graph, name, report, files[0]) for name, report in failures[:4]]
    if outcome.breach:
        message = f"The test run {outcome.breach}."
        problems = [Problem(check="tests", file=files[0], message=message, suspects=_tested(graph, files[0]))]
    elif not failures and outcome.exit_code not in (0, 5):  # 5 says that there were no tests
        problems = [_failure(graph, "The test run", outcome.stderr, files[0])]
    elif not failures and not passed:
        message = "No test ran. A test is a function whose name starts with test_, and that is not skipped."
        is_asked = project.spec.wants_tests or files[0] in project.plan.paths
        problems = [Problem(check="tests", severity="error" if is_asked else "warning", file=files[0], message=message)]
    return StageResult(problems, command, f"{passed} passed" + f", {len(failures)} failed" * bool(failures), passed)


def _command(graph: ImportGraph, files: list[str]) -> str:
    project = graph.project
    in_src = any(used.startswith("src/") for path in files for used in graph.uses.get(path, ()))
    is_found = "src" in graph.top_names or "pythonpath" in project.texts.get("pytest.ini", "")
    prefix = "PYTHONPATH=src " * (in_src and not is_found and not Manifest(project).is_installable)
    if uses_pytest(project):
        are_collected = any(re.search(r"(?:^|/)test_|_test\.py", path) for path in files)
        return prefix + shlex.join(["python", "-m", "pytest", *([] if are_collected else files)])
    return (
        "python manage.py test" if "manage.py" in project.texts else f"{prefix}python -m unittest {shlex.join(files)}"
    )


def _read_junit(xml: str) -> _Results:
    cases = []
    with suppress(ElementTree.ParseError):
        cases = list(ElementTree.fromstring(xml).iter("testcase"))
    faults = [(case, it) for case in cases for it in case if it.tag in ("failure", "error")]
    return sum(len(case) == 0 for case in cases), [(case.get("name", ""), it.text or "") for case, it in faults]


def _read_unittest(output: str) -> _Results:
    reports, *totals = re.split(r"(?m)^-+\nRan (\d+) test", output)
    others = sum(map(int, re.findall(r"(?:failures|errors|skipped)=(\d+)", "".join(totals[-1:]))))
    failures = re.findall(r"(?ms)^(?:FAIL|ERROR): (\S+)(.*?)(?=^={70}|\Z)", reports)
    return max(0, int(totals[-2]) - others) if totals else 0, failures


def _failure(graph: ImportGraph, name: str, report: str, fallback: str) -> Problem:
    stack = frames(graph.project, report)
    file, line = stack[-1] if stack else (fallback, None)
    test = next((path for path, _ in stack if is_test(path)), fallback)
    if blocks := re.findall(r"(?m)(?:^E(?: .*)?\n?)+", report):  # pytest's explanation
        said = excerpt(re.sub(r"(?m)^E +(?:Use -v|Full diff).*|^E *| at 0x\w+", "", blocks[-1]), 3, head=True)
        said += f", in `{source_line(graph.project, file, line)}`" * bool(line)
    else:
        said = crash.message if (crash := read_crash(graph.project, report)) else excerpt(report, 4)
    suspects = _tested(graph, test)
    if is_test(file) and suspects and re.match(r"assert|AssertionError|Failed: DID NOT", said):
        # The test may be wrong too, but it is never the first thing to change.
        message = f"{name} ({file}:{line}) fails: {said}"
        return Problem(check="tests", file=suspects[0], message=message, suspects=[file, *suspects[1:]])
    suspects = [path for path in dict.fromkeys([test, *suspects]) if path != file]
    return Problem(check="tests", file=file, line=line, message=f"{name} fails: {said}", suspects=suspects)


def _tested(graph: ImportGraph, test: str) -> list[str]:
    """The file that the test is named after comes first."""
    near = sorted(graph.uses.get(test, ()))
    near += sorted({other for path in near for other in graph.uses.get(path, ())})
    sources = [path for path in graph.uses if not is_test(path)]
    sources = [path for path in dict.fromkeys(near) if path in sources] or sources
    return sorted(sources, key=lambda path: (path.endswith("__init__.py"), path.rpartition("/")[2] not in test))[:3]
