"""Each prompt, word for word. A change to one has to be tried on a real model, and then accepted here."""

import os
from pathlib import Path

from tests.applications.samples import LAMPS, LAMPS_FORMS, LIGHT, SCORES, SCORES_FORMS, SCORES_UNITS, script
from tests.scripts import MATHS, PROJECT, UNTRIED, WRONG_MATHS

SNAPSHOTS = Path(__file__).parent / "prompts"


def assert_snapshot(name, ollama):
    messages = (message for request in ollama.requests for message in request["messages"])
    text = "".join(f"===== {message['role']}\n{message['content']}\n" for message in messages)
    if os.environ.get("UPDATE_SNAPSHOTS"):
        SNAPSHOTS.mkdir(exist_ok=True)
        (SNAPSHOTS / f"{name}.txt").write_text(text)
    assert text == (SNAPSHOTS / f"{name}.txt").read_text()
    ollama.requests.clear()


def test_whole_files_and_a_change(team, ollama):
    ollama.project(PROJECT | {"maths.py": [WRONG_MATHS, MATHS]})
    team(UNTRIED, "-o", "out")
    assert_snapshot("whole-files", ollama)
    ollama.project({"maths.py": f"{MATHS}\n\ndef half(n):\n    return n / 2\n"})
    team("--change", "-o", "out", "Add half(n) to maths.py")
    assert_snapshot("change", ollama)


def test_an_api(team, ollama):
    forms = {"POST /lamps": LAMPS_FORMS["POST /lamps"] | {"sent": {"room": "hall", "watts": 40}}}
    script(ollama, forms, {"apply_light": [LIGHT.replace("True", "False"), LIGHT]})
    team(f"{LAMPS}\nIts watts must be at most 60.")
    assert_snapshot("api", ollama)


def test_a_command(team, ollama):
    script(ollama, SCORES_FORMS, SCORES_UNITS["Python"])
    team(SCORES.format(language="Python"), "--max-iterations", 0)
    assert_snapshot("command", ollama)
