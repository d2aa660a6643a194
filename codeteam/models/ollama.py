"""Ollama's own protocol: its chat, what it has, and getting what it lacks."""

import hashlib
import json
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import httpx

from codeteam.errors import SetupError
from codeteam.models.http import direct_http, stream_lines
from codeteam.models.server import CallFailed, Chat, Chunk, Model, Server

# Without these, Ollama drops the start of a prompt that does not fit, and tells nobody. Its own client lacks them.
_NO_TRUNCATION = {"truncate": False, "shift": False}
OLDEST_VERSION = (0, 12, 6)  # the first that knows them


class Ollama(Server):
    setting = "ollama_base"

    def __init__(self, base_url: str) -> None:
        super().__init__(base_url, "Ollama")
        self._http = direct_http(base_url)
        self._takes_levels: set[str] = set()

    def answers(self) -> bool:
        """If so, its version is known from here on."""
        try:
            self.version = str(self._http.get("/api/version", timeout=5).json()["version"])
        except (httpx.HTTPError, ValueError, KeyError, TypeError):
            return False
        return True

    @property
    def is_too_old(self) -> bool:
        numbers = tuple(map(int, re.findall(r"\d+", self.version)))
        return any(numbers) and numbers < OLDEST_VERSION  # a build from source calls itself 0.0.0

    def stream(self, chat: Chat, is_over: Callable[[], bool]) -> Generator[Chunk, None, None]:
        # gpt-oss takes a level, and ignores true and false.
        think = chat.think or ("low" if chat.model.name in self._takes_levels else False)
        body: dict[str, Any] = {
            "model": chat.model.name,
            "messages": chat.messages,
            "options": chat.options,
            "think": think,
            "stream": True,
        }
        body |= {name: value for name, value in {"format": chat.schema, "tools": chat.tools}.items() if value}
        try:
            with closing(stream_lines(self._http, "/api/chat", body | _NO_TRUNCATION, is_over)) as lines:
                yield from map(_read_chunk, lines)
        except (ValueError, LookupError, TypeError, AttributeError):
            raise CallFailed("its answer is not a chat's", 500) from None

    def explain(self, failure: CallFailed, model: str) -> str:
        if failure.status is None:
            return f"Ollama at {self.base_url} stopped answering ({failure}). Start it again with `ollama serve`."
        if failure.status == 404:
            return f"Ollama no longer has the model {model}. Run `ollama pull {model}`."
        return f"Ollama could not run {model}: {failure}. If memory is short, try `--profile small`."

    def model(self, name: str) -> Model | None:
        try:
            response = self._http.post("/api/show", json={"model": name})
            if response.status_code == 404:
                return None
            shown = self._checked(response).json()
            installed = self._http.get("/api/tags").json().get("models") or []
        except (httpx.HTTPError, ValueError) as error:
            raise SetupError(f"Ollama at {self.base_url} could not describe the model {name!r}: {error}.") from None
        capabilities = shown.get("capabilities") or ["completion"]
        if "completion" not in capabilities:
            raise SetupError(f"The model {name} cannot chat. Choose another with --model.")
        names = (name.lower(), f"{name.lower()}:latest")
        entry = next((entry for entry in installed if entry.get("name", "").lower() in names), dict[str, Any]())
        info = shown.get("model_info") or {}
        levels = (shown.get("thinking") or {}).get("values") or []  # told since 0.40
        if ("low" in levels and False not in levels) or info.get("general.architecture") == "gptoss":
            self._takes_levels.add(name)
        return Model(
            name=name,
            digest=entry.get("digest", ""),
            max_context=info.get(f"{info.get('general.architecture')}.context_length"),
            thinks="thinking" in capabilities,
            always_thinks=name in self._takes_levels,
            remote=name.endswith((":cloud", "-cloud")) or bool(shown.get("remote_host") or entry.get("remote_host")),
            parameters=info.get("general.parameter_count"),
            calls_tools="tools" in capabilities,
        )

    def progress(self, path: str, body: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """The status lines of a pull or an import. Raises `httpx.HTTPError` unless it ends in success."""
        status = None
        with self._http.stream("POST", path, json=body, timeout=httpx.Timeout(1800, connect=3)) as response:
            for line in filter(None, self._checked(response).iter_lines()):
                update = json.loads(line)
                if "error" in update:
                    raise httpx.HTTPError(update["error"])
                status = update.get("status")
                yield update
        if status != "success":
            raise httpx.HTTPError("it stopped before the end")

    def upload(self, file: Path) -> str:
        """The digest by which Ollama then knows the file."""
        with file.open("rb") as content:
            digest = f"sha256:{hashlib.file_digest(content, 'sha256').hexdigest()}"
            content.seek(0)
            self._checked(self._http.post(f"/api/blobs/{digest}", content=content, timeout=1800))
        return digest

    @staticmethod
    def _checked(response: httpx.Response) -> httpx.Response:
        if response.is_error:
            raise httpx.HTTPError(response.read().decode(errors="replace").strip()[:300])
        return response


def _read_chunk(line: bytes) -> Chunk:
    """A tool call becomes JSON text, as some models write it anyway."""
    fields = json.loads(line)
    if "error" in fields:
        raise CallFailed(str(fields["error"]), 500)
    message = fields.get("message") or {}
    calls = [call["function"] for call in message.get("tool_calls") or []]
    written = [json.dumps({"name": call["name"], "arguments": call.get("arguments") or {}}) + "\n" for call in calls]
    return Chunk(
        (message.get("content") or "") + "".join(written),
        message.get("thinking") or "",
        fields.get("done_reason") or "",
        fields.get("prompt_eval_count") or 0,
        fields.get("eval_count") or 0,
        (fields.get("eval_duration") or 0) / 1e9,
    )
