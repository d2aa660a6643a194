"""What belongs to which route or subcommand, where the tester's examples and the sentences leave it open."""

import pytest

from codeteam.spec import Spec
from codeteam.spec.api_scenarios import api_scenarios
from codeteam.spec.form import Call, Choice
from codeteam.spec.reading import questions, read_application

KILNS = """\
A Flask API, in app.py and kilns.py.

POST /kilns takes a name, and gives 201 with id, name, state "cold" and loads, which is 0 at first.
GET /kilns lists them.

POST /kilns/<id>/load with pots puts them in. POST /kilns/<id>/vent, no body, makes it cold. Both answer 200.

Loading a hot kiln is a 409. More than 30 at once never fit, so that is a 413. An unknown id is a 404 "no such kiln".
"""
TOO_MANY = "More than 30 at once never fit, so that is a 413."
ANSWERS = {
    "POST /kilns": {"sent": {"name": "Big", "state": "cold", "pots": 3}, "answer": {"loads": 0, "status": 201}},
    "POST /kilns/{id}/load": {"sent": {"pots": 3, "glaze": "blue"}},
    TOO_MANY: {"routes": ["POST /kilns/{id}/load"]},
}


def test_the_tester_is_asked_only_what_the_words_leave_open():
    asked = questions(Spec.parse(KILNS))
    assert [(type(it), it.subject) for it in asked[1:]] == [(Call, "POST /kilns/{id}/load"), (Choice, TOO_MANY)]
    assert "name" not in asked[1].words


def test_a_rule_that_stands_apart_reaches_its_action():
    application = read_application(Spec.parse(KILNS), ANSWERS)
    create, listing, load, vent = application.operations
    assert all(words in load.quote for words in ("Loading a hot", TOO_MANY, "Both answer"))
    assert "Both answer" in vent.quote and "409" not in vent.quote
    assert not create.unread and not listing.order
    assert [field.name for field in load.inputs] == ["pots"]
    assert application.error_messages == {404: "no such kiln"}


def test_an_action_whose_effect_is_unread_must_change_something():
    scenarios = {it.name: it for it in api_scenarios(read_application(Spec.parse(KILNS), ANSWERS))}
    scenario = scenarios["POST /kilns/{id}/load does its work"]
    assert scenario.shows == "guess" and scenario.checks[-1].unlike


def test_the_testers_slips_are_no_fields():
    fields = read_application(Spec.parse(KILNS + "It gives the status."), ANSWERS).records[0].fields
    assert {it.name: it.default for it in fields} == {"name": None, "state": "cold", "loads": 0}
    assert [it.name for it in fields if it.editable] == ["name"]


def test_a_field_that_was_guessed_is_demanded_by_no_probe():
    spec = Spec.parse("A Flask API. POST /kilns takes a name, 201. GET /kilns lists.\n\nIt generates a code.")
    answers = {"POST /kilns": {"sent": {"name": "Big"}, "answer": {"code": "K1"}}}
    application = read_application(spec, answers, is_foreign=True)
    demanding = [it for it in api_scenarios(application) if any(step.keys for step in it.checks)]
    assert [it.shows for it in demanding] == ["guess"]


@pytest.mark.parametrize(("word", "has_skeleton"), [("Nunca se cobra de más.", True), ("Use cobra.", False)])
def test_a_library_that_is_also_a_word(word, has_skeleton):
    assert bool(read_application(Spec.parse(f"{KILNS} {word}"), ANSWERS).framework) == has_skeleton


def test_a_subcommand_has_the_arguments_that_the_description_shows():
    text = (
        "A Python helper, in jars.py and shelf.py, that keeps its data in jars.json. It has two commands:\n"
        "- fill NAME adds a jar. Its --size is 1 to 9, and 2 if I don't say.\n- count prints how many there are."
    )
    answers = {
        "the program": {"options": {"size": 4}},
        "a stored item": {"record": {"jars": ["plum", "fig"]}},
        "fill": {"uses": ["fill plum --size 4"]},
        "count": {"uses": ["count plum"]},
    }
    fill, count = read_application(Spec.parse(text), answers).operations
    assert [(it.name, it.default) for it in fill.inputs] == [("name", None), ("size", 2)]
    assert count.inputs == []
