"""Sound projects, as people and small models write them. None may raise an alarm, or be touched by a mend."""

import pytest

from tests.check.helpers import SOUND, assert_verified, workspace_with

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
