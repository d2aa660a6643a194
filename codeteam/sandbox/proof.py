"""Demonstrates the confinement on this machine, against files and listeners that it sets up itself."""

import os
import socket
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

from codeteam.sandbox.job import Outcome
from codeteam.sandbox.paths import real
from codeteam.sandbox.policy import BASE_ENV, Policy
from codeteam.sandbox.runner import Sandbox

_SERVER = """
import socket
listener = socket.create_server(("127.0.0.1", 0))
while True:
    client = listener.accept()[0]
    client.recv(65536)
    client.sendall(b"HTTP/1.0 204 No Content\\r\\n\\r\\n")
    client.close()
"""


def prove(sandbox: Sandbox) -> list[tuple[str, bool]]:
    """Each claim, and whether it held."""
    with (
        tempfile.TemporaryDirectory(prefix="codeteam-proof-") as folder,
        tempfile.NamedTemporaryFile(prefix=".codeteam-proof-", dir=Path.home()) as private,
        socket.create_server(("127.0.0.1", 0)) as listener,
    ):
        project, outside = Path(folder, "project"), Path(folder, "outside")
        project.mkdir()
        python = real(Path(sys.executable))
        policy = Policy(writable=[project], tools=[python])

        def run(code: str, policy: Policy = policy, timeout: float = 20) -> Outcome:
            return sandbox.run([python, "-ISc", code], policy, cwd=project, timeout=timeout)

        def refused(statement: str) -> bool:
            # Only the refusal counts: a program that never started has proved nothing.
            return run(f"import socket\ntry: {statement}\nexcept OSError: print('refused')").stdout == "refused\n"

        wrote = run("open('inside', 'w').close()").ok and (project / "inside").exists()
        tried = run(f"print('trying'); open({str(outside)!r}, 'w')").stdout == "trying\n"
        environment = run("import os; print(*os.environ)")
        inherited = set(environment.stdout.split()) & os.environ.keys()
        with sandbox.serve([python, "-ISc", _SERVER], policy, cwd=project) as server:
            served = server.wait_for_port(20) is not None and server.request("GET", "/").status == 204
        hog = run("import time; data = b'x' * 200_000_000; time.sleep(10)", replace(policy, memory_mb=100))
        orphan = run("import os, time\nif not os.fork(): os.setsid(); time.sleep(10)")
        return [
            ("Code runs, and writes in its own folder", wrote),
            ("It cannot write outside that folder", tried and not outside.exists()),
            ("It cannot read your home folder", refused(f"open({private.name!r})")),
            ("It does not see your environment", environment.ok and all(map(_is_set_anew, inherited))),
            ("It cannot reach your other programs", refused(f"socket.create_connection({listener.getsockname()}, 2)")),
            ("Its own server can be probed", served),
            ("An endless loop is stopped", run("while True: pass", timeout=0.3).ended_by == "timeout"),
            ("Endless output is stopped", run("while True: print('x' * 999)").ended_by == "output"),
            ("A memory hog is stopped", hog.ended_by == "memory"),
            ("A process left behind is found and stopped", bool(orphan.orphans)),
        ]


def _is_set_anew(name: str) -> bool:
    on_a_mac = ("DEVELOPER_DIR", "xcrun_db", "__CF_USER_TEXT_ENCODING")
    return name in {*BASE_ENV, "HOME", "TMPDIR", "PATH", "LC_CTYPE", *on_a_mac}  # Python sets LC_CTYPE
