"""The processes of one session, seen from outside. The keeper loads this file too, so it imports nothing of ours."""

import os
import socket
import sys
import time
from contextlib import suppress
from pathlib import Path

import psutil

_GONE = (psutil.Error, OSError)
_LISTEN = "0A"
WILDCARDS = {"0.0.0.0": "127.0.0.1", "::": "::1"}  # each with the loopback address that reaches it
Endpoint = tuple[str, int]


class Tree:
    def __init__(self, root: int, marker: str | None) -> None:
        """`marker` is a NAME=value in the members' environment. It finds orphans where no PID namespace keeps them."""
        self._root = psutil.Process(root)
        self._marker = marker
        self._seen: frozenset[psutil.Process] = frozenset()

    def members(self) -> list[psutil.Process]:
        found = set(self._seen)
        with suppress(*_GONE):
            found.update(self._root.children(recursive=True))
        if self._marker:
            found.update(process for process in psutil.process_iter() if self._is_stray(process))
        self._seen = frozenset(process for process in found - {self._root} if _alive(process))
        return sorted(self._seen, key=lambda process: process.pid)

    def _is_stray(self, process: psutil.Process) -> bool:
        name, _, value = (self._marker or "").partition("=")
        with suppress(*_GONE):
            if process.create_time() >= self._root.create_time():
                return os.getsid(process.pid) == self._root.pid or process.environ().get(name) == value
        return False

    def kill(self) -> None:
        """Ends all but the root. Repeats, since a process may fork between being listed and being ended."""
        deadline = time.monotonic() + 5
        while (members := self.members()) and time.monotonic() < deadline:
            for process in members:
                with suppress(*_GONE):
                    process.kill()
            time.sleep(0.001)


def _alive(process: psutil.Process) -> bool:
    with suppress(*_GONE):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def memory(processes: list[psutil.Process]) -> int:
    total = 0
    for process in processes:
        with suppress(*_GONE):
            total += process.memory_info().rss
    return total


def names(processes: list[psutil.Process]) -> list[str]:
    found = []
    for process in processes:
        with suppress(*_GONE):
            found.append(process.name())
    return found


def listening(processes: list[psutil.Process]) -> set[Endpoint]:
    """Where these very processes listen for TCP."""
    found: set[Endpoint] = set()
    tables: dict[Path, list[str]] = {}  # by network; the kernel takes 10 ms for each, however short
    for process in processes:
        with suppress(*_GONE):
            for address, port in _listening(process, tables):
                # Java holds an IPv4 address in an IPv6 socket, as in ::ffff:127.0.0.1.
                found.add((address.rpartition(":")[2] if "." in address else address, port))
    return found


def is_loopback(address: str) -> bool:
    return address == "::1" or address.startswith("127.")


def _listening(process: psutil.Process, tables: dict[Path, list[str]]) -> list[Endpoint]:
    if sys.platform != "linux":
        return [(row.laddr[0], row.laddr[1]) for row in process.net_connections("tcp") if row.status == "LISTEN"]
    # psutil would read our own network namespace's table, not this process's.
    folder = Path("/proc", str(process.pid))
    owned = set()
    for descriptor in (folder / "fd").iterdir():
        with suppress(OSError):
            owned.add(str(descriptor.readlink()))
    if not any(it.startswith("socket:") for it in owned):
        return []
    found = []
    for family, table in ((socket.AF_INET, folder / "net/tcp"), (socket.AF_INET6, folder / "net/tcp6")):
        if (key := (folder / "ns/net").readlink() / table.name) not in tables:
            tables[key] = table.read_text().splitlines() if table.exists() else []
        for row in map(str.split, tables[key]):
            if row[3] == _LISTEN and f"socket:[{row[9]}]" in owned:
                address, port = row[1].split(":")
                words = (int(address[at : at + 8], 16).to_bytes(4, sys.byteorder) for at in range(0, len(address), 8))
                found.append((socket.inet_ntop(family, b"".join(words)), int(port, 16)))
    return found
