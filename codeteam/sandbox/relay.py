"""Makes one port of the host's loopback appear, under the same number, in a private network."""

import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def forward(inside: socket.socket, port: int) -> Iterator[None]:
    with inside:
        inside.bind(("127.0.0.1", port))
        inside.listen()
        threading.Thread(target=_accept, args=(inside, port), daemon=True).start()
        try:
            yield
        finally:
            inside.shutdown(socket.SHUT_RDWR)  # wakes the thread that waits in accept()


def _accept(inside: socket.socket, port: int) -> None:
    with suppress(OSError):
        while True:
            threading.Thread(target=_connect, args=(inside.accept()[0], port), daemon=True).start()


def _connect(client: socket.socket, port: int) -> None:
    with client, suppress(OSError), socket.create_connection(("127.0.0.1", port)) as host:
        replies = threading.Thread(target=_copy, args=(host, client), daemon=True)
        replies.start()
        _copy(client, host)
        replies.join()


def _copy(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)
