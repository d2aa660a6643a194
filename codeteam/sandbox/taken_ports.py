"""Where loopback is shared, tells a port that another program holds from a fault in the code."""

import re
import socket
from collections.abc import Callable, Collection
from contextlib import suppress

import psutil

from codeteam.sandbox.policy import SandboxUnavailable

_IN_USE = re.compile(r"EADDRINUSE|address already in use|port \d+ is (?:already )?in use", re.I)
_PORT = re.compile(r"(?:[:,] ?|port )(\d{4,5})\b", re.I)
AIRPLAY, AIRPLAY_PORT = "ControlCenter", 5000
AIRPLAY_REMEDY = "That is the AirPlay Receiver, which you can turn off in System Settings."


class PortTaken(SandboxUnavailable):
    """The program wanted a port that is not free on this machine. That says nothing about the code."""

    def __init__(self, port: int | None) -> None:
        """`port` is None where the program did not say which."""
        self.port = port
        name = holder(port) if port else None
        wanted = f"Port {port}" if port else "The port that the program listens on"
        remedy = AIRPLAY_REMEDY if name == AIRPLAY else "Free it, and check again."
        super().__init__(
            f"{wanted} is taken by {name or 'another program'}. {remedy} "
            "A server that reads its port from the variable PORT can be checked on another."
        )


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


def holder(port: int) -> str | None:
    """The name of the program that listens there. Another user's programs cannot be seen."""
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if any(row.status == "LISTEN" and row.laddr[1] == port for row in process.net_connections("tcp")):
                return process.name()
    return None


def raise_if_taken(said: str, own_ports: Callable[[], Collection[int]]) -> None:
    """`said` is what a program has printed. A clash with a port of its own, or a free one, is its own doing."""
    if not (lines := [line for line in said.splitlines() if _IN_USE.search(line)]):
        return
    own = own_ports()
    named = [port for port in map(int, _PORT.findall("\n".join(lines))) if port < 2**16]
    for port in named:
        if port not in own and not _is_free(port):
            raise PortTaken(port)
    if not named and not own:
        raise PortTaken(None)


def _is_free(port: int) -> bool:
    is_dual = socket.has_dualstack_ipv6()
    for family in (socket.AF_INET, socket.AF_INET6) if is_dual else (socket.AF_INET,):
        with socket.socket(family) as trial:
            try:
                trial.bind(("", port))
            except OSError:
                return False
    return True
