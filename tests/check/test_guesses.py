"""What a model only guessed about a server that we did not write never fails it."""

import pytest

from codeteam.scenario import Proposal, Scenario
from tests.check.helpers import check, spec_of

SERVER = """
    import os
    from http.server import BaseHTTPRequestHandler, HTTPServer

    ANSWERS = {"GET /tides": 200, "POST /tides": 200, "PUT /tides": 400}


    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(ANSWERS.get(f"{self.command} {self.path}", 404))
            self.end_headers()

        do_POST = do_PUT = do_DELETE = do_GET


    HTTPServer(("127.0.0.1", int(os.environ.get("PORT", 8000))), Handler).serve_forever()
"""


def checked(folder, sentence, step, routes=(), rulings=()):
    interface = [{"name": name} for name in ("GET /tides", *routes)]
    spec = spec_of(f"A server in server.py. {sentence}", kind="api", set_up=[1], interface=interface)
    scenario = Scenario(name="sentence 2", quote=sentence, checks=[step])
    proposal = Proposal(scenario=scenario, rulings=dict(enumerate(rulings)))
    return check(folder, {"server.py": SERVER}, spec.model_copy(update={"proposals": (proposal,)}))


@pytest.mark.parametrize(
    ("sentence", "route", "status"),
    [
        ("GET /tides answers 200.", "DELETE /tides", "verified"),
        ("GET /tides answers 200, like DELETE /tides.", "DELETE /tides", "failed"),
        ("GET /tides answers 200, like a post to /moons.", "POST /moons", "failed"),
        ("GET /tides answers.", "POST /tides", "unverified"),
    ],
    ids=["made up", "written", "only its path is written", "no stated status"],
)
def test_a_route_must_exist_only_if_the_description_gives_it(tmp_path, sentence, route, status):
    assert checked(tmp_path, sentence, {"request": "GET /tides"}, [route]).status == status


@pytest.mark.parametrize(
    ("method", "rulings", "status"),
    [
        ("POST", ["upheld"], "failed"),
        ("PUT", ["upheld"], "unverified"),
        ("POST", ["upheld", "undecided"], "unverified"),
    ],
    ids=["stated", "the request is refused", "the reviewer has wavered"],
)
def test_a_lost_dispute_fails_a_server_only_beyond_doubt(tmp_path, method, rulings, status):
    step = {"request": f"{method} /tides", "status": 201}
    assert checked(tmp_path, f"{method} /tides answers 201.", step, rulings=rulings).status == status


@pytest.mark.parametrize(("sentence", "disputes"), [("It gives a tide.", 0), ("It gives the tide of Vigo.", 1)])
def test_no_dispute_is_raised_over_a_record_that_nothing_has_named(tmp_path, sentence, disputes):
    interface = [{"name": "POST /tides", "does": "create"}, {"name": "GET /tides/{port}"}]
    spec = spec_of(f"A server in server.py. {sentence}", kind="api", set_up=[1], interface=interface)
    scenario = Scenario(name="sentence 2", quote=sentence, checks=[{"request": "GET /tides/Vigo", "status": 200}])
    report = check(
        tmp_path, {"server.py": SERVER}, spec.model_copy(update={"proposals": (Proposal(scenario=scenario),)})
    )
    assert (report.status, len(report.disputes)) == ("unverified", disputes)
