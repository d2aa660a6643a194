"""Runs untrusted programs: one policy, enforced by bubblewrap on Linux and by Seatbelt on macOS."""

from codeteam.sandbox.job import Outcome
from codeteam.sandbox.paths import install_paths
from codeteam.sandbox.policy import Phase, Policy, SandboxUnavailable
from codeteam.sandbox.proof import prove
from codeteam.sandbox.runner import Sandbox
from codeteam.sandbox.server import Response, Server
from codeteam.sandbox.taken_ports import PortTaken, free_port

__all__ = [
    "Outcome",
    "Phase",
    "Policy",
    "PortTaken",
    "Response",
    "Sandbox",
    "SandboxUnavailable",
    "Server",
    "free_port",
    "install_paths",
    "prove",
]
