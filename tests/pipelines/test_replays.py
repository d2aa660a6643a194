"""What real models replied, played again: their habits meet today's readers, mends and checks."""

import json

import pytest

from tests.record_replay import REPLAYS
from tests.scripted_ollama import Say


@pytest.mark.parametrize("file", sorted(REPLAYS.glob("*.json")), ids=lambda file: file.stem)
def test_a_real_run_ends_as_it_did(file, team, ollama):
    replay = json.loads(file.read_text(encoding="utf-8"))
    ollama.script = {subject: [Say(**it) for it in replies] for subject, replies in replay["replies"].items()}
    result = team(replay["description"], "--model", "qwen2.5-coder:7b", "-o", "project")
    assert (result.json["status"], result.json["files"]) == (replay["status"], replay["files"]), result.stderr
