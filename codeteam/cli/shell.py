"""Commands as the user's own shell must be given them."""

import os
import shlex
import shutil
import sysconfig
from pathlib import Path

_OUR_PROGRAMS = sysconfig.get_path("scripts")


def is_on_path(program: str) -> bool:
    """`uv run` and `uvx` put our environment on our PATH, but not on the user's."""
    folders = os.get_exec_path()
    if "UV" in os.environ and _OUR_PROGRAMS in folders:
        folders.remove(_OUR_PROGRAMS)
    return shutil.which(program, path=os.pathsep.join(folders)) is not None


def our_command(program: str, *arguments: str) -> str:
    if is_on_path(program):
        return shlex.join([program, *arguments])
    if Path("team-building-langgraph.py").exists() and is_on_path("uv"):  # a checkout
        return shlex.join(["uv", "run", program, *arguments])
    return shlex.join([str(Path(_OUR_PROGRAMS, program)), *arguments])
