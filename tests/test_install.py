"""The wheel, installed as a tool and used far from the checkout."""

import json
import os
import subprocess
import sys

import uv

from tests.scripts import DESCRIPTION, PROJECT, ROOT


def test_every_command_of_the_wheel_does_its_job(ollama, tmp_path):
    folder = tmp_path / "año nuevo"
    folder.mkdir()
    places = {"UV_TOOL_DIR": str(tmp_path / "tools"), "UV_TOOL_BIN_DIR": str(tmp_path / "bin"), "SHELL": "/bin/bash"}

    def run(program, *arguments, **env):
        command = [tmp_path / "bin" / program, *arguments]
        done = subprocess.run(command, cwd=folder, env=os.environ | places | env, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(uv.find_uv_bin(), "build", "--wheel", ROOT, "-o", tmp_path)
    run(uv.find_uv_bin(), "tool", "install", "--python", sys.executable, *tmp_path.glob("*.whl"))

    ollama.project(PROJECT)
    options = ["--ollama-base", ollama.url, "--yes"]
    for script in ("langgraph", "crewia", "aider"):
        assert json.loads(run(f"team-building-{script}", *options, "--json", DESCRIPTION))["status"] == "verified"
    assert "verified" in run("codeteam", "check", "generated-project")
    assert len(json.loads(run("codeteam", "runs", "--json"))) == 3
    assert run("codeteam", "--version").startswith("Local Code Team")
    completing = {"_CODETEAM_COMPLETE": "complete_bash", "COMP_WORDS": "codeteam do", "COMP_CWORD": "1"}
    assert run("codeteam", **completing).split() == ["doctor"]
    run("codeteam-bench", "run", *options, "--limit=1", "--pipeline=langgraph", "--max-iterations=0")
    assert "temperature" in (folder / "bench-results/report.html").read_text()
