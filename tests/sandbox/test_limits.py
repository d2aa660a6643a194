import signal
import subprocess
import sys
import time
import uuid
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

# Leaves a grandchild in a session of its own, and waits until that is so.
DAEMON = """
import os, time
if not os.fork():
    os.setsid()
    if not os.fork():
        open("started", "w").close()
        time.sleep(60)
    os._exit(0)
while not os.path.exists("started"): time.sleep(0.01)
"""
OWNER = """
import sys
from pathlib import Path
from codeteam.sandbox import Policy, Sandbox
from codeteam.tools import Toolbox
sandbox = Sandbox.open(Toolbox(lambda question: True), disabled=sys.argv[1] == "unconfined")
python, folder = Path(sys.executable).resolve(), Path(sys.argv[2])
sandbox.run([python, "-ISc", sys.stdin.read()], Policy(writable=[folder], tools=[python]), cwd=folder)
"""


@pytest.fixture
def tag():
    return f"# {uuid.uuid4()}\n"


def survivors(tag):
    return [process for process in psutil.process_iter(["cmdline"]) if tag in "".join(process.info["cmdline"] or [])]


def eventually(condition):
    deadline = time.monotonic() + 20
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def test_streams_and_exit_code(either):
    outcome = either.sh(r"cat; printf 'bad \377' >&2; exit 3", stdin="ñ" * 100_000)
    assert (outcome.exit_code, outcome.stdout, outcome.stderr) == (3, "ñ" * 100_000, "bad \ufffd")
    assert (outcome.ended_by, outcome.breach) == ("exit", None)


def test_stdin_is_closed_and_may_go_unread(confined):
    assert confined.run(["cat"]).ok
    assert confined.run(["true"], stdin="x" * 1_000_000).ok


def test_a_missing_program_and_a_signal_read_as_in_a_shell(either):
    missing = either.run(["no-such-program"])
    assert missing.exit_code in (127, 71)  # 71 is sandbox-exec's
    assert "no-such-program" in missing.stderr
    assert either.sh("kill -TERM 0").exit_code == 128 + signal.SIGTERM


@pytest.mark.parametrize(
    ("code", "options", "ending", "words"),
    [
        ("import signal; signal.signal(15, signal.SIG_IGN)\nwhile True: pass", {"timeout": 0.5}, "timeout", "loops"),
        ("while True: print('x' * 999)", {"output_bytes": 5000}, "output", "printed"),
        ("data = b'x' * 150_000_000; time.sleep(60)", {"memory_mb": 100}, "memory", "memory"),
        ("for _ in range(4): os.fork()\ntime.sleep(60)", {"processes": 10}, "processes", "too many"),
        ("", {}, "exit", "left processes running"),
    ],
    ids=["loop", "output", "memory", "forks", "orphan"],
)
def test_a_runaway_ends_clearly_with_nothing_left(either, tag, code, options, ending, words):
    outcome = either.python(tag + DAEMON + code, **options)
    assert outcome.ended_by == ending
    assert words in outcome.breach
    assert len(outcome.output) <= 5000
    assert not survivors(tag)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_everything_ends_with_our_own_process(either, tag, how):
    argv = [sys.executable, "-c", OWNER, either.sandbox.backend, either.folder]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as owner:
        owner.stdin.write(tag + DAEMON + "time.sleep(60)")
        owner.stdin.close()
        assert eventually((either.folder / "started").exists)
        assert survivors(tag)
        owner.send_signal(how)
    assert eventually(lambda: not survivors(tag))


def test_closing_ends_what_another_thread_runs(either, tag):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(either.python, tag + DAEMON + "time.sleep(60)")
        assert eventually((either.folder / "started").exists)
        either.sandbox.close()
        assert not survivors(tag)
        assert running.result().ended_by == "stopped"
    assert either.run(["true"]).ended_by == "stopped"


def test_no_descriptor_leaks(confined):
    before = psutil.Process().num_fds()
    confined.sh("sleep 5 & yes", output_bytes=10)
    confined.run(["no-such-program"])
    assert eventually(lambda: psutil.Process().num_fds() <= before)
