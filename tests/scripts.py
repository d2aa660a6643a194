"""Running the real scripts against the scripted server, and a small project for them to build."""

import json
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from codeteam.store.journal import Journal

ROOT = Path(__file__).parent.parent

DESCRIPTION = "A Python program: maths.py has double(n), and main.py prints it.\n\n$ python main.py 4\n8\n"
UNTRIED = f"{DESCRIPTION}\nIt must cope with negative numbers.\n"  # which gives the reviewer work
MATHS = "def double(n):\n    return 2 * n\n"
WRONG_MATHS = "def double(n):\n    return 3 * n\n"
MAIN = "import sys\n\nfrom maths import double\n\nprint(double(int(sys.argv[1])))\n"
PROJECT = {"maths.py": MATHS, "main.py": MAIN}


@dataclass
class Result:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        return json.loads(self.stdout)

    @property
    def journal(self):
        return Journal.open(self.json["run_id"])


class Script:
    """One of the three scripts, run in `folder` with --json and --yes."""

    def __init__(self, name, ollama, folder):
        self.path = ROOT / f"team-building-{name}.py"
        self.ollama = ollama
        self.folder = folder

    def command(self, *arguments, yes=True):
        consent = ["--yes"] if yes else []
        return [sys.executable, str(self.path), "--ollama-base", self.ollama.url, "--json", *consent, *arguments]

    def start(self, *arguments, yes=True, **options):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(self.command(*arguments, yes=yes), cwd=self.folder, text=True, **pipes, **options)

    def __call__(self, *arguments, stdin="", **options):
        return finish(self.start(*arguments, **options), stdin)


def interrupt(process, ollama, how=signal.SIGINT):
    """Signals a script that waits for a hanging reply, and checks that nothing of it is left."""
    assert ollama.hanging.wait(120), finish(process).stderr
    children = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(how)
    result = finish(process)
    assert not psutil.wait_procs([child for child in children if _is_running(child)], timeout=10)[1]
    return result


def _is_running(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


def finish(process, stdin=""):
    try:
        stdout, stderr = process.communicate(stdin, timeout=100)
    finally:
        process.kill()
    assert "Traceback (most recent call last)" not in stderr, stderr
    return Result(process.returncode, stdout, stderr)
