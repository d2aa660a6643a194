"""Measures a finished run, in the same way for every contender."""

from collections import Counter
from pathlib import Path

from codeteam.check import Checker
from codeteam.report import Problem
from codeteam.settings import ROLES
from codeteam.spec import Spec, read_description
from codeteam.store.events import Called, Checked, Finished, Saved, Tried
from codeteam.store.journal import Journal
from codeteam.store.workspace import Workspace
from codeteam.team.prompting import count_tokens
from codeteam.tools import Toolbox

from .case import Case
from .hidden import judge
from .results import Manifest, Usage, Verdict
from .rig import Rig

_NOT_CODE = (".md", "acceptance.toml", ".gitignore", "lock.json", ".lock", "go.sum")
# By the name of the check that finds them.
_DEFECTS = {
    "placeholders": "stubs",
    "unused": "unwired modules",
    "imports": "import mismatches",
    "endpoints": "moved endpoints",
}


def diff_manifest(expected: list[str], delivered: list[str]) -> Manifest:
    return Manifest(
        expected=expected,
        missing=[path for path in expected if path not in delivered],
        extra=[path for path in delivered if path not in expected],
    )


def measure_usage(journal: Journal, seconds: float) -> Usage:
    calls = journal.all(Called)
    finished = journal.last(Finished)
    return Usage(
        seconds=round(seconds, 2),
        read_seconds=round(sum(call.read_seconds for call in calls), 2),
        write_seconds=round(sum(call.write_seconds for call in calls), 2),
        check_seconds=round(sum(it.toolchain_seconds for it in journal.events if isinstance(it, Checked | Tried)), 2),
        role_seconds={
            role: round(sum(call.read_seconds + call.write_seconds for call in calls if call.role == role), 2)
            for role in ROLES
        },
        calls=len(calls),
        prompt_tokens=sum(call.prompt_tokens for call in calls),
        output_tokens=sum(call.output_tokens for call in calls),
        peak_memory_mb=round(finished.peak_memory_mb) if finished else 0,
    )


def least_seconds(journal: Journal, project: Workspace) -> float:
    """For the model to write the delivered code once, at the pace at which it wrote in this run."""
    calls = journal.all(Called)
    written = sum(count_tokens(call.reply + call.thinking) for call in calls)
    code = sum(count_tokens(text) for path, text in project.texts().items() if not path.endswith(_NOT_CODE))
    return round(code * sum(call.write_seconds for call in calls) / written, 2) if written else 0


def judge_stages(case: Case, project: Workspace, journal: Journal, rig: Rig) -> dict[str, Verdict]:
    """A stage that the run never saved is what it delivered. Equal states are judged once."""
    if not case.checks:
        return {}
    delivered = project.snapshot(journal.store)
    states = {
        label: next((saved.files for saved in journal.all(Saved) if saved.label == label), delivered)
        for label in ("draft", "mended")
    } | {"final": delivered}
    verdicts: dict[str, Verdict] = {}
    for stage, files in states.items():
        same = next((verdict for earlier, verdict in verdicts.items() if states[earlier] == files), None)
        verdicts[stage] = same or judge(case, files, journal.store, rig)
    return verdicts


def find_problems(description: Path, project: Workspace, toolbox: Toolbox, no_sandbox: bool) -> list[Problem]:
    with Checker(Spec.parse(read_description(str(description))), toolbox, no_sandbox=no_sandbox) as checker:
        return checker.check(project).problems


def count_defects(problems: list[Problem]) -> dict[str, int]:
    # An endpoint that is where it belongs, and fails there, has not moved.
    found = (problem for problem in problems if problem.check != "endpoints" or "no such route" in problem.message)
    return dict(Counter(_DEFECTS[problem.check] for problem in found if problem.check in _DEFECTS))
