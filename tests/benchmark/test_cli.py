"""`run` from end to end: the real LangGraph script, against the scripted server."""

import signal
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
from typer.testing import CliRunner

from benchmark.cli import app
from benchmark.results import load
from tests.scripted_ollama import Say, ScriptedOllama
from tests.scripts import DESCRIPTION, MATHS, PROJECT, ROOT, WRONG_MATHS, finish

SUITE = """
[double]
description = "double.txt"
files = ["maths.py", "main.py"]
checks = [{ run = "python main.py 21", output = "42" }]

[triple]
description = "double.txt"
files = ["maths.py", "main.py"]
checks = [{ run = "python main.py 21", output = "63" }]
"""


@pytest.fixture
def server():
    with closing(ScriptedOllama()) as server:
        yield server


def bench(*arguments):
    command = [sys.executable, "-m", "benchmark.cli", *map(str, arguments)]
    return subprocess.Popen(command, cwd=ROOT, text=True, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def test_a_sweep_is_interrupted_continued_and_reported(server, tmp_path):
    (tmp_path / "double.txt").write_text(DESCRIPTION)
    (tmp_path / "own.toml").write_text(SUITE)
    out = tmp_path / "results"
    command = ["run", "--suite", tmp_path / "own.toml", "--pipeline", "langgraph", "--out", out, "--yes"]
    command += ["--ollama-base", server.url]
    server.project(PROJECT | {"maths.py": [WRONG_MATHS, MATHS]})
    server.script["plan"] = [server.script["plan"], Say(hang=True), server.script["plan"]]

    process = bench(*command)
    try:
        assert server.hanging.wait(120)
        children = psutil.Process(process.pid).children(recursive=True)
        assert "Another sweep" in finish(bench(*command)).stderr
    finally:
        process.send_signal(signal.SIGINT)
        interrupted = finish(process)
    assert interrupted.code == 130
    assert psutil.wait_procs(children, timeout=5)[1] == []
    assert len(load(out)) == 1

    continued = finish(bench(*command))
    assert continued.code == 0
    assert "1 of 2 runs are already" in continued.stderr
    assert "1/2 (50%)" in continued.stdout
    double, triple = load(out)
    assert [verdict.works for verdict in double.hidden.values()] == [False, False, True]
    assert (double.status, double.manifest.missing, triple.wrongly_verified) == ("verified", [], True)
    assert double.usage.calls >= 4
    assert double.setup.digests["qwen3:8b"] == "digest-of-qwen3:8b"
    assert "wrongly verified" in (out / "report.html").read_text()
    assert str(tmp_path) not in (out / "results.jsonl").read_text()


def test_one_go_asks_once_and_its_project_can_be_judged_again(server, tmp_path):
    (tmp_path / "double.txt").write_text(DESCRIPTION)
    (tmp_path / "own.toml").write_text(SUITE)
    suite, out = ["--suite", tmp_path / "own.toml"], tmp_path / "results"
    server.script["plan"] = "".join(f"{path}\n```python\n{text}```\n" for path, text in PROJECT.items())
    command = ["run", *suite, "--case", "double", "--pipeline", "one-go", "--out", out, "--ollama-base", server.url]
    assert finish(bench(*command, "--yes")).code == 0
    [result] = load(out)
    assert (result.works, result.status, result.manifest.extra, len(server.requests)) == (True, "unverified", [], 1)

    project = out / result.folder / "project"
    assert {path.name: path.read_text() for path in project.iterdir()} == PROJECT
    judged = [CliRunner().invoke(app, ["judge", *map(str, [name, project, *suite])]) for name in ("double", "triple")]
    assert [(it.exit_code, it.stdout) for it in judged] == [
        (0, "1 of 1 checks passed\n"),
        (1, "0 of 1 checks passed\n"),
    ]


def test_bad_input_is_one_message(tmp_path):
    result = finish(bench("run", "--pipeline", "other", "--out", tmp_path / "results"))
    assert (result.code, result.stderr.count("\n")) == (2, 1)
    assert "no pipeline 'other'" in result.stderr
    assert not (tmp_path / "results").exists()
