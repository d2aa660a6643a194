import random

import pytest

from codeteam.errors import SetupError
from codeteam.scenario import Action, Example, Scenario
from codeteam.spec import Spec
from codeteam.spec.acceptance import Acceptance, read_acceptance, write_acceptance
from codeteam.spec.scenarios import scenarios_of
from tests.applications.samples import NURSERY, NURSERY_FORMS, STACKS, spec_of

SOUND = """\
version = 1

[first]
checks = [
    {run = "a"},
]

[second]
quote = '''two
lines'''
checks = [
    {run = "b"},
    {request = "GET /b", status = 200},
]
"""


def test_the_scenarios_of_an_api_come_back_as_they_were_written():
    scenarios = scenarios_of(spec_of(NURSERY + STACKS["flask"], NURSERY_FORMS))
    assert read_acceptance(write_acceptance(Acceptance(scenarios=scenarios))).scenarios == scenarios


def test_any_text_comes_back_as_it_was_written():
    chance = random.Random(1)
    for _ in range(100):
        name, run, output = ("x" + "".join(chance.choices("a.ñ \"'\\\n\t#[]{}=\x1b\x7f", k=8)) for _ in range(3))
        scenario = Scenario(name=name, quote=output, checks=[Action(request="POST /a", send={run: [output]})])
        acceptance = Acceptance.showing([Example(run, output)], scenarios=[scenario], not_tried=[name])
        assert read_acceptance(write_acceptance(acceptance)) == acceptance


@pytest.mark.parametrize(
    ("sound", "faulty", "message"),
    [
        ("status = 200", "stauts = 200", "line 13: `stauts`: there is no such key"),
        ("status = 200", 'status = "ok"', "line 13: `status`"),
        ('{run = "b"}', '{output = "b"}', "line 12: .*either `run` or `request`"),
        ('{run = "a"}', '{run = "a", matches = ["("]}', "line 5: `matches`: this is no regular expression"),
        ("quote =", "qoute =", "line 9: `qoute`"),
        ('{run = "a"},', '{run = "a},', "not valid TOML.*line 5"),
        ('{run = "a"}', '{run = "a", unlike = "b"}', "line 3: .*no step keeps"),
        ("version = 1", "[[scenarios]]\nname = 1", "line 2: `name`"),
        ("version = 1", "version = 2", "later release"),
        ("version = 1", 'port = "x"', "line 1: `port`"),
    ],
)
def test_a_mistake_is_named_with_its_line(sound, faulty, message):
    with pytest.raises(SetupError, match=message):
        read_acceptance(SOUND.replace(sound, faulty))


def test_a_file_saved_on_windows_reads_the_same():
    assert read_acceptance("\ufeff" + SOUND.replace("\n", "\r\n")) == read_acceptance(SOUND)


def test_no_description_breaks_the_reading():
    pieces = [
        "$ ",
        "% python a.py ",
        "`",
        "```",
        "\n",
        "\n\n",
        "Output:",
        "<n>",
        "f(",
        ")",
        '"',
        "GET /a",
        " /b | POST",
    ]
    pieces += ["paths:", "# Later", "`python a.py x`", " returns 5", ">>> f(1)", "watch the folder in/", "\\", "{"]
    chance = random.Random(1)
    for _ in range(1500):
        spec = Spec.parse("x " + "".join(chance.choices(pieces, k=10)))
        scenarios = scenarios_of(spec)
        assert len({scenario.name for scenario in scenarios}) == len(scenarios)
