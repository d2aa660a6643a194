"""Untouched lines keep their bytes, and new ones follow the file's form."""

import random

import pytest

from codeteam.team.changes.form import in_form_of, indented_like
from tests.in_process import write_files
from tests.pipelines.changing import places, request
from tests.scripted_ollama import fenced

FEE = 'def plain(text):\n    # Typeset input.\n    return text.replace("’", "\'").replace("\u00a0", " ")\n\n\n'
FEE += "def fee(days):\n    if days < 1:\n        return 0\n    return 5 * days\n"
RETYPED = FEE.replace("’", "'").replace("\u00a0", " ").replace("    # Typeset input.\n", "").replace("5", "7")
FORMS = {
    "look-alikes": FEE,
    "tabs": FEE.replace("    ", "\t"),
    "two spaces": FEE.replace("    ", "  "),
    "a mark, and no last line end": "\ufeff" + FEE.replace("\n", "\r\n").rstrip(),
    "mixed line ends": FEE.replace("\n", "\r\n", 2).replace("0\n", "0  \n"),
}


@pytest.mark.parametrize("source", FORMS.values(), ids=FORMS)
def test_only_the_line_that_was_meant_differs(source):
    assert in_form_of("fee.py", source, indented_like(source, RETYPED)) == source.replace("5", "7")


def test_a_changed_line_keeps_its_look_alikes_unless_they_are_the_request():
    source, reply = 'say("It’s 5")\n', 'say("It\'s 7")\n'
    assert in_form_of("a.py", source, reply) == 'say("It’s 7")\n'
    assert in_form_of("a.py", source, reply, may_retype=True) == reply


def test_any_file_that_is_given_back_as_it_was_keeps_every_byte():
    dice = random.Random(24)
    for _ in range(300):
        source = "x" + "".join(dice.choices(["a", "’", " ", "  ", "\t", "\n", "\r\n", "\x0c", "# c", "\u00a0"], k=30))
        assert in_form_of("a.py", source, indented_like(source, source.replace("\r\n", "\n"))) == source


FILLER = "".join(f"def step_{number}(n):\n\treturn n + {number}\n\n\n" for number in range(40))
LONG = FILLER + FORMS["tabs"]
PATCH = "<<<<<<< SEARCH\n    return 5 * days\n=======\n    return 7 * days\n>>>>>>> REPLACE\n"
TWO_PARTS = [fenced("def step_3(n):\n    return n + 33\n"), fenced(RETYPED.partition("\n\n\n")[2])]


@pytest.mark.parametrize(
    ("plan", "reply", "expected"),
    [
        (places("fee.py: fee"), PATCH, LONG.replace("5 *", "7 *")),
        (places("fee.py: step_3", "fee.py: fee"), TWO_PARTS, LONG.replace("5 *", "7 *").replace("+ 3\n", "+ 33\n")),
        (
            places("fee.py: fee", verb="add beside"),
            fenced("def tax():\n    return 1\n"),
            f"{LONG}\n\ndef tax():\n\treturn 1\n",
        ),
        (
            places("fee.py: step_3", verb="rename"),
            fenced("def third(n):\n    return n + 3\n"),
            LONG.replace("step_3(", "third("),
        ),
        (places("fee.py: step_3", "fee.py: fee"), [TWO_PARTS[0], fenced("def fee(:\n")], LONG),
        (
            places("fee.py: step_3"),
            fenced("def step_3(n):\n    return n + 33\n\n\ndef plain(text):\n    return text\n"),
            LONG.replace("+ 3\n", "+ 33\n"),
        ),
        (places("fee.py: step_3", verb="remove"), "", LONG.replace("def step_3(n):\n\treturn n + 3\n\n\n", "")),
    ],
    ids=["patch", "two parts", "add", "rename", "half of it", "a guess at another", "remove"],
)
def test_parts_of_a_long_file(team, ollama, tmp_path, plan, reply, expected):
    mine = write_files(tmp_path / "mine", {"fee.py": LONG})
    ollama.script |= {"request": request("code", kind="library"), "plan": plan, "fee.py": reply}
    result = team("--change", "-o", "mine", "--max-iterations", 0, "Tidy the fee and step_3.")
    assert (mine / "fee.py").read_text() == expected, result.stderr


@pytest.mark.parametrize(("named", "is_whole"), [([], False), (["fee.py"], True), (["fee.py: plain"], True)])
def test_a_short_file_is_edited_whole_unless_one_part_is_all_that_is_named(team, ollama, tmp_path, named, is_whole):
    write_files(tmp_path / "mine", {"fee.py": FEE})
    plan = places("fee.py: fee", *named)
    ollama.script |= {"request": request("code", kind="library"), "plan": plan, "fee.py": fenced(RETYPED)}
    team("--change", "-o", "mine", "--max-iterations", 0, "Tidy the fee.")
    assert ["This is fee.py now" in it for it in ollama.prompts("fee.py")] == [is_whole]


def test_an_import_goes_above_a_class_and_the_coder_sees_the_exports(team, ollama, tmp_path):
    old = "class Fee {\n  of(days) {\n    return 5 * days;\n  }\n}\n\nmodule.exports = { Fee };\n"
    mine = write_files(tmp_path / "mine", {"fee.js": old})
    added = "const assert = require('node:assert');\n"
    reply = fenced(f"{added}\nclass Fee {{\n  of(days) {{\n    assert(days);\n    return 5 * days;\n  }}\n}}\n")
    ollama.script |= {"request": request("code", kind="library"), "plan": places("fee.js: Fee.of"), "fee.js": reply}
    result = team("--change", "-o", "mine", "--max-iterations", 0, "Assert the days.")
    assert (mine / "fee.js").read_text() == added + "\n" + old.replace("return", "assert(days);\n    return"), (
        result.stderr
    )
    assert "module.exports = { Fee };" in ollama.prompts("fee.js")[0]


def test_a_fence_in_the_users_file_does_not_end_the_reply(team, ollama, tmp_path):
    old = "Install:\n```\nmake\n```\nThen run it.\n"
    mine = write_files(tmp_path / "mine", {"notes.txt": old, "fee.py": FEE})
    ollama.models["begun"], new = {"template": "$last"}, old.replace("make", "make all")
    ollama.script |= {"request": request("code", kind="library"), "plan": places("notes.txt")}
    ollama.script["notes.txt"] = f"````\n{new}````"
    result = team("--change", "-o", "mine", "--model", "begun", "Say make all in notes.txt.")
    assert (mine / "notes.txt").read_text() == new, result.stderr
