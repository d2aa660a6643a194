import os
from contextlib import ExitStack, closing
from unittest.mock import patch

import pexpect
import pytest

from codeteam.settings import data_home
from tests.check.helpers import checker_for, spec_of
from tests.in_process import run_main, script_module
from tests.scripted_ollama import ScriptedOllama
from tests.scripted_servers import ScriptedServer
from tests.scripts import Script

# Private toolchains and packages are fetched once, and shared by every test.
TOOLS, DOWNLOADS = data_home() / "tools", data_home() / "downloads"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test has its own store of runs, and none of the developer's settings or servers."""
    for name in [name for name in os.environ if name.startswith(("CODETEAM_", "OLLAMA_"))]:
        monkeypatch.delenv(name)
    folder = tmp_path_factory.mktemp("home")
    for shared in (TOOLS, DOWNLOADS):
        shared.mkdir(parents=True, exist_ok=True)
        (folder / shared.name).symlink_to(shared)
    monkeypatch.setenv("CODETEAM_HOME", str(folder))
    monkeypatch.setattr("codeteam.models.openai_compatible.USUAL_PORTS", [])
    return folder


@pytest.fixture(scope="session")
def checker_told():
    """Gives a description to a shared Checker, which keeps what it has installed.

    There is one for each usual set of packages, since a change of set installs and compiles them all again.
    """
    with ExitStack() as stack:
        checkers = {word: stack.enter_context(checker_for()) for word in ("fastapi", "flask", "tests", "")}

        def told(description="", **reading):
            checker = next(it for word, it in checkers.items() if word in description.lower())
            checker.spec = spec_of(description, **reading)
            return checker

        yield told


@pytest.fixture
def ollama():
    server = ScriptedOllama()
    yield server
    server.close()


@pytest.fixture
def serve():
    """Starts a scripted OpenAI-compatible server of the given kind."""
    with ExitStack() as stack:
        yield lambda kind, **options: stack.enter_context(closing(ScriptedServer(kind, **options)))


@pytest.fixture
def langgraph(ollama, tmp_path):
    return Script("langgraph", ollama, tmp_path)


@pytest.fixture
def terminal(langgraph, tmp_path):
    """Starts the LangGraph script on a terminal. Only without --json and --yes is it `attended`."""
    with ExitStack() as stack:

        def spawn(*arguments, attended=False):
            words = langgraph.command(*arguments, yes=not attended)
            program, *rest = [word for word in words if not (attended and word == "--json")]
            size = (24, 120 if attended else 40)
            child = pexpect.spawn(program, rest, cwd=tmp_path, encoding="utf-8", timeout=60, dimensions=size)
            stack.callback(child.close, force=True)
            return child

        yield spawn


@pytest.fixture
def team(ollama, tmp_path, monkeypatch, capsys):
    """A script in this process, run in `tmp_path` with --json and --yes."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=b"", yes=True, script="langgraph"):
        server = [] if "--api-base" in arguments else ["--ollama-base", ollama.url]
        options = [*server, "--json", *(["--yes"] if yes else [])]
        with patch.dict(os.environ):
            return run_main(script_module(script).main, [*options, *arguments], capsys, stdin)

    return run


@pytest.fixture
def command(capsys):
    """`codeteam` in this process."""
    from codeteam.cli.commands import main

    return lambda *arguments: run_main(main, arguments, capsys)
