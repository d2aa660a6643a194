"""macOS: the TCP ports that other programs listen on. psutil lists the machine's sockets there only for root."""

import re
import socket
import subprocess
from contextlib import suppress

from codeteam.sandbox.policy import SandboxUnavailable

# From macOS 27, netstat is shown no other program's sockets, and ends well all the same.
LISTERS = (
    ("/usr/sbin/netstat", "-an", "-p", "tcp"),
    ("/usr/bin/nettop", "-n", "-L", "1", "-m", "tcp", "-J", "state"),
)
_NETSTAT = re.compile(r"^tcp\S*\s+\d+\s+\d+\s+\S+\.(\d+)\s+\S+\s+LISTEN", re.MULTILINE)
_NETTOP = re.compile(r"\btcp\S* \S+[.:](\d+)<->\S+,Listen,")


def busy_ports() -> set[int]:
    """A listing is believed only if it shows a listener that is known to be there."""
    with socket.create_server(("127.0.0.1", 0)) as known:
        port = known.getsockname()[1]
        for lister in LISTERS:
            with suppress(OSError, subprocess.SubprocessError):
                listing = subprocess.run(
                    lister, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=20, check=True
                )
                if port in (ports := listening_ports(listing.stdout)):
                    return ports - {port}
    raise SandboxUnavailable("neither netstat nor nettop lists the ports of your own programs, which must be protected")


def listening_ports(listing: str) -> set[int]:
    return {int(port) for form in (_NETSTAT, _NETTOP) for port in form.findall(listing)}
