import pytest

from codeteam.report import Dispute
from codeteam.scenario import Action
from codeteam.team.reviewer import Forecast, settle


@pytest.mark.parametrize(
    ("forecast", "ruling"),
    [
        ('{"port": "Vigo", "tides": 2}', "upheld"),
        ('{\n "tides": 1\n}', "overruled"),
        ('{"tides": 3}', "undecided"),
        ("two tides", "undecided"),
    ],
)
def test_a_forecast_that_matches_one_side_needs_no_second_opinion(forecast, ruling):
    answers = {"expected": '{"tides": 2}', "given": '{"tides": 1}', "as_given": Action(request="GET /")}
    dispute = Dispute(scenario="a", step=0, quote="It counts.", before=[], sent="GET /", **answers)
    assert settle(None, dispute, lambda it: forecast if isinstance(it, Forecast) else "undecided") == ruling
