"""The wheel, installed as a tool and used far from the checkout."""

import json
import os
import subprocess
import sys
from importlib import metadata
from zipfile import ZipFile

import pytest
import uv
from packaging.utils import canonicalize_name

from tests.scripts import DESCRIPTION, PROJECT, ROOT

LOAD_WITHOUT = """
import runpy, sys
sys.modules.update(dict.fromkeys(sys.argv[1:]))
import benchmark.cli, codeteam.cli.commands, langgraph.checkpoint.sqlite, langgraph.graph
for script in ("langgraph", "crewia", "aider"):
    runpy.run_path(f"team-building-{script}.py")
"""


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
    [wheel] = tmp_path.glob("*.whl")
    # Starters, prompts and the browser's scripts are data, which a build could leave out unnoticed.
    sources = [it for it in (ROOT / "codeteam").rglob("*") if it.is_file() and "__pycache__" not in it.parts]
    with ZipFile(wheel) as archive:
        assert not {str(it.relative_to(ROOT)) for it in sources} - set(archive.namelist())
    run(uv.find_uv_bin(), "tool", "install", "--python", sys.executable, wheel)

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


@pytest.mark.parametrize(("platform", "has_crewai"), [("x86_64-apple-darwin", False), ("aarch64-apple-darwin", True)])
def test_a_mac_has_a_wheel_of_all_that_the_commands_import(platform, has_crewai):
    options = ["--python-platform", platform, "--only-binary", ":all:", "--no-annotate", "--no-header"]
    command = [uv.find_uv_bin(), "pip", "compile", "pyproject.toml", "--python", sys.executable, *options]
    resolved = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert resolved.returncode == 0, resolved.stderr
    packages = {"local-code-team", *(line.partition("==")[0] for line in resolved.stdout.splitlines())}
    assert ("crewai" in packages) == has_crewai
    if not has_crewai:
        owners = metadata.packages_distributions().items()
        absent = [module for module, names in owners if packages.isdisjoint(map(canonicalize_name, names))]
        loaded = subprocess.run([sys.executable, "-c", LOAD_WITHOUT, *absent], cwd=ROOT, capture_output=True, text=True)
        assert "crewai" in absent and loaded.returncode == 0, loaded.stderr
