"""Sound projects, as people and small models write them. None may raise an alarm, or be touched by a mend."""

import pytest

from tests.check.helpers import SOUND, assert_blames, workspace_with

pytestmark = pytest.mark.xdist_group("python")


@pytest.mark.parametrize("name", SOUND)
def test_no_false_alarm(checker_told, tmp_path, name):
    project = SOUND[name]
    checker = checker_told(project.get("description", ""), **project.get("reading", {}))
    workspace = workspace_with(tmp_path, project["files"])
    assert checker.mend(workspace) == []
    report = checker.check(workspace)
    assert report.status == project.get("status", "verified"), report.problems
    assert [problem.check for problem in report.problems] == project.get("warnings", []), report.problems
    assert project.get("commands", {}).items() <= report.commands.items()


def test_the_same_library_fails_where_a_program_was_asked_for(checker_told, tmp_path):
    files = SOUND["a library, one module of which shows itself off"]["files"]
    checker = checker_told(
        "A program in two files, strings.py and sums.py. Include tests.",
        kind="command",
        files=["strings.py", "sums.py"],
    )
    assert_blames(checker.check(workspace_with(tmp_path, files)), "strings.py", "sums.py is never used")


def test_a_500_passes_where_the_tester_has_read_it_as_the_routes_answer(checker_told, tmp_path):
    project = SOUND["Express with a route that fails on purpose"]
    for status, errors in ((500, 0), (200, 1)):
        checker = checker_told(project["description"], kind="api", interface=[{"name": "GET /error", "status": status}])
        assert len(checker.check(workspace_with(tmp_path, project["files"])).errors) == errors
