"""Runs a case's hidden checks on one state of a project, in the sandbox."""

import re
import tempfile
from pathlib import Path

from codeteam.check.answers import clip
from codeteam.check.runner import NotStarted, Runner
from codeteam.sandbox import Policy
from codeteam.store.workspace import Snapshot, Workspace

from .case import Case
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
            raise HarnessError(f"The package registry could not be reached: {clip(install.output)}")
        failures.insert(0, f"Its packages did not install: {clip(install.output)}")
    failures = [scrub(failure.replace(f"{project.root}/", ""), base) for failure in failures]
    return Verdict(passed=passed, total=len(case.checks), failures=failures)


def _run_checks(case: Case, root: Path, policy: Policy, rig: Rig) -> tuple[int, list[str]]:
    runner = Runner(
        lambda argv, stdin, seconds: rig.sandbox.run(argv, policy, cwd=root, stdin=stdin, timeout=seconds),
        lambda command: rig.sandbox.serve(["sh", "-c", command], policy, cwd=root),
        start_seconds=START_SECONDS,
        port=case.port,
        browser=rig.browser(case),
    )
    passed = 0
    failures: list[str] = []
    with runner:
        try:
            if case.serve and (server := runner.start(case.serve)).port != case.port and case.port:
                return 0, [f"$ {case.serve}\nIt listens on port {server.port}, not on {case.port}."]
            for exchange in runner.play(case.checks, COMMAND_SECONDS):
                if not (fault := exchange.fault):
                    passed += 1
                elif exchange.outcome and exchange.outcome.ended_by != "exit":
                    return passed, [*failures, f"{exchange.sent}\n{fault} No later check was run."]
                else:
                    is_silent = runner.server and exchange.response and exchange.response.error
                    logged = clip(runner.server.output) if runner.server and is_silent else ""
                    failures.append(f"{exchange.action.request or exchange.sent}\n{fault} {logged}".strip())
        except NotStarted as unstarted:
            output = unstarted.server.output
            # Only bubblewrap gives the project a loopback of its own.
            if rig.sandbox.backend != "bubblewrap" and "address already in use" in output.lower():
                raise HarnessError(f"Another program holds the port that `{case.serve}` needs.") from None
            failures.append(f"$ {case.serve}\nIt never listened on a port. {clip(output)}".strip())
    return passed, failures
