"""Killing and resuming a LangGraph thread, and the questions that it asks on a terminal."""

import re
import signal
import subprocess

import pexpect
import pytest

from tests.in_process import assert_refused
from tests.scripted_ollama import Say, manifest
from tests.scripts import DESCRIPTION, MAIN, MATHS, PROJECT, UNTRIED, interrupt


def only_run(command):
    (run,) = command("runs", "--json").json
    return run


@pytest.mark.parametrize(("how", "subject"), [(signal.SIGKILL, "main.py"), (signal.SIGINT, "review")])
def test_no_finished_file_is_asked_for_again(langgraph, team, command, ollama, monkeypatch, how, subject):
    ollama.project(PROJECT)
    ollama.script[subject] = [Say("Well", hang=True), f"```\n{MAIN}```" if subject == "main.py" else "APPROVED"]
    process = langgraph.start(UNTRIED, "-o", "out")
    assert ollama.hanging.wait(60)
    thread = only_run(command)["run_id"]
    assert_refused(team("--resume", thread), "in use")
    stopped = interrupt(process, ollama, how)
    assert how == signal.SIGKILL or f"--resume {thread}" in stopped.stderr
    assert only_run(command)["resume"].endswith(thread)
    monkeypatch.chdir("/")
    assert team("--resume", thread).json["status"] == "verified"
    assert (ollama.asked["plan"], ollama.asked["maths.py"], ollama.asked[subject]) == (1, 1, 2)


def test_ollama_dying_leaves_a_thread_to_resume(team, ollama):
    ollama.project({"maths.py": MATHS, "main.py": [*[Say(drop=True)] * 3, MAIN]})
    died = team(DESCRIPTION)
    assert_refused(died, "stopped answering", "--resume")
    assert team("--resume", died.json["run_id"]).code == 0
    assert ollama.asked["maths.py"] == 1


@pytest.fixture
def terminal(langgraph, tmp_path):
    children = []

    def spawn(*arguments):
        program, *rest = langgraph.command(*arguments)
        children.append(pexpect.spawn(program, rest, cwd=tmp_path, encoding="utf-8", timeout=60, dimensions=(24, 40)))
        return children[-1]

    yield spawn
    for child in children:
        child.close(force=True)


def answer(child, question, words=""):
    child.expect_exact(question)
    shown = child.before
    child.sendline(words)
    return shown


def exit_code(child):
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


def test_a_conversation(langgraph, ollama, tmp_path):
    ollama.project(PROJECT)
    program, *rest = [word for word in langgraph.command(DESCRIPTION, "-o", "out", yes=False) if word != "--json"]
    with pexpect.spawn(program, rest, cwd=tmp_path, encoding="utf-8", timeout=60) as child:
        child.sendline("typed ahead")
        child.expect_exact("What should change next?")
        start = re.search(r"Start it: +(.*)\r", child.before)[1]
        assert subprocess.check_output(["bash", "-c", start], cwd=tmp_path) == b"8\n"
        ollama.project({"maths.py": MATHS.replace("2 * n", "n * 2")})
        child.sendline("Swap the factors")
        assert "+    return n * 2" in answer(child, "What should change next?", "undo")
        assert "Undone" in answer(child, "What should change next?")
        assert exit_code(child) == 0
    assert (tmp_path / "out/maths.py").read_text() == MATHS and "typed ahead" not in str(ollama.requests)
