"""The model server, its models, and the memory that they need."""

from collections.abc import Iterator
from urllib.parse import urlsplit

import psutil

from codeteam.cli.doctor.findings import Examination, Finding
from codeteam.cli.terminal import notify
from codeteam.errors import SetupError
from codeteam.models import Server, find_server, warnings_about
from codeteam.models.address import DEFAULT_ADDRESS, given_address, is_local
from codeteam.models.downloads import obtain
from codeteam.models.managed import CACHE_MIB, CACHE_VARIABLE
from codeteam.models.ollama import OLDEST_VERSION, Ollama
from codeteam.models.openai_compatible import OpenAICompatible
from codeteam.settings import PROFILES, ROLES

# Advice, since no server tells whether it is set.
_CACHE_ADVICE = (
    f"Its prompt cache can take 8 GB beside the model. To cap it, give the server {CACHE_VARIABLE}={CACHE_MIB} "
    f"(on a Mac, `launchctl setenv {CACHE_VARIABLE} {CACHE_MIB}`) and restart it."
)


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
    is_largest = PROFILES[best].memory_gb == PROFILES[profile].memory_gb
    return Finding("memory", "passed", detail, "" if is_largest else f"For larger models, {advice}")


class Models(Examination):
    def findings(self) -> Iterator[Finding]:
        settings, address = self._settings, DEFAULT_ADDRESS
        subject = "model server" if settings.api_base else "Ollama"
        try:
            with find_server(settings, self._toolbox, notify) as server:
                address = server.base_url
                yield self._server(server, subject)
                for name in dict.fromkeys(map(settings.model_for, ROLES)):
                    yield self._model(server, name)
                for warning in warnings_about(server, settings):
                    yield Finding(subject, "warning", warning)
        except SetupError as error:
            yield self._lack(subject, "failed", error)
        if settings.api_base:
            yield Finding("memory", "passed", "not judged, as the server has its own models")
        elif is_local(address):
            yield judge_memory(settings.profile, psutil.virtual_memory().total / 2**30)
        else:
            yield Finding("memory", "passed", f"not judged, as the models run on {urlsplit(address).hostname}")

    def _server(self, server: Server, subject: str) -> Finding:
        if not isinstance(server, Ollama):
            calls = f"{server.slots} calls at once" if server.slots > 1 else "one call at a time, unless --parallel"
            return Finding(subject, "passed", f"{server.name} at {server.base_url}, {calls}")
        if server.is_too_old:
            detail = f"{server.version} is older than {'.'.join(map(str, OLDEST_VERSION))}"
            return Finding(subject, "failed", detail, "Run `brew upgrade ollama`, or see ollama.com/download.")
        is_ours = server.base_url != DEFAULT_ADDRESS and not (
            self._settings.api_base or given_address(self._settings.ollama_base)
        )
        place = "not running, so each run starts its own" if is_ours else f"at {server.base_url}"
        has_cache = not (is_ours or server.is_older_than((0, 30)))
        return Finding(subject, "passed", f"{server.version}, {place}", _CACHE_ADVICE if has_cache else "")

    def _model(self, server: Ollama | OpenAICompatible, name: str) -> Finding:
        roles = ", ".join(role for role in ROLES if self._settings.model_for(role) == name)
        try:
            model = server.model(name)
            if not model and isinstance(server, Ollama) and self._settings.yes:
                model = obtain(server, name, self._toolbox.consent, notify)
        except SetupError as error:
            return Finding(name, "failed", str(error))
        if not model:
            return Finding(name, "failed", f"not installed ({roles})", f"Run `{self._installing}` to download it.")
        server.models[name] = model
        return Finding(model.name, "passed", roles)
