"""A page from its description to its delivery."""

import json
from pathlib import Path
from textwrap import dedent

import pytest

from tests.pages import samples
from tests.scripted_ollama import fenced


def test_a_plain_page_is_written_against_its_own_ids_and_repaired(team, ollama, command, tmp_path):
    wrong = samples.PAINT_SCRIPT.replace("/ 8", "/ 4")
    ollama.script |= {"page": samples.PAINT_USE, "page example": samples.PAINT_USE}
    ollama.script |= {
        "index.html": fenced(samples.PAINT_HTML),
        "script.js": [fenced(wrong), fenced(samples.PAINT_SCRIPT)],
    }
    result = team(samples.PAINT, "-o", "out")
    assert result.json["status"] == "verified", result.stderr
    draft, repair = ollama.prompts("script.js")
    assert 'id="litres"' in draft and "Expected to see '7.50'" in repair
    assert "plan" not in ollama.asked and 'href="style.css"' in (tmp_path / "out/index.html").read_text()
    screenshot = Path(result.stderr.partition("Screenshot:")[2].split("Look inside")[0].replace("\n", "").strip())
    assert screenshot.parent == result.journal.folder and screenshot.read_bytes().startswith(b"\xff\xd8")

    (tmp_path / "out/script.js").write_text(wrong)  # acceptance.toml holds the steps
    assert command("check", "out", "--json").json["status"] == "failed"


def test_a_crash_in_react_is_blamed_on_its_source_line(team, ollama):
    wrong = samples.GUESTS_APP.replace("name.trim()", "name.value.trim()")
    ollama.script |= {"page": samples.GUESTS_USE, "src/App.jsx": [fenced(wrong), fenced(samples.GUESTS_APP)]}
    result = team(samples.GUESTS)
    assert result.json["status"] == "verified", result.stderr
    assert "In `const invite" in ollama.prompts("src/App.jsx")[1]
    assert [it["outcome"] for it in result.json["evidence"]] == ["passed"] * 5


@pytest.mark.parametrize(
    ("framework", "folder"),
    [
        ("Flask", "static"),
        pytest.param("FastAPI", "static", marks=pytest.mark.exhaustive),
        ("Node with Express", "public"),
    ],
)
def test_an_api_serves_its_page(team, ollama, framework, folder):
    ollama.script |= {"POST /notes": samples.NOTES_FORM, "page": samples.NOTES_USE}
    ollama.script[f"{folder}/index.html"] = fenced(samples.NOTES_HTML)
    ollama.script[f"{folder}/script.js"] = fenced(samples.NOTES_SCRIPT)
    result = team(samples.NOTES.replace("FRAMEWORK", framework), "--max-iterations", "0")
    assert result.json["status"] == "verified", result.stderr
    assert "press Pin -> Alpha, Omega" in result.json["evidence"][-1]["detail"]


def test_a_small_model_is_given_the_plain_fields_and_their_lookups(team, ollama, tmp_path):
    ollama.models["small"] = {"template": "{{ $last }}", "model_info": {"general.parameter_count": 2 * 10**9}}
    shown = "  litresElement.textContent = (wallAreaInput.value * numberOfCoatsInput.value / 8).toFixed(2);"
    ollama.script |= {"page": samples.PAINT_USE, "page example": samples.PAINT_USE, "index.html": 'p id="litres"></p>'}
    ollama.script["script.js"] = f"\nworkOutButton.onclick = () => {{\n{shown}\n}};\n```"
    result = team(samples.PAINT, "-o", "out", "--model", "small", "--max-iterations", "0")
    assert result.json["status"] == "verified", result.stderr
    assert '<label>Wall area <input id="wall-area" type="number"' in (tmp_path / "out/index.html").read_text()


def test_a_small_model_fills_in_the_blanks_of_a_list(team, ollama, tmp_path):
    ollama.models["small"] = {"template": "{{ $last }}", "model_info": {"general.parameter_count": 2 * 10**9}}
    description = """\
        A web page for seeds. I fill in the "Plant" field and press "Keep", and it appears in the list, sorted
        alphabetically by plant. Each row has a "Sown" button that removes it. If the plant is already there, show
        "Kept already". It shows how many there are. Keep them in localStorage."""
    misread = {"fields": {"Sown": "yes"}, "button": "Sown"}
    blanks = ["};", "items.some((it) => it.plant === item.plant)) {\n  alert(", "plant}`;"]
    blanks += [" a.plant.localeCompare(b.plant);\n", "${items.length} kept`;\n}"]
    ollama.script |= {"page": json.dumps(misread), "index.html": "\n<ul>", "script.js": blanks}
    result = team(dedent(description), "-o", "out", "--model", "small", "--max-iterations", "0")
    assert result.json["status"] == "verified", result.stderr
    assert [it["outcome"] for it in result.json["evidence"]].count("passed") >= 4
    assert (tmp_path / "out/index.html").read_text().count("<ul") == 1 and ollama.asked["script.js"] == len(blanks)
