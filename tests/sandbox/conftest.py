import sys
from dataclasses import replace
from pathlib import Path

import pytest

from codeteam.sandbox import Policy, Sandbox
from codeteam.tools import Toolbox

PYTHON = Path(sys.executable).resolve()


class Bench:
    """A sandbox with a project folder in it."""

    def __init__(self, sandbox, folder):
        self.sandbox = sandbox
        self.folder = folder / "project"
        self.folder.mkdir()
        self.policy = Policy(writable=[self.folder], tools=[PYTHON])

    def run(self, argv, stdin="", timeout=30, **changes):
        return self.sandbox.run(argv, replace(self.policy, **changes), cwd=self.folder, stdin=stdin, timeout=timeout)

    def sh(self, script, **options):
        return self.run(["sh", "-c", script], **options)

    def python(self, code, **options):
        return self.run([PYTHON, "-ISc", code], **options)

    def serve(self, code, **changes):
        return self.sandbox.serve([PYTHON, "-ISuc", code], replace(self.policy, **changes), cwd=self.folder)


@pytest.fixture
def confined(tmp_path):
    return Bench(Sandbox.open(Toolbox(lambda question: True)), tmp_path)


@pytest.fixture(params=["confined", "unconfined"])
def either(request, tmp_path):
    return Bench(Sandbox.open(Toolbox(lambda question: True), disabled=request.param == "unconfined"), tmp_path)


@pytest.fixture
def user_home(tmp_path, monkeypatch, confined):
    folder = tmp_path / "user"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    for name in ("XDG_CONFIG_HOME", "NPM_CONFIG_USERCONFIG", "npm_config_userconfig", "npm_config_registry"):
        monkeypatch.delenv(name, raising=False)
    (folder / "diary").write_text("private")
    return folder
