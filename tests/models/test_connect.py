import socket

import pytest

from codeteam.cli.doctor.models import Models, judge_memory
from codeteam.errors import SetupError
from codeteam.models import connect
from codeteam.models.managed import managed_server
from codeteam.settings import load_settings
from codeteam.tools import Toolbox


def connected(address, model, agrees=True):
    """The model, with the questions and notices on the way."""
    said = []
    toolbox = Toolbox(lambda question: said.append(question) or agrees)
    with connect(load_settings({"ollama_base": address, "model": model}), toolbox, said.append) as server:
        return server.models[model], "\n".join(said)


def test_an_installed_model_is_described_without_a_word(ollama):
    model, said = connected(f"{ollama.url}/v1", "qwen3:8b")
    assert (model.thinks, model.max_context, model.digest, said) == (True, 32768, "digest-of-qwen3:8b", "")


def test_a_missing_model_is_pulled_with_consent_size_and_progress(ollama):
    ollama.pullable.add("qwen3:14b")
    with pytest.raises(SetupError, match=r"9\.3 GB.*`ollama pull qwen3:14b`, or pass --yes"):
        connected(ollama.url, "qwen3:14b", agrees=False)
    assert "qwen3:14b" not in ollama.models
    model, said = connected(ollama.url, "qwen3:14b")
    assert model.name in ollama.models
    assert "Download it (about 9.3 GB)?" in said and "50% of 2.0 GB" in said and "100% of" in said


def test_a_failed_pull_names_the_remedy(ollama):
    with pytest.raises(SetupError, match=r"does not exist.*Check the name.*`ollama pull qwem`"):
        connected(ollama.url, "qwem")


@pytest.mark.parametrize(("name", "shown"), [("big:120b-cloud", {}), ("big:cloud", {}), ("own", {"remote_host": "x"})])
def test_a_cloud_model_is_warned_of(ollama, name, shown):
    ollama.models[name] = shown
    assert "leave this machine" in connected(ollama.url, name)[1]


def test_a_model_that_cannot_chat_is_refused(ollama):
    ollama.models["vectors"] = {"capabilities": ["embedding"]}
    with pytest.raises(SetupError, match="cannot chat"):
        connected(ollama.url, "vectors")


def test_without_any_ollama_nothing_is_installed_unasked(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CODETEAM_HOME", str(tmp_path))
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr("codeteam.models.DEFAULT_ADDRESS", f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(SetupError, match=r"ollama is not installed.*--yes"):
            connected(None, "any", agrees=False)
    assert list(tmp_path.iterdir()) == []


def test_a_server_that_does_not_start_points_to_its_log(tmp_path, home):
    program = tmp_path / "broken ollama"
    program.write_text('#!/bin/sh\necho "cannot $1 with a cache of $LLAMA_ARG_CACHE_RAM on $OLLAMA_HOST"\n')
    program.chmod(0o755)
    with pytest.raises(SetupError, match=r"did not start.*ollama\.log"), managed_server(program):
        pass
    assert (home / "ollama.log").read_text().startswith("cannot serve with a cache of 1024 on 127.0.0.1:")


@pytest.mark.parametrize(("version", "is_advised"), [("0.24.0", False), ("0.40.0", True)])
def test_doctor_advises_a_cap_on_the_prompt_cache_where_there_is_one(ollama, version, is_advised):
    ollama.version = version
    server, *_ = Models(load_settings({"ollama_base": ollama.url}), "").findings()
    assert ("LLAMA_ARG_CACHE_RAM=1024" in server.remedy) == is_advised


def test_doctor_advises_no_profile_of_the_same_size():
    assert judge_memory("qwen3.5", 16).remedy == ""
