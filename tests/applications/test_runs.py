"""An application from its description to its delivery, through each script."""

import json
import os
import signal

import pytest

from tests.applications.samples import LAMPS, LAMPS_FORMS, LIGHT, script
from tests.scripted_ollama import Say, fenced

WRONG = LIGHT.replace("True", "False")
WHOLE = """\
from flask import Flask, request
from store import lamps

app = Flask(__name__)

@app.post("/lamps")
def add():
    if not request.json.get("room"):
        return {}, 400
    lamps.append({"id": len(lamps) + 1, "room": request.json["room"], "lit": False})
    return lamps[-1], 201

@app.get("/lamps/<int:number>")
@app.post("/lamps/<int:number>/light")
def one(number):
    if number > len(lamps):
        return {"error": "no such lamp"}, 404
    lamps[number - 1]["lit"] |= request.method == "POST"
    return lamps[number - 1]

if __name__ == "__main__":
    app.run()
"""


@pytest.mark.parametrize("name", ["langgraph", "crewia", "aider"])
def test_a_wrong_unit_costs_only_that_unit(team, ollama, tmp_path, name):
    script(ollama, LAMPS_FORMS, {"apply_light": [WRONG, LIGHT]})
    result = team(LAMPS, "-o", "out", "--tester-model", "qwen2.5-coder:7b", script=name)
    assert result.json["status"] == "verified", result.stderr
    assert ollama.asked == {"POST /lamps": 1, "POST /lamps/{id}/light": 1, "apply_light": 3}
    assert ollama.requests[0]["model"] == "qwen2.5-coder:7b"
    assert 'Expected JSON with {"lit": true}' in ollama.prompts("apply_light")[1]
    assert LIGHT in (tmp_path / "out/app.py").read_text()


def test_a_form_that_cannot_be_used_leaves_the_work_to_whole_files(team, ollama):
    ollama.project({"store.py": "lamps = []\n", "app.py": WHOLE})
    assert team(LAMPS).json["status"] == "verified"
    assert ollama.asked["POST /lamps"] == 3


def test_a_whole_file_is_taken_where_a_unit_was_asked_for(team, ollama, tmp_path):
    whole = WHOLE.replace("from store import lamps", "from store import lamp_store\n\nlamps = lamp_store.all()")
    script(ollama, LAMPS_FORMS, {"apply_light": whole})
    assert team(LAMPS, "-o", "out").json["status"] == "verified"
    assert "def one(number)" in (tmp_path / "out/app.py").read_text()


def test_a_unit_that_never_comes_is_a_failure_and_no_stub_is_called_done(team, ollama):
    script(ollama, LAMPS_FORMS, {})
    result = team(LAMPS, "--max-iterations", "0").json
    assert result["status"] == "failed"
    assert any("`apply_light` is not written" in problem["message"] for problem in result["problems"])


def test_a_stopped_thread_keeps_its_spec_and_its_samples(team, ollama):
    script(ollama, LAMPS_FORMS, {})
    stop = Say(hang=True, before=lambda: os.kill(os.getpid(), signal.SIGINT))
    ollama.script["apply_light"] = [fenced(WRONG), stop, fenced(LIGHT)]
    stopped = team(LAMPS).json
    assert stopped["status"] == "interrupted"
    assert team("--resume", stopped["run_id"]).json["status"] == "verified"
    assert ollama.asked["POST /lamps"] == 1 and "This version is wrong" in ollama.prompts("apply_light")[2]


def test_a_comment_at_the_pause_corrects_the_spec(team, ollama, tmp_path, monkeypatch):
    answers = iter(["The room has at most 12 characters.", "", ""])
    monkeypatch.setattr("codeteam.cli.human.is_interactive", lambda: True)
    monkeypatch.setattr("codeteam.cli.human.ask", lambda question: next(answers))
    script(ollama, LAMPS_FORMS, {"apply_light": LIGHT})
    result = team(LAMPS, "-o", "out", "--human-in-loop")
    assert result.json["status"] == "verified"
    assert "room: text, required\n" in result.stderr and "room: text, required, longest 12" in result.stderr
    assert "at most 12 characters" in (tmp_path / "out/app.py").read_text()


def test_a_form_is_asked_for_again_when_it_is_translated_and_goes_on_when_it_is_short(team, ollama):
    script(ollama, {}, {"apply_light": LIGHT})
    whole = json.dumps(LAMPS_FORMS["POST /lamps"])
    ollama.script["POST /lamps"] = ['{"sent": {"sala": "hall"}}', '{"sent": {"room": "hall"}}', whole]
    assert team(LAMPS).json["status"] == "verified"
    assert ollama.asked == {"POST /lamps": 3, "POST /lamps/{id}/light": 1, "apply_light": 2}
