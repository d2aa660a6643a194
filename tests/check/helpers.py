"""What the tests of every stack share."""

import shutil
import tomllib
from pathlib import Path
from textwrap import dedent

from codeteam.check import Checker
from codeteam.plan import Plan, PlannedFile
from codeteam.spec import Reading, Spec
from codeteam.store.workspace import Workspace
from codeteam.tools import Toolbox

PROJECTS = Path(__file__).parent / "projects"
SOUND = {name: it for file in sorted(PROJECTS.glob("*.toml")) for name, it in tomllib.loads(file.read_text()).items()}


def spec_of(description, **fields):
    """As a tester who said these `fields` has read it."""
    return Spec.parse(dedent(description)).with_reading(Reading(**fields))


def checker_for(description="", **options):
    """One Checker installs once, so share it between the cases of a module. Its `spec` may be replaced."""
    spec = description if isinstance(description, Spec) else Spec.parse(dedent(description))
    return Checker(spec, Toolbox(lambda question: True), **options)


def workspace_with(folder, files, base=None):
    """`files` maps paths to texts, which are dedented; None deletes. `base` is a folder to start from."""
    if base:
        shutil.copytree(PROJECTS / base, folder, dirs_exist_ok=True)
    workspace = Workspace(folder)
    for path, text in files.items():
        if text is None:
            workspace.delete(path)
        else:
            workspace.write(path, dedent(text).lstrip("\n"))
    return workspace


def plan_of(*paths):
    return Plan(files=[PlannedFile(path=path) for path in paths])


def check(folder, files, description="", plan=None):
    with checker_for(description) as checker:
        return checker.check(workspace_with(folder, files), plan)


def mend(folder, files, description="", plan=None, **options):
    """The texts after mending. A second pass must change nothing."""
    workspace = workspace_with(folder, files)
    with checker_for(description) as checker:
        checker.mend(workspace, plan, **options)
        assert checker.mend(workspace, plan, **options) == []
    return workspace.texts()


def assert_verified(report):
    assert report.status == "verified", [str(problem) for problem in report.problems]


def assert_runs(report):
    """It has no fault, though with no scenario nothing may check its answers."""
    assert report.was_run and [str(it) for it in report.problems if it.check != "answers"] == []


def assert_blames(report, file, *words):
    """The first error names this file and holds these words. Returns it."""
    assert report.errors, [str(problem) for problem in report.problems] or "no problem was found"
    problem = report.errors[0]
    assert problem.file == file and all(word in problem.message for word in words), list(map(str, report.errors))
    return problem
