import os

import pytest

from codeteam.settings import data_home

# Private toolchains are installed once, and shared by every test.
TOOLS = data_home() / "tools"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test has its own store of runs, and none of the developer's settings."""
    for name in [name for name in os.environ if name.startswith(("CODETEAM_", "OLLAMA_"))]:
        monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    TOOLS.mkdir(parents=True, exist_ok=True)
    (folder / "tools").symlink_to(TOOLS)
    monkeypatch.setenv("CODETEAM_HOME", str(folder))
    return folder
