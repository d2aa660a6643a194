"""The wrapper against the real Aider."""

import os
import subprocess
import sys

from benchmark.check_cost import python_project
from codeteam.backends.aider.process import real_errors
from tests.in_process import assert_refused, everything_in, write_files
from tests.scripted_ollama import Say, fenced
from tests.scripts import DESCRIPTION, MAIN, MATHS, PROJECT, ROOT

README = "# Double\n\n```sh\nnpm i\n```\n\nThen run:\n```\npython main.py 4\n```\n"


def test_the_editors_reply_is_proofread_and_the_users_repository_left_alone(team, ollama, tmp_path, monkeypatch):
    config = {".env": "OLLAMA_API_BASE=nowhere", ".aider.conf.yml": "dry-run: true", ".git/HEAD": "ref: refs/heads/x"}
    before = everything_in(write_files(tmp_path, config))
    monkeypatch.setenv("AIDER_DRY_RUN", "true")
    ollama.project(PROJECT)
    listings = {
        "### `maths.py`": MATHS,
        "path/to/filename.js": "// content\n",
        "../escaped.py": "x = 1\n",
        str(tmp_path / "absolute.py"): "x = 1\n",
        "README.md": README,
    }
    reply = "\n".join(f"{name}\n{fenced(content)}" for name, content in listings.items())
    ollama.script["files"] = Say(f"{reply}\nmain.py\n```\nimport sy", done_reason="length")

    result = team(f"/exit {DESCRIPTION}", "-o", "out", "--no-sandbox", script="aider")
    assert result.json["files"] == [".gitignore", "README.md", "acceptance.toml", "main.py", "maths.py"], result.stderr
    assert result.code == 0 and (tmp_path / "out/README.md").read_text().startswith(README)
    assert {path: state for path, state in everything_in(tmp_path).items() if not path.startswith("out")} == before
    architect, editor, alone = ollama.requests
    assert (architect["model"], editor["model"]) == ("qwen3:8b", "qwen2.5-coder:7b")
    assert "architect" in architect["messages"][0]["content"] and "file listing" in editor["messages"][0]["content"]
    assert DESCRIPTION.strip() in ollama.prompts("files")[0] and ollama.subject_of(alone) == "main.py"


def test_a_long_plan_is_written_in_batches_that_see_the_earlier_ones(team, ollama):
    files, _ = python_project(15)
    ollama.project(files)
    result = team("A Python program.", script="aider")
    assert result.code == 3 and set(files) <= set(result.json["files"]), result.stderr
    first, second = ollama.prompts("files")
    assert "Already written" not in first and "def part11(n)" in second and len(ollama.requests) == 3


def test_a_refused_reply_is_asked_for_again_in_new_words(team, ollama):
    ollama.models["tiny"] = {"model_info": {"general.parameter_count": 10**9}}
    ollama.project({"maths.py": ["def double(n:\n", MATHS], "main.py": MAIN})
    assert team(DESCRIPTION, "--model", "tiny", script="aider").code == 0
    first, second = ollama.prompts("maths.py")
    assert "syntax error" in second and "syntax error" not in first and not ollama.prompts("files")


def test_an_aider_that_does_not_work_is_quoted(team, tmp_path, monkeypatch):
    write_files(tmp_path, {"bin/aider": "#!/bin/sh\necho 'aider: error: unrecognized arguments'\n"})
    write_files(tmp_path, {"lib/python3.12/site-packages/aider_chat-0.86.2.dist-info/METADATA": "Version: 0.86.2\n"})
    (tmp_path / "bin/aider").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    assert_refused(team(DESCRIPTION, script="aider"), "unrecognized arguments", "uv tool install")


def test_aider_is_not_installed_without_consent(team, home, tmp_path, monkeypatch):
    (home / "tools").unlink()
    monkeypatch.setenv("PATH", str(tmp_path))
    assert_refused(team(DESCRIPTION, yes=False, script="aider"), "Aider is not installed", "--yes")


def test_only_real_errors_are_passed_on():
    noise = "Aider v0.86.2\nRuntimeError: cannot schedule new futures after shutdown\n|raise ValueError\n"
    assert real_errors(f"{noise}Unable to write file a.py\n") == ["Unable to write file a.py"]


def test_the_baseline_keeps_aiders_files_as_they_come(ollama, tmp_path):
    ollama.script["plan"] = ["Write the two files.", f"### `maths.py`\n{fenced(MATHS)}\n../out.py\n{fenced(MAIN)}"]
    options = ["--ollama-base", ollama.url, "--yes", "-o", tmp_path / "stock", DESCRIPTION]
    result = subprocess.run([sys.executable, "-m", "benchmark.stock_aider", *options], cwd=ROOT, capture_output=True)
    assert result.returncode == 3, result.stderr
    assert [path.name for path in tmp_path.rglob("*.py")] == ["`maths.py"]
    assert DESCRIPTION.strip() not in ollama.prompts("plan")[1]
