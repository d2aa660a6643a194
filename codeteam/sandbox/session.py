"""One confined world: its keeper, the commands that run in it, and the watch on their limits."""

import secrets
import socket
import subprocess
import sys
import sysconfig
import tempfile
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal

import psutil

from codeteam.errors import interrupted
from codeteam.sandbox import bubblewrap, keeper, seatbelt
from codeteam.sandbox.busy_ports import busy_ports
from codeteam.sandbox.job import Argv, Ending, Job
from codeteam.sandbox.paths import install_paths, real
from codeteam.sandbox.policy import Policy, SandboxUnavailable, grant
from codeteam.sandbox.relay import forward
from codeteam.sandbox.shield import ServerExposed, Shield
from codeteam.sandbox.shortage import Baseline, raise_if_full
from codeteam.sandbox.taken_ports import PortTaken, raise_if_taken
from codeteam.sandbox.tree import WILDCARDS, Endpoint, Tree, is_loopback, listening, memory, names
from codeteam.sandbox.xcode import with_developer_tools
from codeteam.store.temporary import temporary_folder

Backend = Literal["bubblewrap", "seatbelt", "unconfined"]
_WATCH_SECONDS = 0.1
_KEEPER_SECONDS = 30


class Session:
    def __init__(self, backend: Backend, bwrap: Path | None, policy: Policy) -> None:
        self._policy = policy
        self._jobs: list[Job] = []
        self._baseline = Baseline()
        self.has_own_loopback = backend == "bubblewrap" and policy.phase != "fetch"
        self._is_seatbelt = backend == "seatbelt"
        self._shield = Shield()
        self._exposure: ServerExposed | None = None
        self._shared_ports: set[int] = set()  # its own, which one of the user's programs listens on too
        self._closed = threading.Event()
        self._asking, self._closing, self._looking = threading.Lock(), threading.Lock(), threading.Lock()
        with ExitStack() as stack:
            stack.callback(self._shield.close)  # last of all, when no server is left behind it
            try:
                self._open(backend, bwrap, stack)
            except OSError:
                raise_if_full([Path(tempfile.gettempdir())])
                raise
            self._cleanup = stack.pop_all()
        threading.Thread(target=self._watch, daemon=True).start()

    def _open(self, backend: Backend, bwrap: Path | None, stack: ExitStack) -> None:
        temporary = stack.enter_context(temporary_folder("ct"))
        (temporary / "tmp").mkdir()
        policy = with_developer_tools(self._policy, real(temporary)) if backend == "seatbelt" else self._policy
        self._access = access = grant(policy, real(temporary))
        self._marker = marker = secrets.token_hex(8)
        self._folders = [temporary.parent, *access.writable]
        self._busy = busy_ports() if self._is_seatbelt and policy.phase == "execute" else set()
        # Made once, before any code has run that could swap a granted path for a link.
        self._prefix = seatbelt.command(access, self._busy) if self._is_seatbelt else []
        self._browser_prefix = seatbelt.command(access, self._busy, is_browser=True) if self._is_seatbelt else []

        python, script = real(Path(sys.executable)), Path(keeper.__file__)
        argv = [str(python), "-I", "-S", "-B", str(script), marker]
        if bwrap:
            needed = [script, Path(sysconfig.get_path("stdlib")), *filter(Path.exists, install_paths(python))]
            inside = replace(access, readable=[*access.readable, *needed])
            argv = [*bubblewrap.command(bwrap, inside), *argv, ""]
        else:
            argv.append(str(Path(psutil.__file__).parents[1]))

        self._control, far_end = socket.socketpair()
        stack.enter_context(self._control).settimeout(_KEEPER_SECONDS)
        errors = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        with far_end:
            # A session of its own has no terminal to type into, and leaves Ctrl-C to us.
            root = subprocess.Popen(
                argv, stdin=far_end.fileno(), stdout=errors, stderr=errors, env={}, start_new_session=True
            )
        stack.callback(root.wait)
        stack.callback(root.kill)
        self._tree = Tree(root.pid, None if bwrap else f"{keeper.MARKER}={marker}")
        stack.callback(self._tree.kill)
        if not self._greeted():
            errors.seek(0)
            raise SandboxUnavailable(errors.read(1000).decode(errors="replace").strip() or "it did not start")
        self._own = set(self._tree.members())
        if bwrap and access.relay_port is not None:
            relayed, inside_end = ("127.0.0.1", access.relay_port), stack.enter_context(self.socket_inside("127.0.0.1"))
            inside_end.bind(relayed)
            stack.enter_context(forward(inside_end, lambda: socket.create_connection(relayed)))

    def _greeted(self) -> bool:
        with suppress(OSError):
            return self._control.recv(1) == keeper.START
        return False

    def start(self, argv: Argv, cwd: Path, stdin: str = "", is_browser: bool = False) -> Job:
        prefix, env = self._prefix, self._access.env
        if is_browser and self._is_seatbelt:
            prefix, env = self._browser_prefix, seatbelt.browser_env(self._access)
        request = ([*prefix, *map(str, argv)], str(cwd.absolute()), env | {keeper.MARKER: self._marker})
        job = Job(self._send_streams, request, stdin, self._policy.output_bytes)
        self._jobs.append(job)
        return job

    def _send_streams(self, descriptors: list[int]) -> None:
        with self._asking:
            socket.send_fds(self._control, [keeper.START], descriptors)

    def socket_inside(self, address: str) -> socket.socket:
        """An unconnected socket that belongs to the session's network, whichever process uses it."""
        with self._asking:
            self._control.sendall(keeper.IPV6 if ":" in address else keeper.IPV4)
            _, descriptors, _, _ = socket.recv_fds(self._control, 1, 1)
        if not descriptors:
            raise ConnectionError("the program has been stopped")
        return socket.socket(fileno=descriptors[0])

    def listeners(self) -> dict[int, str]:
        """The TCP ports that its processes listen on, each with the loopback address that reaches it."""
        reached = ((port, WILDCARDS.get(address, address)) for address, port in self._listening())
        return {port: address for port, address in sorted(reached, reverse=True) if is_loopback(address)}

    def _listening(self) -> set[Endpoint]:
        """On macOS, a listener is shielded from the network before anyone hears of it, or else the session ends."""
        with self._looking:  # an older view must not take down the guards of a newer one
            found = listening(self._processes())
            if not self._is_seatbelt:
                return found
            shared = {(address, port) for address, port in found if port in self._busy}
            self._shared_ports |= {port for _, port in shared}
            try:
                # On every interface and beside the user's program, it might see our requests go to that one instead.
                if not any(address in WILDCARDS for address, _ in shared):
                    self._shield.cover(found)
                    return found
            except ServerExposed as exposure:
                self._exposure = exposure
            self.close()
            return set()

    def orphans(self) -> tuple[str, ...]:
        """What still runs after a short grace, for helpers that leave as soon as they see their parent gone."""
        deadline = time.monotonic() + 0.5
        while (left := self._processes()) and time.monotonic() < deadline:
            time.sleep(0.02)
        return tuple(names(left))

    def raise_for_machine(self) -> None:
        """Raises where the machine, and not the code, decided how the commands went."""
        with self._looking:
            if self._exposure:
                raise self._exposure
        # The profile keeps every command from such a port, so only our own requests have reached the server.
        if self._shared_ports and (len(self._jobs) > 1 or self._closed.is_set() or not self._jobs[0].running):
            self.close()  # or it might be named as the holder itself
            raise PortTaken(min(self._shared_ports))
        self._baseline.raise_for_shortage(self._jobs, self._folders)
        if not self.has_own_loopback:
            raise_if_taken("\n".join(job.text() for job in self._jobs), self.listeners)

    def raise_if_swapping(self) -> None:
        self._baseline.raise_if_swapping()

    def _processes(self) -> list[psutil.Process]:
        return [process for process in self._tree.members() if process not in self._own]

    def _watch(self) -> None:
        # Polled, because macOS ignores RLIMIT_AS, and Node and Go reserve far more than they use.
        while not self._closed.wait(_WATCH_SECONDS):
            processes = self._processes()
            if interrupted.is_set():  # the thread that waits for this may not be the main one
                self.close()
            elif len(processes) > self._policy.processes:
                self.close("processes")
            elif memory(processes) > self._policy.memory_mb * 1024**2:
                self.close("memory")
            elif self._is_seatbelt:
                self._listening()

    def close(self, reason: Ending = "stopped") -> None:
        """Returns once nothing is left running. Any thread may call it, and more than once."""
        with self._closing:
            self._closed.set()
            for job in self._jobs:
                job.end(reason)
            self._cleanup.close()
