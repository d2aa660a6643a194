from textwrap import dedent

import pytest

from codeteam.spec import Spec
from tests.check.helpers import checker_for


@pytest.fixture(scope="session")
def checker_told():
    """Gives a description to one shared Checker, which keeps what it has installed."""
    with checker_for() as checker:

        def told(description=""):
            checker.spec = Spec.parse(dedent(description))
            return checker

        yield told
