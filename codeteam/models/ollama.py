"""Ollama's own protocol: what it has, and what a chat with it needs."""

import re
from collections.abc import Callable
from typing import Any

import httpx

from codeteam.errors import SetupError
from codeteam.models.chat import CallFailed, Chat, Chunk, Model
from codeteam.models.clients import through_ollama
from codeteam.models.http import direct_http
from codeteam.models.server import Server
from codeteam.models.wire import Event, Wire

# Without these, Ollama drops the start of a prompt that does not fit, and tells nobody. Its own client lacks them.
_NO_TRUNCATION = {"truncate": False, "shift": False}
OLDEST_VERSION = (0, 12, 6)  # the first that knows them


class Ollama(Server):
    setting = "ollama_base"

    def __init__(self, base_url: str) -> None:
        super().__init__(base_url, "Ollama", through_ollama)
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
        return self.is_older_than(OLDEST_VERSION)

    def is_older_than(self, version: tuple[int, ...]) -> bool:
        numbers = tuple(map(int, re.findall(r"\d+", self.version)))
        return any(numbers) and numbers < version  # a build from source calls itself 0.0.0

    def identity(self, model: Model) -> list[object]:
        return [self.version, model.digest or model.name]

    def explain(self, failure: CallFailed, model: str) -> str:
        if failure.status is None:
            return f"Ollama at {self.base_url} stopped answering ({failure}). Start it again with `ollama serve`."
        if failure.status == 404:
            return f"Ollama no longer has the model {model}. Run `ollama pull {model}`."
        return f"Ollama could not run {model}: {failure}. If memory is short, try `--profile small`."

    def model(self, name: str) -> Model | None:
        """Not through Ollama's client, which drops the levels of thinking and the remote host."""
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
        )

    def _wire(self, chat: Chat, is_over: Callable[[], bool]) -> Wire:
        # gpt-oss takes a level, and ignores true and false.
        think = chat.think or ("low" if chat.model.name in self._takes_levels else False)
        return Wire(self.base_url, is_over, _read_counts, {"think": think} | _NO_TRUNCATION)

    @staticmethod
    def _checked(response: httpx.Response) -> httpx.Response:
        if response.is_error:
            raise httpx.HTTPError(response.read().decode(errors="replace").strip()[:300])
        return response


def _read_counts(event: Event) -> Chunk:
    return Chunk(
        done_reason=event.get("done_reason") or "",
        prompt_tokens=event.get("prompt_eval_count") or 0,
        output_tokens=event.get("eval_count") or 0,
        write_seconds=(event.get("eval_duration") or 0) / 1e9,
        cached_tokens=event.get("prompt_eval_cached_count") or 0,
    )
