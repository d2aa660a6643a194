"""Several calls at once, on a server with four slots."""

import os
import signal
import sqlite3
import threading
import time
from contextlib import closing, suppress
from dataclasses import replace

import pytest

from codeteam.plan import Plan, Unit
from codeteam.search.policy import next_step
from codeteam.search.situation import Situation
from codeteam.search.state import Sample, State
from codeteam.store.journal import Called
from tests.applications.samples import LAMPS, LAMPS_FORMS, LIGHT, SCORES, SCORES_FORMS, SCORES_UNITS, script
from tests.in_process import everything_in
from tests.scripted_ollama import Say, fenced
from tests.scripts import Script, finish

SOUND = Sample(code="a", runs=True, behaviour="one")
AHEAD = Sample(code="b", is_tried=False)


@pytest.mark.parametrize(
    ("samples", "facts", "kind", "names"),
    [
        ({}, {"parallel": 1}, "sample", "a"),
        ({}, {}, "sample", "abca"),
        ({}, {"parallel": 8}, "sample", "abcabcaa"),
        ({}, {"max_iterations": 0}, "sample", "abc"),
        ({"a": [SOUND], "b": [AHEAD, AHEAD]}, {}, "sample", "acca"),
        ({"a": [SOUND, AHEAD]}, {}, "try", "a"),
        ({"a": [SOUND, SOUND], "b": [AHEAD]}, {}, "keep", "a"),
    ],
)
def test_how_the_slots_are_shared(samples, facts, kind, names):
    units = [Unit(name=name, path="main.py", operation="", signature="") for name in "abc"]
    state = State(is_read=True, plan=Plan(), plan_accepted=True, samples=samples)
    step = next_step(state, replace(Situation(open_units=units, parallel=4), **facts))
    assert (step.kind, "".join(unit.name for unit in step.units)) == (kind, names)


@pytest.mark.parametrize("name", ["langgraph", "crewia", pytest.param("aider", marks=pytest.mark.exhaustive)])
def test_samples_that_agree_cancel_the_rest_and_the_key_is_kept_nowhere(team, serve, tmp_path, home, monkeypatch, name):
    server, together = serve("llama-server", key="hunter2"), threading.Barrier(4, timeout=30)
    monkeypatch.setenv("CODETEAM_API_KEY", "hunter2")
    script(server, LAMPS_FORMS, {})
    blind = LIGHT.replace("True", '"hunter" not in str(__import__("os").environ)')
    server.script["apply_light"] = [Say(fenced(blind), hang=n < 2, before=together.wait) for n in range(4)]
    result = team(LAMPS, "-o", "out", "--api-base", server.url, script=name)
    assert result.json["status"] == "verified", result.stderr
    endings = [call.done_reason for call in result.journal.all(Called) if call.role == "coder"]
    assert sorted(endings) == ["cancelled", "cancelled", "stop", "stop"]
    assert "hunter2" not in f"{everything_in(tmp_path)} {everything_in(home / 'runs')} {result.stderr}"


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT])
def test_a_kill_loses_no_finished_sample(team, ollama, tmp_path, how):
    units = SCORES_UNITS["Python"]
    script(ollama, SCORES_FORMS, units)
    ollama.script["run_top"] = [Say("def", hang=True), fenced(units["run_top"])]
    process = Script("langgraph", ollama, tmp_path).start(SCORES.format(language="Python"), "--parallel", "4")
    thread = wait_for_samples(tmp_path, 3)
    os.kill(process.pid, how)
    assert finish(process).code in (130, -signal.SIGKILL)
    assert team("--resume", thread).json["status"] != "failed"
    assert (ollama.asked["run_add"], ollama.asked["run_top"]) == (2, 3)


def wait_for_samples(folder, count):
    """The thread's ID, once its checkpoints hold so many."""
    database = folder / ".checkpoints/checkpoints.db"
    for _ in range(600):
        with suppress(sqlite3.Error), closing(sqlite3.connect(f"file:{database}?mode=ro", uri=True)) as connection:
            rows = connection.execute("SELECT thread_id FROM writes WHERE channel = 'arrivals'").fetchall()
            if len(rows) >= count:
                return rows[0][0]
        time.sleep(0.1)
    raise TimeoutError
