"""macOS: keeps the local network away from a server that listens on every interface.

Seatbelt cannot: it judges a listener by its own address, and its "localhost" matches all of the machine's. But BSD
gives a connection to the listener with the most exact address. So we listen on the server's port at each of the
machine's other addresses, and hang up. Loopback still reaches the server, whatever its language.
"""

import errno
import socket
import threading
from contextlib import suppress

import psutil

from codeteam.sandbox.policy import SandboxUnavailable
from codeteam.sandbox.tree import WILDCARDS, Endpoint, is_loopback


class ServerExposed(SandboxUnavailable):
    """The server was stopped because the network could reach it. That says nothing about the code."""


class Shield:
    def __init__(self) -> None:
        self._guards: dict[Endpoint, socket.socket] = {}
        self._lock = threading.Lock()
        self._is_closed = False

    def cover(self, listening: set[Endpoint]) -> None:
        """Called again and again, since servers come and go, and so do addresses. Raises ServerExposed."""
        wanted = {way for endpoint in listening for way in ways_in(*endpoint)}
        with self._lock:
            if self._is_closed:
                return
            for endpoint in self._guards.keys() - wanted:
                self._guards.pop(endpoint).close()
            for endpoint in wanted - self._guards.keys():
                if guard := _guard(*endpoint):
                    self._guards[endpoint] = guard
            for guard in self._guards.values():
                with suppress(OSError):
                    for _ in range(socket.SOMAXCONN):
                        guard.accept()[0].close()

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            while self._guards:
                self._guards.popitem()[1].close()


def network_addresses() -> list[str]:
    """This machine's own, at which others reach it."""
    rows = (row for interface in psutil.net_if_addrs().values() for row in interface)
    addresses = (row.address for row in rows if row.family in (socket.AF_INET, socket.AF_INET6))
    return [address for address in addresses if not is_loopback(address) and address not in WILDCARDS]


def ways_in(address: str, port: int) -> list[Endpoint]:
    if is_loopback(address):
        return []
    if address not in WILDCARDS:
        raise _exposed(address, port)
    return [(own, port) for own in network_addresses() if address == "::" or ":" not in own]  # "::" takes IPv4 too


def _guard(address: str, port: int) -> socket.socket | None:
    try:
        # This turns the "%en0" of a link-local address into the number that bind() needs.
        family, *_, place = socket.getaddrinfo(address, port, type=socket.SOCK_STREAM, flags=socket.AI_NUMERICHOST)[0]
        guard = socket.create_server(place, family=family, reuse_port=True)
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:  # the address is not in use yet, or not any more
            return None
        raise _exposed(address, port) from error
    guard.setblocking(False)
    return guard


def _exposed(address: str, port: int) -> ServerExposed:
    return ServerExposed(
        f"The program was stopped, because your network could reach it at {address}, port {port}, and the sandbox "
        "could not prevent that. To have it checked, make it listen on 127.0.0.1."
    )
