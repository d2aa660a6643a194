"""What the scripts and `codeteam check` say of each requirement, and the acceptance.toml between them."""

import json
import shutil
from pathlib import Path

from tests.applications.samples import LAMPS, LAMPS_FORMS, LIGHT, script
from tests.check import diary
from tests.in_process import assert_refused, write_files
from tests.scripts import DESCRIPTION, PROJECT, UNTRIED, WRONG_MATHS


def outcomes(result):
    return [it["outcome"] for it in result.json["evidence"]]


def test_each_requirement_is_listed_and_strict_needs_them_all(team, ollama):
    ollama.project(PROJECT)
    result = team(UNTRIED)
    assert (result.code, outcomes(result)) == (0, ["passed", "not tried", "passed"])
    assert result.json["evidence"][1]["quote"] == "It must cope with negative numbers."
    assert result.stderr.splitlines()[-1] == "Requirements: 2 passed, 0 failed, 1 not tried"
    assert "- It must cope with negative numbers." in ollama.prompts("review")[0]
    assert (team(UNTRIED, "--strict").code, team(DESCRIPTION, "--strict").code) == (3, 0)


def test_a_project_that_was_only_started_is_unverified(team, ollama):
    ollama.project(PROJECT)
    result = team(DESCRIPTION.partition("$")[0])
    assert (result.json["status"], outcomes(result)) == ("unverified", ["not tried"])


def test_the_delivered_scenarios_run_again_with_no_model(team, ollama, command, tmp_path):
    script(ollama, LAMPS_FORMS, {"apply_light": LIGHT})
    assert "acceptance.toml" in team(LAMPS, "-o", "out").json["files"]
    assert command("check", "out", "--json").json["status"] == "verified"
    app = tmp_path / "out/app.py"
    app.write_text(app.read_text().replace('lamp["lit"] = True', 'lamp["lit"] = False'))
    failed = [it["quote"] for it in command("check", "out", "--json").json["evidence"] if it["outcome"] == "failed"]
    assert len(failed) == 1 and "sets lit to true" in failed[0]


def test_version_1_of_the_file_runs(command, tmp_path):
    shutil.copytree(Path(__file__).parent.parent / "fixtures/acceptance-1", folder := tmp_path / "project")
    write_files(folder, PROJECT)
    assert outcomes(command("check", folder, "--json", "--yes")) == ["passed", "passed", "not tried"]
    assert command("check", folder, "--strict").code == 3
    write_files(folder, {"maths.py": WRONG_MATHS})
    assert outcomes(command("check", folder, "--json")) == ["failed", "failed", "not tried"]
    write_files(folder, {"acceptance.toml": "[a]\nchecks = [{rnu = 1}]"})
    assert_refused(command("check", folder), "acceptance.toml, line 2")


def test_scenarios_that_are_edited_at_the_pause_hold_the_code(team, ollama, tmp_path, monkeypatch):
    answers, edits = iter(["scenarios", ""]), iter(["[", '[mine]\nchecks = [{run = "{{program}} 5", output = "10"}]'])
    monkeypatch.setattr("codeteam.cli.human.is_interactive", lambda: True)
    monkeypatch.setattr("codeteam.cli.human.ask", lambda question: next(answers))
    monkeypatch.setattr("codeteam.cli.human.edit_text", lambda instruction, text: next(edits))
    ollama.project(PROJECT | {"maths.py": ["def double(n):\n    return n + 4\n", PROJECT["maths.py"]]})
    result = team(DESCRIPTION, "-o", "out", "--human-in-loop")
    assert result.code == 0 and ollama.asked["maths.py"] == 2 and "not valid TOML" in result.stderr
    assert "[mine]" in (tmp_path / "out/acceptance.toml").read_text()


def test_a_rule_that_is_read_in_two_ways_is_not_tried(team, ollama):
    forms = {"POST /lamps": {"sent": {"room": "hall", "watts": 40}, "answer": {"id": 1, "lit": False}}}
    script(ollama, forms, {"apply_light": LIGHT})
    text = LAMPS.replace("\n\n", " Its watts must be at most 60, or 400.\n\n")
    for reading, outcome in (
        ("return value <= 60", "passed"),
        ("return value < 60", "not tried"),
        ("exit()", "passed"),
    ):
        ollama.script["limit"] = reading
        assert [it["outcome"] for it in team(text).json["evidence"] if "watts" in it["quote"]] == [outcome]


def test_a_model_reads_a_description_once(command, ollama, tmp_path):
    write_files(tmp_path, {"asked.txt": diary.DESCRIPTION, "project/server.py": diary.SERVER.replace("<= 5", "<= 6")})
    ollama.script |= {subject: json.dumps(answer) for subject, answer in diary.FORMS.items()}
    check = ["check", tmp_path / "project", "-f", tmp_path / "asked.txt", "--yes", "--ollama-base", ollama.url]
    assert command(*check).code != 1 and not ollama.requests
    assert [command(*check, "--model", "qwen2.5-coder:7b").code for _ in range(2)] == [1, 1]
    assert len(ollama.requests) == 2


def test_scenarios_that_are_edited_before_a_resume_are_run_and_kept(team, ollama, tmp_path):
    ollama.project(PROJECT | {"maths.py": ["def double(n):\n    return n + 4\n", PROJECT["maths.py"]]})
    thread = team(DESCRIPTION, "-o", "out").json["run_id"]
    mine = '# mine\n[five]\nchecks = [{run = "{{program}} 5", output = "10"}]\n'
    write_files(tmp_path, {"out/acceptance.toml": mine})
    assert [team("--resume", thread).code for _ in range(2)] == [0, 0]
    assert ollama.asked["maths.py"] == 2 and (tmp_path / "out/acceptance.toml").read_text() == mine


def test_a_change_updates_the_examples_and_warns_of_old_scenarios(team, ollama, command, tmp_path):
    ollama.project(PROJECT)
    team(DESCRIPTION, "-o", "out")
    file = tmp_path / "out/acceptance.toml"
    file.write_text(file.read_text() + '# mine\n[five]\nchecks = [{run = "{{program}} 5", output = "10"}]\n')
    ollama.project({"maths.py": WRONG_MATHS})
    result = team("--change", "-o", "out", "Make it triple instead.\n\n$ python main.py 4\n12")
    assert result.code == 0 and any("Expected '10'" in it["message"] for it in result.json["problems"])
    assert "# mine" in file.read_text() and outcomes(command("check", "out", "--json")) == ["passed", "failed"]
