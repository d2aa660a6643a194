"""macOS: a profile for sandbox-exec that denies everything, then allows what toolchains need."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from codeteam.sandbox.paths import HOMEBREW_FOLDERS, HOMEBREW_SETTINGS, real
from codeteam.sandbox.policy import BASE_ENV, SYSTEM_PATH, Access

SANDBOX_EXEC = Path("/usr/bin/sandbox-exec")
# On an Intel Mac, Homebrew keeps its databases and their settings here, beside its programs.
LOCAL = Path("/usr/local")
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
_SERVICES = (
    *("com.apple.system.opendirectoryd.libinfo", "com.apple.system.logger", "com.apple.bsd.dirhelper"),
    "com.apple.FSEvents",  # file watchers
)
# trustd fetches addresses on a caller's behalf, so it would be a way out for project code.
_SERVICES_FOR_NETWORK = (
    *("com.apple.trustd.agent", "com.apple.SecurityServer", "com.apple.networkd", "com.apple.dnssd.service"),
    *("com.apple.SystemConfiguration.configd", "com.apple.SystemConfiguration.DNSConfiguration"),
)
# Chromium's processes meet at a Mach port that the first one registers, and it crashes if it cannot ask about power.
# The window server and Launch Services stay closed: through them, a program can start another outside the sandbox.
_CHROMIUM_PORTS = (
    r'(global-name-regex #"^(org\.chromium|com\.google|com\.microsoft)\..*\.MachPortRendezvousServer\.")'
    r' (global-name-regex #"^org\.chromium\.crashpad\.child_port_handshake\.")'
)
_BROWSER_RULES = (
    f"(allow mach-register mach-lookup {_CHROMIUM_PORTS})",
    '(allow iokit-open (iokit-user-client-class "RootDomainUserClient"))',
    "(allow iokit-get-properties)",
    '(allow mach-lookup (global-name "com.apple.system.notification_center"))',
    '(allow mach-lookup (global-name "com.apple.fonts") (global-name "com.apple.FontObjectsServer"))',
    '(allow file-read* (subpath "/Library/Fonts"))',
)


def command(access: Access, busy: Iterable[int], is_browser: bool = False) -> list[str]:
    """The arguments that go before the program to confine. `busy` are the ports of the user's own programs."""
    resolved = replace(
        access,
        readable=[real(path) for path in access.readable],
        writable=[real(path) for path in access.writable],
        temporary=real(access.temporary),
    )
    return [str(SANDBOX_EXEC), "-p", profile(resolved, busy, is_browser)]


def browser_env(access: Access) -> dict[str, str]:
    """Nothing that a project chose, since a variable can make any program run the project's code."""
    folders = dict.fromkeys(("HOME", "TMPDIR", "MAC_CHROMIUM_TMPDIR"), str(access.temporary))  # it ignores TMPDIR
    return BASE_ENV | folders | {"PATH": ":".join(SYSTEM_PATH)}


def profile(access: Access, busy: Iterable[int], is_browser: bool = False) -> str:
    """Paths must be free of links. Of two rules that match, the later one decides."""
    writable = [access.temporary, *access.writable]
    system = _SYSTEM + (_SYSTEM_FOR_NETWORK if access.network else ())
    services = _SERVICES + (_SERVICES_FOR_NETWORK if access.network else ())
    granted = [*access.readable, *writable]
    local = [LOCAL / it for it in (*HOMEBREW_FOLDERS, *HOMEBREW_SETTINGS, *(["etc/npmrc"] if access.network else []))]
    local += [path for path in granted if LOCAL in path.parents]
    rules = [
        "(version 1)",
        "(deny default)",
        "(allow process-fork process-exec)",
        "(allow signal process-info* (target same-sandbox))",
        "(allow sysctl-read)",
        # Either of these two gives away another process's environment, and (deny default) leaves the second open.
        '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))',
        "(deny process-info-pidinfo)",
        "(allow process-info-pidinfo (target same-sandbox))",
        # It leaves these open too: F_MAKECOMPRESSED and F_TRANSFEREXTENTS change a file that is open for reading.
        "(deny system-fcntl (fcntl-command 80 110))",
        "(allow ipc-posix-sem ipc-posix-shm system-socket)",
        f"(allow mach-lookup {_filters('global-name', services)})",
        '(allow file-read* (literal "/"))',
        f"(allow file-read* file-map-executable {_filters('subpath', [*system, *granted])})",
        f"(deny file-read* file-map-executable {_filters('subpath', [LOCAL])})",
        f"(allow file-read* file-map-executable {_filters('subpath', local)})",
        "(allow file-read-metadata)",
        f"(allow file-read* file-write-data file-ioctl {_filters('subpath', _DEVICES)})",
    ]
    kept = [path for path in access.readable if any(folder in writable for folder in path.parents)]
    for path in sorted({*writable, *kept}):  # a folder comes before what is inside it
        rules.append(f"({'allow' if path in writable else 'deny'} file-write* {_filters('subpath', [path])})")
    # A granted folder that was swapped for a link would widen the next command's profile.
    rules.append(f"(deny file-write-unlink {_filters('literal', writable)})")
    rules.append(f"(allow network-bind network-inbound network-outbound {_filters('subpath', writable)})")
    return "\n".join([*rules, *(_BROWSER_RULES if is_browser else ()), *_network_rules(access, busy)])


def _network_rules(access: Access, busy: Iterable[int]) -> list[str]:
    if access.network:
        return [
            '(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))',
            '(allow network-bind network-inbound (local ip "*:*"))',
        ]
    if access.relay_port is not None:
        return [f'(allow network-outbound (remote ip "localhost:{access.relay_port}"))']
    return [
        '(allow network-bind network-inbound (local ip "*:*"))',  # no rule can narrow this; see shield.py
        '(allow network-outbound (remote ip "localhost:*"))',
        *(f'(deny network-outbound (remote ip "localhost:{port}"))' for port in sorted(set(busy))),
    ]


def _filters(kind: str, values: Iterable[str | Path]) -> str:
    escaped = (str(value).replace("\\", "\\\\").replace('"', '\\"') for value in values)
    return " ".join(f'({kind} "{text}")' for text in escaped)
