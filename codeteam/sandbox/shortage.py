"""Tells a command that the machine refused memory from one that failed by its own fault."""

import re
import resource
import signal
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from codeteam.sandbox.job import Job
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


class MemoryShortage(SandboxUnavailable):
    """How the command ended says nothing about the code."""


def kernel_kills() -> int:
    """How many processes Linux has ended for lack of memory, the machine's or a cgroup's."""
    with suppress(OSError):
        return sum(map(int, re.findall(r"^oom_kill (\d+)", KERNEL_COUNTERS.read_text(), re.MULTILINE)))
    return 0


def raise_for_shortage(jobs: Iterable[Job], kills_before: int) -> None:
    for job in jobs:
        outcome = job.outcome()
        if outcome.ended_by == "memory":  # it was given all that the policy allows
            continue
        has_failed = not (job.running or outcome.ok)
        if has_failed and kernel_kills() > kills_before:
            raise MemoryShortage(
                "The machine, or the container or cgroup that this runs in, ran out of memory, and the kernel "
                "ended a process. Close other programs, or raise the limit."
            )
        said = outcome.output if has_failed else outcome.stderr
        raise_if_refused("SIGTRAP" if outcome.exit_code == 128 + signal.SIGTRAP else said)


def raise_if_refused(said: str) -> None:
    """`said` is what a program that failed has printed."""
    if (cap := _cap()) and _REFUSED.search(said):
        raise MemoryShortage(
            f"A command was refused memory, which this machine caps at {cap}. Node, Go, Java and browsers "
            "reserve far more than they use. Run this in a shell without that cap."
        )


def _cap() -> str:
    """The limit that every command inherits from the user's shell, in words. Empty where there is none."""
    limits = {command: resource.getrlimit(kind)[0] for kind, command in _CAPS.items()}
    return " and ".join(f"{size >> 20} MB (`{it}`)" for it, size in limits.items() if size != resource.RLIM_INFINITY)
