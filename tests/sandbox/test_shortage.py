"""Memory that the machine refuses is never the code's fault. Memory that the code wastes still is."""

import resource
import subprocess
import sys

import pytest

from codeteam.sandbox import shortage
from codeteam.sandbox.shortage import MemoryShortage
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
    with pytest.raises(MemoryShortage, match="ulimit -v"):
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
    with pytest.raises(MemoryShortage, match="cgroup"):
        confined.sh("echo oom_kill 6 > vmstat; kill -KILL $$")
