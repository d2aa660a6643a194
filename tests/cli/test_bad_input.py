"""Exit code 2, one message, and nothing lost or written."""

import os

import pytest

from codeteam.spec import Spec
from tests.in_process import assert_refused, everything_in, write_files
from tests.scripts import DESCRIPTION, PROJECT


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b" \n", "empty"),
        ("A café".encode("latin-1"), "UTF-8"),
        ("A program".encode("utf-16"), "UTF-8"),
        (rb"{\rtf1\ansi A program}", "RTF"),
        (b"word " * 60_000, "256 KB"),
        (b"word " * 20_000, "window"),
    ],
    ids=["empty", "latin-1", "utf-16", "rtf", "huge", "long"],
)
def test_a_description_that_cannot_be_used(team, ollama, tmp_path, content, cause):
    write_files(tmp_path, {"prompt.txt": content})
    assert_refused(team("-f", "prompt.txt"), cause)
    assert not ollama.requests and [path.name for path in tmp_path.iterdir()] == ["prompt.txt"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["-f", "absent.txt"], "absent.txt"),
        (["prompt.txt"], "-f prompt.txt"),
        ([DESCRIPTION, "-o", "mine"], "not empty"),
        ([DESCRIPTION, "-o", "mine/main.py/out"], "not a folder"),
        ([DESCRIPTION, "--change", "-o", "absent"], "no project"),
        ([DESCRIPTION, "--profile", "huge"], "tiny"),
        ([DESCRIPTION, "--max-iterations=-1"], "max_iterations"),
        (["--resume", "nope"], "codeteam runs"),
    ],
)
def test_options_that_cannot_be_used(team, tmp_path, arguments, cause):
    before = everything_in(write_files(tmp_path / "mine", PROJECT).parent)
    result = team(*arguments)
    assert_refused(result, cause)
    assert result.json["status"] == "error" and everything_in(tmp_path) == before


def test_an_unknown_setting(team, tmp_path):
    write_files(tmp_path, {"codeteam.toml": "max_iteration = 3"})
    assert_refused(team(DESCRIPTION), "max_iteration", "codeteam.toml")


def test_an_ascii_locale_with_accents_and_spaces_everywhere(langgraph, ollama, tmp_path):
    ollama.project(PROJECT | {"maths.py": f"# Año\n{PROJECT['maths.py']}"})
    env = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0", "COLUMNS": "20"}
    ollama.script["spec"] |= {"summary": "Dobla un número."}
    result = langgraph(f"¿Cuánto? \x1b[2J\x1b]0;title\x07{DESCRIPTION}", "-o", "mi año", env=env)
    assert result.code == 0, result.stderr
    assert "¿Cuánto?" in ollama.prompts("plan")[0] and "Año" in (tmp_path / "mi año/maths.py").read_text()
    assert "Dobla un número." in (tmp_path / "mi año/README.md").read_text()


@pytest.mark.parametrize(
    "noise", ["\x1b[?25l", "\x1b[1;31m\x1b(B", "\x9b2J", "\x1b]8;;http://a\x1b\\", "\x07\x08\x7f", "\u202e"]
)
def test_what_steers_a_terminal_is_no_part_of_the_spec(noise):
    assert Spec.parse(DESCRIPTION.replace(" ", f" {noise}")) == Spec.parse(DESCRIPTION)
