"""Memory or space that the machine refuses is never the code's fault. Memory that the code wastes still is."""

import os
import resource
import subprocess
import sys
from types import SimpleNamespace

import pytest

from codeteam.sandbox import shortage
from codeteam.sandbox.shortage import Shortage
from codeteam.tools import Toolbox
from tests.check.helpers import assert_blames, check
from tests.sandbox.test_confinement import linux

pytestmark = linux
GREEDY = "data = bytearray(2**50)\nprint(len(data))\n"
SERVER = """
from http.server import BaseHTTPRequestHandler, HTTPServer

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.wfile.write(bytearray(2**50))

HTTPServer(("127.0.0.1", 8123), Handler).serve_forever()
"""


@pytest.fixture
def capped():
    """A real cap, which is too high to trouble the tests themselves."""
    before = resource.getrlimit(resource.RLIMIT_AS)
    resource.setrlimit(resource.RLIMIT_AS, (2**40, before[1]))
    yield
    resource.setrlimit(resource.RLIMIT_AS, before)


def assert_excused(report):
    assert report.status == "unverified" and "ulimit -v" in report.problems[0].message, list(map(str, report.problems))


def test_a_sound_node_project_is_not_blamed_under_a_cap(tmp_path):
    (tmp_path / "index.js").write_text("new WebAssembly.Memory({ initial: 1, maximum: 65536, shared: true });\n")
    main = "from codeteam.cli.commands import main; main()"
    command = ["sh", "-c", 'ulimit -v 3000000; exec "$@"', "sh", sys.executable, "-c", main, "check", "--yes", tmp_path]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 3 and "2929" in done.stdout, done.stdout + done.stderr


def test_the_same_refusal_is_the_codes_fault_only_without_a_cap(tmp_path, request):
    assert_blames(check(tmp_path, {"main.py": GREEDY}), "main.py", "MemoryError")
    request.getfixturevalue("capped")
    assert_excused(check(tmp_path, {}))


def test_a_server_that_is_refused_memory_is_excused(tmp_path, capped):
    assert_excused(check(tmp_path, {"main.py": SERVER}, "A server on port 8123. GET /data answers 200."))


def test_a_silent_trap_under_a_cap_is_excused(confined, capped):
    with pytest.raises(Shortage, match="ulimit -v"):
        confined.sh("kill -TRAP $$")


def test_a_cap_excuses_neither_a_bug_nor_a_hog(confined, capped):
    assert confined.python("1 / 0").exit_code == 1
    assert confined.python("print('out of memory')").ok
    assert confined.python("import time; data = b'x' * 150_000_000; time.sleep(60)", memory_mb=100).ended_by == "memory"


def test_a_kill_is_the_machines_only_if_the_kernel_counted_one(confined, monkeypatch):
    monkeypatch.setattr(shortage, "KERNEL_COUNTERS", counters := confined.folder / "vmstat")
    counters.write_text("pgfault 9\noom_kill 4\n")
    assert confined.sh("kill -KILL $$").exit_code == 137
    assert confined.sh("echo oom_kill 5 > vmstat").ok
    with pytest.raises(Shortage, match="cgroup"):
        confined.sh("echo oom_kill 6 > vmstat; kill -KILL $$")


def test_a_time_out_is_the_machines_only_while_it_swaps(confined, monkeypatch):
    readings = iter([0, 0, 0, 0, 2**34, 0, 2**34])  # at the start of each session, and after each time-out
    monkeypatch.setattr(shortage, "swapped_bytes", lambda: next(readings))
    assert confined.sh("sleep 60", timeout=0.1).ended_by == "timeout"
    assert confined.sh("exit 1").exit_code == 1
    with pytest.raises(Shortage, match="swapping"):
        confined.sh("sleep 60", timeout=0.1)
    with pytest.raises(Shortage, match="swapping"), confined.serve("import time; time.sleep(60)") as server:
        server.wait_for_port(0.1)


@pytest.mark.parametrize("counters", ["pgpgin 9\npswpin 3\npswpout 4\n", "Pageins:  9.\nSwapins:  3.\nSwapouts:  4.\n"])
def test_swapping_is_read_from_linux_and_from_vm_stat(counters, tmp_path, monkeypatch):
    monkeypatch.setattr(shortage, "KERNEL_COUNTERS", tmp_path / "vmstat")
    shortage.KERNEL_COUNTERS.write_text(counters)
    assert shortage.swapped_bytes() == 7 * resource.getpagesize()


def test_a_full_temporary_folder_is_named_and_no_file_is_blamed(tmp_path):
    small, project = tmp_path / "small", tmp_path / "project"
    small.mkdir()
    project.mkdir()
    (project / "main.py").write_text('from pathlib import Path\n\nPath("data").write_bytes(bytes(9_000_000))\n')
    disk = [
        Toolbox(lambda question: True).require("bwrap"),
        "--dev-bind",
        "/",
        "/",
        "--size",
        "4000000",
        "--tmpfs",
        small,
    ]
    main = "from codeteam.cli.commands import main; main()"
    command = [*disk, sys.executable, "-c", main, "check", "--yes", "--json", project]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"TMPDIR": str(small)})
    assert done.returncode == 3 and f"{small} is full" in done.stdout, done.stdout + done.stderr


def test_a_complaint_about_space_is_believed_only_where_little_is_left(confined, monkeypatch):
    disk = SimpleNamespace(f_blocks=2**40, f_bavail=2**35, f_frsize=1, f_files=0, f_favail=0)
    monkeypatch.setattr(os, "statvfs", lambda folder: disk)
    complaint = "echo 'No space left on device'; exit 1"
    assert confined.sh(complaint).exit_code == 1
    disk.f_bavail = 2**25
    assert confined.sh("exit 1").exit_code == 1
    with pytest.raises(Shortage, match="is full"):
        confined.sh(complaint)
