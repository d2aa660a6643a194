"""The wrapper against the real `aider` command."""

import os
import subprocess
import sys

import psutil
import pytest

from codeteam.run import Run
from codeteam.store.events import Called
from tests.in_process import assert_refused, everything_in, write_files
from tests.scripted_ollama import Say, fenced, manifest, reading
from tests.scripts import DESCRIPTION, MAIN, MATHS, PROJECT, ROOT, WRONG_MATHS

README = "# Double\n\n```sh\nnpm i\n```\n\nThen run:\n```\npython main.py 4\n```\n"


def listing(path, content):
    return f"{path}\n{fenced(content)}\n"


def search_and_replace(path, old, new):
    return listing(path, f"<<<<<<< SEARCH\n{old}=======\n{new}>>>>>>> REPLACE\n")


def stock_aider(ollama, *arguments):
    command = [sys.executable, "-m", "benchmark.stock_aider", "--ollama-base", ollama.url, "--yes", *arguments]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_the_editor_drafts_and_repairs_through_the_test_command(team, ollama, tmp_path, monkeypatch):
    config = {".env": "OLLAMA_API_BASE=nowhere", ".aider.conf.yml": "dry-run: true", ".git/HEAD": "ref: refs/heads/x"}
    before = everything_in(write_files(tmp_path, config))
    monkeypatch.setenv("AIDER_DRY_RUN", "true")
    right = f'"""\n<think>ñ</think>\n```\n"""\n\n\n{MATHS}'
    drafts = {"### `maths.py`": WRONG_MATHS, "../escaped.py": "x = 1\n", "junk.py": "x = 1\n", "README.md": README}
    ollama.script["plan"] = manifest("maths.py", "main.py", "README.md")
    ollama.script["architect"] = "<think>Hm.</think>Multiply by two."
    ollama.script["editor"] = [
        Say("".join(map(listing, drafts, drafts.values())) + "main.py\n```\nimport sy", done_reason="length"),
        listing("main.py", MAIN),
        listing("maths.py", "raise ValueError\n" + MATHS),
        listing("maths.py", "def double(n:\n"),
        f"maths.py\n````\n{right}````\n",
    ]
    result = team(f"/exit {DESCRIPTION}", "-o", "out", script="aider")
    assert result.json["files"] == [".gitignore", "README.md", "acceptance.toml", "main.py", "maths.py"], result.stderr
    assert result.code == 0 and (tmp_path / "out/maths.py").read_text() == right, result.stderr
    assert (tmp_path / "out/README.md").read_text().startswith(README)
    assert {path: state for path, state in everything_in(tmp_path).items() if not path.startswith("out")} == before

    first, missing, faulty, taken_back, again = ollama.prompts("editor")
    assert "/exit A Python program" in first and "Multiply by two." in first and "Hm." not in first
    assert "Write no code" in ollama.prompts("architect")[0] and "Write no code" not in missing
    assert "Files to write: main.py" in missing and "This has to be fixed" in faulty
    assert "checked worse" in taken_back and WRONG_MATHS in taken_back and "raise ValueError" not in taken_back
    assert "I ran this command" not in again  # Aider stops after three rounds, so this is a new chat
    calls = [(it.role, it.model) for it in result.journal.all(Called)]
    architect, editor = ("architect", "qwen3:8b"), ("coder", "qwen2.5-coder:7b")
    assert calls[-7:] == [architect, *[editor] * 4, architect, editor] and len(calls) == len(ollama.requests)
    assert {it["options"]["num_ctx"] for it in ollama.requests} == {16384}


@pytest.mark.parametrize("start", ["\n", "python\n", "", "maths.py\n````\n", "Here it is.\n\n1. maths.py\n````\n"])
def test_a_draft_is_begun_for_the_editor_and_ends_with_its_last_file(team, ollama, tmp_path, start):
    ollama.models["qwen2.5-coder:7b"] = {"template": "$last"}
    ollama.script["plan"] = manifest("maths.py", "main.py")
    ollama.script["editor"] = Say(f"{start}{MATHS}````\n\nmain.py\n````\n{MAIN}````\n\nNow I will", hang=True)
    result = team(DESCRIPTION, "-o", "out", "--time-limit", 60, script="aider")
    assert result.code == 0 and (tmp_path / "out/maths.py").read_text() == MATHS, result.stderr
    [request] = [it for it in ollama.requests if ollama.subject_of(it) == "editor"]
    assert request["messages"][-1]["content"] == "maths.py\n````"
    assert "Write all of this file's part" in ollama.prompts("editor")[0]


def test_a_file_to_be_written_afresh_is_asked_for_like_a_draft(team, ollama):
    ollama.project({"maths.py": [*(f"{WRONG_MATHS}# {take}\n" for take in range(3)), MATHS], "main.py": MAIN})
    assert team(DESCRIPTION, script="aider").code == 0
    fresh = ollama.prompts("architect")[-1]
    assert "3 * n" not in fresh and "which lines to change" not in fresh
    assert all(it in fresh for it in ("An earlier version went wrong", "Write no code", "still offer each: double."))


def test_a_manifest_waits_for_the_code_and_the_usual_one_is_shown(team, ollama):
    ollama.project({"main.js": "console.log(8);\n", "package.json": '{"name": "eight"} // a comment\n'})
    ollama.script["spec"] = reading(language="javascript", files=["main.js", "package.json"])
    result = team("A Node.js program, main.js, with a package.json.\n\n$ node main.js\n8\n", script="aider")
    code, package = ollama.prompts("editor")
    assert result.code == 0 and "Files to write: main.js\n" in code + "\n", result.stderr
    assert "This package.json suits the code" in package and "suits the code" not in code


def test_a_small_reply_limit_means_groups_and_edits_in_place(team, ollama, tmp_path, monkeypatch):
    monkeypatch.setenv("CODETEAM_MAX_OUTPUT_TOKENS", "200")
    long = "".join(f"NUMBER_{n} = {n}\n" for n in range(50)) + "\n\n"
    ollama.script["plan"] = manifest("lib/maths.py", "main.py")
    ollama.script["editor"] = [
        listing("lib/maths.py", long + "def double(n):\n    return n / 0\n"),
        fenced(MAIN.replace("maths", "lib.maths")),
        search_and_replace("### `lib/maths.py`", "    return n / 0\n", "    return 2 * n\n")
        + search_and_replace(tmp_path / "absolute.py", "", "x = 1\n"),
    ]
    description = DESCRIPTION.replace("maths.py", "lib/maths.py") + "\n````\nA long fence\n````\n"
    result = team(description, "-o", "out", "--no-sandbox", script="aider")
    assert result.code == 0 and (tmp_path / "out/lib/maths.py").read_text() == long + MATHS, result.stderr
    assert not (tmp_path / "absolute.py").exists() and ".keep" not in result.json["files"]
    assert "def double(n)" in ollama.prompts("editor")[1]


@pytest.mark.exhaustive
def test_nothing_stands_in_for_an_aider_that_yields_nothing(team, ollama):
    ollama.project({"main.py": "print(8)\n"})
    ollama.script["editor"] = "I would rather not."
    result = team("A Python program, main.py, prints 8.", "--max-iterations", 0, script="aider")
    assert result.code == 1 and "Aider made no usable edit to main.py" in result.stderr
    assert (ollama.asked["editor"], ollama.asked["main.py"]) == (2, 0)


@pytest.mark.exhaustive
def test_another_server_is_reached_and_the_time_limit_ends_a_chat(team, serve, tmp_path, monkeypatch):
    server, runs = serve("llama-server"), []
    monkeypatch.setattr("codeteam.cli.session.Run", lambda *parts: runs.append(Run(*parts)) or runs[0])
    server.project({"maths.py": WRONG_MATHS, "main.py": MAIN})
    drafts = listing("maths.py", WRONG_MATHS) + listing("main.py", MAIN)
    server.script["editor"] = [drafts, Say("maths.py", hang=True, before=lambda: runs[0].extend(-1e6))]
    result = team(DESCRIPTION, "--api-base", server.url, "-o", "out", script="aider")
    assert result.code == 1 and "time limit" in result.stderr, result.stderr
    assert (tmp_path / "out/maths.py").read_text() == WRONG_MATHS and server.asked["editor"] == 2
    assert not [it for it in psutil.Process().children(recursive=True) if "--architect" in it.cmdline()]


@pytest.mark.exhaustive
def test_a_long_file_of_the_users_is_edited_in_place(team, ollama, tmp_path):
    long = "".join(f"NUMBER_{n} = {n}\n" for n in range(300)) + "\n\n"
    mine = write_files(tmp_path / "mine", {"maths.py": long + WRONG_MATHS, "main.py": MAIN})
    edits = [{"place": "maths.py", "verb": "change", "what": "Multiply by two."}]
    ollama.script |= {"request": reading(asks="change", sentences={"1": "code"}), "plan": {"edits": edits}}
    ollama.script["editor"] = [
        search_and_replace("maths.py", "    return what is not there\n", "    return n\n"),
        search_and_replace("maths.py", "    return 3 * n\n", "    return n\n"),
        search_and_replace("maths.py", "    return n\n", "    return 2 * n\n"),
    ]
    result = team("--change", "-o", "mine", "Make it double.\n\n$ python main.py 4\n8\n", script="aider")
    assert result.code == 0 and (mine / "maths.py").read_text() == long + MATHS, result.stderr
    [directed] = ollama.prompts("architect")
    assert "Multiply by two." in directed


def test_an_aider_that_does_not_work_is_quoted(team, ollama, tmp_path, monkeypatch):
    write_files(tmp_path, {"lib/python3.12/site-packages/aider_chat-0.86.2.dist-info/METADATA": "Version: 0.86.2\n"})
    write_files(tmp_path, {"bin/aider": "#!/bin/sh\necho 'ImportError: no such thing'\n"})
    (tmp_path / "bin/aider").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    ollama.project(PROJECT)
    result = team(DESCRIPTION, script="aider")
    assert result.code == 2 and "no such thing" in result.stderr and "uv tool install" in result.stderr
    assert not ollama.asked["maths.py"]


def test_aider_is_not_installed_without_consent(team, home, tmp_path, monkeypatch):
    (home / "tools").unlink()
    monkeypatch.setenv("PATH", str(tmp_path))
    assert_refused(team(DESCRIPTION, yes=False, script="aider"), "Aider is not installed", "--yes")


def test_the_baseline_keeps_aiders_files_as_they_come(ollama, tmp_path):
    ollama.script["architect"] = "Write the two files."
    ollama.script["editor"] = listing("### `maths.py`", MATHS) + listing("../out.py", MAIN)
    result = stock_aider(ollama, "-o", tmp_path / "stock", DESCRIPTION)
    assert result.returncode == 3, result.stderr
    assert [path.name for path in tmp_path.rglob("*.py")] == ["`maths.py"]
    assert DESCRIPTION.strip() not in ollama.prompts("editor")[0]


@pytest.mark.exhaustive
def test_the_baseline_changes_the_users_folder(ollama, tmp_path, monkeypatch):
    write_files(tmp_path / "mine", {"lib/maths.py": WRONG_MATHS, "main.py": MAIN})
    monkeypatch.setenv("BENCHMARK_FILES", "lib/maths.py")
    ollama.script["editor"] = listing("lib/maths.py", MATHS)
    result = stock_aider(ollama, "--change", "-o", tmp_path / "mine", "Make it double.")
    assert result.returncode == 3 and WRONG_MATHS in ollama.prompts("editor")[0], result.stderr
    mine = tmp_path / "mine"
    files = {str(path.relative_to(mine)): path.read_text() for path in mine.rglob("*") if path.is_file()}
    assert files == {"lib/maths.py": MATHS, "main.py": MAIN}
