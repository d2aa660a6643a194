"""An Ollama server on loopback whose replies are scripted. It serves all three frameworks."""

import json
import re
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from codeteam.models import probe


@dataclass
class Say:
    """A reply with a fault, or with more than text. A plain string is `Say(text)`."""

    text: str = ""
    done_reason: str | None = "stop"  # None is an abort for repeated tokens, which old Ollama does not tell
    thinking: str = ""
    status: int = 200  # any other sends `text` as the error
    error: str = ""  # an error line after the text, as when the model's process dies
    hang: bool = False  # after the text, until the server closes
    drop: bool = False  # the connection, after the text
    trickle: bool = False  # a byte at a time after the text, until the client leaves
    counts: bool = True  # and timings, on the last line
    before: object = None  # called first


SUBJECTS = {
    "Read the description below": "spec",
    "Give this program's interface": "interface",
    "Write tests from this description": "scenarios",
    "What must the program answer to it": "forecast",
    "Which answer does the description call for": "dispute",
    "Review the code": "review",
    "Read this request, and answer": "request",
    "Answer the question from this code": "answer",
    "Does the request itself ask": "replaced",
}
# By Aider's system prompts. Unless scripted, the architect passes the request on, and the editor gives each file.
AIDERS = {"expert architect engineer": "architect", "Act as an expert software developer": "editor"}


def reading(*behaviours, **fields):
    """The tester's spec of a command. Every sentence is set-up, but for those with these numbers."""
    kinds = {str(number): "behaviour" if number in behaviours else "set-up" for number in range(1, 60)}
    return {"kind": "command", "sentences": kinds} | fields


def siding_with(words):
    """A reviewer who settles each dispute for the answer that holds these words."""
    return lambda prompt: {"right": "A" if words in re.search(r"^A: .*", prompt, re.M)[0] else "B"}


def manifest(*paths):
    return "The plan.\n<files>\n" + "\n".join(paths) + "\n</files>"


def fenced(content):
    return f"```\n{content}```"


class ScriptedOllama:
    """`script` maps a subject (one of SUBJECTS, "plan" or a path) to a reply, or to a list of them.

    A list's last reply repeats. A dict is sent as JSON, and a function is given the prompt.
    """

    def __init__(self, handler=None):
        self.version = "0.24.0"  # from 0.30 on it has today's habits
        self.script = {"spec": reading(), "interface": {"interface": []}, "review": "APPROVED"}
        self.models = {"qwen3:8b": {"capabilities": ["completion", "thinking", "tools"]}, "qwen2.5-coder:7b": {}}
        self.pullable = set()
        self.blobs = {}  # by digest
        self.created = []  # the bodies sent to /api/create
        self.requests = []  # the bodies sent to /api/chat
        self.probes = []  # those that ask whether a model continues an answer
        self.authorizations = set()  # that header of each POST
        self.ignores_stop = False  # as Ollama's MLX engine does
        self.refusal = lambda request: None  # a Say for a request that it will not take
        self.asked = Counter()
        self._lock = threading.Lock()
        self.hanging = threading.Event()
        self.closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), handler or Handler)
        self._server.ollama = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def project(self, files):
        """Plans these files, and answers each with its content, or with each of a list of contents in turn."""
        self.script["plan"] = manifest(*files)
        for path, versions in files.items():
            versions = versions if isinstance(versions, list) else [versions]
            self.script[path] = [fenced(version) if isinstance(version, str) else version for version in versions]

    def subject_of(self, request):
        text = prompt_of(request)
        if files := re.findall(r"(?:the complete (?:new version of the )?|nothing else of the )file (.+)", text):
            return files[-1]
        system = request["messages"][0].get("content") or ""
        if aiders := next((subject for words, subject in AIDERS.items() if words in system), None):
            return aiders
        return next((subject for words, subject in SUBJECTS.items() if words in text), "plan")

    def prompts(self, subject):
        return [prompt_of(request) for request in self.requests if subject in self._subjects_of(request)]

    def _subjects_of(self, request):
        subject = self.subject_of(request)
        files = re.findall(r"^Files to write: (.+)", prompt_of(request), re.M) if subject == "editor" else []
        return [subject, *(files[-1].split(", ") if files else [])]

    def reply_to(self, request):
        with self._lock:
            is_probe = prompt_of(request) == probe.QUESTION
            if refused := self.refusal(request):
                (self.probes if is_probe else self.requests).append(request)
                return refused
            return self._probed(request) if is_probe else self._scripted(request)

    def _probed(self, request):
        self.probes.append(request)
        shown = self.models.get(request["model"], {})
        if "False" not in str(shown.get("thinking", False)):
            return Say(thinking="The user", done_reason="length")
        return Say(", gamma" if "$last" in shown.get("template", "") or "renderer" in shown else "Alpha, beta")

    def _scripted(self, request):
        self.requests.append(request)
        subject, *files = self._subjects_of(request)
        if subject == "architect" and subject not in self.script:
            return Say(request["messages"][-1]["content"])
        if subject == "editor" and subject not in self.script:
            return Say("\n".join(f"{path}\n{self._next(path, prompt_of(request)).text}" for path in files))
        return self._next(subject, prompt_of(request))

    def _next(self, subject, prompt=""):
        replies = self.script.get(subject, f"I know nothing of {subject}.")
        replies = replies if isinstance(replies, list) else [replies]
        reply = replies[min(self.asked[subject], len(replies) - 1)]
        self.asked[subject] += 1
        reply = reply(prompt) if callable(reply) else reply
        reply = json.dumps(reply) if isinstance(reply, dict) else reply
        return reply if isinstance(reply, Say) else Say(reply)


def prompt_of(request):
    return "\n".join(message.get("content") or "" for message in request["messages"] if message["role"] == "user")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        models = [{"name": name, "model": name, "digest": f"digest-of-{name}"} for name in self.server.ollama.models]
        answers = {"/api/version": {"version": self.server.ollama.version}, "/api/tags": {"models": models}}
        self._json(*((200, answers[self.path]) if self.path in answers else (404, {"error": "page not found"})))

    def do_POST(self):
        ollama = self.server.ollama
        ollama.authorizations.add(self.headers["Authorization"])
        body = self._body()
        if self.path.startswith("/api/blobs/"):
            ollama.blobs[self.path.rpartition("/")[2]] = body
            return self._json(201, {})
        request = json.loads(body)
        name = request.get("model") or request.get("name")
        if ollama.closing.is_set():
            self.close_connection = True
        elif self.path == "/api/pull":
            self._pull(name)
        elif self.path == "/api/create":
            self._create(request)
        elif name not in ollama.models:
            self._json(404, {"error": f"model '{name}' not found"})
        elif self.path == "/api/show":
            info = {"general.architecture": "qwen", "qwen.context_length": 32768}
            self._json(200, {"capabilities": ["completion", "tools"], "model_info": info} | ollama.models[name])
        else:
            self._chat(request, ollama.reply_to(request))
        return None

    def _body(self):
        if self.headers["Content-Length"]:
            return self.rfile.read(int(self.headers["Content-Length"]))
        body = b""
        while chunk := self.rfile.read(int(self.rfile.readline(), 16) + 2)[:-2]:
            body += chunk
        return body

    def _create(self, request):
        if "quantize" in request or not all(file.endswith(".gguf") for file in request.get("files", [])):
            return self._json(400, {"error": "only GGUF files, as they are"})  # as Ollama 0.40 without MLX
        self.server.ollama.created.append(request)
        self.server.ollama.models[request["model"]] = {"template": request["template"]}
        return self._stream([{"status": "success"}])

    def _pull(self, name):
        if name not in self.server.ollama.pullable:
            return self._stream([{"error": "pull model manifest: file does not exist"}])
        self.server.ollama.models[name] = {}
        layers = [{"status": "pulling", "digest": "a", "total": 2 * 10**9, "completed": n * 10**9} for n in range(3)]
        return self._stream([*layers, {"status": "success"}])

    def _chat(self, request, reply):
        if reply.before:
            reply.before()
        if reply.status != 200:
            return self._json(reply.status, {"error": reply.text})

        def line(done=False, **message):
            return {"model": request["model"], "message": {"role": "assistant", "content": ""} | message, "done": done}

        text = reply.text
        for stop in request.get("options", {}).get("stop") or []:
            text = text if self.server.ollama.ignores_stop else text.partition(stop)[0]
        counts = {"prompt_eval_count": 100, "prompt_eval_cached_count": 60, "eval_count": 20, "eval_duration": 10**6}
        last = {"done_reason": reply.done_reason} | (counts if reply.counts else {"eval_duration": None})
        if not request.get("stream", True):
            return self._json(200, line(True, content=text, thinking=reply.thinking) | last)
        lines = [line(thinking=word) for word in re.findall(r"\S+\s*", reply.thinking)]
        lines += [line(content=piece) for piece in re.findall(r"</?think>|[^<]{1,24}|<", text)]
        if reply.error:
            lines.append({"error": reply.error})
        elif reply.done_reason is None and self.server.ollama.version >= "0.30":
            lines.append({"error": "prediction aborted, token repeat limit reached"})
        elif reply.done_reason and not (reply.hang or reply.drop or reply.trickle):
            lines.append(line(True) | last)
        return self._stream(lines, reply)

    def _stream(self, lines, reply=None):
        self.send_response(200)
        self.send_header("Content-Type", "application/x-ndjson")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for line in lines:
            self._send(line if isinstance(line, bytes) else json.dumps(line, ensure_ascii=False).encode() + b"\n")
        while reply and reply.trickle and not self.server.ollama.closing.is_set():
            self._send(b" ")
            time.sleep(0.05)
        if reply and reply.hang:
            self.server.ollama.hanging.set()
            self.server.ollama.closing.wait(120)
        if reply and (reply.hang or reply.drop):
            self.close_connection = True
        else:
            self.wfile.write(b"0\r\n\r\n")

    def _send(self, data):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

    def _json(self, status, value):
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
