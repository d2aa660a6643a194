"""Chooses the backend, and runs commands and servers in it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from codeteam.sandbox import apparmor
from codeteam.sandbox.job import Argv, Outcome
from codeteam.sandbox.policy import Policy, SandboxUnavailable
from codeteam.sandbox.server import Server
from codeteam.sandbox.session import Backend, Session
from codeteam.sandbox.shortage import Shortage
from codeteam.tools import Toolbox, ToolMissing

_WAY_OUT = "To run generated code unconfined instead, pass --no-sandbox."
_REMEDIES = {
    "bubblewrap": "It needs unprivileged user namespaces, which a container may forbid.",
    "seatbelt": "sandbox-exec cannot start inside another sandbox, so try an ordinary terminal.",
}


class Sandbox:
    """Threads may share one.

    Where the machine decides how a command goes, it has no outcome: `run`, or the end of the block of `serve`, raises
    Shortage, PortTaken or ServerExposed. Each is a SandboxUnavailable, whose message names the cause.
    """

    def __init__(self, backend: Backend, bwrap: Path | None = None) -> None:
        self.backend: Backend = backend
        self._bwrap = bwrap
        self._sessions: set[Session] = set()
        self._closed = False

    @classmethod
    def open(cls, toolbox: Toolbox, disabled: bool = False) -> "Sandbox":
        """Raises SandboxUnavailable, with the remedy, unless a trial command runs."""
        if disabled:
            return cls("unconfined")
        sandbox = cls("seatbelt") if sys.platform == "darwin" else cls("bubblewrap", _find_bwrap(toolbox))
        try:
            trial = sandbox.run(["/bin/sh", "-c", ":"], Policy(), cwd=Path("/"))
            if not trial.ok:
                raise SandboxUnavailable(trial.output.strip() or f"exit code {trial.exit_code}")
        except Shortage:
            raise
        except (SandboxUnavailable, OSError) as error:
            remedy = f"{apparmor.remedy()}\n" if apparmor.is_restricting() else f"{_REMEDIES[sandbox.backend]} "
            raise SandboxUnavailable(f"The sandbox does not work here ({error}). {remedy}{_WAY_OUT}") from None
        return sandbox

    def run(self, argv: Argv, policy: Policy, *, cwd: Path, stdin: str = "", timeout: float = 60) -> Outcome:
        """Nothing of the command is left running when this returns or raises."""
        with self._session(policy) as session:
            outcome = session.start(argv, cwd, stdin).finish(timeout)
            return replace(outcome, orphans=session.orphans()) if outcome.ended_by == "exit" else outcome

    @contextmanager
    def serve(self, argv: Argv, policy: Policy, *, cwd: Path) -> Iterator[Server]:
        """The program ends with the block, or with the thread that entered it."""
        with self._session(policy) as session:
            yield (server := Server(session, argv, cwd))
            if server.was_late:
                session.raise_if_swapping()

    def close(self) -> None:
        """Ends what other threads are running, now or later. Their outcomes say "stopped"."""
        self._closed = True
        for session in list(self._sessions):
            session.close()

    @contextmanager
    def _session(self, policy: Policy) -> Iterator[Session]:
        session = Session(self.backend, self._bwrap, policy)
        try:
            self._sessions.add(session)
            if self._closed:
                session.close()
            yield session
            session.raise_for_machine()
        finally:
            session.close()
            self._sessions.discard(session)


def _find_bwrap(toolbox: Toolbox) -> Path:
    is_restricted = apparmor.is_restricting()
    if is_restricted and apparmor.PROFILED_BWRAP.exists():
        return apparmor.PROFILED_BWRAP
    try:
        return toolbox.require("bwrap")
    except ToolMissing as error:
        remedy = f"bwrap is not installed. {apparmor.remedy()}\n" if is_restricted else f"{error} "
        raise SandboxUnavailable(f"There is no sandbox: {remedy}{_WAY_OUT}") from None
