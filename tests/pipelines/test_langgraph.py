"""The supervisor's loop, and the faults of a model and of its server."""

import pytest

from codeteam.store.events import Called, Rejected
from tests.scripted_ollama import Say, fenced, manifest, reading
from tests.scripts import DESCRIPTION, MAIN, MATHS, PROJECT, UNTRIED, WRONG_MATHS

REVISE = "NEEDS_REVISION: maths.py should add n to itself"
NEGATIVE = {"02": [{"arguments": ["-3"], "prints": ["-6"]}]}


@pytest.fixture
def untried(ollama):
    """The tester finds no way to try the second sentence, which gives the reviewer work."""
    ollama.script |= {"spec": reading(2), "scenarios": {"02": []}}


def test_a_project_is_read_planned_written_and_tried(team, ollama, tmp_path):
    ollama.project({"main.py": MAIN, "maths.py": MATHS})
    ollama.script |= {"spec": reading(2), "scenarios": NEGATIVE}
    result = team("-f", "-", stdin=UNTRIED.encode())
    assert set(result.json) == {"run_id", "status", "output", "files", "problems", "evidence", "tokens", "seconds"}
    assert result.json["files"] == [".gitignore", "README.md", "acceptance.toml", "main.py", "maths.py"]
    assert list(map(ollama.subject_of, ollama.requests)) == ["spec", "plan", "scenarios", "maths.py", "main.py"]
    assert "def double(n)" in ollama.prompts("main.py")[0] and "2 * n" not in ollama.prompts("scenarios")[0]
    assert all(text in result.stderr for text in ("tokens/s", "cd generated-project && python main.py 4"))
    assert "\x1b" not in result.stderr
    assert "$ python main.py 4\n8" in (tmp_path / "generated-project/README.md").read_text()
    assert team(DESCRIPTION).json["output"] == str(tmp_path / "generated-project-2")


def test_an_edit_that_gains_nothing_in_a_file_that_is_not_blamed_is_taken_back(team, ollama, tmp_path):
    negated = MAIN.replace("print(", "print(-")
    ollama.project({"main.py": [MAIN, negated], "maths.py": [WRONG_MATHS, WRONG_MATHS, MATHS]})
    result = team(DESCRIPTION, "-o", "out")
    assert result.code == 0 and len(ollama.prompts("main.py")) == 2, result.stderr
    assert (tmp_path / "out/main.py").read_text() == MAIN


def test_the_coders_own_tests_may_be_fewer_when_written_afresh_but_not_when_repaired(team, ollama, tmp_path):
    def tests(count, call):
        cases = (f"\n\ndef test_{n}():\n    assert maths.{call}({n}) == {2 * n}\n" for n in range(count))
        return "import maths\n" + "".join(cases)

    ollama.project(PROJECT | {"test_maths.py": [tests(5, "double.call"), *[tests(3, "double")] * 9]})
    result = team(DESCRIPTION, "-o", "out")
    assert result.code == 0 and (tmp_path / "out/test_maths.py").read_text() == tests(3, "double"), result.stderr
    assert "keep at least 5" in ollama.prompts("test_maths.py")[2]
    assert "An earlier version" in ollama.prompts("test_maths.py")[-1]


def test_a_repair_is_told_what_the_one_before_it_broke(team, ollama):
    ollama.project({"main.py": MAIN, "maths.py": [WRONG_MATHS, MATHS.replace("2 * n", "factor * n"), MATHS]})
    assert team(DESCRIPTION).code == 0
    _, first, second = ollama.prompts("maths.py")
    assert "factor" in second and "factor" not in first


@pytest.mark.parametrize("plan", [manifest("../maths.py", "main.py"), manifest("main.go"), "Sure, I can help."])
def test_a_plan_that_breaks_the_description_is_asked_for_again(team, ollama, plan):
    ollama.project(PROJECT)
    ollama.script["plan"] = [plan, manifest(*PROJECT)]
    assert team(DESCRIPTION).code == 0
    first, second = ollama.prompts("plan")
    assert len(second) > len(first)  # by the complaint


def test_a_named_file_that_the_plan_forgot_is_written(team, ollama):
    ollama.project(PROJECT)
    ollama.script |= {"spec": reading(files=list(PROJECT)), "plan": manifest("main.py")}
    assert team(DESCRIPTION).code == 0 and ollama.asked["maths.py"] == 1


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


def test_a_draft_with_a_syntax_error_is_shown_to_be_repaired(team, ollama):
    broken = "FACTOR = 2\n\n\ndef double(n:\n"
    ollama.project(PROJECT | {"maths.py": [broken, broken, MATHS]})
    assert team(DESCRIPTION, "--max-iterations", 0).code == 0
    first, second, third = ollama.prompts("maths.py")
    assert broken not in first and broken in second and broken in third
    assert "syntax error" in second and "why the code does that" in second


@pytest.mark.parametrize(
    ("description", "name", "calls"),
    [("Serve tides.", "addHive", 2), ("Serve tides.", "archive", 1), ("Serve hives.", "hives", 1)],
)
def test_a_draft_that_takes_the_starters_subject_is_stopped_once(team, ollama, description, name, calls):
    ollama.script["spec"] = reading(kind="api", language="python", framework="http", files=["main.py"])
    ollama.script["main.py"] = fenced(f"{name} = 1\nraise SystemExit({name})\n")
    result = team(f"{description} Write main.py.", "--max-iterations", 0)
    assert ollama.asked["main.py"] == calls and "main.py" in result.json["files"]
    assert ("no part of this project" in ollama.prompts("main.py")[-1]) == (calls == 2)


def test_repair_is_shown_the_fault_and_then_samples_afresh(team, ollama):
    ollama.project({"maths.py": [*(f"{WRONG_MATHS}# {take}\n" for take in range(3)), MATHS], "main.py": MAIN})
    assert team(DESCRIPTION).code == 0
    draft, first, second, fresh = ollama.prompts("maths.py")
    assert "must still offer" not in draft
    assert all("3 * n" in prompt and "printed `12`" in prompt for prompt in (first, second))
    assert "3 * n" not in fresh and "must still offer each: double." in fresh
    assert len({request["options"]["seed"] for request in ollama.requests}) == len(ollama.requests)


def test_the_best_state_is_delivered(team, ollama, tmp_path):
    ollama.project({"maths.py": [WRONG_MATHS, "def double(n):\n    return n / 0\n"], "main.py": MAIN})
    assert team(DESCRIPTION, "-o", "out", "--max-iterations", 1).code == 1
    assert (tmp_path / "out/maths.py").read_text() == WRONG_MATHS
    assert not ollama.asked["review"]


@pytest.mark.parametrize(
    ("revised", "kept"), [("def double(n):\n    return n + n\n", True), (WRONG_MATHS, False)], ids=["sound", "broken"]
)
def test_a_revision_stays_only_if_the_checks_hold(untried, team, ollama, tmp_path, revised, kept):
    ollama.project({"maths.py": [MATHS, revised], "main.py": MAIN})
    ollama.script["review"] = REVISE
    assert team(UNTRIED, "-o", "out").code == 3
    assert (tmp_path / "out/maths.py").read_text() == (revised if kept else MATHS)
    assert ollama.asked["review"] <= 2


def test_a_file_larger_than_the_window_is_reviewed_by_its_interface(untried, team, ollama, monkeypatch):
    monkeypatch.setenv("CODETEAM_NUM_CTX", "4096")
    ollama.project({"maths.py": MATHS + "".join(f"# note {n * 7919}\n" for n in range(900)), "main.py": MAIN})
    result = team(UNTRIED)
    (review,) = ollama.prompts("review")
    assert "def double(n)" in review and MAIN in review and "# note" not in review
    assert result.code == 3 and "only the interface of maths.py" in result.stderr


def test_the_time_limit_delivers_what_there_is(team, ollama):
    ollama.project({"maths.py": MATHS, "main.py": Say("```", hang=True)})
    result = team(DESCRIPTION, "--time-limit", 3)
    assert (result.code, result.json["problems"][-1]["check"]) == (1, "time")


def test_an_unknown_language_is_written_and_unverified(team, ollama):
    ollama.project({"main.hs": 'main = putStrLn "hi"\n'})
    ollama.script["spec"] = reading(language="other")
    result = team("A Haskell program that says hi")
    assert (result.code, result.json["status"], ollama.asked["main.hs"]) == (3, "unverified", 1)


@pytest.mark.parametrize("continues", [True, False])
def test_a_model_is_given_an_opening_fence_that_it_may_ignore(team, ollama, continues):
    ollama.models["other"] = {"template": "{{ $last }}"}
    ollama.project(PROJECT)
    if continues:
        ollama.script |= {path: f"\n{text}```\nMore talk." for path, text in PROJECT.items()}
    result = team(DESCRIPTION, "--model", "other")
    assert result.code == 0 and not result.journal.all(Rejected), result.stderr
    assert result.journal.last(Called).messages[-1] == {"role": "assistant", "content": "```python"}


def test_the_architects_model_gets_a_file_that_the_coder_cannot_repair(team, ollama):
    ollama.project({"maths.py": WRONG_MATHS, "main.py": MAIN})
    ollama.script["maths.py"] = lambda prompt: fenced(MATHS if ollama.requests[-1].get("think") else WRONG_MATHS)
    result = team(DESCRIPTION)
    assert (result.code, result.journal.last(Called).role) == (0, "architect")


def test_a_reviewer_that_cannot_be_loaded_ends_no_run(untried, team, ollama):
    ollama.project(PROJECT)
    ollama.script["review"] = Say("model requires more system memory", status=500)
    result = team(UNTRIED)
    assert result.json["status"] == "unverified" and "Ollama could not run" in result.stderr


def test_a_repair_begins_with_its_cause_and_may_give_another_file_unnamed(team, ollama, tmp_path):
    ollama.models["other"] = {"template": "{{ $last }}"}
    sums = "".join(f"def times_{it}(number):\n    return {it} * number\n\n\n" for it in range(3, 8))
    sums += "def double(number):\n    return 3 * number\n"
    main = "import sys\n\nfrom sums import double\n\nprint(double(int(sys.argv[1])))\n"
    ollama.project({"sums.py": sums, "main.py": main})
    right = sums.replace("double(number):\n    return 3", "double(number):\n    return 2")
    ollama.script["sums.py"].append(f" It is not here.\n\n```python\n{sums}```")
    ollama.script["main.py"].append(f" It triples.\n\n```python\n{right}```\nMore talk.")
    result = team("main.py and sums.py double it.\n\n$ python main.py 4\n8", "--model", "other", "-o", "out")
    assert result.code == 0 and (tmp_path / "out/sums.py").read_text() == right, result.stderr
    assert result.journal.last(Called).messages[-1] == {"role": "assistant", "content": "The cause:"}
