"""Finding Aider. Its pins conflict with ours, so it always lives in an environment of its own."""

import os
import subprocess
import time
from pathlib import Path

import uv
from filelock import FileLock

from codeteam.run import Run
from codeteam.sandbox.registries import user_settings
from codeteam.settings import data_home
from codeteam.tools import ToolMissing

PACKAGE = "aider-chat==0.86.2"
_PYTHON = ">=3.10,<3.13"
INSTALL_COMMAND = f"uv tool install --python '{_PYTHON}' {PACKAGE}"


def require_aider(run: Run) -> Path:
    """The one on PATH. Else, with consent, uv installs the pinned release among the private tools."""
    toolbox, began = run.toolbox, time.monotonic()
    if found := toolbox.find("aider"):
        return found
    prefix = (data_home() / "tools" / "aider").resolve()
    if not toolbox.consent(f"Aider is not installed. Install a private copy of {PACKAGE} (700 MB) in {prefix}?"):
        raise ToolMissing(f"Aider is not installed. Run `{INSTALL_COMMAND}`, or pass --yes to get a private copy.")
    run.note(f"Installing {PACKAGE}")
    prefix.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.with_suffix(".lock")):
        if not toolbox.find("aider"):
            _install(prefix)
    run.extend(time.monotonic() - began)
    return prefix / "bin" / "aider"


def _install(prefix: Path) -> None:
    # Compiled now, since the sandbox keeps it read-only and every start would compile it again.
    command = [uv.find_uv_bin(), "tool", "install", "--force", "--compile-bytecode", "--python", _PYTHON, PACKAGE]
    folders = {"UV_TOOL_DIR": str(prefix / "environment"), "UV_TOOL_BIN_DIR": str(prefix / "bin")}
    env = os.environ | user_settings(os.environ, Path.home())[0] | folders
    result = subprocess.run(
        command, cwd=prefix, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    if result.returncode:
        cause = " ".join(result.stderr.split())[-300:]
        raise ToolMissing(f"Could not install Aider ({cause}). Check the network, or run `{INSTALL_COMMAND}`.")
    (prefix / ".complete").touch()
