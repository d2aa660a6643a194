"""macOS: a profile for sandbox-exec that denies everything, then allows what toolchains need."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from codeteam.sandbox.busy_ports import busy_ports
from codeteam.sandbox.paths import real
from codeteam.sandbox.policy import Access

SANDBOX_EXEC = Path("/usr/bin/sandbox-exec")
# Not /System itself: the user's files are also reached through /System/Volumes/Data.
_SYSTEM = (
    *("/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot/Cryptexes"),
    *("/Library/Apple", "/Library/Developer/CommandLineTools", "/Library/Developer/PrivateFrameworks"),
    "/Library/Frameworks",
    *("/Library/Preferences/com.apple.dt.Xcode.plist", "/Library/Preferences/.GlobalPreferences.plist"),
    *("/private/var/db/timezone", "/private/var/db/dyld", "/private/var/db/xcode_select_link", "/private/var/select"),
    *("/private/etc/ssl", "/private/etc/hosts", "/private/etc/passwd", "/private/etc/group", "/private/etc/localtime"),
    *("/private/etc/services", "/private/etc/protocols", "/private/etc/apache2/mime.types", "/nix/store"),
)
_SYSTEM_FOR_NETWORK = (
    *("/private/etc/resolv.conf", "/private/var/run/resolv.conf", "/private/var/db/mds"),
    *("/Library/Keychains", "/Library/Preferences"),
)
_DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom", "/dev/dtracehelper", "/dev/fd")
_SERVICES = ("com.apple.system.opendirectoryd.libinfo", "com.apple.system.logger", "com.apple.bsd.dirhelper")
# trustd fetches addresses on a caller's behalf, so it would be a way out for project code.
_SERVICES_FOR_NETWORK = (
    *("com.apple.trustd.agent", "com.apple.SecurityServer", "com.apple.networkd", "com.apple.dnssd.service"),
    *("com.apple.SystemConfiguration.configd", "com.apple.SystemConfiguration.DNSConfiguration"),
)


def command(access: Access) -> list[str]:
    """The arguments that go before the program to confine."""
    resolved = replace(
        access,
        readable=[real(path) for path in access.readable],
        writable=[real(path) for path in access.writable],
        temporary=real(access.temporary),
    )
    has_loopback = not access.network and access.relay_port is None
    return [str(SANDBOX_EXEC), "-p", profile(resolved, busy_ports() if has_loopback else ())]


def profile(access: Access, busy: Iterable[int]) -> str:
    """Paths must be free of links. Of two rules that match, the later one decides."""
    writable = [access.temporary, *access.writable]
    system = _SYSTEM + (_SYSTEM_FOR_NETWORK if access.network else ())
    services = _SERVICES + (_SERVICES_FOR_NETWORK if access.network else ())
    rules = [
        "(version 1)",
        "(deny default)",
        "(allow process-fork process-exec)",
        "(allow signal process-info* (target same-sandbox))",
        "(allow sysctl-read)",
        '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',  # other processes' environments
        "(allow ipc-posix-sem ipc-posix-shm system-socket)",
        f"(allow mach-lookup {_filters('global-name', services)})",
        "(allow file-read-metadata)",
        '(allow file-read* (literal "/"))',
        f"(allow file-read* file-map-executable {_filters('subpath', [*system, *access.readable, *writable])})",
        f"(allow file-read* file-write-data file-ioctl {_filters('subpath', _DEVICES)})",
    ]
    kept = [path for path in access.readable if any(folder in writable for folder in path.parents)]
    for path in sorted({*writable, *kept}):  # a folder comes before what is inside it
        rules.append(f"({'allow' if path in writable else 'deny'} file-write* {_filters('subpath', [path])})")
    # A granted folder that was swapped for a link would widen the next command's profile.
    rules.append(f"(deny file-write-unlink {_filters('literal', writable)})")
    rules.append(f"(allow network-bind network-inbound network-outbound {_filters('subpath', writable)})")
    return "\n".join(rules + _network_rules(access, busy))


def _network_rules(access: Access, busy: Iterable[int]) -> list[str]:
    if access.network:
        return [
            '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
            '(allow network-bind network-inbound (local ip "*:*"))',
        ]
    if access.relay_port is not None:
        return [f'(allow network-outbound (remote ip "localhost:{access.relay_port}"))']
    return [
        '(allow network-bind network-inbound (local ip "*:*"))',  # servers listen on every interface by default
        '(allow network-outbound (remote ip "localhost:*"))',
        *(f'(deny network-outbound (remote ip "localhost:{port}"))' for port in sorted(set(busy))),
    ]


def _filters(kind: str, values: Iterable[str | Path]) -> str:
    escaped = (str(value).replace("\\", "\\\\").replace('"', '\\"') for value in values)
    return " ".join(f'({kind} "{text}")' for text in escaped)
