"""Stores today's formats as fixtures: `uv run python -m tests.store_fixtures`. It replaces no fixture that exists."""

import os
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

from codeteam.scenario import Scenario
from codeteam.settings import data_home
from codeteam.spec.acceptance import FILE, VERSION, Acceptance, write_acceptance
from codeteam.store.events import FORMAT_VERSION
from tests.in_process import everything_in, write_files
from tests.scripted_ollama import Say, ScriptedOllama, reading, siding_with
from tests.scripts import Script, interrupt

FIXTURES = Path(__file__).parent / "fixtures"
FEES = "Write fee.py, which prints the fee for a number of days. A day costs 7."
RIGHT = "import sys\n\nprint(7 * int(sys.argv[1]))\n"
SERVER = """\
from wsgiref.simple_server import make_server


def application(request, begin):
    print("Visit to", request["PATH_INFO"])
    begin("200 OK", [])
    return [b"Welcome"]


make_server("127.0.0.1", 8000, application).serve_forever()
"""
WATCHER = """\
import os
import time

while not os.listdir("in"):
    time.sleep(0.1)
print("New:", os.listdir("in"))
time.sleep(60)
"""
COUNTER = 'with open("a.txt") as file:\n    print("Lines:", len(file.readlines()))\n'


def store_runs(scratch):
    """One run that ended, and one stopped during the repair that a dispute called for."""
    home, directory, fixture = scratch / "home", scratch / "directory", scratch / "fixture"
    home.mkdir()
    directory.mkdir()
    (home / "tools").symlink_to(data_home() / "tools")
    env = os.environ | {"CODETEAM_HOME": str(home)}
    for name, status in [("finished", "verified"), ("disputed", "interrupted")]:
        with closing(ScriptedOllama()) as ollama:
            is_stopped = status == "interrupted"
            ollama.project({"fee.py": [RIGHT.replace("7", "8"), Say(hang=True)] if is_stopped else RIGHT})
            ollama.script["spec"] = reading(2, files=["fee.py"])
            ollama.script |= {"scenarios": {"02": [{"program": "13", "prints": ["91"]}]}, "dispute": siding_with("91")}
            script, arguments = Script("langgraph", ollama, directory), [FEES, "-o", name]
            result = interrupt(script.start(*arguments, env=env), ollama) if is_stopped else script(*arguments, env=env)
            assert result.json["status"] == status, result.stderr
    for record in home.glob("runs/*/*.json*"):
        record.write_text(record.read_text().replace(str(directory), "DIRECTORY"))
    with closing(sqlite3.connect(directory / ".checkpoints/checkpoints.db")) as database:
        database.execute("VACUUM")
    locks = shutil.ignore_patterns("*.lock", "lock")
    shutil.copytree(home / "runs", fixture / "runs", ignore=locks)
    shutil.copytree(directory, fixture / "directory", ignore=locks)
    (fixture / "directory/.checkpoints/.gitignore").unlink()  # or git would leave the threads out
    for path, (content, _) in everything_in(fixture).items():
        places = (scratch, FIXTURES.parent.parent, Path.home(), tempfile.gettempdir())
        assert not any(f"{place}/".encode() in (content or b"") for place in places), f"{path} names this machine"
    return fixture


def store_acceptance(fixture):
    """It has each key that is new in this version, beside a project that passes."""
    steps = {
        "It logs each visit.": [{"request": "GET /a", "logs": ["Visit to /a"]}],
        "It counts lines.": [{"run": "python count.py", "files": {"a.txt": "a\nb\n"}, "output": "Lines: 2"}],
        "It names a new file.": [
            {"start": "python watch.py", "files": {"in/": ""}},
            {"files": {"in/a.csv": "1\n"}, "contains": ["a.csv"]},
        ],
    }
    scenarios = [Scenario(name=quote.lower().strip("."), quote=quote, checks=it) for quote, it in steps.items()]
    acceptance = Acceptance(serve="python server.py", port=8000, not_tried=["It is quick."], scenarios=scenarios)
    project = {"server.py": SERVER, "watch.py": WATCHER, "count.py": COUNTER}
    write_files(fixture, project | {FILE: write_acceptance(acceptance)})


if __name__ == "__main__":
    if not (folder := FIXTURES / f"version-{FORMAT_VERSION}").exists():
        with tempfile.TemporaryDirectory() as scratch:
            shutil.copytree(store_runs(Path(scratch).resolve()), folder)
    if not (folder := FIXTURES / f"acceptance-{VERSION}").exists():
        store_acceptance(folder)
