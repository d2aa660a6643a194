"""Finding Aider. Its pins conflict with ours, so it always lives in an environment of its own."""

import os
import shutil
import subprocess
import time
from importlib import metadata
from pathlib import Path

import uv
from filelock import FileLock

from codeteam.run import Run
from codeteam.sandbox.registries import user_settings
from codeteam.settings import data_home
from codeteam.tools import ToolMissing, private_copy

SERIES = "0.86"  # its flags, prompts and output are those that the backend knows
PACKAGE = f"aider-chat=={SERIES}.2"
_PYTHON = ">=3.10,<3.13"
INSTALL_COMMAND = f"uv tool install --python '{_PYTHON}' {PACKAGE}"


def find_aider() -> Path | None:
    """The first of the tested series on PATH, or else the private copy."""
    on_path = (Path(found).absolute() for folder in os.get_exec_path() if (found := shutil.which("aider", path=folder)))
    return next((it for it in [*on_path, private_copy("aider", "aider")] if it and _is_tested(it)), None)


def absence() -> str:
    """What to say where `find_aider` finds none."""
    if other := shutil.which("aider"):
        return f"Aider {SERIES} is not installed ({other} is not known to be of that series)"
    return "Aider is not installed"


def _is_tested(program: Path) -> bool:
    """Read from its environment's records, since `aider --version` takes seconds."""
    folders = [str(it) for it in program.resolve().parent.parent.glob("lib/python*/*-packages")]
    versions = [it.version for it in metadata.distributions(name="aider-chat", path=folders)]
    return program.exists() and bool(versions) and all(it.startswith(f"{SERIES}.") for it in versions)


def require_aider(run: Run) -> Path:
    """Where there is none of the tested series, uv installs it among the private tools, with consent."""
    toolbox, began = run.toolbox, time.monotonic()
    if found := find_aider():
        return found
    prefix = (data_home() / "tools" / "aider").resolve()
    if not toolbox.consent(f"{absence()}. Install a private copy of {PACKAGE} (700 MB) in {prefix}?"):
        raise ToolMissing(f"{absence()}. Run `{INSTALL_COMMAND}`, or pass --yes to get a private copy.")
    run.note(f"Installing {PACKAGE}")
    prefix.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.with_suffix(".lock")):
        if not find_aider():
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
