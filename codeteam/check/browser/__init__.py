"""A real browser, run beside the project's server in the sandbox."""

import importlib
import inspect
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from codeteam.sandbox import Server, install_paths
from codeteam.scenario import Action
from codeteam.settings import data_home
from codeteam.stacks.failures import excerpt
from codeteam.tools import Toolbox, ToolMissing

PYTHON = Path(sys.executable).resolve()
_PROGRAMS = ("google-chrome", "microsoft-edge", "chromium", "chromium-browser")
_MAC_APPS = ("Google Chrome", "Microsoft Edge", "Chromium")
_SHELL_NAME = "*headless?shell"
_START_SECONDS, _STEP_SECONDS = 60, 20


class PageError(BaseModel):
    message: str
    stack: str = ""


class View(BaseModel):
    """A page after one step."""

    text: str = ""  # what a person sees, without what the steps typed
    is_blank: bool = False
    is_frozen: bool = False
    errors: list[PageError] = []
    missing: list[str] = []  # local files, by their paths in the address
    refused: list[str] = []  # the page's own requests, such as "POST /notes -> 404"
    answered: list[str] = []  # and those that went well, such as "GET /notes"
    outside: list[str] = []  # scripts and data that it wanted from the internet
    obstacle: str = ""  # why the step could not be taken
    is_guess: bool = False  # a field or a button was taken for want of a better one
    done: list[str] = []  # by a step that explores
    screenshot: str = ""  # JPEG, in base 64


class Browser:
    def __init__(self, toolbox: Toolbox) -> None:
        """Raises ToolMissing."""
        self.program = (_find() or _install(toolbox)).resolve()
        # Importing it here leaves its bytecode, which the sandbox could not write.
        self._packages = Path(inspect.getfile(importlib.import_module("playwright.sync_api"))).parents[2]

    @property
    def readable(self) -> list[Path]:
        """What the server's sandbox must be able to read."""
        bundle = next((it for it in self.program.parents if it.suffix == ".app"), self.program.parent)
        settings = [Path("/etc/chromium.d"), Path("/var/cache/fontconfig")]
        return [bundle, *settings, Path(__file__).parent, self._packages, *install_paths(PYTHON)]

    def visit(self, server: Server, steps: Sequence[Action], seconds: float = 300) -> list[View]:
        """One view for each step, up to one at which the page freezes."""
        job = {
            "browser": str(self.program),
            "origin": f"http://localhost:{server.port}",
            "seconds": _STEP_SECONDS,
            "steps": [step.model_dump() for step in steps],
        }
        driver = [str(PYTHON), "-S", "-P", str(Path(__file__).with_name("driver.py"))]
        outcome = server.run(
            ["/usr/bin/env", "-u", "NODE_OPTIONS", f"PYTHONPATH={self._packages}", *driver],
            stdin=json.dumps(job),
            timeout=min(seconds, _START_SECONDS + _STEP_SECONDS * len(steps)),
            is_browser=True,
        )
        ready, *lines = outcome.stdout.removesuffix("\n").split("\n")
        if ready != "ready" and seconds >= _START_SECONDS:
            cause = outcome.breach or excerpt(outcome.stderr, 2)
            remedy = "" if _is_mac() and self.program.match(_SHELL_NAME) else f" {_remedy()}."
            raise ToolMissing(f"{self.program.name} does not start in the sandbox ({cause}).{remedy}")
        views = []
        for line in lines:
            try:
                views.append(View.model_validate_json(line))
            except ValidationError:
                break
        return [*views, View(is_frozen=True)][: len(steps)]


def _private_folder() -> Path:
    return data_home() / "tools" / "browser"


def _is_mac() -> bool:
    return sys.platform == "darwin"


def _remedy() -> str:
    shell = "`codeteam doctor --yes` for a private copy of Chromium's headless shell"
    return f"Run {shell}" if _is_mac() else "Install Chrome, Chromium or Edge (not as a snap)"


def _find() -> Path | None:
    """On a Mac only the headless shell is sought: a whole browser wants the window server, which the sandbox denies."""
    folders = [_private_folder(), *([Path.home() / "Library/Caches/ms-playwright"] if _is_mac() else [])]
    shells = (it for folder in folders for it in sorted(folder.glob(f"*/*/{_SHELL_NAME}"), reverse=True))
    names = ("chrome-headless-shell", *(() if _is_mac() else _PROGRAMS))
    on_path = (Path(found) for name in names if (found := shutil.which(name)))
    # A snap has a sandbox of its own, which cannot start inside ours.
    usable = (it for it in [*shells, *on_path] if it.is_file() and not Path("/snap/bin", it.name).exists())
    return next(usable, None)


def _install(toolbox: Toolbox) -> Path:
    folder = _private_folder()
    if toolbox.consent(f"A page needs a browser. Download Chromium's headless shell to {folder}?"):
        command = [sys.executable, "-P", "-m", "playwright", "install", "chromium-headless-shell"]
        env = os.environ | {"PLAYWRIGHT_BROWSERS_PATH": str(folder)}
        subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True, check=False)
        lack = f", and the download of one failed. {_remedy()}."
    else:
        lack = f". {_remedy()}." if _is_mac() else f". {_remedy()}, or pass --yes to get a private one."
    # The last resort, which serves with --no-sandbox.
    apps = (Path(f"/Applications/{name}.app/Contents/MacOS/{name}") for name in _MAC_APPS)
    if not (found := _find() or next(filter(Path.is_file, apps), None)):
        raise ToolMissing(f"There is no browser to load the page in{lack}")
    return found
