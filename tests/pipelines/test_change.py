"""Follow-up changes, and taking them back."""

import os
import subprocess
import sys

import pytest

from codeteam.store.workspace import write_atomically
from tests.in_process import assert_refused, everything_in, write_files
from tests.scripted_ollama import Say, fenced, manifest
from tests.scripts import DESCRIPTION, MAIN, MATHS, PROJECT, ROOT, WRONG_MATHS

HALF = "\n\ndef half(n):\n    return n / 2\n"
ADD_HALF = ("--change", "-o", "mine", "--max-iterations", 1, "Add half(n) to maths.py")
APPLIED = 3  # as unverified, since nothing shows that it works


@pytest.fixture
def mine(tmp_path):
    hidden = {".env": "KEY=s3cret", ".gitignore": "data/\n", "data/rows.py": "s3cret = 1", ".git/HEAD": "ref: x"}
    return write_files(tmp_path / "mine", PROJECT | hidden | {"logo.png": b"\x89PNG\0"})


@pytest.fixture
def ours(team, ollama, tmp_path):
    """A project with an earlier description."""
    ollama.project(PROJECT)
    assert team(DESCRIPTION, "-o", "mine").code == 0
    ollama.asked.clear()
    return tmp_path / "mine"


def test_a_change_and_its_undo(team, command, ollama, mine):
    (mine / "maths.py").write_bytes(MATHS.replace("\n", "\r\n").encode())
    (mine / "maths.py").chmod(0o750)
    before = everything_in(mine)
    ollama.project({"maths.py": MATHS + HALF, "docs/half.md": "# Half\n"})
    result = team(*ADD_HALF)
    assert result.code == APPLIED, result.stderr
    assert (mine / "maths.py").read_bytes() == (MATHS + HALF).replace("\n", "\r\n").encode()
    assert not any(word in str(ollama.requests) for word in ("s3cret", "rows.py", ".env", "logo.png"))
    assert command("undo", result.json["run_id"]).code == 0
    assert everything_in(mine) == before
    assert_refused(command("undo", result.json["run_id"]), "already")


def test_undo_never_overwrites_a_later_edit(team, command, ollama, mine):
    ollama.project({"maths.py": MATHS + HALF})
    run_id = team(*ADD_HALF).json["run_id"]
    edited = everything_in(write_files(mine, {"maths.py": f"{MATHS}# mine\n"}))
    assert_refused(command("undo", run_id), "maths.py")
    assert everything_in(mine) == edited


@pytest.mark.parametrize("reply", [HALF, f"# ... existing code ...\n{HALF}"], ids=["dropped", "elided"])
def test_a_reply_that_loses_the_users_code_is_refused(team, ollama, mine, reply):
    ollama.project({"maths.py": [reply, MATHS + HALF]})
    assert team(*ADD_HALF).code == APPLIED
    assert "refused" in ollama.prompts("maths.py")[1] and (mine / "maths.py").read_text() == MATHS + HALF


def test_a_file_edited_during_the_run_is_not_overwritten(team, ollama, mine):
    edit = Say(fenced(MATHS + HALF), before=lambda: (mine / "maths.py").write_text("# mine\n"))
    ollama.project({"maths.py": edit})
    result = team(*ADD_HALF)
    assert result.code == 1 and "edited during the run" in result.json["problems"][-1]["message"]
    assert (mine / "maths.py").read_text() == "# mine\n"


def test_a_change_that_breaks_an_earlier_example_is_not_applied(team, command, ollama, ours):
    before = everything_in(ours)
    ollama.project({"maths.py": WRONG_MATHS + HALF})
    result = team(*ADD_HALF)
    assert result.code == 1 and everything_in(ours) == before
    assert "+    return 3 * n" in command("show", result.json["run_id"]).stdout


def test_a_change_may_override_an_earlier_example(team, ollama, ours):
    ollama.project({"maths.py": WRONG_MATHS})
    assert team("--change", "-o", "mine", "Triple it instead.\n\n$ python main.py 4\n12").code == 0
    assert (ours / "maths.py").read_text() == WRONG_MATHS


def test_old_problems_are_shown_apart(team, ollama, mine):
    write_files(mine, {"test_old.py": "from maths import double\n\ndef test_old():\n    assert double(1) == 5\n"})
    ollama.project({"maths.py": MATHS + HALF})
    result = team(*ADD_HALF)
    assert result.code == APPLIED, result.stderr
    assert [problem["message"][:13] for problem in result.json["problems"][1:]] == ["Already there"]


def test_a_file_is_deleted_only_when_that_is_asked_for(team, ollama, mine):
    write_files(mine, {"old.py": "OLD = 1\n"})
    ollama.project({"maths.py": MATHS + HALF, "main.py": MAIN})
    ollama.script["plan"] = [manifest("old.py (delete)"), manifest("maths.py"), manifest("old.py (delete)")]
    assert team(*ADD_HALF).code == APPLIED and (mine / "old.py").exists()
    assert team("--change", "-o", "mine", "Remove old.py").code == APPLIED and not (mine / "old.py").exists()


def test_a_map_too_large_is_narrowed_by_relevance_and_says_so(team, ollama, mine, monkeypatch):
    monkeypatch.setenv("CODETEAM_NUM_CTX", "2048")
    write_files(mine, {f"docs/a-long-name-of-page-{number}.md": f"# Page {number}\n" for number in range(300)})
    ollama.project({"maths.py": MATHS + HALF})
    result = team(*ADD_HALF)
    assert result.code == APPLIED and "least related files" in result.stderr
    assert "def double" in ollama.prompts("plan")[0]


def test_dropped_comments_are_put_back(team, ollama, mine):
    commented = "# Licence: MIT\n# Keep this notice\n" + MATHS.replace(
        "    return", "    # Exact for integers\n    return"
    )
    write_files(mine, {"maths.py": commented})
    ollama.project({"maths.py": MATHS + HALF})
    assert team(*ADD_HALF).code == APPLIED
    assert (mine / "maths.py").read_text() == commented + HALF and ollama.asked["maths.py"] == 1


def test_a_comment_whose_line_is_gone_is_not_lost_in_silence(team, ollama, mine):
    write_files(mine, {"maths.py": f"{MATHS}# Reviewed in spring\n"})
    ollama.project({"maths.py": MATHS + HALF})
    assert team(*ADD_HALF).code == 1
    assert "Reviewed in spring', which must stay" in ollama.prompts("maths.py")[1]


@pytest.mark.parametrize(("has_example", "code"), [(True, 0), (False, 1)])
def test_a_harmful_edit_that_nobody_asked_for_is_dropped_if_an_example_proves_the_rest(
    team, ollama, ours, has_example, code
):
    ollama.project({"maths.py": MATHS + HALF, "main.py": f"{MAIN}print('and more')\n"})
    example = '\n\n$ python -c "import maths; print(maths.half(3))"\n1.5' if has_example else ""
    result = team(*ADD_HALF[:-1], ADD_HALF[-1] + example)
    assert result.code == code and ("pass without it" in str(result.json["problems"])) == has_example
    assert (ours / "main.py").read_text() == MAIN
    assert (ours / "maths.py").read_text() == (MATHS + HALF if has_example else MATHS)


def test_a_repair_that_restores_the_old_file_ends_within_the_limit(team, ollama, ours):
    ollama.project({"maths.py": [WRONG_MATHS + HALF, MATHS, WRONG_MATHS + HALF]})
    result = team(*ADD_HALF)
    assert result.code == 1 and (ours / "maths.py").read_text() == MATHS
    assert ollama.asked["maths.py"] == 2


def test_a_comment_that_was_only_spaced_differently_is_not_doubled(team, ollama, mine):
    write_files(mine, {"maths.py": f"# Licence: MIT\n{MATHS}"})
    ollama.project({"maths.py": f"# Licence:  MIT\n{MATHS}{HALF}"})
    assert team(*ADD_HALF).code == APPLIED
    assert (mine / "maths.py").read_text().count("Licence") == 1


CSS = "a {\n  color: red;\n}\n"


@pytest.mark.parametrize(
    "reply",
    [
        "style.css\n```css\n<<<<<<< SEARCH\n  color: red;\n=======\n  color: blue;\n>>>>>>> REPLACE\n```",
        "```diff\n--- a/style.css\n+++ b/style.css\n@@ -7,3 +7,3 @@\n"
        " a {\n-  color: red;\n+  color: blue;\n }\n```\nDone.",
    ],
)
def test_a_patch_is_applied_and_never_lands_as_content(team, ollama, mine, reply):
    write_files(mine, {"style.css": CSS})
    ollama.script |= {"plan": manifest("style.css"), "style.css": [reply.replace("red", "pink"), reply]}
    assert team("--change", "-o", "mine", "Make links blue").code == APPLIED
    assert (mine / "style.css").read_text() == CSS.replace("red", "blue")
    assert "not in the file" in ollama.prompts("style.css")[1]


def test_a_mend_alone_is_not_the_change(team, ollama, mine):
    write_files(mine, {"maths.py": "def double(n):\n    return math.floor(2 * n)\n"})
    before = everything_in(mine)
    ollama.project({"maths.py": Say("def double", done_reason="length")})
    result = team(*ADD_HALF)
    assert result.code == 1 and "changed nothing" in str(result.json["problems"]) and everything_in(mine) == before


def test_a_change_that_an_old_problem_keeps_from_running_is_unverified(team, ollama, mine):
    write_files(mine, {"main.py": f"import private_settings\n{MAIN}print(private_settings.NAME)\n"})
    ollama.project({"maths.py": MATHS + HALF})
    assert team(*ADD_HALF).json["status"] == "unverified"


def test_a_file_that_cannot_be_written_leaves_all_as_it_was(team, ollama, mine, monkeypatch):
    def write(target, *arguments):
        if target.parent == mine / "docs":
            raise PermissionError(13, "Permission denied")
        write_atomically(target, *arguments)

    before = everything_in(write_files(mine, {"docs/half.md": "# Half\n", "a.md": "# A\n"}))
    monkeypatch.setattr("codeteam.store.workspace.write_atomically", write)
    ollama.project({"a.md": "# A\nMore\n", "docs/half.md": "# Half\nMore\n"})
    result = team(*ADD_HALF)
    assert result.code == 1 and "Cannot write docs/half.md" in result.stderr and "--resume" not in result.stderr
    assert everything_in(mine) == before


def test_undo_refuses_a_damaged_store(team, command, ollama, mine):
    ollama.project({"maths.py": MATHS + HALF})
    result = team(*ADD_HALF)
    changed = everything_in(mine)
    (result.journal.store / result.journal.saved("before").files["maths.py"].digest).write_text("")
    assert_refused(command("undo", result.json["run_id"]), "maths.py", "damaged")
    assert everything_in(mine) == changed


def test_a_deletion_that_breaks_the_project_fails(team, ollama, mine):
    ollama.script["plan"] = manifest("maths.py (delete)")
    assert team("--change", "-o", "mine", "Delete maths.py").code == 1 and (mine / "maths.py").exists()


def test_a_source_in_another_encoding_is_refused_by_name(team, ollama, mine):
    write_files(mine, {"maths.py": f"# año\n{MATHS}".encode("latin-1")})
    assert_refused(team(*ADD_HALF), "maths.py", "UTF-8")


KILLED = """
import os, sys
from codeteam.store import workspace
from tests.in_process import script_module
from codeteam.cli.commands import main
folder, left, program = sys.argv.pop(1), [int(sys.argv.pop(1))], sys.argv.pop(1)
def dying(real):
    def call(path, *arguments, **options):
        if str(path).startswith(folder) and (left.append(left.pop() - 1) or left[0] < 0):
            os.kill(os.getpid(), 9)
        return real(path, *arguments, **options)
    return call
workspace.Path.replace, workspace.Path.write_bytes = dying(workspace.Path.replace), dying(workspace.Path.write_bytes)
main() if program == "codeteam" else script_module(program).main()
"""


def killed(folder, writes, *arguments):
    command = [sys.executable, "-c", KILLED, str(folder), str(writes), *map(str, arguments)]
    return subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT)}, capture_output=True).returncode == -9


@pytest.mark.parametrize("writes", range(4))
def test_a_kill_at_any_write_loses_nothing(team, command, ollama, mine, writes):
    before = everything_in(write_files(mine, {"a.md": "# A\n"}))
    ollama.project({"a.md": "# A\nMore\n", "maths.py": MATHS + HALF})
    assert killed(mine, writes, "langgraph", "--yes", "--ollama-base", ollama.url, *ADD_HALF)
    run_id = command("runs", "--json").json[0]["run_id"]
    assert_refused(team("--resume", run_id), f"codeteam undo {run_id}")

    again = team(*ADD_HALF)  # which first takes the half back
    assert "was killed" in again.stderr and (mine / "a.md").read_text() == "# A\nMore\n"
    assert killed(mine, writes, "codeteam", "undo", again.json["run_id"])
    assert command("undo", again.json["run_id"]).code == 0
    assert everything_in(mine) == before
