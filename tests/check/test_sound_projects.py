"""Sound projects, as people and small models write them. None may raise an alarm, or be touched by a mend."""

import pytest

from tests.check.helpers import SOUND, assert_blames, assert_verified, workspace_with

pytestmark = pytest.mark.xdist_group("python")


@pytest.mark.parametrize("name", SOUND)
def test_no_false_alarm(checker_told, tmp_path, name):
    project = SOUND[name]
    checker, workspace = checker_told(project.get("description", "")), workspace_with(tmp_path, project["files"])
    assert checker.mend(workspace) == []
    report = checker.check(workspace)
    assert_verified(report)
    assert [problem.check for problem in report.problems] == project.get("warnings", []), report.problems
    assert project.get("commands", {}).items() <= report.commands.items()


def test_the_same_library_fails_where_a_program_was_asked_for(checker_told, tmp_path):
    files = SOUND["a library, one module of which shows itself off"]["files"]
    checker = checker_told("A program in two files, strings.py and sums.py. Include tests.")
    assert_blames(checker.check(workspace_with(tmp_path, files)), "strings.py", "sums.py is never used")
