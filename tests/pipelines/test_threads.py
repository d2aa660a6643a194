"""Killing and resuming a LangGraph thread, and the questions that it asks on a terminal."""

import re
import signal

import pexpect
import pytest

from codeteam.store.temporary import temporary_folder
from tests.in_process import assert_refused, write_files
from tests.scripted_ollama import Say, manifest, reading
from tests.scripts import DESCRIPTION, MAIN, MATHS, PROJECT, UNTRIED, interrupt
from tests.terminal import answer


def only_run(command):
    (run,) = command("runs", "--json").json
    return run


@pytest.mark.parametrize(("how", "subject"), [(signal.SIGKILL, "main.py"), (signal.SIGINT, "review")])
def test_no_finished_file_is_asked_for_again(langgraph, team, command, ollama, monkeypatch, how, subject):
    ollama.project(PROJECT)
    ollama.script |= {"spec": reading(2), "scenarios": {"02": []}}
    ollama.script[subject] = [Say("Well", hang=True), f"```\n{MAIN}```" if subject == "main.py" else "APPROVED"]
    process = langgraph.start(UNTRIED, "-o", "out")
    assert ollama.hanging.wait(60)
    thread = only_run(command)["run_id"]
    assert_refused(team("--resume", thread), "in use")
    stopped = interrupt(process, ollama, how)
    assert how == signal.SIGKILL or f"--resume {thread}" in stopped.stderr
    assert only_run(command)["resume"].endswith(thread)
    monkeypatch.chdir("/")
    assert team("--resume", thread).json["status"] == "unverified"
    assert (ollama.asked["plan"], ollama.asked["maths.py"], ollama.asked[subject]) == (1, 1, 2)


def test_the_next_run_removes_the_scratch_copy_that_a_kill_left(langgraph, team, ollama, tmp_path, monkeypatch):
    temp = write_files(tmp_path / "temp", {"codeteam-mine/notes.txt": "Mine"})
    monkeypatch.setenv("TMPDIR", str(temp))
    monkeypatch.setattr("tempfile.tempdir", str(temp))
    ollama.project(PROJECT | {"main.py": [Say("Well", hang=True), MAIN]})
    interrupt(langgraph.start(DESCRIPTION), ollama, signal.SIGKILL)
    assert list(temp.glob("*/project"))
    with temporary_folder() as in_use:
        assert team(DESCRIPTION).code == 0 and in_use.is_dir()
    assert [it.name for it in temp.iterdir()] == ["codeteam-mine"]


def test_ollama_dying_leaves_a_thread_to_resume(team, ollama):
    ollama.project({"maths.py": MATHS, "main.py": [*[Say(drop=True)] * 3, MAIN]})
    died = team(DESCRIPTION)
    assert_refused(died, "stopped answering", "--resume")
    assert team("--resume", died.json["run_id"]).code == 0
    assert ollama.asked["maths.py"] == 1


def exit_code(child):
    """Unlike the shared one, it allows no further question."""
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus


def test_a_person_steers_the_plan_leaves_and_comes_back(terminal, ollama, tmp_path):
    revised = "def double(n):\n    return n + n\n"
    ollama.project({"maths.py": [MATHS, revised], "main.py": MAIN, "NOTES.md": "# Notes\n"})
    ollama.script["plan"] = [manifest(*PROJECT, "extra.py"), manifest(*PROJECT)]

    child = terminal("--human-in-loop", "-o", "out")
    child.expect_exact("Ctrl-D")
    child.expect_exact(">")
    child.send(DESCRIPTION.replace("\n", "\r") + "\x04")
    answer(child, "ENTER accepts", "No extra file, please")
    child.expect_exact("ENTER accepts")
    child.sendintr()
    assert exit_code(child) == 130
    assert "No extra file, please" in ollama.prompts("plan")[1] and DESCRIPTION.strip() in ollama.prompts("plan")[0]

    child = terminal()
    child.expect_exact("Thread ID")
    child.sendline(re.search(r"\d{4}-\d{4}-\w{4}", child.before)[0])
    answer(child, "ENTER accepts", "edit")
    child.expect_exact("Ctrl-D")
    child.expect_exact("main.py")
    child.send("\rNOTES.md - notes\x04")
    answer(child, "Feedback for the coder", "In maths.py, add n to itself")
    answer(child, "Feedback for the coder")
    assert exit_code(child) == 0
    assert ollama.asked["plan"] == 2 and "add n to itself" in ollama.prompts("maths.py")[1]
    assert (tmp_path / "out/maths.py").read_text() == revised and (tmp_path / "out/NOTES.md").exists()


def test_without_a_terminal_a_pause_waits_for_one(team, ollama):
    ollama.project(PROJECT)
    paused = team(DESCRIPTION, "--human-in-loop")
    assert paused.code == 130 and "--no-human-in-loop" in paused.stderr
    assert team("--resume", paused.json["run_id"], "--no-human-in-loop").code == 0


@pytest.fixture
def answers(monkeypatch):
    """What is typed, in order, when a thread ID is asked for."""
    typed = []
    monkeypatch.setattr("codeteam.cli.threads.is_interactive", lambda: True)
    monkeypatch.setattr("codeteam.cli.threads.ask", lambda question: typed.pop(0))
    return typed


def test_only_an_unfinished_thread_is_offered_and_other_text_is_the_description(team, ollama, answers):
    ollama.project(PROJECT)
    paused = team(DESCRIPTION, "--human-in-loop").json["run_id"]
    answers += [f"{paused}0", DESCRIPTION]
    new = team("-o", "new")
    assert new.code == 0 and new.json["run_id"] != paused and "no thread with that ID" in new.stderr
    answers += ["Not an ID", paused]
    resumed = team(DESCRIPTION, "--no-human-in-loop", yes=False)
    assert (resumed.code, resumed.json["run_id"]) == (0, paused) and new.json["run_id"] not in resumed.stderr
    assert_refused(team(), "is empty")  # nothing was asked, so stdin was read
