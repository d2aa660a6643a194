"""What a description must not be taken to ask for."""

import pytest

from codeteam.check.field_names import in_projects_names
from codeteam.spec import Spec
from codeteam.spec.reading import read_application
from codeteam.spec.requirements import is_about_set_up, is_only_routes
from codeteam.spec.scenarios import scenarios_of

NOTES = "A Flask API. POST /notes adds a note with a text. GET /notes lists them. DELETE /notes/{id} removes one.\n\n"
KEY = "The key is in the variable API_KEY. "


def application(more):
    return read_application(Spec.parse(NOTES + more), {"POST /notes": {"sent": {"text": "hi"}}}, is_foreign=True)


@pytest.mark.parametrize(
    ("sentence", "lasts"),
    [
        ("They are lost on restart.", False),
        ("The data doesn't have to survive a restart.", False),
        ("Use an in-memory SQLite database.", False),
        ("Se pierden al reiniciar.", False),
        ("I don't want to lose them when I reboot.", True),
        ("They must not be lost on restart.", True),
    ],
)
def test_whether_data_must_last(sentence, lasts):
    assert (application(sentence).storage != "memory") == lasts


@pytest.mark.parametrize(
    ("sentence", "methods"),
    [
        ("Every route needs it as a Bearer token, else 401.", ["DELETE", "GET", "POST"]),
        ("Every write needs it as a Bearer token, else 401.", ["DELETE", "POST"]),
        ("All POST requests need it as a Bearer token, else 401.", ["POST"]),
        ("A wrong Bearer token is a 401.", ["DELETE", "POST"]),
    ],
)
def test_which_routes_are_guarded(sentence, methods):
    assert [name.split()[0] for name in application(KEY + sentence).access.guarded] == methods


def test_the_testers_envelope_is_no_field():
    forms = {"POST /notes": {"sent": {"text": "hi"}, "answer": {"status": "success"}}}
    read = read_application(Spec.parse(f"{NOTES}An unknown id has the status 404."), forms)
    assert [field.name for field in read.records[0].fields] == ["text"]


def test_a_fields_name_is_the_projects_unless_the_description_spells_it():
    prose = "A server. POST /trips takes a `city`, a start hour and the name of the person. GET /trips lists them."
    forms = {"POST /trips": {"sent": {"city": "Lugo", "start_hour": 9, "name": "Ada"}}}
    read = read_application(Spec.parse(prose), forms, is_foreign=True)
    renamed = in_projects_names(read, prose, ['body["start"], body["person"]'])
    assert [field.name for field in renamed.records[0].fields] == ["city", "start", "person"]


def test_which_credential_is_sent():
    access = application(KEY + 'All need the X-API-Key header, else 401 {"error": "no"}.').access
    assert (access.header, access.scheme) == ("X-API-Key", "") and access.key != "error"
    access = application(KEY + "Send the key as Authorization: Token <key>, with an X-Request-Id.").access
    assert (access.header, access.scheme) == ("Authorization", "Token ")


@pytest.mark.parametrize(
    "prose", ["Files: todo.py, store.py", "Python 3.12, no dependencies", "```\ntodo/\n  a.py\n```"]
)
def test_prose_after_a_command_is_not_its_output(prose):
    assert Spec.parse(f"$ python todo.py clear\n\n{prose}").examples[0].output == ""


@pytest.mark.parametrize(
    "text",
    ["100% python with no packages.", "> python 3.12 or newer", "Adds.\n\n## Out of scope\n\n$ python a.py --sub 1\n0"],
)
def test_what_is_no_example(text):
    assert Spec.parse(text).examples == ()


@pytest.mark.parametrize(
    "text", ["GET /a. Links are prefixed with /s.", "## Future value\n\nGET /a", "A token is not needed for GET /a."]
)
def test_a_route_stays_where_it_is(text):
    assert list(map(str, Spec.parse(text).endpoints)) == ["GET /a"]


def test_a_command_that_is_meant_to_fail_may():
    (scenario,) = scenarios_of(Spec.parse("An unknown command, such as `python a.py frob 1`, is refused."))
    assert [(step.exit_code, step.lacks) for step in scenario.checks] == [("any", [])]


def test_behaviour_is_not_passed_off_as_set_up():
    spec = Spec.parse(
        "A Python tool that adds, rounds to two decimals and rejects negatives. Put the code in store.py. "
        "store.py encrypts the history with AES. Add tests. It lists the latest entries first."
    )
    assert [is_about_set_up(it, spec, it is spec.clauses[0]) for it in spec.clauses] == [
        False,
        True,
        False,
        True,
        False,
    ]
    assert list(map(is_only_routes, Spec.parse("- GET /a\n- DELETE /a deletes it.").clauses)) == [True, False]


def test_a_wrapped_record_keeps_its_counter_and_counting_needs_no_body():
    spec = Spec.parse(NOTES + "POST /notes/{id}/like adds a like. The list shows each note's likes.")
    answers = {
        "POST /notes": {"sent": {"text": "hi"}, "answer": {"notes": [{"id": 1, "text": "hi", "likes": 0}]}},
        "POST /notes/{id}/like": {"sent": {"like": "yes"}},
    }
    read = read_application(spec, answers)
    assert read.records[0].field("likes").default == 0 and not read.operation("action", "notes").inputs


@pytest.mark.parametrize(("names", "required"), [(["text", "author"], 2), (["text", "author", "place"], 0)])
def test_both_means_the_fields_only_where_there_are_two(names, required):
    spec = Spec.parse(f"{NOTES}A note has {' and '.join(names)}. Both are required, or the answer is a 400.")
    (record,) = read_application(spec, {"POST /notes": {"sent": dict.fromkeys(names, "hi")}}).records
    assert sum("required" in field.rules for field in record.fields) == required


@pytest.mark.parametrize(
    "sentence",
    ['The text is short, and if omitted it is "hi".', 'El text es corto, y si no se indica es "hi".'],
)
def test_a_default_after_a_conjunction(sentence):
    assert application(sentence).records[0].field("text").default == "hi"
