"""Tells a command that the machine refused memory or disk space from one that failed by its own fault."""

import os
import re
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from codeteam.sandbox.job import Job, Outcome
from codeteam.sandbox.policy import SandboxUnavailable

KERNEL_COUNTERS = Path("/proc/vmstat")
_CAPS = {resource.RLIMIT_AS: "ulimit -v", resource.RLIMIT_DATA: "ulimit -d"}
# A thread's stack and a shared library are memory too. V8 and Chromium give up with a trap, often without a word.
_REFUSED = re.compile(
    r"out ?of ?memory|\bOOM\b|MemoryError|ENOMEM|bad_alloc|(?:insufficient|not enough) memory|memory exhausted"
    r"|(?:cannot|can't|could not|couldn't|failed to|unable to) (?:allocate|reserve|map segment|mmap)"
    r"|allocation (?:of \d+ bytes )?failed|(?:pthread|uv_thread)_create|SIGTRAP"
    r"|(?:can't|could not|failed to|unable to) (?:start|create|spawn) [\w ]{0,20}thread",
    re.I,
)
_NO_SPACE = re.compile(r"ENOSPC|no space left on device|disk is full", re.I)
_OVER_QUOTA = re.compile(r"EDQUOT|dis[ck] quota exceeded", re.I)
_MB = 1024**2
# A tool that runs out of space removes what it wrote, so its complaint is believed while some space is free.
_FULL, _NEARLY_FULL = _MB, 1024 * _MB
# Less than this is a machine's ordinary housekeeping.
_SWAPPED, _SWAPPED_A_SECOND = 100 * _MB, 5 * _MB


class Shortage(SandboxUnavailable):
    """How the command ended says nothing about the code."""


class Baseline:
    """The machine's counters when a session began."""

    def __init__(self) -> None:
        self._began, self._kills, self._swapped = time.monotonic(), _kernel_kills(), swapped_bytes()

    def raise_for_shortage(self, jobs: Iterable[Job], folders: Sequence[Path]) -> None:
        """`folders` are those that the jobs write to."""
        raise_if_full(folders)
        for job in jobs:
            outcome = job.outcome()
            if outcome.ended_by == "memory":  # it was given all that the policy allows
                continue
            has_failed = not (job.running or outcome.ok)
            if has_failed and _kernel_kills() > self._kills:
                raise Shortage(
                    "The machine, or the container or cgroup that this runs in, ran out of memory, and the kernel "
                    "ended a process. Close other programs, or raise the limit."
                )
            said = outcome.output if has_failed else outcome.stderr
            raise_if_refused("SIGTRAP" if outcome.exit_code == 128 + signal.SIGTRAP else said)
            raise_if_full(folders, outcome.output)
            if _has_timed_out(outcome):
                self.raise_if_swapping()

    def raise_if_swapping(self) -> None:
        """For when something has not come in time."""
        swapped, seconds = swapped_bytes() - self._swapped, time.monotonic() - self._began
        if swapped >= max(_SWAPPED, _SWAPPED_A_SECOND * seconds):
            raise Shortage(
                f"A command ran out of time while the machine was swapping ({swapped // _MB} MB in {seconds:.0f} s). "
                "Close other programs, or use a smaller model, and check again."
            )


def _has_timed_out(outcome: Outcome) -> bool:
    return outcome.ended_by == "timeout" or outcome.exit_code == 128 + signal.SIGALRM  # the browser's own time limit


def _kernel_kills() -> int:
    """How many processes Linux has ended for lack of memory, the machine's or a cgroup's."""
    return _total("oom_kill", _counters()) if sys.platform == "linux" else 0


def swapped_bytes() -> int:
    """In and out, since the machine started. On macOS, psutil would count every page that is read from a file."""
    return _total("pswpin|pswpout|Swapins:|Swapouts:", _counters()) * resource.getpagesize()


def _counters() -> str:
    with suppress(OSError):
        if sys.platform == "darwin":
            return subprocess.run(["/usr/bin/vm_stat"], stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
        return KERNEL_COUNTERS.read_text()
    return ""


def _total(names: str, counters: str) -> int:
    return sum(map(int, re.findall(rf"^(?:{names}) +(\d+)", counters, re.MULTILINE)))


def raise_if_full(folders: Sequence[Path], said: str = "") -> None:
    """`said` is what a program that wrote to them has printed."""
    remedy = "Free some space, and check again. The variable TMPDIR chooses the temporary folder."
    if _OVER_QUOTA.search(said):
        raise Shortage(f"A command could not write, because your disk quota is used up. {remedy}")
    needed = _NEARLY_FULL if _NO_SPACE.search(said) else _FULL
    for folder in folders:
        with suppress(OSError):
            disk = os.statvfs(folder)
            # Some file systems count no blocks, or no files.
            if (disk.f_blocks and disk.f_bavail * disk.f_frsize < needed) or (disk.f_files and not disk.f_favail):
                raise Shortage(f"The disk that holds {folder} is full. {remedy}")


def raise_if_refused(said: str) -> None:
    """`said` is what a program that failed has printed."""
    if (cap := _cap()) and _REFUSED.search(said):
        raise Shortage(
            f"A command was refused memory, which this machine caps at {cap}. Node, Go, Java and browsers "
            "reserve far more than they use. Run this in a shell without that cap."
        )


def _cap() -> str:
    """The limit that every command inherits from the user's shell, in words. Empty where there is none."""
    limits = {command: resource.getrlimit(kind)[0] for kind, command in _CAPS.items()}
    return " and ".join(f"{size >> 20} MB (`{it}`)" for it, size in limits.items() if size != resource.RLIM_INFINITY)
