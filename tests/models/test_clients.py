"""What every client guarantees in both protocols, over real HTTP."""

import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from codeteam.errors import Cancelled, SetupError, TimeUp
from codeteam.store.events import Called
from codeteam.team.assignment import Reply
from codeteam.team.calls import Conversation, ask
from tests.models.helpers import answering, reply, request
from tests.scripted_ollama import Say
from tests.scripted_servers import MODEL

SCHEMA = {"type": "object", "properties": {"fee": {"type": "integer"}}, "required": ["fee"]}
CODE = '  tag = "<think>" + "%3C ñ\u2028\x85😀</think><s></s><|im_end|>"\r\n' + " " * 72 + "\n\nFinal Answer: {x}\t\n"


@pytest.fixture
def run(running, server):
    with running(api_base=server.url, model=MODEL, num_ctx=5000) as run:
        yield run


def is_constrained(body):
    return any(map(body.get, ("format", "grammar", "response_format")))


A_CALL_TO_EACH = """
import pathlib, sys
client, *urls = sys.argv[1:]

def only_the_server(event, arguments):
    if event == "socket.getaddrinfo" and f"http://{arguments[0]}:{arguments[1]}" not in urls:
        print("strayed to", arguments)
        raise OSError("not the model server")

sys.addaudithook(only_the_server)
from tests.models.helpers import connected, reply
for url in urls:
    with connected(pathlib.Path(), client, api_base=url, model="coder-7b") as run:
        print(reply(run).text)
print(*{"langchain_core", "litellm"} & sys.modules.keys())
"""


def test_only_the_server_is_reached_and_only_one_framework_loaded(ollama, serve, client, tmp_path):
    ollama.models[MODEL] = {}
    for server in (servers := [ollama, serve("llama-server")]):
        answering(server, "yes")
    inherited = dict.fromkeys(("HTTP_PROXY", "ALL_PROXY", "LANGSMITH_ENDPOINT"), "http://proxy.invalid")
    inherited |= dict.fromkeys(("OPENAI_API_KEY", "OLLAMA_API_KEY", "LANGSMITH_API_KEY"), "for-a-cloud")
    inherited |= {"LANGCHAIN_TRACING_V2": "true", "OLLAMA_HOST": '"host:1" ', "NO_PROXY": "", "no_proxy": ""}
    environment = os.environ | inherited | {"PYTHONPATH": str(Path(__file__).parents[2])}
    command = [sys.executable, "-c", A_CALL_TO_EACH, client, *(it.url for it in servers)]
    result = subprocess.run(command, env=environment, cwd=tmp_path, capture_output=True, text=True)
    loaded = {"plain": [], "LangChain": ["langchain_core"], "LiteLLM": ["litellm"]}[client]
    assert (result.stdout.split(), result.stderr) == (["yes", "yes", *loaded], "")
    assert [it.authorizations for it in servers] == [{None}] * 2


def test_code_arrives_byte_for_byte_with_its_thinking_apart_and_its_counts(run, server):
    answering(server, Say(CODE, thinking="let me see"))
    assert reply(run) == Reply(CODE, "stop")
    call = run.journal.last(Called)
    assert (call.thinking, call.prompt_tokens, call.cached_tokens, call.output_tokens) == ("let me see", 100, 60, 20)


def test_the_request_is_the_same_through_every_client(run, server):
    answering(server, "{}")
    turns = [{"role": role, "content": f" <think>{role}</think> {{x}}\n"} for role in ("system", "assistant", "user")]
    ask(run, Conversation(**vars(request(run, schema=SCHEMA, stop=("END",), max_tokens=99)), turns=turns))
    [body] = server.requests
    assert [{"role": it["role"], "content": it["content"]} for it in body["messages"]] == turns
    sampling = {"temperature": 0.2, "presence_penalty": 0, "stop": ["END"]}
    if run.server.name == "Ollama":
        assert body["options"] == sampling | {"num_ctx": 5000, "num_predict": 99, "seed": 7, "repeat_penalty": 1}
        assert [body[it] for it in ("truncate", "shift", "think", "format")] == [False, False, False, SCHEMA]
    else:
        assert body.items() >= (sampling | {"model": MODEL, "max_tokens": 99}).items()
        assert "fee" in body["grammar"] and "response_format" not in body


@pytest.mark.parametrize("said", [Say(hang=True), Say("so", trickle=True)], ids=["silent", "trickles"])
def test_a_call_can_be_cancelled_and_ends_at_the_time_limit(run, server, said):
    asked = request(run)
    answering(server, Say(**vars(said) | {"before": asked.cancelled.set}), said)
    with pytest.raises(Cancelled):
        ask(run, asked)
    run.deadline = time.monotonic() + 0.2
    with pytest.raises(TimeUp):
        reply(run)


def test_a_reply_that_did_not_finish_never_passes_for_one_that_did(run, server):
    answering(server, Say("so", done_reason="length"), Say("so", done_reason=None), Say("so", drop=True), "whole")
    assert [reply(run) for _ in range(3)] == [Reply("so", "length"), Reply("so", ""), Reply("whole", "stop")]


def test_a_refusal_names_its_cause(run, server):
    answering(server, Say("out of quota", status=402))
    with pytest.raises(SetupError, match=f"{MODEL}: out of quota. "):
        reply(run, schema=SCHEMA)
    assert len(server.requests) == 1


def test_a_stop_string_ends_the_reply_where_the_server_ignores_it(run, server):
    server.ignores_stop = True
    answering(server, Say("x" * 22 + "\n```\nAnd here is why", hang=True))
    assert reply(run, prefill="```python\n", stop=("\n```",)) == Reply("x" * 22, "stop")


@pytest.mark.parametrize(
    ("written", "answer"),
    [("<think></think>    pass", "    pass"), ("<think>\n\n</think>\n\ndef f():\n    pass", "    pass")],
)
def test_empty_thinking_before_a_begun_answer_is_dropped(run, server, written, answer):
    answering(server, written)
    assert reply(run, prefill="def f():\n").text == answer


def test_a_schemas_answer_that_comes_as_reasoning_is_the_answer(run, server):
    answering(server, Say(thinking='{"fee": 7}'))
    assert [reply(run, schema=SCHEMA).text, reply(run).text] == ['{"fee": 7}', ""]


def test_whitespace_without_end_under_a_schema_is_a_loop(run, server):
    answering(server, Say('{"fee":' + " " * 300, hang=True))
    assert reply(run, schema=SCHEMA).done_reason == "repetition"


def test_a_refused_schema_is_left_out_for_the_rest_of_the_run(run, server):
    server.refusal = lambda body: is_constrained(body) and Say("structured output is unavailable", status=501)
    answering(server, '{"fee": 7}')
    assert [reply(run, schema=SCHEMA).text for _ in range(2)] == ['{"fee": 7}'] * 2
    assert list(map(is_constrained, server.requests)) == [True, False, False] and len(run.notes) == 1


def test_a_refused_system_turn_joins_the_users(run, server):
    refused = Say("System role not supported", status=422)
    server.refusal = lambda body: body["messages"][0]["role"] == "system" and refused
    answering(server, "done")
    assert [reply(run, schema=SCHEMA).text for _ in range(2)] == ["done"] * 2
    first, *later = server.requests
    joined = "\n\n".join(it["content"] for it in first["messages"])
    assert [[it["content"] for it in body["messages"]] for body in later] == [[joined]] * 2
    assert all(map(is_constrained, later))


def test_a_call_that_others_crowded_out_is_made_again_alone(run, server):
    other, seen = request(run), []
    crowded = Say("Context size has been exceeded.", status=500, before=lambda: pool.submit(cancel_later))

    def cancel_later():
        time.sleep(0.2)
        other.cancelled.set()

    alone = Say("fits", before=lambda: seen.append(other.cancelled.is_set()))
    answering(server, Say(hang=True), crowded, alone, crowded)
    with ThreadPoolExecutor() as pool:
        pool.submit(ask, run, other)
        assert server.hanging.wait(30)
        assert (reply(run).text, seen) == ("fits", [True])
        assert reply(run).done_reason == "overflow"
