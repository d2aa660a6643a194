"""What the tester reads in a description, and where that ends up."""

import subprocess
from threading import Event

import pytest

from codeteam.spec.acceptance import read_acceptance
from tests.in_process import assert_refused, everything_in, write_files
from tests.scripted_ollama import Say, fenced, reading, siding_with
from tests.scripts import DESCRIPTION, MATHS, PROJECT, UNTRIED
from tests.terminal import answer, exit_code

VAGUE = "An API for my seeds."
ASSUMED = "A seed has a plant."
SERVER = """\
import json
import os
from pathlib import Path
from wsgiref.simple_server import make_server

FILE = Path("seeds.json")


def application(request, begin):
    seeds, status = json.loads(FILE.read_text()) if FILE.exists() else [], "200 OK"
    if request["PATH_INFO"] != "/seeds":
        answer, status = {}, "404 Not Found"
    elif request["REQUEST_METHOD"] == "POST":
        answer = json.loads(request["wsgi.input"].read(int(request["CONTENT_LENGTH"]))) | {"id": len(seeds) + 1}
        FILE.write_text(json.dumps([*seeds, answer]))
        status = "201 Created"
    else:
        answer = seeds
    begin(status, [])
    return [json.dumps(answer).encode()]


if __name__ == "__main__":
    make_server("127.0.0.1", int(os.environ.get("PORT", 8000)), application).serve_forever()
"""
ADD = {"request": "POST /seeds", "send": {"plant": "leek"}, "status": 201, "expect": {"plant": "leek"}}
LIST = {"request": "GET /seeds", "status": 200, "contains": ["leek"]}


@pytest.fixture
def seeds(ollama):
    routes = [
        {"method": "POST", "path": "/seeds", "does": "create", "body": {"plant": "kale"}, "status": 201},
        {"method": "GET", "path": "/seeds", "does": "list"},
    ]
    ollama.project({"server.py": SERVER})
    ollama.script["spec"] = reading(1, kind="api", storage="file", packages_forbidden=True, summary="Keeps <b>seeds.")
    ollama.script["interface"] = {"assumptions": [ASSUMED], "interface": routes}
    ollama.script["scenarios"] = {"01": [ADD, LIST], "02": [ADD], "03": [ADD]}


def test_one_line_becomes_an_api_with_its_assumptions_its_readme_and_its_scenarios(
    seeds, team, ollama, command, tmp_path
):
    result, out = team(VAGUE, "-o", "out"), tmp_path / "out"
    assert result.json["status"] == "verified", result.stderr
    assert f"Assumed: {ASSUMED}" in result.stderr
    assert all(ASSUMED in ollama.prompts(subject)[0] for subject in ("plan", "server.py", "scenarios"))

    readme = (out / "README.md").read_text()
    parts = [r"Keeps \<b>seeds.", "python server.py", f"- {ASSUMED}", "`seeds.json`", "`verified`"]
    parts += ["""$ curl -X POST localhost:8000/seeds --json '{"plant": "kale"}'\n{"plant": "kale", "id": 1}"""]
    assert [part for part in parts if part not in readme] == []
    assert not (out / "seeds.json").exists()
    subprocess.run("git init -q && git check-ignore -q seeds.json", shell=True, cwd=out, check=True)

    scenarios = read_acceptance((out / "acceptance.toml").read_text()).scenarios
    assert [it.quote for it in scenarios] == ["", "", VAGUE, ASSUMED]
    ollama.close()
    assert command("check", out, "--strict").code == 0
    write_files(out, {"server.py": SERVER.replace("answer = seeds", "answer = []")})
    assert {"quote": VAGUE, "outcome": "failed"}.items() <= command("check", out, "--json").json["evidence"][0].items()


def test_assumptions_are_shown_before_any_code_and_a_comment_joins_the_description(seeds, terminal, ollama, tmp_path):
    comment = "Each seed also has a colour."
    ollama.script["spec"] |= {"sentences": {}}
    child = terminal(VAGUE, "-o", "out", attended=True)
    shown = answer(child, "ENTER accepts", comment)
    assert ASSUMED in shown and "POST /seeds" in shown
    child.expect_exact("ENTER accepts")
    assert set(ollama.asked) == {"spec", "interface"}
    child.sendline()
    child.expect_exact("Shown to work:")
    child.expect_exact(comment)
    assert exit_code(child) == 0
    assert all(f"[2] {comment}" in ollama.prompts(subject)[-1] for subject in ("spec", "server.py", "scenarios"))
    assert comment in [it.quote for it in read_acceptance((tmp_path / "out/acceptance.toml").read_text()).scenarios]


def test_the_descriptions_start_command_is_the_one_that_is_checked(seeds, team, ollama):
    ollama.script["spec"] |= {"start": "python -m seeds"}
    result = team(f"{VAGUE} Start it with `python -m seeds`.", "--max-iterations", 0)
    assert result.code == 1 and "No module named seeds" in result.json["problems"][0]["message"]
    ollama.project({"seeds.py": SERVER})
    result = team(f"{VAGUE} Start it with `python -m seeds`.")
    assert result.code == 0 and "&& python -m seeds" in result.stderr


def test_scenarios_are_written_beside_the_code_where_two_calls_may_run(seeds, team, ollama):
    testing, overlapped = Event(), []
    scenarios = ollama.script["scenarios"]
    ollama.script["scenarios"] = lambda prompt: testing.set() or scenarios
    ollama.script["server.py"] = Say(fenced(SERVER), before=lambda: overlapped.append(testing.wait(30)))
    assert team(VAGUE, "--model", "qwen2.5-coder:7b", "--parallel", 2).code == 0
    assert overlapped == [True] and ollama.asked["scenarios"] == 1


def test_text_that_asks_for_nothing_is_refused(team, ollama, tmp_path):
    ollama.script["spec"] = {"kind": "nothing"}
    result = team("Good morning!", "-o", "out")
    assert_refused(result, "asks for no program")
    assert set(ollama.asked) == {"spec"} and not list(tmp_path.glob("out/*"))
    assert "--resume" not in result.stderr


def test_chat_is_no_requirement(team, ollama):
    ollama.project(PROJECT)
    ollama.script["spec"] = reading(sentences={"1": "set-up", "2": "chat"})
    result = team(f"{DESCRIPTION}\nThanks a lot!", "--strict")
    assert result.code == 0 and "Thanks" not in result.stdout


def test_with_a_tester_of_no_use_the_examples_still_hold_the_code(team, ollama):
    ollama.project(PROJECT | {"maths.py": [MATHS.replace("2 *", "3 *"), MATHS]})
    ollama.script["spec"] = "I would be glad to help."
    result = team(UNTRIED)
    assert result.json["status"] == "unverified" and "No model has read" in result.json["problems"][0]["message"]
    assert (ollama.asked["spec"], ollama.asked["maths.py"], ollama.asked["scenarios"]) == (2, 2, 0)
    assert result.json["evidence"][-1]["outcome"] == "passed"


def test_a_library_is_called(team, ollama, command):
    ollama.project({"maths.py": [MATHS.replace("2 * n", "n + 2"), MATHS]})
    ollama.script["spec"] = reading(1, 2, kind="library", files=["maths.py"])
    ollama.script["scenarios"] = [
        {"01": [{"call": "double(21)", "returns": 42}], "02": [{"call": "double(None)", "raises": True}]},
        {"01": [{"call": "double(0.15)", "returns": 0.3}]},
    ]
    ollama.script["dispute"] = siding_with("42")
    result = team("In maths.py, double(n) gives twice n. None is refused.", "-o", "out")
    assert (result.json["status"], ollama.asked["maths.py"]) == ("verified", 2), result.stderr
    assert command("check", "out", "--strict").code == 0


WATCHER = """\
import os
import sys
import time

seen = set(os.listdir(sys.argv[1]))
while True:
    for name in set(os.listdir(sys.argv[1])) - seen:
        seen.add(name)
        print("New:", name)
    time.sleep(0.1)
"""


def test_a_watcher_that_crashes_on_its_first_file_is_repaired(team, ollama, command):
    ollama.project({"watch.py": [WATCHER.replace('"New:", name', "name + 1"), WATCHER]})
    ollama.script["spec"] = reading(1, kind="watcher", files=["watch.py"])
    ollama.script["scenarios"] = {
        "01": [{"start_with_arguments": ["in"]}, {"write": "in/a.csv", "lines": ["x"], "contains": ["a.csv"]}]
    }
    result = team("watch.py prints the name of each new file in a folder.", "-o", "out")
    assert result.json["status"] == "verified", result.stderr
    assert "TypeError" in ollama.prompts("watch.py")[1] and command("check", "out", "--strict").code == 0


def test_a_check_with_a_model_asks_each_thing_once_and_writes_nothing(seeds, command, ollama, tmp_path):
    folder = write_files(tmp_path / "mine", {"server.py": SERVER})
    write_files(tmp_path, {"asked.txt": VAGUE})
    before = everything_in(folder)
    check = ["check", folder, "-f", tmp_path / "asked.txt", "--yes", "--json", "--ollama-base", ollama.url]
    assert command(*check).json["evidence"][0]["outcome"] == "not tried" and not ollama.requests

    check += ["--model", "qwen2.5-coder:7b"]
    for _ in range(2):
        result = command(*check).json
        assert (result["status"], [it["outcome"] for it in result["evidence"]]) == ("verified", ["passed"])
    assert ollama.asked == {"spec": 1, "interface": 1, "scenarios": 1} and everything_in(folder) == before

    write_files(folder, {"server.py": SERVER.replace("201 Created", "409 Conflict")})
    ollama.script["dispute"] = siding_with("201")
    assert command(*check).json["status"] == "unverified" and ollama.asked["scenarios"] == 1
