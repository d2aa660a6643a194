"""Carries TCP connections between the host's loopback and a private network, in either direction."""

import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

Connect = Callable[[], socket.socket]


@contextmanager
def forward(listener: socket.socket, connect: Connect) -> Iterator[None]:
    """Joins each client of a bound socket to a connection of its own."""
    with listener:
        listener.listen()
        threading.Thread(target=_accept, args=(listener, connect), daemon=True).start()
        try:
            yield
        finally:
            listener.shutdown(socket.SHUT_RDWR)  # wakes the thread that waits in accept()


def _accept(listener: socket.socket, connect: Connect) -> None:
    with suppress(OSError):
        while True:
            threading.Thread(target=_join, args=(listener.accept()[0], connect), daemon=True).start()


def _join(client: socket.socket, connect: Connect) -> None:
    with client, suppress(OSError), connect() as server:
        replies = threading.Thread(target=_copy, args=(server, client), daemon=True)
        replies.start()
        _copy(client, server)
        replies.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)
