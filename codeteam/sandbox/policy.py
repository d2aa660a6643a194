"""What a confined program may do, in terms that every backend understands."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from codeteam.errors import SetupError
from codeteam.sandbox.paths import holds_home, install_paths, within
from codeteam.sandbox.registries import user_settings

Phase = Literal["fetch", "execute", "aider"]
BASE_ENV = {
    "LANG": "C.UTF-8",
    "PYTHONUTF8": "1",
    "PYTHONUNBUFFERED": "1",
    "TERM": "dumb",
    "NO_COLOR": "1",
    "USER": "sandbox",
    "GIT_CONFIG_NOSYSTEM": "1",  # git gives up on a settings file that it can see and not read
}
SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin", "/usr/sbin", "/sbin")


class SandboxUnavailable(SetupError):
    """Nothing can be confined here, so nothing is run."""


@dataclass(frozen=True, kw_only=True)
class Policy:
    """Fetching has the network and the user's registry settings. The other phases have neither."""

    phase: Phase = "execute"
    writable: Sequence[Path] = ()
    # One that lies inside a writable folder is read-only all the same.
    readable: Sequence[Path] = ()
    # A writable $HOME that outlasts the command, for caches. Without it, each command has an empty one.
    home: Path | None = None
    env: Mapping[str, str] = field(default_factory=dict)
    # Readable folders at the front of PATH.
    path: Sequence[Path] = ()
    # Programs whose folders follow on PATH, and whose whole installations are readable.
    tools: Sequence[Path] = ()
    # The one port of the host's loopback that the phase "aider" reaches, at 127.0.0.1.
    relay_port: int | None = None
    memory_mb: int = 2048
    output_bytes: int = 2_000_000
    processes: int = 256

    def __post_init__(self) -> None:
        if (self.phase == "aider") != (self.relay_port is not None):
            raise ValueError("relay_port goes with the phase 'aider', which needs it")


@dataclass(frozen=True)
class Access:
    """A policy made concrete for this user and machine."""

    writable: list[Path]
    readable: list[Path]
    temporary: Path
    env: dict[str, str]
    network: bool = False
    relay_port: int | None = None


def grant(policy: Policy, temporary: Path) -> Access:
    home = policy.home or temporary / "home"
    folders = [*policy.path, *(tool.parent for tool in policy.tools if str(tool.parent) not in SYSTEM_PATH)]
    readable = [*policy.readable, *policy.path, *install_paths(*policy.tools)]
    env = BASE_ENV | {
        "HOME": str(home),
        "TMPDIR": str(temporary),
        "PATH": os.pathsep.join(dict.fromkeys([*map(str, folders), *SYSTEM_PATH])),
    }
    if policy.phase == "fetch":
        settings, files = user_settings(os.environ, Path.home())
        # Tools must not obey what project code left in the private home, nor write to the user's own caches.
        env |= settings | {
            "XDG_CONFIG_HOME": str(temporary),
            "GIT_CONFIG_GLOBAL": os.devnull,
            "GOENV": "off",
            "NPM_CONFIG_LOGS_MAX": "0",
            "NPM_CONFIG_CACHE": str(home / ".npm"),
            "UV_CACHE_DIR": str(home / ".cache/uv"),
        }
        readable += files
    # npm reads its variables in either case, so the caller's must replace ours in either case.
    chosen = {name.upper() for name in policy.env}
    env = {name: value for name, value in env.items() if name.upper() not in chosen} | dict(policy.env)
    writable = [path.absolute() for path in (*policy.writable, home)]
    if not os.path.lexists(home):
        home.mkdir(parents=True, exist_ok=True)
    return Access(
        writable=_safe(writable, writable),
        readable=_safe([path.absolute() for path in readable], writable),
        temporary=temporary,
        env=env,
        network=policy.phase == "fetch",
        relay_port=policy.relay_port,
    )


def _safe(paths: list[Path], writable: list[Path]) -> list[Path]:
    """Leaves out the user's whole home, and links that an earlier command planted to widen the next one's view."""

    def planted(path: Path) -> bool:
        return any(path.is_relative_to(root) and not within(path, root) for root in writable)

    return [
        path for path in dict.fromkeys(paths) if os.access(path, os.F_OK) and not (holds_home(path) or planted(path))
    ]
