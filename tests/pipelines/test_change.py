"""A change and the user's folder: what is applied, what is left alone, and taking it back."""

import errno
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.in_process import assert_refused, everything_in, write_files
from tests.pipelines.changing import edit, places, request
from tests.scripted_ollama import Say, fenced, manifest
from tests.scripts import MAIN, MATHS, PROJECT, ROOT

HALF = "\n\ndef half(n):\n    return n / 2\n"
CHANGE = ("--change", "-o", "mine", "--max-iterations", 1)
ADD_HALF = (*CHANGE, "Add half(n) to maths.py")
RENAME = (*CHANGE, "Rename double to twice")
RENAMED = {path: text.replace("double", "twice") for path, text in PROJECT.items()}
APPLIED = 3  # as unverified, since nothing shows that it works


@pytest.fixture
def mine(tmp_path, ollama):
    ollama.script["request"] = request("code")
    hidden = {".env": "KEY=s3cret", ".gitignore": "data/\n", "data/rows.py": "s3cret = 1", ".git/HEAD": "ref: x"}
    return write_files(tmp_path / "mine", PROJECT | hidden | {"logo.png": b"\x89PNG\0"})


def texts(folder):
    return {path: (folder / path).read_text() for path in PROJECT}


def test_apply_and_undo_keep_modes_owners_hard_links_and_empty_folders(team, command, ollama, mine, tmp_path):
    (mine / "docs").mkdir()
    (mine / "maths.py").chmod(0o750)
    os.link(mine / "maths.py", tmp_path / "other-name.py")
    if os.geteuid() == 0:
        os.chown(mine / "main.py", 1234, 1234)
    before, owner = everything_in(mine), (mine / "main.py").stat().st_uid
    ollama.project(RENAMED | {"docs/twice.md": "# Twice\n", "notes/twice.md": "# Twice\n"})
    result = team(*RENAME)
    assert result.code == APPLIED and texts(mine) == RENAMED, result.stderr
    assert (tmp_path / "other-name.py").read_text() == RENAMED["maths.py"]
    assert not any(word in str(ollama.requests) for word in ("s3cret", "rows.py", ".env", "logo.png"))
    assert [it.name for it in result.journal.folder.iterdir() if it.is_dir()] == ["store"]

    write_files(mine, {"main.py": "# mine\n"})
    assert_refused(command("undo", result.json["run_id"]), "main.py")
    write_files(mine, RENAMED)
    assert command("undo", result.json["run_id"]).code == 0
    assert everything_in(mine) == before and (mine / "main.py").stat().st_uid == owner
    assert (mine / "maths.py").samefile(tmp_path / "other-name.py")
    assert_refused(command("undo", result.json["run_id"]), "already")


def test_undo_refuses_a_damaged_store(team, command, ollama, mine):
    edit(ollama, {"maths.py": MATHS + HALF})
    result = team(*ADD_HALF)
    changed = everything_in(mine)
    (result.journal.store / result.journal.saved("before").files["maths.py"].digest).write_text("")
    assert_refused(command("undo", result.json["run_id"]), "maths.py", "damaged")
    assert everything_in(mine) == changed


@pytest.mark.parametrize(
    ("theirs", "code", "words"),
    [
        ({"maths.py": f"{MATHS}# mine\n"}, 1, "edited during the run"),
        ({"report.py": "from maths import double\n\nprint(double(2))\n"}, 1, "report.py"),
        ({"notes.txt": "mine\n"}, APPLIED, "Nothing failed before"),
    ],
    ids=["the same file", "a file that the change breaks", "another file"],
)
def test_what_is_applied_is_what_was_checked(team, ollama, mine, theirs, code, words):
    meanwhile = Say(fenced(RENAMED["main.py"]), before=lambda: write_files(mine, theirs))
    edit(ollama, RENAMED | {"main.py": meanwhile})
    result = team(*RENAME)
    assert result.code == code and words in str(result.json["problems"]), result.stderr
    expected = (RENAMED if code == APPLIED else PROJECT) | theirs
    assert {path: (mine / path).read_text() for path in expected} == expected


def fill_disk(patch, is_full):
    write = Path.write_bytes

    def write_bytes(path, data):
        if is_full(path):
            raise OSError(errno.ENOSPC, "No space left on device")
        return write(path, data)

    patch.setattr(Path, "write_bytes", write_bytes)


def test_a_write_that_the_journal_has_and_the_disk_lacks_is_made_on_resuming(team, ollama, mine):
    edit(ollama, RENAMED)
    with pytest.MonkeyPatch.context() as patch:
        fill_disk(patch, lambda path: "main.py" in path.name and ollama.asked["main.py"])
        result = team(*RENAME)
    assert result.code == 2 and "wrote main.py" in result.stderr and texts(mine) == PROJECT
    assert team("--resume", result.json["run_id"]).code == APPLIED
    assert texts(mine) == RENAMED and ollama.asked["maths.py"] == 1


def test_a_disk_that_fills_while_the_change_is_applied_leaves_all_as_it_was(team, ollama, mine, monkeypatch):
    before = everything_in(mine)
    edit(ollama, RENAMED)
    fill_disk(monkeypatch, lambda path: path.parent == mine and "maths.py" in path.name)
    result = team(*RENAME)
    assert result.code == 1 and "Cannot write maths.py" in result.stderr and everything_in(mine) == before


KILLED = """
import os, sys
from pathlib import Path
from tests.in_process import script_module
victim, write = sys.argv.pop(1), Path.write_bytes
def dying(path, data):
    if str(path) == victim:
        write(path, data[:5])
        os.kill(os.getpid(), 9)
    return write(path, data)
Path.write_bytes = dying
script_module("langgraph").main()
"""


@pytest.mark.parametrize("resumes", [True, False])
def test_a_kill_in_the_middle_of_a_file_loses_nothing(team, command, ollama, mine, tmp_path, resumes):
    os.link(mine / "maths.py", tmp_path / "other-name.py")  # so that it is written in place
    before = everything_in(mine)
    edit(ollama, RENAMED)
    arguments = [KILLED, mine / "maths.py", "--yes", "--ollama-base", ollama.url, *RENAME]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    killed = subprocess.run([sys.executable, "-c", *map(str, arguments)], env=environment, capture_output=True)
    assert killed.returncode == -9 and texts(mine) == RENAMED | {"maths.py": "def t"}
    run_id, offer = (command("runs", "--json").json[0][key] for key in ("run_id", "resume"))
    assert offer.endswith(f"--resume {run_id}")

    again = team("--resume", run_id) if resumes else team(*RENAME)  # either first takes the half back
    assert (resumes or "was killed" in again.stderr) and texts(mine) == RENAMED
    assert command("undo", again.json["run_id"]).code == 0 and everything_in(mine) == before


def test_a_question_gets_an_answer_from_the_code_and_no_edit(team, ollama, mine):
    before = everything_in(mine)
    ollama.script |= {"request": request("new", asks="question"), "answer": "Duplica [bold]n."}
    result = team(*CHANGE, "¿qué hace este programa?")
    assert (result.code, result.json["answer"]) == (3, "Duplica [bold]n.") and "Duplica [bold]n." in result.stderr
    assert "return 2 * n" in ollama.prompts("answer")[0] and set(ollama.asked) == {"request", "answer"}
    assert everything_in(mine) == before


@pytest.mark.parametrize("reply", [HALF, f"{MATHS}# ... the rest ...\n{HALF}"], ids=["dropped", "elided"])
def test_a_reply_that_loses_the_users_code_is_refused(team, ollama, mine, reply):
    edit(ollama, {"maths.py": [reply, MATHS + HALF]})
    assert team(*ADD_HALF).code == APPLIED
    assert "refused" in ollama.prompts("maths.py")[1] and (mine / "maths.py").read_text() == MATHS + HALF


@pytest.mark.parametrize(
    ("files", "words"),
    [({"maths.py": MATHS}, "changed nothing"), ({"maths.py": MATHS + HALF, "main.py": Say("No.")}, "was not made")],
)
def test_a_change_that_was_not_made_in_full_fails(team, ollama, mine, files, words):
    edit(ollama, files)
    result = team(*ADD_HALF)
    assert result.code == 1 and words in str(result.json["problems"]) and texts(mine) == PROJECT


def test_a_plan_deletes_only_what_the_request_names_and_overwrites_nothing_hidden(team, ollama, mine):
    write_files(mine, {"old.py": "OLD = 1\n"})
    edit(ollama, {"maths.py": MATHS + HALF})
    deletion = manifest("old.py (delete)")
    ollama.script["plan"] = [deletion, manifest("data/rows.py"), places("maths.py"), deletion]
    assert team(*ADD_HALF).code == APPLIED and (mine / "old.py").exists() and ollama.asked["plan"] == 3
    assert team(*CHANGE, "Remove old.py").code == APPLIED and not (mine / "old.py").exists()


def test_an_import_that_the_coder_forgot_is_mended_in_the_files_form(team, ollama, mine):
    write_files(mine, {"maths.py": MATHS.replace("\n", "\r\n")})
    edit(ollama, {"maths.py": MATHS + HALF.replace("n / 2", "math.floor(n / 2)")})
    assert team(*ADD_HALF).code == APPLIED
    mended = (mine / "maths.py").read_bytes()
    assert b"import math\r\n" in mended and mended.count(b"\n") == mended.count(b"\r\n")
    assert (mine / "main.py").read_text() == MAIN


def test_a_source_in_another_encoding_is_refused_by_name(team, mine):
    write_files(mine, {"maths.py": f"# año\n{MATHS}".encode("latin-1")})
    assert_refused(team(*ADD_HALF), "maths.py", "UTF-8")


def test_a_file_is_edited_after_those_that_it_imports(team, ollama, mine):
    chain = {"cli.py": "import main\n\nprint(main)\n", "main.py": RENAMED["main.py"], "maths.py": RENAMED["maths.py"]}
    write_files(mine, {"cli.py": "import main\n"})
    edit(ollama, chain)
    team(*RENAME, "--max-iterations", 0)
    assert [it for it in map(ollama.subject_of, ollama.requests) if it in chain] == ["maths.py", "main.py", "cli.py"]
