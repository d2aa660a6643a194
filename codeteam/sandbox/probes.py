"""What the proof tries inside the sandbox. It is run as a script, so it imports nothing of ours."""

import ctypes
import errno
import fcntl
import os
import socket
import sys
import threading
from contextlib import suppress
from pathlib import Path

_CTL_KERN, _KERN_PROCARGS2 = 1, 49
_F_MAKECOMPRESSED, _F_TRANSFEREXTENTS = 80, 110
_UTF8, _SINCE_NOW = 0x08000100, 2**64 - 1


def serve(address: str) -> None:
    is_dual = address == "::"
    family = socket.AF_INET6 if is_dual else socket.AF_INET
    listener = socket.create_server((address, 0), family=family, dualstack_ipv6=is_dual, reuse_port=True)
    while True:
        with suppress(OSError), listener.accept()[0] as client:
            client.recv(65536)
            client.sendall(b"HTTP/1.0 204 No Content\r\n\r\n")


def environment(pid: str, wanted: str) -> None:
    """Says whether that process's environment can be seen to hold `wanted`."""
    found = b""
    if sys.platform == "darwin":
        name = (ctypes.c_int * 3)(_CTL_KERN, _KERN_PROCARGS2, int(pid))
        buffer, size = ctypes.create_string_buffer(2**16), ctypes.c_size_t(2**16)
        ctypes.CDLL(None).sysctl(name, 3, buffer, ctypes.byref(size), None, ctypes.c_size_t(0))
        found = buffer.raw
    else:
        with suppress(OSError):
            found = Path("/proc", pid, "environ").read_bytes()
    print("seen" if wanted.encode() in found else "hidden")


def alter(path: str) -> None:
    """Any other error than EPERM means that the command got past the sandbox."""
    with Path(path).open("rb") as file:
        for command in (_F_MAKECOMPRESSED, _F_TRANSFEREXTENTS):
            try:
                fcntl.fcntl(file, command, file.fileno())
            except OSError as error:
                print("refused" if error.errno == errno.EPERM else "allowed")


def watch(folder: str) -> None:
    """Through FSEvents, as Node's fs.watch and Python's watchdog do."""
    library = ctypes.CDLL("/System/Library/Frameworks/CoreServices.framework/CoreServices")

    def call(name: str, *arguments: object) -> ctypes.c_void_p:
        function = getattr(library if hasattr(library, name) else ctypes.CDLL(None), name)
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(*arguments))

    changed = threading.Event()
    callback = ctypes.CFUNCTYPE(None)(changed.set)
    path = call("CFStringCreateWithCString", None, os.fsencode(folder), _UTF8)
    paths = call("CFArrayCreate", None, ctypes.byref(path), ctypes.c_long(1), None)
    stream = call("FSEventStreamCreate", None, callback, None, paths, ctypes.c_uint64(_SINCE_NOW), ctypes.c_double(), 0)
    call("FSEventStreamSetDispatchQueue", stream, call("dispatch_queue_create", None, None))
    call("FSEventStreamStart", stream)
    Path(folder, "watched").write_text("changed")
    print("noticed" if changed.wait(10) else "missed", flush=True)
    os._exit(0)  # the stream's thread must not call back into an interpreter that is closing


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
