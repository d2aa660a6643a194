"""macOS: cc, make and their like only pass the call on to the selected Xcode, and keep a cache of where that is."""

import os
import shutil
import subprocess
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from codeteam.sandbox.policy import Policy

PROGRAMS = Path("/usr/bin")


def with_developer_tools(policy: Policy, temporary: Path) -> Policy:
    if not (developer := _ask(PROGRAMS / "xcode-select", "--print-path")):
        return policy
    # A copy: whoever writes to the user's own cache chooses what their next `git` or `make` runs.
    own_cache = temporary / "xcrun_db"
    with suppress(OSError):
        shutil.copyfile(_ask(PROGRAMS / "xcrun", "--show-cache-path"), own_cache)
    bundle = next((folder for folder in Path(developer).parents if folder.suffix == ".app"), Path(developer))
    env = {"DEVELOPER_DIR": developer, "xcrun_db": str(own_cache)}
    return replace(policy, readable=[*policy.readable, bundle], env=env | dict(policy.env))


@cache
def _ask(program: Path, option: str) -> str:
    answer = subprocess.run([program, option], stdin=subprocess.DEVNULL, capture_output=True)
    return "" if answer.returncode else os.fsdecode(answer.stdout).strip()
