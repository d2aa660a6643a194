"""The crew's reviewer, and CrewAI's own retries."""

import pytest

from codeteam.store.journal import Reviewed
from tests.scripted_ollama import Say
from tests.scripts import DESCRIPTION, MAIN, MATHS, PROJECT, UNTRIED


def reviews(ollama):
    return [request for request in ollama.requests if ollama.subject_of(request) == "review"]


def calling(name, **arguments):
    return Say(tool_calls=[{"function": {"name": name, "arguments": arguments}}])


def test_the_reviewers_tools_are_confined_and_its_verdict_changes_nothing(team, ollama, tmp_path):
    (tmp_path / "outside.txt").write_text("s3cret")
    ollama.project(PROJECT)
    as_text = '{"name": "read_file", "arguments": {"path": "maths.py"}}'
    ollama.script["review"] = [calling("list_files"), calling("read_file", path="../outside.txt"), as_text]
    ollama.script["review"] += ["NEEDS_REVISION: maths.py is dull"]
    result = team(UNTRIED, script="crewia")
    assert result.code == 0 and not result.journal.last(Reviewed).approved and ollama.asked["maths.py"] == 1
    first, *_, last = reviews(ollama)
    assert [tool["function"]["name"] for tool in first["tools"]] == ["list_files", "read_file"]
    assert MATHS in first["messages"][1]["content"] and "Look only at these" in first["messages"][1]["content"]
    listed, refused, read = (message["content"] for message in last["messages"] if message["role"] == "tool")
    assert "main.py" in listed and "s3cret" not in refused and MATHS.strip() in read


def test_a_thinking_model_gets_no_tools(team, ollama):
    ollama.project(PROJECT)
    assert team(UNTRIED, "--reviewer-model", "qwen3:8b", script="crewia").code == 0
    assert [request.get("tools") for request in reviews(ollama)] == [None]


@pytest.mark.parametrize("fault", [Say(""), Say(f"```\n{MATHS}```", done_reason="length")], ids=["empty", "cut"])
def test_a_file_that_the_guardrail_always_refuses_does_not_abort_the_crew(team, ollama, fault):
    ollama.project({"maths.py": [fault] * 3 + [MATHS], "main.py": MAIN})
    assert team(DESCRIPTION, script="crewia").code == 0
    assert [ollama.subject_of(request) for request in ollama.requests][3:6] == ["maths.py", "main.py", "maths.py"]
    assert all(DESCRIPTION.strip() in prompt for prompt in ollama.prompts("maths.py"))
