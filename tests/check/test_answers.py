import pytest

from codeteam.check.answers import find_value, mismatch
from codeteam.sandbox import Outcome, Response
from codeteam.scenario import Action


@pytest.mark.parametrize(
    ("wanted", "text", "accepted"),
    [
        ({"output": "a\nb"}, "a \r\nb\n\n", True),
        ({"output": "4"}, "The answer is 4", False),
        ({"output": ""}, "noise", False),
        ({"contains": ["a", "b"]}, "a", False),
        ({"contains": ["Lucía", "a/b"]}, r'["Luc\u00eda", "a\/b"]', True),
        ({"lacks": ["a", "b"]}, "c", True),
        ({"lacks": ["a", "b"]}, "cb", False),
        ({"lacks": ["Lucía"]}, r'["Luc\u00eda"]', False),
        ({"in_order": ["b", "a"]}, "b, c, a", True),
        ({"in_order": ["b", "a"]}, "a, b", False),
        ({"in_order": ["b", "a"]}, "b", False),
        ({"json": {"id": 1}}, '{"name": "x", "id": 1.0}', True),
        ({"json": {"id": 1}}, '{"id": "1"}', False),
        ({"json": {"ok": True}}, '{"ok": 1}', False),
        ({"json": []}, "[1]", False),
        ({"json": []}, "not JSON", False),
        ({"holds": [{"a": 2}, {"a": 1}]}, '{"data": [{"a": 1, "b": 0}, {"a": 2}]}', True),
        ({"holds": [{"a": 1}, {"a": 3}]}, '[{"a": 1}, {"a": 2}]', False),
        ({"holds": [{"a": 1, "b": 2}]}, '[{"a": 1}, {"b": 2}]', False),
        ({"holds": [{"a": 1}]}, "a: 1", False),
        ({"keys": ["id", "done"]}, '{"task": {"id": 0, "done": false}}', True),
        ({"keys": ["id"]}, '{"id": null}', False),
        ({"keys": ["id"]}, '["id"]', False),
        ({"keep": {"first": "id"}}, '{"id": 1}', True),
        ({"keep": {"first": "id"}}, '{"first": 1}', False),
    ],
)
def test_text(wanted, text, accepted):
    assert (mismatch(Action(run="x", **wanted), text) is None) == accepted


def test_order_does_not_depend_on_escapes():
    text = r'["\u00c1lvaro", "Bea"]'
    assert mismatch(Action(run="x", in_order=["Álvaro", "Bea"]), text) is None
    assert mismatch(Action(run="x", in_order=["Bea", "Álvaro"]), text)


@pytest.mark.parametrize(("wanted", "accepted"), [(0, [0]), (2, [2]), ("nonzero", [1, 2]), ("any", [0, 1, 2])])
def test_exit_code(wanted, accepted):
    action = Action(run="x", exit_code=wanted)
    assert [code for code in range(3) if not mismatch(action, "", Outcome(code, "", "", "exit", 0))] == accepted
    assert "did not finish" in mismatch(action, "", Outcome(137, "", "", "timeout", 0))


def test_status_and_headers():
    action = Action(request="GET /", status=[301, 302], answer_headers={"Location": "/new"})
    assert mismatch(action, "", response=Response(302, headers={"location": "/new?a=1"})) is None
    assert "301 or 302, got 200" in mismatch(action, "", response=Response(200, headers={"location": "/new"}))
    assert "header Location, got '/old'" in mismatch(action, "", response=Response(301, headers={"location": "/old"}))
    assert "header Location, got ''" in mismatch(action, "", response=Response(301))


def test_the_outermost_value_is_found():
    assert find_value({"owner": {"pet": {"id": 3}}, "book": {"id": 1}}, "id") == 1
