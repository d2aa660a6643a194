"""What shows that a change works, and that it broke nothing."""

import shutil

import pytest

from codeteam.spec.acceptance import read_acceptance
from tests.in_process import everything_in, write_files
from tests.pipelines.changing import edit, places, request
from tests.scripted_ollama import Say, fenced, siding_with
from tests.scripts import DESCRIPTION, MATHS, PROJECT, ROOT, WRONG_MATHS

CHANGE = ("--change", "-o", "mine", "--max-iterations", 2)
ACCEPTANCE = """# Mine.
[doubles]
checks = [
    { run = "python main.py 0", output = "0" },  # nothing
    { run = "python main.py 4", output = "8" },
]
"""
TEST = "import unittest\n\nimport maths\n\n\nclass Maths(unittest.TestCase):\n    def test_four(self):\n"
TEST += "        self.assertEqual(maths.double(4), 8)\n"
TRIPLE = "It must triple the number from now on."


def runs(*pairs):
    return {"01": [{"program": str(given), "prints": [str(printed)]} for given, printed in pairs]}


@pytest.fixture
def mine(tmp_path, ollama):
    ollama.script |= {"request": request("new"), "scenarios": runs((5, 15))}
    edit(ollama, {"maths.py": WRONG_MATHS})
    return write_files(tmp_path / "mine", PROJECT)


def test_a_rename_that_alters_a_result_fails_whatever_the_reviewer_would_say(team, command, ollama, mine):
    before = everything_in(write_files(mine, {"acceptance.toml": ACCEPTANCE}))
    ollama.script |= {"request": request("code"), "replaced": {"requested": True}}
    edit(ollama, {"maths.py": WRONG_MATHS.replace("(n)", "(x)").replace("* n", "* x")})
    result = team(*CHANGE, "Rename the parameter n")
    assert result.code == 1 and everything_in(mine) == before
    assert "+    return 3 * x" in command("show", result.json["run_id"]).stdout


def test_what_the_request_replaces_gives_way_and_its_proof_stays(team, command, ollama, mine):
    write_files(mine, {"acceptance.toml": ACCEPTANCE, "test_maths.py": TEST})
    ollama.script |= {"replaced": {"requested": True}, "test_maths.py": fenced(TEST.replace("8", "12"))}
    result = team(*CHANGE, TRIPLE)
    assert result.code == 0, result.stderr
    assert [it["file"] for it in result.json["problems"]] == ["acceptance.toml", "test_maths.py"]
    assert "3 * n" not in ollama.prompts("scenarios")[0]
    text = (mine / "acceptance.toml").read_text()
    assert "# Mine.\n" in text and '    { run = "python main.py 0", output = "0" },  # nothing\n' in text
    assert [it.quote for it in read_acceptance(text).scenarios] == ["", TRIPLE]
    assert command("check", mine).code == 0
    write_files(mine, {"maths.py": MATHS, "test_maths.py": TEST})
    assert command("check", mine).code == 1


def test_a_test_that_the_request_does_not_replace_is_never_edited(team, ollama, mine):
    before = everything_in(write_files(mine, {"test_maths.py": TEST}))
    edit(ollama, {"maths.py": WRONG_MATHS, "test_maths.py": TEST.replace("8", "12")})
    ollama.script["replaced"] = {"requested": False}
    assert team(*CHANGE, TRIPLE).code == 1 and everything_in(mine) == before
    assert ollama.asked["replaced"] == 1 and "test_maths.py" not in ollama.asked


def test_a_scenario_that_passed_before_is_no_proof_and_an_old_failure_no_obstacle(team, ollama, mine):
    write_files(mine, {"test_old.py": TEST.replace("assertEqual(maths.double(4), 8)", "assertTrue(maths.double(0))")})
    ollama.script["scenarios"] = runs((0, 0))
    result = team(*CHANGE, TRIPLE)
    assert result.code == 3 and "passed before" in result.json["evidence"][0]["detail"]
    assert ollama.asked["scenarios"] == 2 and "Already there" in str(result.json["problems"])


def test_a_request_to_repair_is_shown_by_the_failure_that_is_gone(team, ollama, mine):
    write_files(mine, {"test_maths.py": TEST.replace("8", "12")})
    ollama.script["request"] = request("code", asks="repair")
    assert team(*CHANGE, "Make the tests pass").code == 0
    assert "test_four" in ollama.prompts("plan")[0]


def test_a_new_example_replaces_an_old_one_in_acceptance_and_in_our_readme(team, command, ollama, tmp_path):
    ollama.project(PROJECT)
    assert team(DESCRIPTION, "-o", "mine").code == 0
    readme = tmp_path / "mine/README.md"
    readme.write_text(f"{readme.read_text()}\nMy own words.\n")
    ollama.script["request"] = request("code")
    edit(ollama, {"maths.py": WRONG_MATHS})
    result = team(*CHANGE, "Like this.\n\n$ python main.py 4\n12")
    assert result.code == 0, result.stderr
    assert "4\n12" in readme.read_text() and "4\n8" not in readme.read_text() and "My own" in readme.read_text()
    assert command("check", tmp_path / "mine").code == 0


PAGES = """import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer

ITEMS = ["a", "b", "c", "d"]


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.path.partition("page=")[2]
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(ITEMS).encode())


HTTPServer(("127.0.0.1", int(os.environ.get("PORT", 8000))), Handler).serve_forever()
"""


def test_pagination_that_is_off_by_a_page_is_found_by_the_requests_own_scenario(team, ollama, tmp_path):
    mine = write_files(tmp_path / "mine", {"main.py": PAGES})
    wrong, right = (PAGES.replace("(ITEMS)", f"(ITEMS[2 * int(page or 1){it} :][:2])") for it in ("", " - 2"))
    edit(ollama, {"main.py": [wrong, right]})
    pages = [
        {"01": [{"request": f"GET /items?page={page}", "status": 200, "expect": items}]}
        for page, items in [(1, ["a", "b"]), (2, ["c", "d"])]
    ]
    ollama.script |= {"request": request("new", kind="api"), "scenarios": pages, "dispute": siding_with('"a"')}
    result = team(*CHANGE, "Pagina GET /items de dos en dos con ?page, y la primera página es la 1")
    assert result.code == 0 and (mine / "main.py").read_text() == right, result.stderr
    assert "GET /items?page=1" in ollama.prompts("plan")[0] and "page=2" in (mine / "acceptance.toml").read_text()


def test_an_old_test_that_was_updated_wrongly_is_tried_again_and_the_code_is_not_bent_to_it(team, ollama, mine):
    write_files(mine, {"test_maths.py": TEST})
    ollama.script["replaced"] = [{"requested": True}, {"requested": False}]
    ollama.script["test_maths.py"] = [fenced(TEST.replace("8", it)) for it in ("13", "12")]
    assert team(*CHANGE, TRIPLE).code == 0 and ollama.asked["maths.py"] == 1


def test_only_the_old_test_that_is_replaced_is_given_to_the_coder(team, ollama, mine):
    other = "\n    def test_zero(self):\n        self.assertEqual(maths.double(0), 0)\n"
    write_files(mine, {"test_maths.py": TEST + other})
    updated = TEST.replace("8", "12")
    ollama.script |= {"replaced": {"requested": True}, "test_maths.py": fenced(updated.partition("):\n")[2])}
    result = team(*CHANGE, TRIPLE)
    assert (mine / "test_maths.py").read_text() == updated + other, result.stderr
    assert "test_zero" not in ollama.prompts("test_maths.py")[0]


def test_code_is_not_bent_to_a_tester_that_misuses_the_project(team, ollama, mine):
    ollama.script |= {"scenarios": [runs((0, 1), (5, 15)), runs((5, 15))], "replaced": {"requested": False}}
    assert team(*CHANGE, TRIPLE).code == 0
    assert ollama.asked["maths.py"] == 1 and "dispute" not in ollama.asked
    assert "main.py 0 -> 0" in ollama.prompts("replaced")[0] and "main.py 0 -> 0" in ollama.prompts("scenarios")[1]


def test_where_repairs_gain_nothing_the_architect_looks_again(team, ollama, mine):
    edit(ollama, {"main.py": PROJECT["main.py"], "maths.py": WRONG_MATHS})
    ollama.script |= {"request": request("code"), "plan": [places("main.py"), places("maths.py")]}
    result = team(*CHANGE, "Like this.\n\n$ python main.py 4\n12")
    assert result.code == 0 and (mine / "maths.py").read_text() == WRONG_MATHS, result.stderr


def test_where_a_repair_gains_nothing_the_next_is_of_the_caller(team, ollama, tmp_path):
    mine = shutil.copytree(ROOT / "benchmark/projects/ledger", tmp_path / "mine")
    parts = (mine / "ledger/cli.py").read_text().split("\n\n")
    function = next(it for it in parts if "Opened" in it).lstrip() + '\n    print("Welcome" * args.greet, end="")\n'
    caller = (
        next(it for it in parts if 'command("open"' in it) + '\n    sub.add_argument("--greet", type=int, default=0)\n'
    )
    ollama.script |= {
        "request": request("code"),
        "plan": places("ledger/cli.py: run_open"),
        "replaced": {"requested": False},
    }
    ollama.script["ledger/cli.py"] = [
        fenced(function),
        fenced(function.replace('"Welcome"', "'Welcome'")),
        Say(caller.removeprefix("    sub =")),
    ]
    ollama.models["begun"] = {"template": "$last"}
    result = team(
        *CHANGE, "--model", "begun", "Like this.\n\n$ python -m ledger open bank --greet 1\nOpened bank\nWelcome"
    )
    assert result.code == 0, result.stderr


def test_the_coder_sees_the_fields_and_the_functions_that_the_request_is_about(team, ollama, tmp_path):
    shutil.copytree(ROOT / "benchmark/projects/ledger", tmp_path / "mine")
    ollama.script |= {
        "request": request("code"),
        "plan": places("ledger/book.py: Book.transfer"),
        "ledger/book.py": "No.",
    }
    team(*CHANGE, "--max-iterations", 0, "A transfer depends on the balance of its account.")
    prompt = ollama.prompts("ledger/book.py")[0]
    assert "class Account:\n\n    name: str" in prompt and "def balance(" in prompt


def test_a_long_file_costs_only_its_function_and_each_session_of_examples_starts_afresh(team, ollama, tmp_path):
    mine = shutil.copytree(ROOT / "benchmark/projects/ledger", tmp_path / "mine")
    opening = 'examples = [{ run = "python -m ledger open bank", output = "Opened bank" }]\n'
    old = (write_files(mine, {"acceptance.toml": opening}) / "ledger/cli.py").read_text()
    function = next(it for it in old.split("\n\n\n") if "Opened" in it)
    name = function.removeprefix("def ").partition("(")[0]
    reply = function + '\n    if args.opening:\n        print("Funded")'
    ollama.script |= {"request": request("code"), "plan": places(f"ledger/cli.py: {name}")}
    ollama.script["ledger/cli.py"] = fenced(f"{reply}\n")
    result = team(*CHANGE, "Like this.\n\n$ python -m ledger open bank --opening 5\nOpened bank\nFunded")
    assert result.code == 0, result.stderr
    assert (mine / "ledger/cli.py").read_text() == old.replace(function, reply)
    assert len(ollama.prompts("ledger/cli.py")[0]) < len(old)
    assert [it.fresh for it in read_acceptance((mine / "acceptance.toml").read_text()).shown] == [False, True]


@pytest.mark.parametrize(("is_requested", "code"), [(False, 1), (True, 0)])
def test_an_old_scenario_that_is_now_refused_needs_a_ruling_too(team, command, ollama, mine, is_requested, code):
    write_files(
        mine, {"acceptance.toml": '[zero]\nchecks = [{ run = "python main.py 0", output = "0", excused = [2] }]'}
    )
    edit(
        ollama,
        {"maths.py": WRONG_MATHS.replace("    return", "    if not n:\n        raise SystemExit(2)\n    return")},
    )
    ollama.script["replaced"] = {"requested": is_requested}
    assert team(*CHANGE, TRIPLE).code == code and "is now refused" in ollama.prompts("replaced")[0]
    assert command("check", mine).code == 0
