"""What each release stored still opens. The fixtures never change: a new format gets a new folder."""

import json
import shutil
from pathlib import Path

import pytest

from tests.applications.samples import LIGHT, script
from tests.in_process import assert_refused
from tests.scripts import MAIN, MATHS

FIXTURES = Path(__file__).parent / "fixtures"


def unpack(version, home, tmp_path):
    fixture = FIXTURES / version
    shutil.copytree(fixture / "runs", home / "runs")
    shutil.copytree(fixture / "directory", tmp_path, dirs_exist_ok=True)
    for journal in home.glob("runs/*/journal.jsonl"):
        journal.write_text(journal.read_text().replace("DIRECTORY", json.dumps(str(tmp_path))[1:-1]))


@pytest.fixture
def stored(home, tmp_path):
    """The run `changed` added half() to changed/. The thread `stopped` ended at Ctrl-C, after one of two files."""
    unpack("version-1", home, tmp_path)
    return {run: home / "runs" / run / "journal.jsonl" for run in ("changed", "stopped")}


def test_journals_open_whole(stored, command):
    runs = command("runs", "--json").json
    assert {run["run_id"]: run["status"] for run in runs} == {"changed": "verified", "stopped": "interrupted"}
    for run, journal in stored.items():
        events = [json.loads(line) for line in journal.read_text().splitlines()]
        calls = [event for event in events if event["kind"] == "called"]
        assert calls[-1]["reply"].strip() in command("show", run, "--call", len(calls)).stdout
    assert "+def half(n):" in command("show", "changed").stdout


def test_snapshots_still_undo_a_change(stored, command, tmp_path):
    assert "half" in (tmp_path / "changed/maths.py").read_text()
    assert command("undo", "changed").code == 0
    assert (tmp_path / "changed/maths.py").read_text() == MATHS


def test_a_thread_goes_on_where_it_stopped(stored, team, ollama):
    ollama.project({"main.py": MAIN})
    assert team("--resume", "stopped").json["status"] == "verified"
    assert set(ollama.asked) == {"main.py"}


def test_a_version_2_thread_goes_on_with_its_spec_and_its_sample(home, tmp_path, team, command, ollama):
    """It ended at Ctrl-C, after one wrong sample of its unit."""
    unpack("version-2", home, tmp_path)
    assert '"room": "hall"' in command("show", "sampling", "--call", 1).stdout
    script(ollama, {}, {"apply_light": LIGHT})
    assert team("--resume", "sampling").json["status"] == "verified"
    assert ollama.asked == {"apply_light": 2} and "This version is wrong" in ollama.prompts("apply_light")[0]


def test_a_later_format_is_refused_and_left_alone(stored, command):
    later = stored["changed"].read_text().replace('"version": 1', '"version": 999')
    stored["changed"].write_text(later)
    assert_refused(command("undo", "changed"), "later release")
    assert stored["changed"].read_text() == later
