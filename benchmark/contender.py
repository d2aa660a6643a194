"""Starts one contender as a user would, in a process of its own."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from codeteam.settings import KEY_VARIABLE, ROLES, Settings, data_home

from .case import Case

# Beyond the time limit, a script still has to deliver, and on its first run to install its tools.
GRACE_SECONDS = 180
FILES_VARIABLE = "BENCHMARK_FILES"  # those that a change must edit. Only stock Aider reads it
LOG_FILE = "log.txt"
_SCRIPTS = {"langgraph": "team-building-langgraph", "crewai": "team-building-crewia", "aider": "team-building-aider"}
_BESIDE = Path(__file__).parents[1]


def make_home(folder: Path) -> Path:
    """A CODETEAM_HOME whose journals stay with the results. Its tools, downloads and probes are the user's own."""
    home = folder / "home"
    home.mkdir(exist_ok=True)
    for name in ("tools", "downloads", "models"):
        (data_home() / name).mkdir(parents=True, exist_ok=True)
        if not (home / name).exists():
            (home / name).unlink(missing_ok=True)  # left dangling by a copy from another machine
            (home / name).symlink_to(data_home() / name)
    return home


def start(contender: str, case: Case, settings: Settings, folder: Path, home: Path) -> tuple[int | None, float]:
    """Its exit code, or None if it had to be stopped, and its wall time. The project goes to `folder`/project."""
    job = ["-f", str(case.description), "-o", "project", *["--change"] * bool(case.project)]
    command = [sys.executable, "-P", *_program(contender), *job, *_flags(settings)]
    with (folder / "result.json").open("wb") as result, (folder / LOG_FILE).open("wb") as log:
        began = time.monotonic()
        process = subprocess.Popen(
            command,
            cwd=folder,
            env=_environment(settings, home) | {FILES_VARIABLE: os.pathsep.join(case.files)},
            stdin=subprocess.DEVNULL,
            stdout=result,
            stderr=log,
            start_new_session=True,
        )
    try:
        return process.wait(settings.time_limit + GRACE_SECONDS), time.monotonic() - began
    except subprocess.TimeoutExpired:
        return None, time.monotonic() - began
    finally:
        try:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(15)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


def _program(contender: str) -> list[str]:
    if contender not in _SCRIPTS:  # a baseline
        return ["-m", f"{__package__}.{contender.replace('-', '_')}"]
    script = _BESIDE / f"{_SCRIPTS[contender]}.py"
    return [str(script)] if script.is_file() else ["-m", script.stem.replace("-", "_")]


def _flags(settings: Settings) -> list[str]:
    valued = [
        "profile",
        "api_base" if settings.api_base else "ollama_base",
        "parallel",
        "seed",
        "time_limit",
        "max_iterations",
    ]
    return [
        "--json",
        *(f"--{name.replace('_', '-')}={getattr(settings, name)}" for name in valued),
        *(f"--{role}-model={settings.model_for(role)}" for role in ROLES),
        *(f"--{name.replace('_', '-')}" for name in ("yes", "no_sandbox") if getattr(settings, name)),
    ]


def _environment(settings: Settings, home: Path) -> dict[str, str]:
    """Settings without a flag travel as variables, since the user's codeteam.toml is not in the run's folder."""
    env = {
        name: value for name, value in os.environ.items() if name == KEY_VARIABLE or not name.startswith("CODETEAM_")
    }
    for name in ("num_ctx", "max_output_tokens", "thinking_tokens"):
        env[f"CODETEAM_{name.upper()}"] = str(getattr(settings, name))
    if (_BESIDE / "team-building-aider.py").is_file():  # a checkout, whose packages may not be installed
        env["PYTHONPATH"] = str(_BESIDE)
    return env | {"CODETEAM_HOME": str(home)}
