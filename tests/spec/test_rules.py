"""Rules as people word them. What is not read must stay unread, for a unit to carry out."""

import random

import pytest

from codeteam.spec.api_scenarios import api_scenarios
from codeteam.spec.application import Field
from codeteam.spec.clauses import Clause
from codeteam.spec.rules import read_rules
from codeteam.stacks.skeleton import build_skeleton
from tests.applications.samples import LAMPS, LAMPS_FORMS, NURSERY, NURSERY_FORMS, STACKS, spec_of


def read(sentence):
    fields = [Field(name=name, example="small") for name in ("title", "email", "size", "nombre")]
    fields += [Field(name=name, kind="number", example=1) for name in ("price", "rating", "edad")]
    read_rules(Clause(sentence), fields)
    found = {f"{field.name} {kind}": rule.value for field in fields for kind, rule in field.rules.items()}
    return found | {f"{field.name} default": field.default for field in fields if field.default is not None}


@pytest.mark.parametrize(
    ("sentence", "rules"),
    [
        ("title and email are required.", {"title required": None, "email required": None}),
        ("A missing title gives 400.", {"title required": None}),
        ("No title means 400.", {"title required": None}),
        ("If rating is left out, it is 3.", {"rating default": 3}),
        ("It has a rating (3 when omitted).", {"rating default": 3}),
        ("La edad es 18 cuando se omite.", {"edad default": 18}),
        ("It has a rating (from 1 through 5) and a title.", {"rating minimum": 1, "rating maximum": 5}),
        ("It has a rating (up to the price, default 0).", {"rating default": 0}),
        ("Si falta la edad, no es un entero o es negativa, 400.", {"edad required": None, "edad minimum": 0}),
        ("It takes a title of up to 80 characters.", {"title longest": 80}),
        ("The title cannot be empty.", {"title required": None}),
        ("It has a title (required), an email and a size.", {"title required": None}),
        ("Si falta el nombre, 400.", {"nombre required": None}),
        ("If the title is missing or the price is negative, answer 400.", {"title required": None, "price minimum": 0}),
        ("The price cannot be negative.", {"price minimum": 0}),
        ("A negative price is a 400.", {"price minimum": 0}),
        ("The price must be positive.", {"price above": 0}),
        ("price is a non-negative number.", {"price minimum": 0}),
        ("If the price is not greater than zero, 400.", {"price above": 0}),
        ("A price of 0 or less is a 400.", {"price above": 0}),
        ("Reject a price over 500 with 400.", {"price maximum": 500}),
        ("The price must not exceed 500, otherwise 400.", {"price maximum": 500}),
        ("The price is at least 1 (400 otherwise).", {"price minimum": 1}),
        ("rating (1-5)", {"rating minimum": 1, "rating maximum": 5}),
        ("La edad debe ser mayor o igual que 18.", {"edad minimum": 18}),
        ("La edad no puede ser negativa.", {"edad minimum": 0}),
        ("A title longer than 200 characters is a 400.", {"title longest": 200}),
        ("The title has 3 to 20 characters.", {"title shortest": 3, "title longest": 20}),
        ("size is one of small, medium or large.", {"size choices": ["small", "medium", "large"]}),
        ("size (small, medium, large)", {"size choices": ["small", "medium", "large"]}),
        ("size is `s` or `m`, and defaults to `m`.", {"size choices": ["s", "m"], "size default": "m"}),
        ("Emails must be unique.", {"email unique": None}),
        ("Un nombre repetido da 409.", {"nombre unique": None}),
        ("The email must contain an @.", {"email format": "email"}),
        ("It has a unique id and a title.", {}),
        ("No two may have the same title and the same size.", {}),
        ("Orders with a price over 100 ship for free.", {}),
        ("If the price is over 100, it gets a discount of 5.", {}),
        ("The list of titles starts empty.", {}),
        ("The title is trimmed or shortened.", {}),
    ],
)
def test_a_sentence(sentence, rules):
    assert read(sentence) == rules


def test_each_rule_is_tried_on_both_sides():
    application = spec_of(NURSERY + STACKS["flask"], NURSERY_FORMS).application
    scenarios = {scenario.name: scenario for scenario in api_scenarios(application)}
    stock = scenarios["POST /plants checks stock: minimum"]
    assert [(step.send["stock"], step.status) for step in stock.checks] == [(20, 201), (-1, 400), (0, 201)]
    assert "cannot be negative" in stock.quote
    assert [step.status for step in scenarios["POST /plants checks sku: unique"].checks] == [201, 409]
    assert any(step.restart for step in scenarios["POST /plants outlasts a restart"].checks)


def test_a_field_that_the_description_lacks_is_dropped():
    application = spec_of(NURSERY + STACKS["flask"], NURSERY_FORMS).application
    assert not application.record("plants").field("colour")


@pytest.mark.parametrize("answer", [{}, {"sent": []}, {"sent": {"room": None}}, {"sent": {"colour": "red"}}])
def test_an_answer_of_no_use_gives_no_application(answer):
    assert spec_of(LAMPS, {"POST /lamps": answer}).application is None


@pytest.mark.parametrize("seed", range(40))
def test_no_wording_and_no_answer_breaks_the_reading(seed):
    chance = random.Random(seed)
    words = (NURSERY + LAMPS).split(" ")
    for _ in range(25):
        words[chance.randrange(len(words))] = chance.choice(words)
    values = [None, "", "x", 0, -2.5, True, [], [{}], {}, "2031-01-01"]
    forms = {
        subject: {
            part: {key: chance.choice([it, it, chance.choice(values)]) for key, it in example.items()}
            for part, example in form.items()
        }
        for subject, form in (NURSERY_FORMS | LAMPS_FORMS).items()
    }
    spec = spec_of(" ".join(words).replace("Flask", "") + STACKS[chance.choice(["express", "go"])], forms)
    scenarios = list(api_scenarios(spec.application)) if spec.application else []
    assert all(scenario.checks for scenario in scenarios)
    assert (skeleton := build_skeleton(spec)) is None or all(skeleton.files.values())


def test_a_listed_reference_is_not_forgotten_and_not_lent():
    description = """An Express API. A rack has a label. A jar has a label, a colour and the rackId of its place.
    POST /racks, GET /racks, POST /jars, GET /jars"""
    forms = {"POST /racks": {"sent": {"label": "a", "colour": "red"}}, "POST /jars": {"sent": {"label": "b"}}}
    racks, jars = spec_of(description, forms).application.records
    assert [field.name for field in racks.fields] == ["label"]
    assert jars.field("rackId").refers == "racks"
