import random

import pytest

from codeteam.errors import SetupError
from codeteam.scenario import Action, Example, Scenario
from codeteam.spec.acceptance import Acceptance, read_acceptance, write_acceptance
from codeteam.spec.derived import derived_scenarios
from tests.check import diary
from tests.check.helpers import spec_of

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
    scenarios = list(
        derived_scenarios(spec_of(diary.DESCRIPTION, kind="api", storage="sqlite", interface=diary.INTERFACE))
    )
    assert scenarios and read_acceptance(write_acceptance(Acceptance(scenarios=scenarios))).scenarios == scenarios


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
        ('{run = "b"}', '{run = "b", status = 404}', "line 12: .*`status` does not apply"),
        ('{run = "b"}', '{files = {"../b" = ""}}', "line 12: .*no path inside"),
        ("quote =", "qoute =", "line 9: `qoute`"),
        ('{run = "a"},', '{run = "a},', "not valid TOML.*line 5"),
        ('{run = "a"}', '{run = "a", unlike = "b"}', "line 3: .*no step keeps"),
        ("version = 1", "[[scenarios]]\nname = 1", "line 2: `name`"),
        ("version = 1", "version = 999", "later release"),
        ("version = 1", 'port = "x"', "line 1: `port`"),
    ],
)
def test_a_mistake_is_named_with_its_line(sound, faulty, message):
    with pytest.raises(SetupError, match=message):
        read_acceptance(SOUND.replace(sound, faulty))


def test_a_file_saved_on_windows_reads_the_same():
    assert read_acceptance("\ufeff" + SOUND.replace("\n", "\r\n")) == read_acceptance(SOUND)
