"""Demonstrates the confinement on this machine, against files, processes and listeners that it sets up itself.

A claim holds only on the probe's own word: a program that never started has proved nothing.
"""

import os
import secrets
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from codeteam.sandbox import seatbelt, shield
from codeteam.sandbox.job import Outcome
from codeteam.sandbox.paths import real
from codeteam.sandbox.policy import BASE_ENV, Policy
from codeteam.sandbox.runner import Sandbox

_PYTHON = real(Path(sys.executable))
_PROBES = Path(__file__).with_name("probes.py")
Claim = tuple[str, bool]


def prove(sandbox: Sandbox) -> list[Claim]:
    """Each claim, and whether it held."""
    with tempfile.TemporaryDirectory(prefix="codeteam-proof-") as folder:
        proof = Proof(sandbox, real(Path(folder)))
        return [*proof.everywhere(), *(proof.on_a_mac() if sandbox.backend == "seatbelt" else ())]


class Proof:
    def __init__(self, sandbox: Sandbox, folder: Path) -> None:
        self._sandbox = sandbox
        self._project, self._outside, self._shown = (folder / name for name in ("project", "outside", "shown"))
        self._project.mkdir()
        self._shown.write_text("as it was")
        self._policy = Policy(writable=[self._project], readable=[_PROBES, self._shown], tools=[_PYTHON])

    def everywhere(self) -> Iterator[Claim]:
        wrote = self._run("open('inside', 'w').close()").ok
        yield "Code runs, and writes in its own folder", wrote and (self._project / "inside").exists()
        tried = self._run(f"print('trying'); open({str(self._outside)!r}, 'w')").stdout == "trying\n"
        yield "It cannot write outside that folder", tried and not self._outside.exists()
        with tempfile.NamedTemporaryFile(prefix=".codeteam-proof-", dir=Path.home()) as private:
            yield "It cannot read your home folder", self._is_refused(f"open({private.name!r})")
        environment = self._run("import os; print(*os.environ)")
        inherited = set(environment.stdout.split()) & os.environ.keys()
        yield "It does not see your environment", environment.ok and all(map(_is_set_anew, inherited))
        yield "It cannot read another program's environment", self._hides_environments()
        with socket.create_server(("127.0.0.1", 0)) as listener:
            connect = f"socket.create_connection({listener.getsockname()}, 2)"
            yield "It cannot reach your other programs", self._is_refused(connect)
        with self._sandbox.serve(_probe("serve", "127.0.0.1"), self._policy, cwd=self._project) as server:
            served = server.wait_for_port(20) is not None and server.request("GET", "/").status == 204
        yield "Its own server can be probed", served
        yield "An endless loop is stopped", self._run("while True: pass", timeout=0.3).ended_by == "timeout"
        yield "Endless output is stopped", self._run("while True: print('x' * 999)").ended_by == "output"
        hog = self._run("import time; data = b'x' * 200_000_000; time.sleep(10)", memory_mb=100)
        yield "A memory hog is stopped", hog.ended_by == "memory"
        orphan = self._run("import os, time\nif not os.fork(): os.setsid(); time.sleep(10)")
        yield "A process left behind is found and stopped", bool(orphan.orphans)

    def on_a_mac(self) -> Iterator[Claim]:
        refused = self._said(_probe("alter", self._shown)) == ["refused", "refused"]
        yield "It cannot alter a file that it may only read", refused and self._shown.read_text() == "as it was"
        yield "It cannot read the data and settings in /usr/local", self._hides_local_data()
        wildcards = ["0.0.0.0", "::"] if socket.has_dualstack_ipv6() else ["0.0.0.0"]  # Node and Go take the second
        yield "Your network cannot reach its server", all(map(self._shields_a_server, wildcards))
        yield "It can watch its folder for changes", self._said(_probe("watch", self._project)) == ["noticed"]

    def _hides_environments(self) -> bool:
        secret = secrets.token_hex(8)
        waiting: list[str | Path] = [_PYTHON, "-ISc", "import sys; print(flush=True); sys.stdin.read()"]
        with subprocess.Popen(waiting, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={"KEY": secret}) as other:
            assert other.stdout
            other.stdout.readline()
            probe = _probe("environment", str(other.pid), f"KEY={secret}")
            # The same probe must find it from outside, or its silence inside would mean nothing.
            control = subprocess.run(probe, stdin=subprocess.DEVNULL, capture_output=True, text=True)
            return control.stdout == "seen\n" and self._said(probe) == ["hidden"]

    def _hides_local_data(self) -> bool:
        """With a file of ours wherever we may write one, which is where Homebrew keeps its own."""
        with ExitStack() as stack:
            attempts = [f"os.listdir({str(seatbelt.LOCAL)!r})"]
            for folder in (seatbelt.LOCAL / "var", seatbelt.LOCAL / "etc"):
                with suppress(OSError):
                    file = stack.enter_context(tempfile.NamedTemporaryFile(prefix=".codeteam-proof-", dir=folder))
                    attempts.append(f"open({file.name!r})")
            return all(map(self._is_refused, attempts))

    def _shields_a_server(self, wildcard: str) -> bool:
        """A server that had to be stopped is safe too, but then no such project can be checked."""
        with (
            suppress(shield.ServerExposed),
            self._sandbox.serve(_probe("serve", wildcard), self._policy, cwd=self._project) as server,
        ):
            if (port := server.wait_for_port(20)) and server.request("GET", "/").status == 204:
                return not any(_answers(*way) for way in shield.ways_in(wildcard, port))
        return False

    def _run(self, code: str, timeout: float = 20, memory_mb: int = Policy.memory_mb) -> Outcome:
        policy = replace(self._policy, memory_mb=memory_mb)
        return self._sandbox.run([_PYTHON, "-ISc", code], policy, cwd=self._project, timeout=timeout)

    def _said(self, probe: list[str | Path]) -> list[str]:
        return self._sandbox.run(probe, self._policy, cwd=self._project, timeout=20).stdout.split()

    def _is_refused(self, statement: str) -> bool:
        return self._run(f"import os, socket\ntry: {statement}\nexcept OSError: print('refused')").stdout == "refused\n"


def _probe(name: str, *arguments: str | Path) -> list[str | Path]:
    return [_PYTHON, "-IS", _PROBES, name, *arguments]


def _answers(address: str, port: int) -> bool:
    with suppress(OSError), socket.create_connection((address, port), 2) as client:
        client.sendall(b"GET / HTTP/1.0\r\n\r\n")
        return bool(client.recv(1))
    return False


def _is_set_anew(name: str) -> bool:
    on_a_mac = ("DEVELOPER_DIR", "xcrun_db", "__CF_USER_TEXT_ENCODING")
    return name in {*BASE_ENV, "HOME", "TMPDIR", "PATH", "LC_CTYPE", *on_a_mac}  # Python sets LC_CTYPE
