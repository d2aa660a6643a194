"""What each release stored still opens. The fixtures never change: a new format gets a new folder."""

import json
import shutil

import pytest

from codeteam.spec.acceptance import VERSION
from codeteam.store.events import FORMAT_VERSION
from codeteam.team.state import STATE_VERSION
from tests.in_process import assert_refused, write_files
from tests.scripted_ollama import fenced, reading, siding_with
from tests.scripts import MAIN, MATHS, PROJECT, WRONG_MATHS
from tests.store_fixtures import FIXTURES, RIGHT


def unpack(version, home, tmp_path):
    fixture = FIXTURES / version
    shutil.copytree(fixture / "runs", home / "runs")
    shutil.copytree(fixture / "directory", tmp_path, dirs_exist_ok=True)
    for record in home.glob("runs/*/*.json*"):
        record.write_text(record.read_text().replace("DIRECTORY", json.dumps(str(tmp_path))[1:-1]))


def runs_by_status(command):
    return {run["status"]: run["run_id"] for run in command("runs", "--json").json}


def outcomes(result):
    return [it["outcome"] for it in result.json["evidence"]]


@pytest.fixture
def stored(home, tmp_path):
    """The run `changed` added half() to changed/. The thread `stopped` ended at Ctrl-C, after one of two files."""
    unpack("version-1", home, tmp_path)
    return {run: home / "runs" / run / "journal.jsonl" for run in ("changed", "stopped")}


def test_todays_versions_have_their_fixtures():
    names = {f"version-{FORMAT_VERSION}", f"version-{STATE_VERSION}", f"acceptance-{VERSION}"}
    assert names <= {folder.name for folder in FIXTURES.iterdir()}


@pytest.mark.parametrize(
    ("version", "statuses"),
    [
        ("version-1", {"interrupted", "verified"}),
        ("version-2", {"interrupted"}),
        ("version-3", {"interrupted", "verified"}),
    ],
)
def test_journals_open_whole(home, tmp_path, command, version, statuses):
    unpack(version, home, tmp_path)
    runs = runs_by_status(command)
    assert runs.keys() == statuses
    for run in runs.values():
        events = [json.loads(line) for line in (home / "runs" / run / "journal.jsonl").read_text().splitlines()]
        calls = [event for event in events if event["kind"] == "called"]
        assert calls[-1]["reply"].strip() in command("show", run, "--call", len(calls)).stdout
        assert command("show", run).code == 0 and len(command("show", run, "--json").json["events"]) == len(events)


def test_snapshots_still_undo_a_change(stored, command, tmp_path):
    assert "half" in (tmp_path / "changed/maths.py").read_text()
    assert "+def half(n):" in command("show", "changed").stdout
    assert command("undo", "changed").code == 0
    assert (tmp_path / "changed/maths.py").read_text() == MATHS


def test_a_version_1_thread_goes_on_where_it_stopped(stored, team, ollama, tmp_path):
    ollama.project({"main.py": MAIN})
    assert team("--resume", "stopped").json["status"] == "verified"
    assert set(ollama.asked) == {"spec", "main.py"} and (tmp_path / "stopped/maths.py").read_text() == MATHS


def test_a_version_2_thread_keeps_its_files_and_has_its_unit_written(home, tmp_path, team, ollama):
    """It ended at Ctrl-C, after one wrong sample of a function that still answers 501."""
    unpack("version-2", home, tmp_path)
    app, store = ((tmp_path / "sampling" / name).read_text() for name in ("app.py", "store.py"))
    add = {"request": "POST /lamps", "send": {"room": "hall"}, "status": 201, "keep": {"lamp": "id"}}
    light = {"request": "POST /lamps/{{lamp}}/light", "status": 200, "expect": {"lit": True}}
    ollama.script["spec"] = reading(3, 4, 5, kind="api", framework="Flask")
    scenarios = {"03": [add], "04": [{"request": "GET /lamps/9", "status": 404}], "05": [add, light]}
    ollama.script |= {"scenarios": scenarios, "dispute": siding_with("200")}
    ollama.script["app.py"] = fenced(
        app.replace('raise ApiError(501, "not implemented")', 'return lamp | {"lit": True}')
    )
    result = team("--resume", "sampling")
    assert result.json["status"] == "verified", result.stderr
    assert (ollama.asked["plan"], ollama.asked["app.py"]) == (0, 1)
    assert (tmp_path / "sampling/store.py").read_text() == store


def test_a_version_3_thread_keeps_its_reading_its_scenarios_and_its_ruling(home, tmp_path, team, command, ollama):
    """It ended at Ctrl-C, during the repair that a dispute called for."""
    unpack("version-3", home, tmp_path)
    ollama.script |= {"fee.py": fenced(RIGHT), "scenarios": {"02": [{"program": "5", "prints": ["35"]}]}}
    assert team("--resume", runs_by_status(command)["interrupted"]).json["status"] == "verified"
    assert ollama.asked == {"fee.py": 1, "scenarios": 1} and "'91'" in ollama.prompts("fee.py")[0]


def test_a_version_3_thread_that_ended_needs_no_model(home, tmp_path, team, command, ollama):
    unpack("version-3", home, tmp_path)
    assert team("--resume", runs_by_status(command)["verified"]).json["status"] == "verified" and not ollama.asked


def test_version_1_of_acceptance_toml_runs(command, tmp_path):
    shutil.copytree(FIXTURES / "acceptance-1", folder := tmp_path / "project")
    write_files(folder, PROJECT)
    assert outcomes(command("check", folder, "--json", "--yes")) == ["passed", "passed", "not tried"]
    assert command("check", folder, "--strict").code == 3
    write_files(folder, {"maths.py": WRONG_MATHS})
    assert outcomes(command("check", folder, "--json")) == ["failed", "failed", "not tried"]


def test_version_2_of_acceptance_toml_runs(command, tmp_path):
    shutil.copytree(FIXTURES / "acceptance-2", folder := tmp_path / "project")
    assert outcomes(command("check", folder, "--json", "--yes")) == ["passed", "passed", "passed", "not tried"]
    for file in folder.glob("*.py"):
        file.write_text(file.read_text().replace("print(", "max("))
    assert outcomes(command("check", folder, "--json")) == ["failed", "failed", "failed", "not tried"]


def test_a_later_format_is_refused_and_left_alone(stored, command):
    later = stored["changed"].read_text().replace('"version": 1', '"version": 999')
    stored["changed"].write_text(later)
    assert_refused(command("undo", "changed"), "later release")
    assert stored["changed"].read_text() == later
