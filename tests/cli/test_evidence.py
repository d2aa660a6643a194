"""What the scripts and `codeteam check` say of each requirement, and the acceptance.toml between them."""

from tests.in_process import assert_refused, write_files
from tests.scripted_ollama import reading
from tests.scripts import DESCRIPTION, PROJECT, UNTRIED


def outcomes(result):
    return [it["outcome"] for it in result.json["evidence"]]


def test_an_example_passes_no_sentence_that_it_is_not_tied_to(team, ollama):
    ollama.project(PROJECT)
    ollama.script["spec"] = reading(2)
    result = team(UNTRIED)
    assert (result.code, outcomes(result)) == (3, ["passed", "not tried", "passed"])
    assert result.json["evidence"][1]["quote"] == "It must cope with negative numbers."
    assert "Requirements: 2 passed, 0 failed, 1 not tried" in result.stderr.splitlines()


def test_an_assumption_that_was_not_tried_counts_only_with_strict(team, ollama):
    ollama.project(PROJECT)
    ollama.script |= {"spec": reading(1), "scenarios": {"01": [{"program": "4", "prints": ["8"]}]}}
    ollama.script["interface"] = {"assumptions": ["It is quick."], "interface": []}
    result = team("Double a number.")
    assert (result.code, outcomes(result)) == (0, ["passed", "not tried"])
    assert team("Double a number.", "--strict").code == 3


def test_a_mistake_in_the_file_is_refused_with_its_line(command, tmp_path):
    write_files(tmp_path, PROJECT | {"acceptance.toml": "[a]\nchecks = [{rnu = 1}]"})
    assert_refused(command("check", tmp_path), "acceptance.toml, line 2")


def test_a_project_that_was_only_started_is_unverified(team, ollama):
    ollama.project(PROJECT)
    ollama.script["spec"] = reading(1)
    result = team(DESCRIPTION.partition("$")[0])
    assert (result.json["status"], outcomes(result)) == ("unverified", ["not tried"])


def test_scenarios_that_are_edited_at_the_pause_hold_the_code(team, ollama, tmp_path, monkeypatch):
    answers, edits = iter(["scenarios", ""]), iter(["[", '[mine]\nchecks = [{run = "{{program}} 5", output = "10"}]'])
    monkeypatch.setattr("codeteam.cli.human.is_interactive", lambda: True)
    monkeypatch.setattr("codeteam.cli.human.ask", lambda question: next(answers))
    monkeypatch.setattr("codeteam.cli.human.edit_text", lambda instruction, text: next(edits))
    ollama.project(PROJECT | {"maths.py": ["def double(n):\n    return n + 4\n", PROJECT["maths.py"]]})
    result = team(DESCRIPTION, "-o", "out", "--human-in-loop")
    assert result.code == 0 and ollama.asked["maths.py"] == 2 and "not valid TOML" in result.stderr
    assert "[mine]" in (tmp_path / "out/acceptance.toml").read_text()


def test_scenarios_that_are_edited_before_a_resume_are_run_and_kept(team, ollama, tmp_path):
    ollama.project(PROJECT | {"maths.py": ["def double(n):\n    return n + 4\n", PROJECT["maths.py"]]})
    thread = team(DESCRIPTION, "-o", "out").json["run_id"]
    mine = '# mine\n[five]\nchecks = [{run = "{{program}} 5", output = "10"}]\n'
    write_files(tmp_path, {"out/acceptance.toml": mine})
    assert [team("--resume", thread).code for _ in range(2)] == [0, 0]
    assert ollama.asked["maths.py"] == 2 and (tmp_path / "out/acceptance.toml").read_text() == mine
