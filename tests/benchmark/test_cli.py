"""`run` from end to end: with a stand-in for the contenders, and once with a real one."""

import signal
import subprocess
import sys
import time
from contextlib import closing

import psutil
import pytest
from typer.testing import CliRunner

from benchmark.cli import _contenders, app
from benchmark.results import load
from benchmark.summary import CONTENDERS
from tests.scripted_ollama import ScriptedOllama
from tests.scripts import DESCRIPTION, PROJECT, ROOT, finish

SUITE = """
[double]
description = "double.txt"
files = ["maths.py", "main.py"]
checks = [{ run = "python main.py 21", output = "42" }]

[triple]
description = "triple.txt"
files = ["maths.py", "main.py"]
checks = [{ run = "python main.py 21", output = "63" }]
"""
WITH_STAND_IN = f"""
from benchmark import cli, contender, scorer
contender._program = lambda name: [{str(ROOT / "tests/benchmark/stand_in.py")!r}]
scorer.find_problems = lambda *given: []
cli.main()
"""


@pytest.fixture
def suite(tmp_path):
    (tmp_path / "double.txt").write_text(f"{DESCRIPTION} It repairs.")
    (tmp_path / "triple.txt").write_text("It hangs.")
    (tmp_path / "own.toml").write_text(SUITE)
    return ["--suite", tmp_path / "own.toml"]


@pytest.fixture
def server():
    with closing(ScriptedOllama()) as server:
        yield server


def bench(*arguments, program=("-c", WITH_STAND_IN)):
    command = [sys.executable, *program, *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def test_a_sweep_is_interrupted_continued_and_reported(server, suite, tmp_path, monkeypatch):
    out = tmp_path / "results"
    command = ["run", *suite, "--pipeline", "langgraph", "--out", out, "--yes", "--ollama-base", server.url]
    process = bench(*command)
    try:
        while not any(out.glob("runs/*/*/hanging")):
            assert process.poll() is None
            time.sleep(0.05)
        children = psutil.Process(process.pid).children(recursive=True)
        assert "Another sweep" in finish(bench(*command)).stderr
    finally:
        process.send_signal(signal.SIGINT)
        interrupted = finish(process)
    assert interrupted.code == 130
    assert psutil.wait_procs(children, timeout=5)[1] == []
    assert "[1/2] double, langgraph: started; up to 40 min left" in interrupted.stderr
    assert len(load(out)) == 1

    monkeypatch.setenv("STAND_IN_WAKES", "1")
    continued = finish(bench(*command))
    assert continued.code == 0
    assert "1 of 2 runs are already" in continued.stderr
    assert "[2/2] triple, langgraph: started; about 1 min left" in continued.stderr
    assert "1/2 (50%)" in continued.stdout
    double, triple = load(out)
    assert (double.works, double.wrongly_verified, triple.wrongly_verified) == (True, False, True)
    assert double.setup.digests["qwen3:8b"] == "digest-of-qwen3:8b"
    assert "wrongly verified" in (out / "report.html").read_text()
    assert str(tmp_path) not in (out / "results.jsonl").read_text()


def test_one_go_asks_once_and_its_project_can_be_judged_again(server, suite, tmp_path):
    out = tmp_path / "results"
    server.script["plan"] = "".join(f"{path}\n```python\n{text}```\n" for path, text in PROJECT.items())
    command = ["run", *suite, "--case", "double", "--pipeline", "one-go", "--out", out, "--ollama-base", server.url]
    assert finish(bench(*command, "--yes", program=["-m", "benchmark.cli"])).code == 0
    [result] = load(out)
    assert (result.works, result.status, result.manifest.extra, len(server.requests)) == (True, "unverified", [], 1)

    project = out / result.folder / "project"
    assert {path.name: path.read_text() for path in project.iterdir()} == PROJECT
    judged = [CliRunner().invoke(app, ["judge", *map(str, [name, project, *suite])]) for name in ("double", "triple")]
    assert [(it.exit_code, it.stdout) for it in judged] == [
        (0, "1 of 1 checks passed\n"),
        (1, "0 of 1 checks passed\n"),
    ]


def test_all_is_every_contender_that_is_installed(monkeypatch):
    monkeypatch.setattr("benchmark.cli.find_spec", lambda name: True)
    assert _contenders(["aider", "all"]) == list(CONTENDERS)
    monkeypatch.setattr("benchmark.cli.find_spec", lambda name: None)
    assert _contenders(["all"]) == ["langgraph", "aider", "stock-aider", "one-go"]
    assert _contenders([]) == ["langgraph", "aider", "stock-aider"]


def test_bad_input_is_one_message(tmp_path):
    result = finish(bench("run", "--pipeline", "other", "--out", tmp_path / "results"))
    assert (result.code, result.stderr.count("\n")) == (2, 1)
    assert "no pipeline 'other'" in result.stderr
    assert not (tmp_path / "results").exists()
