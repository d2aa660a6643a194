"""An old test's number changes, and the tester is outvoted, only where two edits agree."""

import pytest
from codeteam.search.checking import count_votes
from codeteam.search.expected_values import count_versions

from codeteam.report import Problem, Report
from codeteam.store.journal import Called, Checked, Wrote

PROBLEM = Problem(check="tests", message="test_fees.py:9: 160 != 100")
FAILS = Checked(report=Report(problems=[PROBLEM]), seconds=0, toolchain_seconds=0)
PASSES = Checked(report=Report(), seconds=0, toolchain_seconds=0)


def edit(reply, path="fees.py"):
    call = Called(role="coder", model="m", subject=path, messages=[], reply=reply, done_reason="stop")
    return call, Wrote(path=path, lines=1)


@pytest.mark.parametrize(
    ("events", "versions"),
    [
        ([*edit("80 * days"), FAILS, FAILS], 1),
        ([FAILS, *edit("80 * days"), FAILS], 1),
        ([*edit("80 * days"), FAILS, *edit("assert fee", "test_fees.py"), FAILS], 1),
        ([*edit("80 * days"), FAILS, *edit("50 * days"), PASSES, *edit("80*days"), FAILS], 1),
        ([*edit("80 * days"), FAILS, *edit("days * 80"), FAILS], 2),
    ],
    ids=["checked twice", "before the change", "only a test edited", "given twice", "two edits"],
)
def test_versions_are_different_edits(events, versions):
    assert count_versions(events, PROBLEM) == versions


def test_an_edit_votes_once_however_often_it_is_checked():
    checked = Checked(report=Report(behaviour="same"), seconds=0, toolchain_seconds=0)
    first = [*edit("80 * days"), checked, checked]
    assert count_votes(first, "same") == 1
    assert count_votes([*first, *edit("assert fee", "test_fees.py")], "same") == 1
    assert count_votes([*first, *edit("days * 80")], "same") == 2
    assert count_votes([*first, *edit("50 * days")], "other") == 1
