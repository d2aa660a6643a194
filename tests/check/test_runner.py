from contextlib import contextmanager

import pytest
from pydantic import ValidationError

from codeteam.check.runner import NotStarted, Runner
from codeteam.sandbox import Outcome, Response
from codeteam.scenario import Action


class Echo:
    """A server that answers with what it is sent. test_cases.py of the benchmark has real ones."""

    output = ""

    def __init__(self):
        self.events = []
        self.listens = True

    @contextmanager
    def serve(self, command):
        self.events.append(f"start {command}")
        yield self
        self.events.append("stop")

    def wait_for_port(self, seconds):
        return 8000 if self.listens else None

    def ports(self):
        return [8000]

    def request(self, method, path, body, headers, timeout):
        self.events.append((path, body, headers))
        return Response(200, body if isinstance(body, str) else "")


@pytest.fixture
def server():
    return Echo()


@pytest.fixture
def runner(server):
    def execute(argv, stdin, seconds):
        return Outcome(int(argv[-1]), "out", "err", "exit", 0, output="out err")

    with Runner(execute, server.serve) as runner:
        yield runner


def faults(runner, *steps):
    return [exchange.fault for exchange in runner.play([Action(**step) for step in steps])]


def test_a_restart_stops_the_server_first_and_keeps_values(runner, server):
    runner.start("serve")
    keep = {"request": "POST /", "send": '{"id": 7}', "keep": {"book": "id"}}
    assert faults(runner, keep, {"restart": True}, {"request": "GET /{{book}}"}) == [None] * 3
    assert server.events[2:] == ["stop", "start serve", ("/7", None, {})]


def test_a_server_that_does_not_come_back_is_reported(runner, server):
    runner.start("serve")
    server.listens = False
    with pytest.raises(NotStarted):
        runner.perform(Action(restart=True))


def test_a_restart_with_no_server_starts_none(runner, server):
    assert faults(runner, {"restart": True}) == [None]
    assert server.events == []


def test_headers_are_sent_and_may_replace_the_content_type(runner, server):
    runner.start("serve")
    faults(
        runner,
        {"request": "POST /", "send": {}, "headers": {"X-Key": "k"}},
        {"request": "POST /", "send": "a,b", "headers": {"Content-Type": "text/csv"}},
    )
    assert [headers for _, _, headers in server.events[1:]] == [
        {"Content-Type": "application/json", "X-Key": "k"},
        {"Content-Type": "text/csv"},
    ]


def test_kept_values_fill_what_is_sent_and_what_is_expected(runner, server):
    runner.start("serve")
    assert (
        faults(
            runner,
            {
                "request": "POST /",
                "send": '{"user": {"id": 7}, "jwt": "a.b-c"}',
                "keep": {"user": "id", "token": "jwt"},
            },
            {
                "request": "PUT /{{user}}",
                "send": {"to": ["{{user}}"]},
                "headers": {"Key": "Bearer {{token}}"},
            },
            {"request": "POST /", "send": '{"owner": 7}', "json": {"owner": "{{user}}"}},
        )
        == [None] * 3
    )
    assert server.events[2] == (
        "/7",
        {"to": [7]},
        {"Content-Type": "application/json", "Key": "Bearer a.b-c"},
    )


def test_a_name_that_was_never_kept_is_sent_as_it_is(runner, server):
    runner.start("serve")
    keep = {"request": "POST /", "send": '{"id": 7}', "keep": {"user": "id"}}
    faults(runner, keep, {"request": "POST /", "send": "Dear {{name}}"})
    assert server.events[2][1] == "Dear {{name}}"


def test_a_kept_number_may_stand_alone_where_text_is_needed(runner, server):
    runner.start("serve")
    assert (
        faults(
            runner,
            {"request": "POST /", "send": '{"id": 7}', "keep": {"user": "id"}},
            {"request": "POST /", "send": "7", "headers": {"X-User": "{{user}}"}, "contains": ["{{user}}"]},
        )
        == [None] * 2
    )
    assert server.events[2][2]["X-User"] == "7"


def test_a_kept_value_cannot_end_a_path_or_steer_a_shell(runner, server):
    runner.start("serve")
    faults(
        runner, {"request": "POST /", "send": '{"id": "a b;$(c)?"}', "keep": {"id": "id"}}, {"request": "GET /{{id}}"}
    )
    assert server.events[2][0] == "/a_b___c__"


def test_only_a_command_that_is_meant_to_fail_may_answer_on_stderr(runner):
    assert faults(runner, {"run": "1", "exit_code": 1, "contains": ["out", "err"]}) == [None]
    assert faults(runner, {"run": "0", "contains": ["err"]}) == ["Expected to find 'err' in 'out'"]


@pytest.mark.parametrize("step", [{}, {"run": "x", "restart": True}, {"run": "x", "request": "GET /"}])
def test_a_step_is_of_one_kind(step):
    with pytest.raises(ValidationError, match="either"):
        Action(**step)
