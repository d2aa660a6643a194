"""What a user can do on a terminal once a run has ended."""

import re
import subprocess

import httpx
import pexpect
import pytest

from tests.cli.swap import SWAP
from tests.in_process import write_files
from tests.scripts import DESCRIPTION, MATHS, PROJECT, WRONG_MATHS

QUESTION = "What should change next?"
SERVER = """from http.server import HTTPServer, SimpleHTTPRequestHandler

print("Ready \\x1b[2J")
HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler).serve_forever()
"""


@pytest.fixture
def child(langgraph, ollama, tmp_path):
    """Has built PROJECT, and asks what is next."""
    ollama.project(PROJECT)
    program, *rest = [word for word in langgraph.command(DESCRIPTION, "-o", "out", yes=False) if word != "--json"]
    with pexpect.spawn(program, rest, cwd=tmp_path, encoding="utf-8", timeout=90, dimensions=(24, 120)) as child:
        child.sendline("typed ahead")
        child.expect_exact(QUESTION)
        yield child


def shown_after(child, words):
    child.sendline(words)
    child.expect_exact(QUESTION)
    return child.before


def exit_code(child, words):
    child.sendline(words)
    child.expect(pexpect.EOF)
    child.close()
    return child.exitstatus


def test_the_project_is_tried_and_checked_with_no_model(child, ollama, tmp_path):
    out, calls = tmp_path / "out", len(ollama.requests)
    start = re.search(r"Start it: +(.*)\r", child.before)[1]
    assert subprocess.check_output(["bash", "-c", start], cwd=tmp_path) == b"8\n"
    assert "/run [COMMAND]" in shown_after(child, "/chek") and "no change to take back" in shown_after(child, "/undo")
    assert "8\r\n" in shown_after(child, "/run")
    assert "42\r\n" in shown_after(child, "/run python main.py 21 | tee kept")
    assert re.search(r"(?s)42\r\n.*exit code 3", shown_after(child, "/run cat kept; exit 3"))
    assert not (out / "kept").exists()

    write_files(out, {"maths.py": WRONG_MATHS, "server.py": SERVER})
    child.sendline("/run python server.py")
    child.expect(r"Try it at (http://127\.0\.0\.1:\d+)\D")
    address = f"{child.match[1]}/maths.py"
    assert httpx.get(address, trust_env=False).text == WRONG_MATHS
    printed = child.before + shown_after(child, "")
    assert r"Ready \x1b[2J" in printed
    with pytest.raises(httpx.TransportError):
        httpx.get(address, trust_env=False)

    assert "1 failed" in shown_after(child, "/check")
    write_files(out, {"acceptance.toml": "not TOML"})
    assert "acceptance.toml" in shown_after(child, "/check")
    assert exit_code(child, "/quit") == 0 and len(ollama.requests) == calls


def test_a_change_is_taken_back_and_a_question_leaves_the_exit_code(child, ollama, tmp_path):
    ollama.script |= SWAP
    assert "+    return n * 2" in shown_after(child, "Swap the factors")
    assert "Undone" in shown_after(child, "undo")
    ollama.script |= {"request": SWAP["request"] | {"asks": "question"}, "answer": "It doubles a number."}
    assert "It doubles a number." in shown_after(child, "/items is no command, so what does this do?")
    assert exit_code(child, "") == 0
    assert (tmp_path / "out/maths.py").read_text() == MATHS and "typed ahead" not in str(ollama.requests)
