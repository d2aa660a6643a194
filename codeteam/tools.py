"""Finds a program on PATH or, with consent, installs a private copy from conda-forge."""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from codeteam.errors import SetupError
from codeteam.settings import data_home

Consent = Callable[[str], bool]
"""Asks a yes-or-no question. It is true at once with --yes, and false without a terminal."""

NODE_MAJOR = 22
_PACKAGES = {
    "ollama": "ollama[build=cpu*]" if sys.platform == "linux" else "ollama",
    "bwrap": "bubblewrap",
    "node": f"nodejs {NODE_MAJOR}.*",
    "go": "go-nocgo",
}
# In a process of its own, which skips finalisation: rattler's threads can crash an interpreter that is exiting.
_INSTALLER = """
import asyncio, os, sys, rattler
async def install(package, prefix):
    records = await rattler.solve(["conda-forge"], [package], virtual_packages=rattler.VirtualPackage.detect())
    await rattler.install(records, prefix, show_progress=False)
asyncio.run(install(*sys.argv[1:]))
os._exit(0)
"""


class ToolMissing(SetupError):
    """A program is absent, and was not installed."""


class Toolbox:
    def __init__(self, consent: Consent, notify: Callable[[str], None] = lambda text: None) -> None:
        self.consent = consent
        self._notify = notify
        self._refusals: dict[str, ToolMissing] = {}

    def find(self, program: str) -> Path | None:
        if found := shutil.which(program):
            return Path(found).absolute()
        return private_copy(program, program)

    def require(self, program: str, package: str | None = None) -> Path:
        """`package` is conda-forge's name for it, where that differs. Nobody is asked twice."""
        return self.find(program) or self._offer(program, program, package or _PACKAGES.get(program, program))

    def require_version(self, program: str, package: str, version: str) -> Path:
        """A private copy of one version, such as "24", whatever is on PATH."""
        name = f"{program}-{version}"
        return private_copy(name, program) or self._offer(name, program, f"{package} {version}.*")

    def _offer(self, name: str, program: str, package: str) -> Path:
        if name not in self._refusals:
            try:
                return self._install(name, package) / "bin" / program
            except ToolMissing as refusal:
                self._refusals[name] = refusal
        raise self._refusals[name]

    def _install(self, program: str, package: str) -> Path:
        prefix = _prefix(program)
        if not self.consent(f"{program} is not installed. Install a private copy from conda-forge in {prefix}?"):
            raise ToolMissing(f"{program} is not installed. Install it, or pass --yes to get a private copy.")
        self._notify(f"Installing {program} from conda-forge")
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(prefix.with_suffix(".lock")):
            command = [sys.executable, "-P", "-c", _INSTALLER, package, str(prefix)]
            result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
            if result.returncode:
                cause = result.stderr.strip().rpartition("\n")[2]
                raise ToolMissing(
                    f"Could not install {program} from conda-forge ({cause}). Check the network, or install it by hand."
                )
            (prefix / ".complete").touch()
        return prefix


def private_copy(name: str, program: str) -> Path | None:
    return _prefix(name) / "bin" / program if (_prefix(name) / ".complete").exists() else None


def _prefix(program: str) -> Path:
    return data_home() / "tools" / program
