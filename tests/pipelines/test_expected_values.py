"""An old test's number changes only where two different edits agree on it."""

import pytest

from codeteam.report import Problem, Report
from codeteam.search.expected_values import count_versions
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
