"""The model server, its models, and the memory that they need."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from urllib.parse import urlsplit

import psutil

from codeteam.cli.doctor.findings import Examination, Finding
from codeteam.cli.terminal import notify
from codeteam.errors import SetupError
from codeteam.models.address import DEFAULT_ADDRESS, given_address
from codeteam.models.client import Client
from codeteam.models.downloads import obtain
from codeteam.models.managed import managed_server
from codeteam.settings import PROFILES, ROLES

_OLDEST_OLLAMA = (0, 9)  # the first that keeps a model's thinking apart from its answer


def judge_memory(profile: str, gigabytes: float) -> Finding:
    # Firmware and graphics keep some for themselves, so a 16 GB machine may report 15.
    fitting = [name for name, it in PROFILES.items() if it.memory_gb * 0.9 <= gigabytes]
    best = max(fitting, key=lambda name: PROFILES[name].memory_gb, default=None)
    detail = f"{gigabytes:.0f} GB, and the profile {profile} is meant for {PROFILES[profile].memory_gb} GB"
    if best is None:
        return Finding("memory", "failed", detail, "Use the Ollama of a larger machine, with --ollama-base URL.")
    advice = f'pass --profile {best}, or put profile = "{best}" in codeteam.toml.'
    if profile not in fitting:
        return Finding("memory", "failed", detail, f"For one that fits, {advice}")
    return Finding("memory", "passed", detail, "" if best == profile else f"For larger models, {advice}")


class Models(Examination):
    @property
    def _address(self) -> str | None:
        return given_address(self._settings.ollama_base)

    def findings(self) -> Iterator[Finding]:
        yield from self._ollama()
        host = urlsplit(self._address or DEFAULT_ADDRESS).hostname
        if host in ("localhost", "127.0.0.1", "::1"):
            yield judge_memory(self._settings.profile, psutil.virtual_memory().total / 2**30)
        else:
            yield Finding("memory", "passed", f"not judged, as the models run on {host}")

    def _ollama(self) -> Iterator[Finding]:
        with ExitStack() as stack:
            client = Client(self._address or DEFAULT_ADDRESS)
            version, place = client.version(), f"at {client.base_url}"
            if version is None and self._address:
                remedy = "Run `ollama serve` there, or correct --ollama-base or OLLAMA_HOST."
                yield Finding("Ollama", "failed", f"nothing answers {place}", remedy)
                return
            if version is None:
                try:
                    client = stack.enter_context(managed_server(self._toolbox.require("ollama")))
                except SetupError as error:
                    yield self._lack("Ollama", "failed", error)
                    return
                version, place = client.version(), "not running, so each run starts its own"
            numbers = tuple(map(int, re.findall(r"\d+", version or "")))
            if any(numbers) and numbers < _OLDEST_OLLAMA:  # a build from source calls itself 0.0.0
                detail = f"{version} is older than {'.'.join(map(str, _OLDEST_OLLAMA))}"
                yield Finding("Ollama", "failed", detail, "Run `brew upgrade ollama`, or see ollama.com/download.")
            else:
                yield Finding("Ollama", "passed", f"{version}, {place}")
            for name in dict.fromkeys(map(self._settings.model_for, ROLES)):
                yield self._model(client, name)

    def _model(self, client: Client, name: str) -> Finding:
        roles = ", ".join(role for role in ROLES if self._settings.model_for(role) == name)
        try:
            model = client.model(name)
            if not model and not self._settings.yes:
                return Finding(name, "failed", f"not installed ({roles})", f"Run `{self._installing}` to download it.")
            model = model or obtain(client, name, self._toolbox.consent, notify)
        except SetupError as error:
            return Finding(name, "failed", str(error))
        if model.remote:
            remedy = "Choose a local model with --model."
            return Finding(name, "warning", "runs in Ollama's cloud, so your code leaves this machine", remedy)
        return Finding(name, "passed", roles)
