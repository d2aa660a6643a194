import json
import subprocess
import sys

import pytest

from codeteam.tools import Toolbox
from tests.scripted_ollama import manifest
from tests.scripts import DESCRIPTION, ROOT


@pytest.mark.skipif(sys.platform != "linux", reason="needs a network namespace")
@pytest.mark.parametrize("script", ["langgraph", "crewia", "aider"])
def test_a_script_connects_to_ollama_and_to_nothing_else(team, ollama, tmp_path, script):
    if script == "aider":  # installs it, while there is a network. It then runs with no network but our relay
        ollama.script["plan"] = manifest("main.py")
        team(DESCRIPTION, "--time-limit", 0.001, script=script)
    bwrap = Toolbox(lambda question: True).require("bwrap")
    inside = [sys.executable, "-m", "tests.pipelines.loopback_only", script, tmp_path]
    command = [bwrap, "--dev-bind", "/", "/", "--unshare-net", "--die-with-parent", *inside]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=200)
    assert result.returncode == 0, result.stderr
    status, visitors, address, attempts = json.loads(result.stdout)
    assert (status, visitors) == ("verified", [])
    relays = [attempt for attempt in attempts if attempt != address]
    assert address in attempts and (
        all(it.startswith("127.0.0.1:") for it in relays) if script == "aider" else not relays
    )
