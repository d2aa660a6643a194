"""The wrapper against the real Aider."""

import os
import subprocess
import sys

from benchmark.check_cost import python_project
from codeteam.store.journal import Checked
from tests.in_process import assert_refused, everything_in, write_files
from tests.scripted_ollama import Say, fenced, manifest, prompt_of
from tests.scripts import DESCRIPTION, MAIN, MATHS, PROJECT, ROOT

README = "# Double\n\n```sh\nnpm i\n```\n\nThen run:\n```\npython main.py 4\n```\n"
CRASH = "def double(n):\n    return n / 0\n"


def search_and_replace(path, old, new):
    return f"{path}\n```\n<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n```\n"


def test_drafts_and_repairs_are_proofread_and_the_users_repository_left_alone(team, ollama, tmp_path, monkeypatch):
    config = {".env": "OLLAMA_API_BASE=nowhere", ".aider.conf.yml": "dry-run: true", ".git/HEAD": "ref: refs/heads/x"}
    before = everything_in(write_files(tmp_path, config))
    monkeypatch.setenv("AIDER_DRY_RUN", "true")
    monkeypatch.setenv("CODETEAM_NATIVE", "1")
    ollama.models["tiny"] = {"model_info": {"general.parameter_count": 10**9}}
    worse = "raise ValueError\n" + MATHS
    ollama.project({"maths.py": ["def double(n:\n", worse, CRASH, MATHS], "main.py": MAIN})
    ollama.script["plan"] = manifest("maths.py", "main.py", "README.md")
    listings = {
        "### `maths.py`": CRASH,
        "path/to/filename.js": "// content\n",
        "../escaped.py": "x = 1\n",
        str(tmp_path / "absolute.py"): "x = 1\n",
        "README.md": README,
    }
    reply = "\n".join(f"{name}\n{fenced(content)}" for name, content in listings.items())
    ollama.script["files"] = Say(f"{reply}\nmain.py\n```\nimport sy", done_reason="length")

    result = team(f"/exit {DESCRIPTION}", "-o", "out", "--no-sandbox", "--model", "tiny", script="aider")
    assert result.json["files"] == [".gitignore", "README.md", "acceptance.toml", "main.py", "maths.py"], result.stderr
    assert result.code == 0 and (tmp_path / "out/README.md").read_text().startswith(README)
    assert {path: state for path, state in everything_in(tmp_path).items() if not path.startswith("out")} == before
    assert f"/exit {DESCRIPTION.strip()}" in ollama.prompts("files")[0]
    native = [prompt_of(it) for it in ollama.requests if "file listing" in it["messages"][0]["content"]]
    assert len(native) == 4, result.stderr
    assert "It has to be fixed" in native[1] and "was refused, and taken back: it has a syntax error" in native[2]
    assert "Make the edits in" not in prompt_of(ollama.requests[-1]) and "shared prompts take over" in result.stderr


def test_a_change_is_made_in_aiders_format_with_its_map_and_our_check(team, ollama, tmp_path):
    ollama.models["qwen2.5-coder:32b"] = {}  # for which Aider chooses SEARCH and REPLACE
    mine = {"maths.py": MATHS.replace("\n", "\r\n"), "main.py": MAIN, "rates.py": "def rate_of(day):\n    return 1\n"}
    test = "import unittest\n\n\nclass Maths(unittest.TestCase):\n    def test_one(self):\n        self.assertTrue(1)\n"
    mine |= {".env": "KEY=hidden\n", "test_maths.py": test}
    write_files(tmp_path / "mine", mine)
    half = "\n\ndef half(n):\n    return n / 3\n"
    forbidden = [".env", "junk.py", "test_maths.py", tmp_path / "absolute.py"]
    ollama.script["plan"] = manifest("maths.py")
    ollama.script["maths.py"] = [
        search_and_replace("maths.py", MATHS, half),
        search_and_replace("maths.py", "", half) + "".join(search_and_replace(it, "", "x = 1\n") for it in forbidden),
        search_and_replace("maths.py", "    return n / 3\n", "    return n / 2\n"),
    ]
    request = "Add half(n) to maths.py. half(5) returns 2.5."
    result = team("--change", "-o", "mine", "--model", "qwen2.5-coder:32b", request, script="aider")
    assert result.code == 0, result.stderr
    mine["maths.py"] += half.replace("3", "2").replace("\n", "\r\n")
    assert {path: state[0].decode() for path, state in everything_in(tmp_path / "mine").items()} == mine
    assert not (tmp_path / "absolute.py").exists() and "hidden" not in str(ollama.requests)
    first, refused, checked = ollama.prompts("maths.py")
    assert "def rate_of(day)" in first and "it drops double" in refused
    assert "it drops double" in checked and "It has to be fixed" in checked  # one chat
    assert len(result.journal.all(Checked)) == 3  # before, and once for each edit


def test_a_long_plan_is_written_in_batches_that_see_the_earlier_ones(team, ollama):
    files, _ = python_project(15)
    ollama.project(files)
    result = team("A Python program.", script="aider")
    assert result.code == 3 and set(files) <= set(result.json["files"]), result.stderr
    first, second = ollama.prompts("files")
    assert "def part11(n)" not in first and "def part11(n)" in second and len(ollama.requests) == 3


def test_a_small_model_gets_the_shared_prompts_and_needs_no_aider(team, ollama):
    ollama.models["tiny"] = {"model_info": {"general.parameter_count": 10**9}}
    ollama.project(PROJECT)
    result = team(DESCRIPTION, "--model", "tiny", "--seed", 1, script="aider")
    assert result.code == 0 and "Aider is not started" in result.stderr
    ours, ollama.requests = ollama.requests, []
    assert team(DESCRIPTION, "--model", "tiny", "--seed", 1).code == 0 and ollama.requests == ours


def test_an_aider_that_does_not_work_is_quoted(team, ollama, tmp_path, monkeypatch):
    write_files(tmp_path, {"lib/python3.12/site-packages/aider_chat-0.86.2.dist-info/METADATA": "Version: 0.86.2\n"})
    for path in ("bin/aider", "bin/python3"):
        write_files(tmp_path, {path: "#!/bin/sh\necho 'ImportError: no such thing'\n"})
        (tmp_path / path).chmod(0o755)
    (tmp_path / "path").mkdir()  # so that this Python is Aider's alone
    (tmp_path / "path/aider").symlink_to(tmp_path / "bin/aider")
    monkeypatch.setenv("PATH", str(tmp_path / "path"), prepend=os.pathsep)
    ollama.project(PROJECT)
    result = team(DESCRIPTION, script="aider")
    assert result.code == 0 and "no such thing" in result.stderr and "uv tool install" in result.stderr


def test_aider_is_not_installed_without_consent(team, home, tmp_path, monkeypatch):
    (home / "tools").unlink()
    monkeypatch.setenv("PATH", str(tmp_path))
    assert_refused(team(DESCRIPTION, yes=False, script="aider"), "Aider is not installed", "--yes")


def test_the_baseline_keeps_aiders_files_as_they_come(ollama, tmp_path):
    ollama.script["plan"] = ["Write the two files.", f"### `maths.py`\n{fenced(MATHS)}\n../out.py\n{fenced(MAIN)}"]
    options = ["--ollama-base", ollama.url, "--yes", "-o", tmp_path / "stock", DESCRIPTION]
    result = subprocess.run([sys.executable, "-m", "benchmark.stock_aider", *options], cwd=ROOT, capture_output=True)
    assert result.returncode == 3, result.stderr
    assert [path.name for path in tmp_path.rglob("*.py")] == ["`maths.py"]
    assert DESCRIPTION.strip() not in ollama.prompts("plan")[1]
