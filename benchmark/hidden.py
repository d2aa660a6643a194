"""Runs a case's hidden checks on one state of a project, in the sandbox."""

import json
import re
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from codeteam.sandbox import Outcome, Policy, Server
from codeteam.workspace import Snapshot, Workspace

from .case import Case, HiddenCheck
from .results import HarnessError, Verdict, scrub
from .rig import Rig

COMMAND_SECONDS = 30
START_SECONDS = 90  # which may include a build
_NO_REGISTRY = re.compile(
    r"ENOTFOUND|EAI_AGAIN|ECONN(?:REFUSED|RESET)|ETIMEDOUT|\bE5\d\d\b|Failed to (?:fetch|download)|dial tcp"
)


def judge(case: Case, files: Snapshot, store: Path, rig: Rig) -> Verdict:
    with tempfile.TemporaryDirectory(prefix="codeteam-bench-") as name:
        base = Path(name).resolve()
        project = Workspace(base / "project")
        project.root.mkdir()
        project.restore(files, store)
        for path, content in case.inputs.items():
            project.write(path, content)
        policy, failed_installs = rig.prepare(case, project, base)
        passed, failures = _run_checks(case, project.root, policy, rig)
    # A project that works without the packages that it declares still works.
    for install in failed_installs if failures else []:
        if install.ended_by == "timeout" or _NO_REGISTRY.search(install.output):
            raise HarnessError(f"The package registry could not be reached: {_clip(install.output)}")
        failures.insert(0, f"Its packages did not install: {_clip(install.output)}")
    failures = [scrub(failure.replace(f"{project.root}/", ""), base) for failure in failures]
    return Verdict(passed=passed, total=len(case.checks), failures=failures)


def _run_checks(case: Case, root: Path, policy: Policy, rig: Rig) -> tuple[int, list[str]]:
    if not case.serve:
        return _run_each(case, partial(rig.sandbox.run, policy=policy, cwd=root), None)
    with rig.sandbox.serve(["sh", "-c", case.serve], policy, cwd=root) as server:
        if server.wait_for_port(START_SECONDS) is None:
            # Only bubblewrap gives the project a loopback of its own.
            if rig.sandbox.backend != "bubblewrap" and "address already in use" in server.output.lower():
                raise HarnessError(f"Another program holds the port that `{case.serve}` needs.")
            return 0, [f"$ {case.serve}\nIt never listened on a port. {_clip(server.output)}".strip()]
        if case.port and case.port not in server.ports():
            return 0, [f"$ {case.serve}\nIt listens on port {server.port}, not on {case.port}."]
        return _run_each(case, server.run, server)


def _run_each(case: Case, run: Callable[..., Outcome], server: Server | None) -> tuple[int, list[str]]:
    passed = 0
    failures: list[str] = []
    for check in case.checks:
        if check.request and server:
            label, fault = check.request, _request_fault(check, server, case.port)
        else:
            label = f"$ {check.run}" + (f"   (stdin: {check.stdin!r})" if check.stdin else "")
            outcome = run(["sh", "-c", check.run], stdin=check.stdin, timeout=COMMAND_SECONDS)
            if outcome.ended_by != "exit":
                return passed, [*failures, f"{label}\nIt {outcome.breach}. No later check was run."]
            crash = f"Exit code {outcome.exit_code}. {_clip(outcome.output)}".strip()
            fault = mismatch(check, outcome.stdout) if outcome.ok else crash
        if fault:
            failures.append(f"{label}\n{fault}")
        else:
            passed += 1
    return passed, failures


def _request_fault(check: HiddenCheck, server: Server, port: int | None) -> str | None:
    method, path = check.request.split()
    headers = {} if check.send is None else {"Content-Type": "application/json"}
    response = server.request(method, path, check.send, headers, port=port)
    statuses = check.status if isinstance(check.status, list) else [check.status]
    if response.error:
        return f"No answer: {response.error}. {_clip(server.output)}".strip()
    if response.status not in statuses:
        return f"Expected status {' or '.join(map(str, statuses))}, got {response.status}: {_clip(response.body)}"
    return mismatch(check, response.body)


def mismatch(check: HiddenCheck, text: str) -> str | None:
    """How an output or a body differs from what the check wants, if it does."""
    if check.output is not None and _lines(text) != _lines(check.output):
        return f"Expected {check.output!r}, got {_clip(text)!r}"
    if absent := [part for part in check.contains if part not in text]:
        return f"Expected to find {absent[0]!r} in {_clip(text)!r}"
    if check.json_ is not None:
        try:
            actual = json.loads(text)
        except (ValueError, RecursionError):
            actual = None
        if not _holds(actual, check.json_):
            return f"Expected JSON with {json.dumps(check.json_, ensure_ascii=False)}, got {_clip(text)!r}"
    return None


def _holds(actual: object, expected: object) -> bool:
    """An object may have further fields; all else is equal."""
    if isinstance(expected, dict):
        return isinstance(actual, dict) and all(_holds(actual.get(key), value) for key, value in expected.items())
    if isinstance(expected, list):
        return isinstance(actual, list) and len(actual) == len(expected) and all(map(_holds, actual, expected))
    return actual == expected and isinstance(actual, bool) == isinstance(expected, bool)


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.strip().splitlines()]


def _clip(text: str) -> str:
    """Both ends, since Python gives the cause last and Node first. The cuts fall between words, never in a path."""
    text = text.strip()
    if len(text) <= 700:
        return text
    head, tail = re.sub(r"\S*/\S*$", "", text[:350]), re.sub(r"^\S*/\S*", "", text[-350:])
    return f"{head} […] {tail}"
