import random

import pytest

from codeteam.check.answers import mismatch
from codeteam.scenario import Action
from codeteam.spec import Spec
from codeteam.spec.page_words import promised_words, sentences_to_read
from codeteam.spec.reading import with_answers
from codeteam.spec.scenarios import scenarios_of


@pytest.mark.parametrize(
    ("text", "kind", "files"),
    [
        ("A stopwatch as a web page.", "plain", ["index.html", "script.js", "style.css"]),
        (
            "Una página con un reloj, en reloj.html, base.css y reloj.js.",
            "plain",
            ["reloj.html", "reloj.js", "base.css"],
        ),
        ("A stopwatch page in a single index.html.", "plain", ["index.html"]),
        ("A quiz in React and TypeScript.", "react", ["index.html", "src/App.tsx", "src/index.css"]),
        (
            "Flask in app.py serves the page index.html, with chat.js. GET /lines lists the lines.",
            "served",
            ["static/index.html", "static/chat.js", "static/style.css"],
        ),
        ("A quiz page in Vue, with index.html.", "other", None),
        ("A Python script that turns notes.md into index.html.", None, None),
        ("A JavaScript module cache.js that wraps localStorage.", None, None),
        ("A React hook useDebounce.", None, None),
        ("A script that converts notes.md into index.html.", None, None),
        ("Un script que cuente las palabras de cada página.", None, None),
        ("An Express API with GET /books. It serves one page of results at a time.", None, None),
        ("A Flask API with GET /me. Our front end keeps the token in localStorage.", None, None),
        ("Download a web page and count its links.", None, None),
        ("An Express API. Our React front end calls GET /notes, one page at a time.", None, None),
        ("A Node program that writes index.html.\n\n$ node build.js\ndone", None, None),
    ],
)
def test_which_descriptions_ask_for_a_page(text, kind, files):
    page = Spec.parse(text).page
    assert (page and page.kind) == kind
    assert not files or [page.html, *page.scripts, *page.styles] == files


def test_a_rule_with_numbers_is_no_example():
    spec = Spec.parse("A web page. A score under 50 shows 0. 3 of 4 gives 75. It has 2 fields and 1 button.")
    assert sentences_to_read(spec.clauses) == ["", "3 of 4 gives 75."]


def test_labels_and_messages_are_promised_and_typed_words_are_not():
    text = 'A web page. I type "milk" and press “Save”, or the Undo button. If it is long, show "Too long".'
    text += ' Press Space. When I win, show "Won in N tries".'
    assert list(promised_words(Spec.parse(text).clauses)) == ["Save", "Undo", "Too long"]


def test_a_number_is_seen_by_its_value_and_never_inside_another():
    chance = random.Random(1)
    for _ in range(200):
        number = chance.randrange(1, 10**6)
        step = Action(reload=True, see=[str(number)])
        assert not mismatch(step, chance.choice([f"${number:,}.00", f"Total:{number}", f"{number},0 km."]))
        assert mismatch(step, chance.choice([f"1{number}", f"{number}.5", f"0.{number}", f"{number}0", f"-{number}"]))


def test_a_number_may_be_given_with_its_thousands_marked():
    assert not mismatch(Action(reload=True, see=["1,250", "1,234.50", "1.234,50"]), "1250.00 and 1234.50")


def test_a_form_that_adds_nothing_is_not_expected_to_fill_the_list():
    spec = Spec.parse(
        "A web page with a table of trains, where new ones are added hourly. I type a town and press Find."
    )
    answers = {"the page": {"fields": {"town": "Lugo"}, "buttons": ["Find"]}}
    assert [it.shows for it in scenarios_of(with_answers(spec, answers))] == ["guess"]


def test_a_result_that_the_tester_takes_for_a_field_is_not_typed():
    spec = Spec.parse("A web page. I enter the side and press Square. A side of 4 shows 16.")
    use = {"fields": {"side": "4 cm", "area": "16"}, "buttons": ["Square"]}
    example = scenarios_of(with_answers(spec, {"the page: A side of 4 shows 16.": use}))[0]
    assert example.shows == "result"
    assert example.checks[1:] == [
        Action(fill="side", text="4"),
        Action(press="Square", see=["16"], lacks=example.checks[2].lacks),
    ]


def test_buttons_and_headings_that_the_tester_takes_for_fields():
    spec = Spec.parse("A web page. I type a wish and press Send, and it appears in the list. Each has a Drop button.")
    listed = {"Wish": "", "Send": "", "Wish List": "Wish List", "Drop": "Drop", "Button": "Send"}
    use = with_answers(spec, {"the page": {"fields": listed, "buttons": []}}).main_use
    assert (use.fields, use.buttons) == ({"Wish": "Sample"}, ["Send"])
