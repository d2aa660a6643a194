"""The first process of a session. It starts commands on request, and ends them all when its socket closes.

Under bubblewrap it runs inside, and hands out sockets of the private loopback. It is run as a script, without
site-packages, so it imports nothing of ours.
"""

import marshal
import os
import resource
import signal
import socket
import subprocess
import sys
import threading
from contextlib import suppress

START, IPV4, IPV6 = b"s", b"4", b"6"
MARKER = "SANDBOX_SESSION"
_LARGEST_FILE = 1024**3


def main(control: socket.socket, marker: str, libraries: str) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # the user's own limit is lower
        resource.setrlimit(resource.RLIMIT_FSIZE, (_LARGEST_FILE, _LARGEST_FILE))
    with suppress(OSError):
        control.sendall(START)
        while True:
            request, descriptors, _, _ = socket.recv_fds(control, 1, 4)
            if not request:
                break
            if request == START:
                threading.Thread(target=_run, args=descriptors, daemon=True).start()
            else:
                with socket.socket(socket.AF_INET if request == IPV4 else socket.AF_INET6) as fresh:
                    socket.send_fds(control, [request], [fresh.fileno()])
    # The parent has died. Bubblewrap's processes go with this one; elsewhere they must be found.
    if libraries:
        sys.path += [libraries, os.path.dirname(__file__)]  # noqa: PTH120 (pathlib is slow to import)
        __import__("tree").Tree(os.getpid(), f"{MARKER}={marker}").kill()
    os._exit(0)


def _run(channel_descriptor: int, *streams: int) -> None:
    """Reads a command from the channel and answers with its exit code. Closing the channel ends the command."""
    with socket.socket(fileno=channel_descriptor) as channel, channel.makefile("rb") as reader, suppress(OSError):
        argv, cwd, env = marshal.load(reader)
        stdin, stdout, stderr = streams
        try:
            child = subprocess.Popen(argv, cwd=cwd, env=env, stdin=stdin, stdout=stdout, stderr=stderr, process_group=0)
        except (OSError, ValueError) as error:
            cause = f"{error.filename or argv[0]}: {error.strerror}" if isinstance(error, OSError) else str(error)
            os.write(stderr, f"{cause}\n".encode(errors="replace"))
            channel.sendall(b"127" if isinstance(error, FileNotFoundError) else b"126")
            return
        finally:
            for stream in streams:
                os.close(stream)
        threading.Thread(target=_report, args=(child, channel), daemon=True).start()
        channel.recv(1)
        if child.returncode is None:
            os.killpg(child.pid, signal.SIGKILL)


def _report(child: "subprocess.Popen[bytes]", channel: socket.socket) -> None:
    code = child.wait()
    with suppress(OSError):
        channel.sendall(b"%d" % (code if code >= 0 else 128 - code))


if __name__ == "__main__":
    main(socket.socket(fileno=0), *sys.argv[1:])
