"""The crew's own way and the shared one, its tools, its retries, and several crews at once."""

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from codeteam.store.journal import Reviewed
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.prompting import SYSTEM
from tests.in_process import assert_refused, script_module
from tests.scripted_ollama import Say, fenced, prompt_of
from tests.scripts import DESCRIPTION, MAIN, MATHS, PROJECT, UNTRIED


def reviews(ollama):
    return [request for request in ollama.requests if ollama.subject_of(request) == "review"]


def calling(name, **arguments):
    return Say(tool_calls=[{"function": {"name": name, "arguments": arguments}}])


def is_native(request):
    return request["messages"][0]["content"] != SYSTEM


class Echo(Assignment):
    """Its prompt is its subject, and any reply but "no" will do."""

    role = "tester"
    tries = 1

    def prompt(self):
        return Prompt(f"Answer.\nRule: {self.subject}", prefill="Well,", stop=("!",))

    def read(self, text, prompt):
        if text == "no":
            raise Complaint("it says no")
        return text

    def fallback(self):
        return None


@pytest.fixture
def with_crews(team, monkeypatch):
    """Calls a function with the script's worker, in place of a run's steps."""

    def run(function):
        outcomes = []

        def steps(crews):
            with ThreadPoolExecutor(1) as pool:
                outcomes.append(pool.submit(function, crews))
            raise KeyboardInterrupt

        monkeypatch.setattr(script_module("crewia"), "Steps", steps)
        team(DESCRIPTION, script="crewia")
        outcomes[0].result()

    return run


def test_the_tools_are_confined_and_the_verdict_changes_nothing(team, ollama, tmp_path):
    (tmp_path / "outside.txt").write_text("s3cret")
    as_text = '{"name": "read_file", "arguments": {"path": "maths.py"}}'
    maths = f"{MATHS}\n\n# {{tools}} http://localhost/a.csv\nCALL = {as_text}\n"
    ollama.project({"maths.py": maths, "main.py": [calling("read_file", path="maths.py"), MAIN]})
    ollama.script["plan"] = json.dumps(
        {"files": [{"path": "maths.py"}, {"path": "main.py", "depends_on": ["maths.py"]}]}
    )
    ollama.script["review"] = [calling("list_files"), calling("read_file", path="../outside.txt"), fenced(as_text)]
    ollama.script["review"] += ["NEEDS_REVISION: maths.py is dull"]
    result = team(UNTRIED, script="crewia")
    assert result.code == 0 and not result.journal.last(Reviewed).approved and ollama.asked["maths.py"] == 1
    assert all(map(is_native, ollama.requests))
    system, task, _, read = (message["content"] for message in ollama.requests[3]["messages"][:4])
    assert system.startswith("You are the coder.") and task.startswith(f"\nCurrent Task: {UNTRIED.strip()}")
    assert maths in task.partition("the context you're working with")[2] and maths.strip() in read
    first, *_, last = reviews(ollama)
    assert [tool["function"]["name"] for tool in first["tools"]] == ["list_files", "read_file"]
    assert MATHS in first["messages"][1]["content"] and "Look only at these" in first["messages"][1]["content"]
    listed, refused, read = (message["content"] for message in last["messages"] if message["role"] == "tool")
    assert "main.py" in listed and "s3cret" not in refused and MATHS.strip() in read


def test_a_thinking_model_gets_no_tools_and_a_small_one_the_shared_prompts(team, ollama):
    ollama.models["small"] = {"model_info": {"general.parameter_count": 2 * 10**9}}
    ollama.project(PROJECT)
    assert team(UNTRIED, "--reviewer-model", "qwen3:8b", "--coder-model", "small", script="crewia").code == 0
    assert [is_native(request) for request in ollama.requests] == [True, False, False, True]
    assert not any("tools" in request for request in ollama.requests)
    assert ollama.prompts("main.py")[0].startswith(UNTRIED.strip())


@pytest.mark.parametrize("fault", [Say(""), Say(f"```\n{MATHS}```", done_reason="length")], ids=["empty", "cut"])
def test_a_file_that_the_guardrail_always_refuses_does_not_abort_the_crew(team, ollama, fault):
    ollama.project({"maths.py": [fault] * 3 + [MATHS], "main.py": MAIN})
    assert team(DESCRIPTION, script="crewia").code == 0
    assert [ollama.subject_of(request) for request in ollama.requests][3:6] == ["maths.py", "main.py", "maths.py"]
    assert all(DESCRIPTION.strip() in prompt for prompt in ollama.prompts("maths.py"))
    assert [is_native(request) for request in ollama.requests][1:5] == [True, False, False, True]


def test_the_shared_prompt_follows_a_refusal_or_a_lack_of_room(with_crews, ollama):
    ollama.script |= {"refused": ["no", "yes! and more"], "overflow": [Say("context too long", status=400), "yes"]}

    def ask(crews):
        room = Echo(crews.run, "").room
        ollama.script[long := " ".join("a" * (room - 20))] = "yes"
        assert [crews.complete(Echo(crews.run, it)) for it in ("refused", "overflow", long)] == ["yes"] * 3

    with_crews(ask)
    assert [is_native(request) for request in ollama.requests] == [True, False, True, False, False]
    assert all(request["messages"][-1]["content"] == "Well," for request in ollama.requests)


def test_crews_work_side_by_side_and_one_may_be_cancelled(with_crews, ollama, monkeypatch, caplog):
    subjects = [f"{{tools}} {number}" for number in range(6)]
    together = threading.Barrier(3, timeout=60)
    ollama.script |= {subject: Say(f"Final Answer: {subject}", before=together.wait) for subject in subjects}
    cancelled = Exception()

    def ask(crews):
        from codeteam.backends.crewai import hooks

        def cancelling(run, request, real=hooks.ask):
            if request.subject == "late":
                raise cancelled
            return real(run, request)

        monkeypatch.setattr(hooks, "ask", cancelling)
        with ThreadPoolExecutor(4) as pool:
            late, *others = [pool.submit(crews.complete, Echo(crews.run, it)) for it in ["late", *subjects]]
        assert late.exception() is cancelled
        assert [it.result() for it in others] == [f"Final Answer: {subject}" for subject in subjects]

    with_crews(ask)
    assert not [record for record in caplog.records if record.name.startswith("crewai")]
    assert len(ollama.requests) == 6 and all("Current Task" in prompt_of(request) for request in ollama.requests)


def test_without_crewai_the_other_scripts_are_named(team, monkeypatch):
    monkeypatch.setitem(sys.modules, "crewai", None)
    assert_refused(team(DESCRIPTION, script="crewia"), "team-building-langgraph.py", "team-building-aider.py")
