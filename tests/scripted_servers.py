"""OpenAI-compatible servers with scripted replies, each with the habits that its documents or its source give."""

import json
import re
import threading
import time
from itertools import takewhile

from codeteam.models import probe
from codeteam.team.prompting import count_tokens
from tests.scripted_ollama import Handler, Say, ScriptedOllama, prompt_of

KINDS = ["llama-server", "LM Studio", "vLLM", "MLX"]
MODEL = "coder-7b"
WINDOW = 6000


class ScriptedServer(ScriptedOllama):
    """`Say(status=400)` is an overflow, in the server's own way. `pace` is tokens a second, read and written."""

    def __init__(self, kind, key="", pace=None):
        super().__init__(_Handler)
        self.kind, self.key, self.pace = kind, key, pace
        self.served = [MODEL]
        self.template = ""
        self.slots = threading.Semaphore(4)
        self._read = [""] * 4  # each slot's last prompt, whose start it need not read again

    def continues(self, request):
        return self.kind in ("llama-server", "LM Studio") or request.get("continue_final_message")

    def _probed(self, request):
        self.probes.append(request)
        return Say(", gamma" if self.continues(request) else "Alpha, beta")

    def read(self, prompt):
        with self._lock:
            kept = max(self._read, key=lambda it: _shared(it, prompt))
            self._read.remove(kept)
        time.sleep(count_tokens(prompt[_shared(kept, prompt) :]) / self.pace[0])
        self._read.append(prompt)

    def pages(self):
        extras = {
            "llama-server": {"meta": {"n_ctx": WINDOW, "n_params": 7 * 10**9}},
            "vLLM": {"max_model_len": WINDOW, "owned_by": "vllm"},
        }
        listed = [{"id": name} | extras.get(self.kind, {}) for name in self.served]
        pages = {"/v1/models": {"data": listed}}
        if self.kind == "llama-server":
            pages["/props"] = {"total_slots": 4, "chat_template": self.template, "build_info": "b9222"}
        if self.kind == "LM Studio":  # it lists whatever was downloaded
            listed += [{"id": "not-loaded"}, {"id": "vectors"}]
            loaded = [{"id": MODEL, "config": {"context_length": WINDOW, "parallel": 4}}]
            pages["/api/v1/models"] = {
                "models": [
                    {"key": MODEL, "type": "llm", "max_context_length": 32768, "loaded_instances": loaded},
                    {"key": "not-loaded", "type": "llm", "loaded_instances": []},
                    {"key": "vectors", "type": "embedding", "loaded_instances": []},
                ]
            }
        return pages


def _shared(one, other):
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


class _Handler(Handler):
    def do_GET(self):
        server = self.server.ollama
        if self.path not in (pages := server.pages()):  # LM Studio answers any path with 200
            self._json(200 if server.kind == "LM Studio" else 404, {"error": "Unexpected endpoint"})
        elif (server.kind == "llama-server" and self.path == "/v1/models") or self._has_key():
            self._json(200, pages[self.path])

    def do_POST(self):
        server = self.server.ollama
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.authorizations.add(self.headers["Authorization"])
        if not self._has_key():
            return
        reply = server.reply_to(request)
        if reply.before:
            reply.before()
        too_long = server.kind == "vLLM" and count_tokens(prompt_of(request)) + request["max_tokens"] > WINDOW
        if reply.status == 400 or too_long:
            self._overflow()
        elif reply.status != 200:
            self._json(reply.status, {"error": {"message": reply.text}})
        else:
            with server.slots:
                self._stream(self._events(request, reply), reply)

    def _has_key(self):
        key = self.server.ollama.key
        if key and self.headers["Authorization"] != f"Bearer {key}":
            self._json(401, {"error": {"message": f"Invalid API key: {self.headers['Authorization']}"}})
            return False
        return True

    def _overflow(self):
        match self.server.ollama.kind:
            case "LM Studio":
                self._stream([b"data: [DONE]\n\n"])
            case "vLLM":
                self._json(400, {"error": {"message": f"This model's maximum context length is {WINDOW} tokens."}})
            case _:
                self._json(400, {"error": {"message": "request exceeds the available context size"}})

    def _events(self, request, reply):
        server, last = self.server.ollama, request["messages"][-1]

        def event(delta, reason=None):
            fields = {"choices": [{"delta": delta, "finish_reason": reason}]}
            fields |= {"timings": {"cache_n": 60, "prompt_n": 40}} if request.get("timings_per_token") else {}
            return b"data: " + json.dumps(fields, ensure_ascii=False).encode() + b"\n\n"

        text = reply.text
        is_begun = last["role"] == "assistant" and server.continues(request)
        if is_begun and last["content"] != probe.BEGUN:  # the script has whole answers
            text = re.sub(r"^```\w*", "```", text).removeprefix(re.sub(r"^```\w*", "```", last["content"]))
        for stop in request.get("stop", []):
            text = text if server.ignores_stop else text.partition(stop)[0]
        if server.pace:
            server.read(prompt_of(request))
        if server.kind == "MLX":
            yield b": keepalive 1/2\n\n"
        if reply.thinking:
            yield event({"reasoning_content" if server.kind == "llama-server" else "reasoning": reply.thinking})
        if is_begun and server.kind == "LM Studio":  # one of its runtimes repeats the start
            yield event({"content": last["content"]})
        for piece in re.findall(r".{1,24}", text, re.S):
            time.sleep(count_tokens(piece) / server.pace[1] if server.pace else 0)
            yield event({"content": piece})
        if not (reply.hang or reply.drop or reply.trickle):
            yield event({}, reply.done_reason)
            usage = {"prompt_tokens": 100, "completion_tokens": 20, "prompt_tokens_details": {"cached_tokens": 60}}
            yield b"data: %s\n\ndata: [DONE]\n\n" % json.dumps({"choices": [], "usage": usage}).encode()
