"""The scratch copy of a project, and the only way in which a check runs anything."""

import re
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from codeteam.errors import TimeUp, interrupted
from codeteam.sandbox import Outcome, Policy, Sandbox, Server
from codeteam.settings import data_home
from codeteam.stacks.mirror import Mirror
from codeteam.store.temporary import remove, remove_abandoned, temporary_folder
from codeteam.tools import Toolbox

_COLOUR = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")


class Scratch:
    """Four folders, which differ in who may write to them.

    root       the project. A reset also undoes what checked code did to the packages installed in it
    cache      this run's compiler caches. Checked code can write here too
    packages   this run's installed packages. Only `fetch` can write here
    downloads  package managers' caches, shared between runs. Only `fetch` sees it
    """

    def __init__(self, toolbox: Toolbox, *, no_sandbox: bool = False, deadline: float | None = None) -> None:
        self.toolbox = toolbox
        self.deadline = deadline
        self.seconds = 0.0
        self._no_sandbox = no_sandbox
        remove_abandoned()
        self._cleanup = ExitStack()
        self._base = self._cleanup.enter_context(temporary_folder())
        self.root, self.cache, self.packages = (self._base / name for name in ("project", "cache", "packages"))
        self._home, self._fetch_home = self._base / "home", self._base / "fetch-home"
        self.downloads = data_home() / "downloads"
        for folder in (self.root, self.cache, self.packages, self._home, self._fetch_home):
            folder.mkdir()
        self.mirror = Mirror(self.root)
        # A stack adds to these what every later command needs, the examples included.
        self.env: dict[str, str] = {"CI": "1", "NO_COLOR": "1"}
        self.variables: dict[str, str] = {}  # the project's own, which only its code sees
        self.path: list[Path] = []
        self.readable: list[Path] = []
        self._programs: list[Path] = []

    @cached_property
    def sandbox(self) -> Sandbox:
        return Sandbox.open(self.toolbox, disabled=self._no_sandbox)

    def tool(self, program: str, package: str | None = None) -> Path:
        """Find a toolchain, or offer a private one, and put it on the sandbox's PATH. Raises ToolMissing."""
        found = self.toolbox.require(program, package)
        self.allow(found)
        return found

    def allow(self, program: Path) -> None:
        """Make a program, and the installation that it belongs to, usable in the sandbox."""
        if program not in self._programs:
            self._programs.append(program)

    def fetch(
        self, argv: Sequence[str | Path], *, cwd: str | Path = "", env: Mapping[str, str] = {}, timeout: float = 600
    ) -> Outcome:
        """With the network. It must run none of the project's code."""
        self.downloads.mkdir(parents=True, exist_ok=True)
        writable = [self.root, self.cache, self.packages, self.downloads]
        policy = Policy(phase="fetch", writable=writable, readable=self.readable, home=self._fetch_home)
        # A folder on PATH is read-only, and an installer adds commands to those among the packages.
        path = [folder for folder in self.path if not folder.is_relative_to(self.packages)]
        return self._run(argv, replace(self._equipped(policy, env), path=path), cwd, "", timeout)

    def run(
        self,
        argv: Sequence[str | Path],
        *,
        cwd: str | Path = "",
        env: Mapping[str, str] = {},
        stdin: str = "",
        timeout: float = 120,
    ) -> Outcome:
        """Without the network. `cwd` is relative to the project, and so are the paths in the output."""
        return self._run(argv, self._execute_policy(env), cwd, stdin, timeout)

    @contextmanager
    def serve(self, command: str, env: Mapping[str, str] = {}) -> Iterator[Server]:
        with self.waiting(), self.sandbox.serve(["sh", "-c", command], self._execute_policy(env), cwd=self.root) as it:
            yield it

    def reset(self) -> None:
        """Remove the data that checked code has written."""
        self.mirror.reset()
        remove(self._home)
        self._home.mkdir()

    def clean(self, text: str) -> str:
        """Without colours and without our folders' names."""
        text = _COLOUR.sub("", text).replace(f"file://{self.root}/", "").replace(f"{self.root}/", "")
        return text.replace(str(self.root), ".").replace(str(self._home), "~").replace(f"{self._base}/", "../")

    def cleaned(self, outcome: Outcome) -> Outcome:
        """Every outcome passes through here, so one that the run's time limit cut short is never judged."""
        self.within(0)
        stdout, stderr, output = map(self.clean, (outcome.stdout, outcome.stderr, outcome.output))
        return replace(outcome, stdout=stdout, stderr=stderr, output=output)

    def within(self, seconds: float) -> float:
        """A wait, cut to the time that is left. Raises TimeUp when none is."""
        if interrupted.is_set():
            raise KeyboardInterrupt
        if self.deadline is None:
            return seconds
        if (left := self.deadline - time.monotonic()) <= 0:
            raise TimeUp
        return min(seconds, left + 0.05)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Counts as toolchain time, unless it passes in the background."""
        before, start = self.seconds, time.monotonic()
        try:
            yield
        finally:
            if threading.current_thread().name != "prefetch":
                self.seconds = before + time.monotonic() - start

    def stop(self) -> None:
        """Ends what a background thread is running."""
        self.deadline = 0
        if "sandbox" in vars(self):
            self.sandbox.close()

    def close(self) -> None:
        self._cleanup.close()

    def _execute_policy(self, env: Mapping[str, str]) -> Policy:
        readable = [self.packages, *self.readable]
        policy = Policy(phase="execute", writable=[self.root, self.cache], readable=readable, home=self._home)
        return self._equipped(policy, self.variables | dict(env))

    def _equipped(self, policy: Policy, env: Mapping[str, str]) -> Policy:
        return replace(policy, env=self.env | dict(env), path=list(self.path), tools=list(self._programs))

    def _run(self, argv: Sequence[str | Path], policy: Policy, cwd: str | Path, stdin: str, timeout: float) -> Outcome:
        with self.waiting():
            words = [str(word) for word in argv]
            outcome = self.sandbox.run(words, policy, cwd=self.root / cwd, stdin=stdin, timeout=self.within(timeout))
        return self.cleaned(outcome)
