"""A page from its description to its delivery."""

from pathlib import Path

import pytest

from tests.pages import samples
from tests.scripted_ollama import reading, siding_with


def test_a_plain_page_is_written_against_its_own_ids_and_repaired(team, ollama, command, tmp_path):
    wrong = samples.PAINT_SCRIPT.replace("/ 8", "/ 4")
    other = [{"fill": "wall area", "text": "10"}, {"press": "Work out", "see": ["1.25"]}]
    ollama.project({"index.html": samples.PAINT_HTML, "script.js": [wrong, samples.PAINT_SCRIPT]})
    ollama.script["spec"] = reading(3, kind="page", files=["index.html", "script.js"])
    ollama.script |= {"scenarios": [{"03": samples.PAINT_STEPS}, {"03": other}], "dispute": siding_with("7.50")}
    result = team(samples.PAINT, "-o", "out")
    assert result.json["status"] == "verified", result.stderr
    draft, repair = ollama.prompts("script.js")
    assert 'id="litres"' in draft and "Expected to see '7.50'" in repair
    screenshot = Path(result.stderr.partition("Screenshot:")[2].split("Look inside")[0].replace("\n", "").strip())
    assert screenshot.parent == result.journal.folder and screenshot.read_bytes().startswith(b"\xff\xd8")

    (tmp_path / "out/script.js").write_text(wrong)  # acceptance.toml holds the steps
    assert command("check", "out", "--json").json["status"] == "failed"


@pytest.mark.exhaustive
def test_a_crash_in_react_is_blamed_on_its_source_line(team, ollama):
    wrong = samples.GUESTS_APP.replace("name.trim()", "name.value.trim()")
    ollama.project({"src/App.jsx": [wrong, samples.GUESTS_APP]})
    ollama.script["spec"] = reading(2, 3, 4, 5, kind="page", framework="React", storage="browser")
    ollama.script["scenarios"] = samples.GUESTS_STEPS
    result = team(samples.GUESTS)
    assert result.json["status"] == "verified", result.stderr
    assert "`const invite" in ollama.prompts("src/App.jsx")[1]
    assert [it["outcome"] for it in result.json["evidence"]] == ["passed"] * 5
