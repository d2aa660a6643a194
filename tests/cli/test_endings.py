"""Whatever ends a run, --json gives its object, and the advice works when it is followed."""

import errno
import os
import re
import shlex
import subprocess
import sysconfig
from pathlib import Path
from types import SimpleNamespace

import pytest

from codeteam.cli.shell import is_on_path, our_command
from codeteam.run import Run
from codeteam.store.events import Finished, Planned
from codeteam.store.journal import Journal
from tests.cli.swap import SWAP
from tests.in_process import assert_refused, everything_in, run_main, script_module, write_files
from tests.scripts import DESCRIPTION, MATHS, PROJECT, WRONG_MATHS


def raising(error):
    def call(*_):
        raise error

    return call


def advised(result, opening):
    return shlex.split(re.search(f"{opening} `?([^`\n]+)", result.stderr)[1])


@pytest.fixture
def stop_at_main(monkeypatch):
    """Raises once, when maths.py is on disk and main.py is about to be."""

    def stop(error):
        real = Run.write

        def write(run, path, *rest, **options):
            if path == "main.py":
                monkeypatch.setattr(Run, "write", real)
                raise error
            real(run, path, *rest, **options)

        monkeypatch.setattr(Run, "write", write)

    return stop


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (MemoryError(), "ran out (MemoryError)"),
        (RuntimeError("can't start new thread"), "ran out (RuntimeError: can't start new thread)"),
        (KeyError("odd"), "KeyError: 'odd'"),
        (SystemExit(0), "SystemExit"),
    ],
)
def test_an_unforeseen_failure_is_one_message_and_a_stored_traceback(team, monkeypatch, error, cause):
    monkeypatch.setattr("codeteam.team.team.Team.read", raising(error))
    result = team(DESCRIPTION)
    file = result.journal.folder / "traceback.txt"
    assert_refused(result, cause, str(file))
    assert result.json["status"] == result.journal.last(Finished).status == "error"
    assert cause in result.json["problems"][0]["message"] and "in _work" in file.read_text()


def test_a_failure_before_there_is_a_run(team, monkeypatch, home):
    monkeypatch.setattr("codeteam.cli.session.get_description", raising(MemoryError()))
    result = team(DESCRIPTION)
    assert_refused(result, str(home / "traceback.txt"))
    assert (result.json["status"], result.json["run_id"]) == ("error", None)


@pytest.mark.parametrize(("error", "code"), [(OSError("No space left"), 2), (KeyboardInterrupt(), 130)])
def test_a_second_failure_while_the_first_is_recorded(team, monkeypatch, error, code):
    def read(*_):
        monkeypatch.setattr(Journal, "record", raising(error))
        raise MemoryError

    monkeypatch.setattr("codeteam.team.team.Team.read", read)
    result = team(DESCRIPTION)
    assert result.code == code and "MemoryError" in result.json["problems"][-1]["message"]


def test_a_full_home_is_named_and_the_run_continues_as_advised(team, ollama, monkeypatch, home):
    def record(journal, event, real=Journal.record):
        if journal.last(Planned):
            raise OSError(errno.ENOSPC, "No space left on device")  # as from a write, which names no file
        real(journal, event)

    ollama.project(PROJECT)
    with monkeypatch.context() as full:
        full.setattr(Journal, "record", record)
        full.setattr("shutil.disk_usage", lambda folder: SimpleNamespace(free=int(folder != home)))
        stopped = team(DESCRIPTION)
    assert_refused(stopped, f"no room in {home}", "CODETEAM_HOME")
    assert "Errno" not in stopped.stderr + stopped.stdout
    assert team(*advised(stopped, "continues with:")[1:]).code == 0


def test_a_description_on_stdin_ends_with_its_own_status(ollama, tmp_path, monkeypatch, capsys):
    ollama.project(PROJECT)
    monkeypatch.chdir(tmp_path)
    result = run_main(
        script_module("langgraph").main, ["-f", "-", "--ollama-base", ollama.url], capsys, DESCRIPTION.encode()
    )
    assert result.code == 0 and "verified" in result.stderr


def test_a_pipeline_without_threads_starts_anew_as_advised(team, ollama, tmp_path, stop_at_main):
    ollama.project(PROJECT)
    stop_at_main(KeyboardInterrupt())
    arguments = (DESCRIPTION, "-o", "my out")
    stopped = team(*arguments, script="crewia")
    left = everything_in(tmp_path / "my out")
    assert team(*arguments, *advised(stopped, "run the command again with"), script="crewia").code == 0
    assert "maths.py" in left and everything_in(tmp_path / "my out") == left


def test_a_thread_is_continued_repaired_changed_and_undone_as_advised(team, ollama, tmp_path, stop_at_main):
    ollama.project(PROJECT | {"maths.py": [WRONG_MATHS, MATHS]})
    stop_at_main(MemoryError())
    stopped = team(DESCRIPTION, "-o", "out", "--max-iterations", 0)
    failed = team(*advised(stopped, "continues with:")[1:])
    assert failed.code == 1
    assert team(*advised(failed, "Try further:")[1:]).code == 0
    refused = team("--resume", stopped.json["run_id"], "Swap the factors")
    ollama.script |= SWAP
    changed = team("Swap the factors", *advised(refused, "follow-up,"))
    assert "n * 2" in (tmp_path / "out/maths.py").read_text()
    subprocess.run(advised(changed, "Take it back:"), check=True, capture_output=True)
    assert (tmp_path / "out/maths.py").read_text() == MATHS


@pytest.mark.parametrize("files", [{"out/.git/HEAD": ""}, {"out": "a file"}])
def test_a_change_is_not_advised_where_it_would_be_refused(team, tmp_path, files):
    write_files(tmp_path, files)
    result = team(DESCRIPTION, "-o", "out")
    assert_refused(result, "not empty")
    assert "--change" not in result.stderr


def test_a_command_is_spelled_for_a_shell_that_lacks_our_environment(tmp_path, monkeypatch):
    ours = sysconfig.get_path("scripts")
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("UV", raising=False)
    monkeypatch.setenv("PATH", f"{ours}{os.pathsep}{tmp_path}")
    assert our_command("codeteam", "runs") == "codeteam runs"
    monkeypatch.setenv("UV", "uv")
    assert not is_on_path("python")
    assert shlex.split(our_command("codeteam", "runs")) == [str(Path(ours, "codeteam")), "runs"]
    write_files(tmp_path, {"team-building-langgraph.py": "", "uv": ""}).joinpath("uv").chmod(0o755)
    assert our_command("codeteam", "runs") == "uv run codeteam runs"


def test_an_unknown_option_still_gives_the_json_object(team):
    result = team("--no-such-option")
    assert (result.code, result.json["status"]) == (2, "error") and "--no-such-option" in result.stderr
