import json
import re
from dataclasses import replace
from pathlib import Path

import psutil
import pytest
from rich.console import Console
from rich.spinner import Spinner

from benchmark import contender, hidden, scorer
from benchmark.case import load_suite
from benchmark.progress import Forecast, Progress
from benchmark.results import Usage, load
from benchmark.runner import Sweep
from codeteam.models import Model
from codeteam.models.ollama import Ollama
from codeteam.settings import load_settings
from codeteam.store.journal import Journal

SUITE = """
[double]
description = "double.txt"
files = ["main.py", "README.md"]
checks = [{ run = "python main.py 21", output = "42" }]
"""


@pytest.fixture
def sweep_of(tmp_path, rig, monkeypatch):
    monkeypatch.setattr(contender, "_program", lambda name: [str(Path(__file__).parent / "stand_in.py")])
    monkeypatch.setattr(scorer, "find_problems", lambda *given: [])  # test_scorer.py and test_cli.py run the checker

    def make(description, suite=SUITE):
        (tmp_path / "double.txt").write_text(description)
        (tmp_path / "own.toml").write_text(suite)
        settings = load_settings({"model": "m", "seed": 7, "num_ctx": 2048})
        server = Ollama("http://ollama.invalid")
        server.version, server.models = "1.0", {"m": Model("m", "digest")}
        return Sweep(tmp_path, load_suite(str(tmp_path / "own.toml")), ["langgraph"], 1, None, settings, server, rig)

    return make


def results_of(sweep):
    sweep.run()
    return load(sweep.folder)


def given_to(result, folder):
    return json.loads((folder / result.folder / "given.json").read_text())


def test_a_run_is_measured_from_its_journal_and_its_files(sweep_of, tmp_path, monkeypatch):
    judged = []
    monkeypatch.setattr(scorer, "judge", lambda *given: judged.append(given) or hidden.judge(*given))
    monkeypatch.setenv("CODETEAM_HUMAN_IN_LOOP", "true")
    [result] = results_of(sweep_of("It repairs."))

    assert [verdict.works for verdict in result.hidden.values()] == [False, False, True]
    assert len(judged) == 2  # the draft needed no mends
    assert (result.manifest.generated, result.manifest.missing, result.manifest.extra) == (
        1,
        ["README.md"],
        ["notes.md"],
    )
    assert result.usage.split[:3] == (3, 6, 4)
    assert result.usage.role_seconds == {"architect": 3, "tester": 0, "coder": 6, "reviewer": 0}
    assert (result.usage.calls, result.usage.prompt_tokens, result.usage.peak_memory_mb) == (3, 30, 99)
    assert result.usage.cached_tokens == 18
    assert Journal(tmp_path / "home/runs" / result.run_id).events
    given = given_to(result, tmp_path)
    assert {"--seed=7", "--time-limit=1200", "--coder-model=m", "--ollama-base=http://ollama.invalid"} < {
        *given["argv"]
    }
    assert given["env"]["CODETEAM_NUM_CTX"] == "2048"
    assert "CODETEAM_HUMAN_IN_LOOP" not in given["env"]


def test_a_case_without_checks_has_no_verdict(sweep_of):
    [result] = results_of(sweep_of("It prints 4.", SUITE.partition("checks")[0]))
    assert (result.hidden, result.wrongly_verified, result.manifest.generated) == ({}, False, 1)


def test_only_the_same_run_is_skipped(sweep_of):
    unchecked = SUITE.partition("checks")[0]
    sweep = sweep_of("It repairs.", unchecked)
    sweep.run()
    assert len(results_of(sweep)) == 1
    assert [result.seed for result in results_of(replace(sweep, repeats=2))] == [7, 8]
    assert len(results_of(replace(sweep, time_limit=50))) == 3
    sweep.server.models["m"] = Model("m", "newer")
    assert len(results_of(sweep)) == 4
    assert len(results_of(sweep_of("It repairs, in other words.", unchecked))) == 5


def test_a_set_up_error_is_no_wrong_answer_and_is_tried_again(sweep_of, tmp_path):
    sweep = sweep_of("It refuses.")
    sweep.run()
    assert [(result.error, result.hidden) for result in results_of(sweep)] == [("Error: cannot write to …/", {})] * 2
    assert str(tmp_path) not in (tmp_path / "results.jsonl").read_text()


def test_a_crash_is_the_contenders_own_failure(sweep_of):
    [result] = results_of(sweep_of("It crashes."))
    assert (result.status, result.error, result.works) == ("crashed", "", False)


def test_an_overrun_is_stopped_and_judged(sweep_of, tmp_path, monkeypatch):
    monkeypatch.setattr(contender, "GRACE_SECONDS", 0)
    [result] = results_of(replace(sweep_of("It repairs, and hangs."), time_limit=4))
    assert (result.status, result.works) == ("killed", True)
    assert not psutil.pid_exists(given_to(result, tmp_path)["pid"])


@pytest.mark.parametrize("name", ["langgraph", "crewai", "aider"])
def test_each_script_is_found(name):
    assert Path(*contender._program(name)).is_file()


def test_the_time_left_follows_each_contenders_own_pace():
    first = load(Path(__file__).parent / "fixtures/version-1")[0]  # 100 s, of at most 300
    quick = first.model_copy(update={"contender": "one-go", "usage": Usage(seconds=20)})
    new = first.model_copy(update={"contender": "aider"})
    assert Forecast.of([first] * 13, [first.model_copy(update={"error": "down"})]).after(0) == "up to 1 h 5 min left"
    forecast = Forecast.of([first, quick, new], [first, quick])
    assert [forecast.after(seconds) for seconds in (0, 60, 999)] == [f"about {n} min left" for n in (3, 2, 2)]
    console = Console(record=True)
    console.print(Spinner("dots", Progress("[red]", forecast)))
    assert re.search(r"\[red\]: \d+ s; about \d min left", console.export_text())


def test_a_fault_of_the_checker_keeps_the_verdict(sweep_of, monkeypatch):
    monkeypatch.setattr(scorer, "find_problems", lambda *given: 1 / 0)
    [result] = results_of(sweep_of("It repairs."))
    assert result.works
    assert "ZeroDivisionError" in result.problems[0]
