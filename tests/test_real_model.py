"""A real Ollama with the 135M model, both set up by the product. It can write one short function."""

import psutil

from codeteam.models import downloads
from codeteam.spec import Reading
from codeteam.store.events import Called, Planned
from tests.conftest import TOOLS
from tests.in_process import run_main, script_module

DESCRIPTION = """\
A Python module, maths.py, with one function double(n), which gives twice n.

$ python -c "import maths; print(maths.double(4))"
8
"""
# The model is too small to be the tester.
READING = Reading(kind="library", language="python", files=("maths.py",), set_up=(1,))


def test_a_run_from_nothing(tmp_path, monkeypatch, capsys, command):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OLLAMA_MODELS", str(TOOLS / "test-models"))
    monkeypatch.setattr("codeteam.models.DEFAULT_ADDRESS", "no Ollama of the developer's")
    monkeypatch.setattr("codeteam.team.team.read_spec", lambda *_, is_new: READING)
    # No model has this name, so the weights are converted: the only source that depends on our arithmetic.
    sources = downloads._SMOLLM2["smollm2-codeteam:135m"]._replace(library="not a name")
    monkeypatch.setitem(downloads._SMOLLM2, "smollm2-codeteam:135m", sources)
    options = ["--profile=tiny", "--model=smollm2-codeteam:135m", "--max-iterations=8", "--seed=1", "--yes", "--json"]
    monkeypatch.setenv("CODETEAM_MAX_OUTPUT_TOKENS", "200")
    result = run_main(script_module("langgraph").main, [*options, "-o", "out", DESCRIPTION], capsys)

    assert result.json["status"] == "verified", result.stderr
    assert result.journal.last(Planned).plan.paths == ["maths.py"]
    assert result.journal.last(Called).messages[-1]["role"] == "assistant"  # the probe found that it continues
    # On a number that the model never saw.
    (tmp_path / "unseen.txt").write_text(DESCRIPTION.replace("(4)", "(21)").replace("\n8", "\n42"))
    checked = command("check", "out", "-f", "unseen.txt", "--json").json
    assert checked["status"] == "verified" and "42" in str(checked["evidence"]), checked
    assert "Starting Ollama" in result.stderr
    assert not [child for child in psutil.Process().children(recursive=True) if child.name() == "ollama"]
