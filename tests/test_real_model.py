"""A real Ollama with the 135M model, both set up by the product. It proves the plumbing, not the prompts."""

import psutil

from codeteam.models import downloads
from codeteam.store.journal import Called, Planned
from tests.conftest import TOOLS
from tests.in_process import run_main, script_module
from tests.scripts import DESCRIPTION


def test_a_run_from_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OLLAMA_MODELS", str(TOOLS / "test-models"))
    monkeypatch.setattr("codeteam.models.DEFAULT_ADDRESS", "no Ollama of the developer's")
    # No model has this name, so the weights are converted: the only source that depends on our arithmetic.
    sources = downloads._SMOLLM2["smollm2-codeteam:135m"]._replace(library="not a name")
    monkeypatch.setitem(downloads._SMOLLM2, "smollm2-codeteam:135m", sources)
    options = ["--profile=tiny", "--model=smollm2-codeteam:135m", "--max-iterations=0", "--seed=1", "--yes", "--json"]
    monkeypatch.setenv("CODETEAM_MAX_OUTPUT_TOKENS", "200")
    result = run_main(script_module("langgraph").main, [*options, DESCRIPTION], capsys)

    assert result.json["status"] in ("verified", "failed"), result.stderr
    assert result.journal.last(Planned).plan.paths == ["maths.py", "main.py"]
    calls = result.journal.all(Called)
    assert any(call.role == "coder" and call.done_reason == "stop" and call.output_tokens for call in calls)
    assert "Starting Ollama" in result.stderr
    assert not [child for child in psutil.Process().children(recursive=True) if child.name() == "ollama"]
