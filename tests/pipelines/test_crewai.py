"""The crew and its repair crews: their tasks, prompts and retries, and what the reviewer's opinion is worth."""

import os
import sys

import pytest

from codeteam.run import Run
from codeteam.store.events import Called, Mended
from codeteam.team.prompting import SYSTEM
from tests.cli.swap import SWAP
from tests.in_process import assert_refused, write_files
from tests.scripted_ollama import Say, fenced, prompt_of, reading
from tests.scripts import DESCRIPTION, MAIN, MATHS, PROJECT, UNTRIED, WRONG_MATHS, Script, interrupt

ARCHITECT, CODER, REVIEWER = "the software architect", "the senior developer", "the code reviewer"
FINDING = {"2": {"evidence": "It drops the sign.", "file": "maths.py", "holds": False}}
SCENARIO = {"02": [{"run": "python main.py -3", "prints": ["-6"]}]}
TRAPS = '''"""
Thought: {tools} {tool_names} {input} {role} /items/{id} http://localhost/a.csv <think>a</think> 100%25
Action: search
Action Input: {"q": 1}
Observation: none
"""
'''


@pytest.fixture
def crews(monkeypatch):
    """Each crew that has ended, as the roles and the names of its tasks."""
    from codeteam.backends.crewai import _import_crewai

    ended = []

    def import_and_watch():
        _import_crewai()
        from crewai import Crew

        def kickoff(crew, real=Crew.kickoff):
            ended.append([(it.agent, it.name) for it in real(crew).tasks_output])

        monkeypatch.setattr(Crew, "kickoff", kickoff)

    monkeypatch.setattr("codeteam.backends.crewai._import_crewai", import_and_watch)
    return ended


@pytest.fixture
def crew(team, ollama):
    ollama.script["spec"] = reading(2)
    return lambda *options, description=UNTRIED: team(description, "-o", "out", *options, script="crewia")


def test_one_crew_writes_the_project_and_a_repair_crew_follows(crew, crews, ollama):
    ollama.project({"maths.py": [WRONG_MATHS, MATHS], "main.py": MAIN})
    ollama.script |= {"scenarios": SCENARIO, "review": FINDING}
    result = crew()
    assert result.json["status"] == "verified" and not result.json["problems"], result.stderr
    first = [(ARCHITECT, "the plan"), (CODER, "maths.py"), (CODER, "main.py"), (REVIEWER, "the review")]
    assert crews == [first, [(CODER, "maths.py")]]
    calls = result.journal.all(Called)
    assert [prompt_of(vars(it)) for it in calls] == [prompt_of(it) for it in ollama.requests]
    planned = [it.subject for it in calls].index("the plan")
    assert [it.subject for it in calls][planned:][:3] == ["the plan", "the scenarios", "maths.py"]  # one swap
    assert all(it["messages"][0]["content"] == SYSTEM and not it.get("tools") for it in ollama.requests)
    plan, tests, *rest = ollama.requests[planned:]
    start = prompt_of(tests).partition("Write tests")[0]
    assert all(prompt_of(it).startswith(start) and "expected criteria" in prompt_of(it) for it in [plan, *rest])
    assert f"You are {ARCHITECT}." in prompt_of(plan) and "files" in plan["format"]["properties"]
    assert WRONG_MATHS in ollama.prompts("main.py")[0]


def test_text_passes_through_crewai_unchanged_in_a_single_pass(crew, crews, ollama, tmp_path):
    files = {"maths.py": TRAPS + WRONG_MATHS, "main.py": f'{MAIN}NOTE = "Final Answer: 8"\n'}
    ollama.project(files)
    ollama.models["begun"] = {"template": "$last"}
    ollama.script |= {"maths.py": f"\n{files['maths.py']}```\nThat is all.", "review": FINDING}
    words = "Keep {tools}, {input} and /items/{id} in mind."
    result = crew("--max-iterations", 0, "--coder-model", "begun", description=f"{UNTRIED}{words}\n")
    assert result.json["status"] == "failed" and len(crews) == 1, result.stderr
    assert {path: (tmp_path / "out" / path).read_text() for path in files} == files
    assert not [it for it in result.journal.all(Mended) if it.mend.file in files]
    assert all(words in prompt_of(it) for it in ollama.requests) and TRAPS in ollama.prompts("review")[0]
    (begun,) = (it for it in ollama.requests if ollama.subject_of(it) == "maths.py")
    assert begun["messages"][-1]["content"] == "```python" and begun["options"]["stop"] == ["\n```\n"]


@pytest.mark.parametrize("is_tried", [True, False])
def test_a_finding_is_repaired_only_where_no_scenario_refutes_it(crew, crews, ollama, is_tried):
    ollama.project({"maths.py": [MATHS, f"{MATHS}# Signs are kept.\n"], "main.py": MAIN})
    ollama.script |= {"scenarios": SCENARIO if is_tried else {"02": []}, "review": FINDING}
    result = crew()
    assert result.json["status"] == ("verified" if is_tried else "unverified"), result.stderr
    assert crews[1:] == ([] if is_tried else [[(CODER, "maths.py")], [(REVIEWER, "the review")]])
    assert any(it["check"] == "review" for it in result.json["problems"]) != is_tried


def test_a_file_that_the_guardrail_always_refuses_does_not_abort_the_crew(crew, crews, ollama):
    faults = [Say(""), Say(fenced(WRONG_MATHS), done_reason="length"), Say("too long for the context", status=400)]
    ollama.project({"maths.py": [*faults, MATHS], "main.py": MAIN})
    ollama.script["spec"] = reading()
    result = crew(description=DESCRIPTION)
    assert result.code == 0, result.stderr
    assert [name for _, name in crews[0]] == ["the plan", "maths.py", "main.py"] and ollama.asked["maths.py"] == 4
    third = ollama.prompts("maths.py")[2]
    assert "cut off at the length limit" in third and "$ python main.py 4" in third and WRONG_MATHS not in third


def test_what_ends_the_run_ends_the_crew_and_keeps_its_files(crew, ollama, tmp_path, caplog):
    ollama.project(PROJECT | {"main.py": Say("model 'x' not found", status=404)})
    assert_refused(result := crew())
    assert result.json["files"] == ["maths.py"] and ollama.asked["main.py"] == 1
    assert not [record for record in caplog.records if record.name.startswith("crewai")]


def test_the_time_limit_delivers_what_the_crew_has_written(crew, ollama, monkeypatch):
    runs, real = [], Run.write
    monkeypatch.setattr(Run, "write", lambda run, *file: (runs.append(run), real(run, *file)))
    ollama.project(PROJECT | {"main.py": Say(hang=True, before=lambda: setattr(runs[0], "deadline", 0))})
    result = crew()
    assert [(it["check"], it["file"]) for it in result.json["problems"]] == [("time", "main.py")], result.stderr
    assert "maths.py" in result.json["files"]


def test_a_change_is_a_crew_too(crew, crews, ollama, tmp_path):
    write_files(tmp_path / "out", PROJECT)
    ollama.script |= SWAP
    result = crew("--change", description="Swap the factors")
    assert (tmp_path / "out/maths.py").read_text() == MATHS.replace("2 * n", "n * 2"), result.stderr
    assert [agent for agent, _ in crews[0]] == [ARCHITECT, CODER, REVIEWER]


def test_another_server_by_api_base(team, serve):
    server = serve("llama.cpp")
    server.project(PROJECT | {"maths.py": TRAPS + MATHS})
    result = team(DESCRIPTION, "--api-base", server.url, script="crewia")
    assert result.code == 0 and TRAPS in server.prompts("main.py")[0], result.stderr


def test_ctrl_c_ends_the_crew_and_nothing_is_left_outside_our_home(ollama, tmp_path):
    ollama.project(PROJECT | {"main.py": Say("import", hang=True)})
    for name in ("user", "temp", "work"):
        (tmp_path / name).mkdir()
    env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    env |= {"HOME": str(tmp_path / "user"), "TMPDIR": str(tmp_path / "temp")}
    result = interrupt(Script("crewia", ollama, tmp_path / "work").start(DESCRIPTION, "-o", "out", env=env), ollama)
    assert (result.code, result.json["status"]) == (130, "interrupted")
    assert sorted(str(it.relative_to(tmp_path)) for it in tmp_path.glob("*/**/*")) == ["work/out", "work/out/maths.py"]


@pytest.mark.parametrize("library", ["crewai", "litellm"])
def test_without_its_libraries_the_other_scripts_are_named(crew, monkeypatch, library):
    monkeypatch.setitem(sys.modules, library, None)
    assert_refused(crew(), "team-building-langgraph.py", "team-building-aider.py")
