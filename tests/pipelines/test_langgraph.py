"""The supervisor's loop, and the faults of a model and of its server."""

import json

import pytest

from codeteam.store.journal import Called, Planned, Rejected
from tests.scripted_ollama import Say, fenced, manifest
from tests.scripts import DESCRIPTION, MAIN, MATHS, PROJECT, UNTRIED, WRONG_MATHS

REVISE = "NEEDS_REVISION: maths.py should add n to itself"


def test_a_project_is_planned_written_checked_and_reviewed(team, ollama, tmp_path):
    ollama.project({"main.py": MAIN, "maths.py": MATHS})
    result = team("-f", "-", stdin=UNTRIED.encode())
    assert set(result.json) == {"run_id", "status", "output", "files", "problems", "evidence", "tokens", "seconds"}
    assert result.json["files"] == [".gitignore", "README.md", "acceptance.toml", "main.py", "maths.py"]
    assert [ollama.subject_of(request) for request in ollama.requests] == ["plan", "maths.py", "main.py", "review"]
    assert "def double(n)" in ollama.prompts("main.py")[0] and "2 * n" not in ollama.prompts("main.py")[0]
    assert all(text in result.stderr for text in ("tokens/s", "cd generated-project && python main.py 4"))
    assert "\x1b" not in result.stderr
    assert "$ python main.py 4\n8" in (tmp_path / "generated-project/README.md").read_text()
    assert team(DESCRIPTION).json["output"] == str(tmp_path / "generated-project-2")


@pytest.mark.parametrize(
    "plan", [manifest("main.py"), manifest("../maths.py", "main.py"), manifest("main.go"), "Sure, I can help."]
)
def test_a_plan_that_breaks_the_description_is_asked_for_again(team, ollama, plan):
    ollama.project(PROJECT)
    ollama.script["plan"] = [plan, manifest(*PROJECT)]
    assert team(DESCRIPTION).code == 0
    assert "refused" in ollama.prompts("plan")[1]


@pytest.mark.parametrize(
    "fault",
    [
        Say(fenced(WRONG_MATHS), done_reason="length"),
        Say(fenced(WRONG_MATHS), done_reason=None),
        Say(fenced(WRONG_MATHS), drop=True),
        Say(fenced(WRONG_MATHS), error="the runner has died"),
        Say("busy", status=503),
        Say("```\n" + "print('again and again')\n" * 200, hang=True),
        Say("", thinking="Let me think"),
        fenced("def double(n:\n"),
        fenced("def double(n):\n    pass\n# ... rest of the code\n"),
        Say("```\n# ... rest of the code\ndef", hang=True),
    ],
    ids=["cut", "aborted", "dropped", "died", "busy", "loop", "only thinking", "syntax", "elision", "early"],
)
def test_a_faulty_reply_never_reaches_the_disk(team, ollama, fault):
    ollama.project(PROJECT)
    ollama.script["maths.py"] = [fault, fenced(MATHS)]
    result = team(DESCRIPTION, "--max-iterations", 0)
    assert (result.code, ollama.asked["maths.py"]) == (0, 2), result.stderr


def test_repair_is_shown_the_fault_and_then_samples_afresh(team, ollama):
    ollama.project({"maths.py": [WRONG_MATHS] * 3 + [MATHS], "main.py": MAIN})
    assert team(DESCRIPTION).code == 0
    _, first, second, fresh = ollama.prompts("maths.py")
    assert all("3 * n" in prompt and "printed `12`" in prompt for prompt in (first, second))
    assert "3 * n" not in fresh
    assert len({request["options"]["seed"] for request in ollama.requests}) == len(ollama.requests)


def test_the_best_state_is_delivered(team, ollama, tmp_path):
    ollama.project({"maths.py": [WRONG_MATHS, "def double(n):\n    return n / 0\n"], "main.py": MAIN})
    assert team(DESCRIPTION, "-o", "out", "--max-iterations", 1).code == 1
    assert (tmp_path / "out/maths.py").read_text() == WRONG_MATHS
    assert not ollama.asked["review"]


@pytest.mark.parametrize(
    ("revised", "kept"), [("def double(n):\n    return n + n\n", True), (WRONG_MATHS, False)], ids=["sound", "broken"]
)
def test_a_revision_stays_only_if_the_checks_hold(team, ollama, tmp_path, revised, kept):
    ollama.project({"maths.py": [MATHS, revised], "main.py": MAIN})
    ollama.script["review"] = REVISE
    assert team(UNTRIED, "-o", "out").code == 0
    assert (tmp_path / "out/maths.py").read_text() == (revised if kept else MATHS)
    assert ollama.asked["review"] <= 2


def test_a_project_larger_than_the_window_is_reviewed_in_parts(team, ollama, monkeypatch):
    monkeypatch.setenv("CODETEAM_NUM_CTX", "2048")
    ollama.project({"maths.py": "".join(f"# note {n * 7919}\n" for n in range(200)) + MATHS, "main.py": MAIN})
    assert team(UNTRIED).code == 0
    assert len(parts := ollama.prompts("review")) > 1
    assert all(f"# note {n * 7919}\n" in "".join(parts) for n in range(200))


def test_the_time_limit_delivers_what_there_is(team, ollama):
    ollama.project({"maths.py": MATHS, "main.py": Say("```", hang=True)})
    result = team(DESCRIPTION, "--time-limit", 5)
    assert (result.code, result.json["problems"][-1]["check"]) == (1, "time")


def test_an_unknown_language_is_written_and_unverified(team, ollama):
    ollama.project({"main.hs": 'main = putStrLn "hi"\n'})
    result = team("A Haskell program that says hi")
    assert (result.code, result.json["status"], ollama.asked["main.hs"]) == (3, "unverified", 1)


@pytest.mark.parametrize("continues", [True, False])
def test_a_small_model_is_given_a_start_that_it_may_ignore(team, ollama, continues):
    ollama.models["tiny"] = {"template": "{{ $last }}", "model_info": {"general.parameter_count": 10**9}}
    ollama.project(PROJECT)
    ollama.script["plan"] = json.dumps({"files": {"maths.py": {"exports": ["double(n)"]}, "main.py": {}}})
    if continues:
        ollama.script |= {
            "maths.py": "\n    return 2 * n\n```\n",
            "main.py": "\n    print(double(int(args[0])))\n```\n",
        }
    result = team(DESCRIPTION, "--model", "tiny")
    assert result.code == 0 and not result.journal.all(Rejected), result.stderr
    starts = [call.messages[-1]["content"] for call in result.journal.all(Called) if call.role == "coder"]
    assert starts[0].endswith("def double(n):") and "from maths import double" in starts[1]


def test_a_plan_that_no_repair_helps_is_made_again(team, ollama):
    ollama.project({"maths.py": WRONG_MATHS, "main.py": MAIN})
    ollama.script["plan"] = [manifest(*PROJECT), Say(manifest(*PROJECT), before=lambda: ollama.project(PROJECT))]
    result = team(DESCRIPTION)
    assert (result.code, len(result.journal.all(Planned))) == (0, 2)


def test_a_reviewer_that_cannot_be_loaded_changes_no_status(team, ollama):
    ollama.project(PROJECT)
    ollama.script["review"] = Say("model requires more system memory", status=500)
    result = team(UNTRIED)
    assert result.json["status"] == "verified" and "No review: Ollama could not run" in result.stderr
