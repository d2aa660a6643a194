"""Calls to each kind of server, and the faults of each, over real HTTP."""

import socket

import pytest

from codeteam.errors import SetupError, TimeUp
from codeteam.models.address import is_local
from codeteam.store.events import Called
from codeteam.team.stream import is_looping
from tests.models.helpers import answering, reply
from tests.scripted_ollama import Say, prompt_of
from tests.scripted_servers import KINDS, MODEL, WINDOW

# For what happens above the client.
one_client = pytest.mark.parametrize("client", ["plain"])


@pytest.mark.parametrize(
    ("kind", "window", "slots", "continues"),
    [
        ("llama-server", WINDOW, 4, True),
        ("LM Studio", WINDOW, 4, True),
        ("vLLM", WINDOW, 1, True),
        ("MLX", 16384, 1, False),
    ],
)
def test_a_server_is_understood_with_no_model_named(serve, running, kind, window, slots, continues):
    server, said = serve(kind), []
    answering(server, Say("a\u2028b\x85ñ", thinking="hm"))
    with running(said, api_base=f"{server.url}/v1/") as run:
        model = run.model("coder")
        assert (model.name, run.window("coder"), run.parallel, model.continues) == (MODEL, window, slots, continues)
        assert ("16384 tokens are assumed" in "".join(said)) == (kind == "MLX")
        assert vars(reply(run, prefill="So: ")) == {"text": "a\u2028b\x85ñ", "done_reason": "stop"}
        call = run.journal.last(Called)
        assert (call.thinking, call.prompt_tokens, call.output_tokens) == ("hm", 100, 20)
    assert len(server.probes) == 1 and ("seed" in server.requests[0]) == (slots == 1)
    assert ("reasoning_effort" in server.requests[0]) == (kind == "LM Studio")


@pytest.mark.parametrize("kind", KINDS)
def test_an_overflow_is_never_silent(serve, running, kind):
    server = serve(kind)
    answering(server, Say(status=400), "fits")
    with running(api_base=server.url) as run:
        assert reply(run).done_reason == "overflow"
        assert reply(run, text="word " * 3500).text == "fits"


@one_client
def test_a_model_must_be_named_where_there_are_several(serve, running):
    server = serve("vLLM")
    server.served.append("other")
    for flags, words in [({}, "has several models"), ({"model": "absent"}, "has no model absent")]:
        with pytest.raises(SetupError, match=f"{words}. Choose with --model: {MODEL}, other"):
            running(api_base=server.url, **flags).__enter__()
    with running(api_base=server.url, model="OTHER") as run:
        assert run.settings.coder_model == "other"


@pytest.mark.parametrize("kind", ["llama-server", "vLLM"])
def test_the_key_is_asked_for_and_never_quoted(serve, running, monkeypatch, kind):
    server = serve(kind, key="hunter2")
    for key, words in [("", "wants a key"), ("wrong", "refuses the key"), ("ñ", "characters")]:
        monkeypatch.setenv("CODETEAM_API_KEY", key)
        with pytest.raises(SetupError, match=words):
            running(api_base=server.url).__enter__()
    monkeypatch.setenv("CODETEAM_API_KEY", "hunter2\n")
    answering(server, Say("hunter2 is over its quota", status=402))
    with running(api_base=server.url) as run, pytest.raises(SetupError, match=r"\(the key\) is over"):
        reply(run)


@one_client
def test_the_wrong_flag_names_the_right_one(serve, running, ollama, monkeypatch, tmp_path):
    server = serve("LM Studio")
    with pytest.raises(SetupError, match=f"pass --api-base {server.url}"):
        running(ollama_base=server.url).__enter__()
    with running(api_base=f"{ollama.url}/v1") as run:
        assert run.server.name == "Ollama"
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CODETEAM_HOME", str(tmp_path))
    monkeypatch.setattr("codeteam.models.openai_compatible.USUAL_PORTS", [port := server.url.rpartition(":")[2]])
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setattr("codeteam.models.DEFAULT_ADDRESS", nothing := f"http://127.0.0.1:{closed.getsockname()[1]}")
        with pytest.raises(SetupError, match=f"not installed.*pass --api-base http://localhost:{port}"):
            running().__enter__()
        with pytest.raises(SetupError, match="correct --api-base"):
            running(api_base=nothing).__enter__()


def test_which_addresses_are_local():
    assert all(is_local(f"http://{host}:1") for host in ["localhost", "127.0.0.2", "[::1]"])
    assert not any(is_local(f"http://{host}:1") for host in ["studio", "localhost.example", "192.0.2.1"])


@one_client
def test_prefill_is_probed_once_and_works_for_a_model_that_thinks(running, ollama):
    ollama.models["qwen3:8b"]["renderer"] = "built in"
    for _ in range(2):
        with running(ollama_base=ollama.url) as run:
            assert [run.model(role).continues for role in ("architect", "coder")] == [True, False]
    assert [probe["model"] for probe in ollama.probes] == ["qwen2.5-coder:7b", "qwen3:8b"]


@pytest.mark.parametrize(
    ("version", "said", "done_reason"),
    [
        ("0.24.0", Say("so", done_reason=None), ""),
        ("0.40.0", Say("so", done_reason=None), "repetition"),
        ("0.40.0", Say("prediction aborted, token repeat limit reached", status=500), "repetition"),
        ("0.40.0", Say("so", counts=False), "stop"),
        ("0.40.0", Say("".join(f"{n * 7919:24}" for n in range(200)), hang=True), "length"),
    ],
    ids=["old abort", "abort", "abort at once", "no counts", "no cap"],
)
def test_one_bad_reply_is_one_call(running, ollama, version, said, done_reason):
    ollama.version = version
    answering(ollama, said)
    with running(ollama_base=ollama.url) as run:
        assert (reply(run, max_tokens=100).done_reason, len(ollama.requests)) == (done_reason, 1)


@one_client
def test_a_busy_server_is_waited_for(running, ollama):
    answering(ollama, *[Say("loading", status=503)] * 3, "ready")
    with running(ollama_base=ollama.url) as run:
        assert reply(run).text == "ready"


@one_client
def test_a_busy_server_does_not_outlast_the_time_limit(running, ollama):
    answering(ollama, Say("loading", status=503))
    with running(seconds=0.3, ollama_base=ollama.url) as run, pytest.raises(TimeUp):
        reply(run)


@pytest.mark.parametrize("said", [Say(thinking="idea " * 50, hang=True), Say("<think>" + "idea " * 200, hang=True)])
def test_thinking_is_ended_at_its_budget_and_still_gives_an_answer(running, ollama, said):
    answering(ollama, said, "the answer")
    with running(ollama_base=ollama.url, thinking_tokens=20) as run:
        assert reply(run, "architect", think=True).text == "the answer"
    assert [request["think"] for request in ollama.requests] == [True, False]
    assert "idea idea" in prompt_of(ollama.requests[1])


@pytest.mark.parametrize(
    "shown", [{"thinking": {"values": ["low", "high"]}}, {"model_info": {"general.architecture": "gptoss"}}]
)
def test_a_model_that_cannot_stop_thinking_gets_room_for_it(running, ollama, shown):
    ollama.models["oss"] = {"capabilities": ["completion", "thinking"], "renderer": "harmony"} | shown
    answering(ollama, Say("APPROVED", thinking="idea " * 600))
    with running(ollama_base=ollama.url, model="oss") as run:
        assert reply(run, "reviewer", max_tokens=400).text == "APPROVED" and not run.model("coder").continues
    assert (ollama.requests[0]["think"], ollama.requests[0]["options"]["num_predict"]) == ("low", 400 + 2048)


@pytest.mark.parametrize(("version", "is_too_old"), [("0.12.5", True), ("0.12.6", False), ("0.0.0", False)])
@one_client
def test_an_ollama_that_cuts_prompts_is_warned_of(running, ollama, version, is_too_old):
    ollama.version, said = version, []
    with running(said, ollama_base=ollama.url):
        assert ("cuts a long prompt" in "".join(said)) == is_too_old


def test_thinking_that_nobody_foresaw_gets_room_from_then_on(serve, running):
    server = serve("MLX")
    answering(server, Say(thinking="hm", done_reason="length"), Say("done", thinking="hm"))
    with running(api_base=server.url) as run:
        assert reply(run, max_tokens=100).text == "done"
    assert [request["max_tokens"] for request in server.requests] == [100, 100 + 2048]


@pytest.mark.parametrize("size", [600, 601])
def test_indentation_at_the_end_is_no_loop(size):
    assert not is_looping(" ".join(f"x{n}" for n in range(200))[: size - 8] + " " * 8)


@one_client
def test_a_server_without_digests_is_probed_again_only_when_it_has_changed(serve, running):
    server, probes = serve("llama-server"), []
    answering(server, "pass")
    for server.template in ("first", "first", "second"):
        with running(api_base=server.url) as run:
            assert run.model("coder").continues and reply(run, prefill="```python\n").text == "pass"
        probes.append(len(server.probes))
    assert probes == [1, 1, 2]


@pytest.mark.parametrize("refuses", [False, True])
@one_client
def test_a_wrong_memory_of_a_server_is_corrected_without_losing_the_answer(serve, running, refuses):
    server = serve("llama-server")
    with running(api_base=server.url):
        server.continues = lambda request: False
    server.refusal = lambda body: refuses and body["messages"][-1]["role"] == "assistant" and Say("no", status=422)
    answering(server, whole := "Here it is:\n```python\npass\n```")
    with running(api_base=server.url) as run:
        assert reply(run, prefill="```python\n", stop=("\n```",)).text == whole
    with running(api_base=server.url) as run:
        assert not run.model("coder").continues and len(server.probes) == 2


@one_client
def test_empty_tags_in_the_probe_are_no_thinking(serve, running):
    server = serve("llama-server")
    server.refusal = lambda body: Say("<think></think>, gamma")
    with running(api_base=server.url) as run:
        assert (run.model("coder").continues, run.model("coder").always_thinks) == (True, False)


@one_client
@pytest.mark.parametrize("asked", [{"think": True}, {"prefill": "{"}])
def test_a_model_that_thinks_or_continues_gets_the_schema_and_not_our_grammar(serve, running, asked):
    answering(server := serve("llama-server"), "{}")
    with running(api_base=server.url) as run:
        reply(run, schema={"type": "object"}, **asked)
    assert "response_format" in server.requests[0] and "grammar" not in server.requests[0]


def test_a_reply_that_we_end_has_the_counts_that_llama_server_told_on_the_way(serve, running):
    answering(server := serve("llama-server"), Say("so END", hang=True))
    server.ignores_stop = True
    with running(api_base=server.url) as run:
        reply(run, stop=("END",))
        assert (run.journal.last(Called).prompt_tokens, run.journal.last(Called).cached_tokens) == (100, 60)
