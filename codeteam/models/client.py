"""Ollama's housekeeping endpoints: what it has, and getting what it lacks."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import httpx

from codeteam.errors import SetupError


@dataclass(frozen=True)
class Model:
    name: str
    digest: str = ""
    max_context: int | None = None
    thinks: bool = False
    remote: bool = False
    # Whether its template seems to leave a final assistant message open, for the model to continue.
    continues: bool = False
    parameters: int | None = None
    calls_tools: bool = False

    @property
    def is_small(self) -> bool:
        """Under 4B: it needs its answer started for it, and mends little of what it is shown."""
        return self.parameters is not None and self.parameters < 4e9


@cache
def direct_http(base_url: str) -> httpx.Client:
    # A transport of our own keeps proxies out: they would be handed every prompt, even for localhost.
    transport = httpx.HTTPTransport(limits=httpx.Limits(max_keepalive_connections=0))
    return httpx.Client(base_url=base_url, transport=transport, timeout=httpx.Timeout(30, connect=3))


class Client:
    def __init__(self, base_url: str) -> None:
        self.base_url = base_url
        self._http = direct_http(base_url)

    def version(self) -> str | None:
        """None where no Ollama answers."""
        try:
            return str(self._http.get("/api/version", timeout=5).json()["version"])
        except (httpx.HTTPError, ValueError, KeyError, TypeError):
            return None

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
        return Model(
            name=name,
            digest=entry.get("digest", ""),
            max_context=info.get(f"{info.get('general.architecture')}.context_length"),
            thinks="thinking" in capabilities,
            remote=name.endswith((":cloud", "-cloud")) or bool(shown.get("remote_host") or entry.get("remote_host")),
            continues="$last" in shown.get("template", ""),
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
