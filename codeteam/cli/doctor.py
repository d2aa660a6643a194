"""`codeteam doctor`: whether this machine is ready, and the command that mends each thing that is not."""

import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from typing import Annotated, Literal
from urllib.parse import urlsplit

import psutil
import typer

from codeteam.backends.aider.program import INSTALL_COMMAND
from codeteam.check.browser import Browser
from codeteam.cli import options
from codeteam.cli.terminal import STYLES, notify, plain, print_json, stdout
from codeteam.errors import SetupError
from codeteam.models.address import DEFAULT_ADDRESS, given_address
from codeteam.models.client import Client
from codeteam.models.downloads import obtain
from codeteam.models.managed import managed_server
from codeteam.report import EXIT_CODES
from codeteam.sandbox import Sandbox, SandboxUnavailable, prove
from codeteam.settings import PROFILES, ROLES, Settings, load_settings
from codeteam.tools import Toolbox, ToolMissing

_OLDEST_OLLAMA = (0, 9)  # the first that keeps a model's thinking apart from its answer
_TOOLCHAINS = {
    "node": ("--version", "JavaScript, TypeScript and SAM projects"),
    "go": ("version", "Go projects"),
    "make": ("--version", "Makefiles"),
}


@dataclass(frozen=True)
class Finding:
    subject: str
    outcome: Literal["passed", "warning", "failed"]  # a warning is about something that only some runs need
    detail: str
    remedy: str = ""


def doctor(
    profile: options.Profile = None,
    model: options.Model = None,
    ollama_base: options.OllamaBase = None,
    yes: Annotated[
        bool | None, typer.Option("--yes", "-y", help="Install the tools and models that are missing.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Examine Ollama, the models, memory, toolchains and Aider, and prove the sandbox on this machine."""
    flags = {"profile": profile, "model": model, "ollama_base": ollama_base}
    settings = load_settings(flags | {"yes": yes})
    given = [word for name, value in flags.items() if value for word in (f"--{name.replace('_', '-')}", value)]
    examination = _Examination(settings, shlex.join(["codeteam", "doctor", *given, "--yes"]))
    findings = []
    for finding in examination.findings():
        findings.append(finding)
        if not as_json:
            _show(finding)
    status: Literal["failed", "verified"] = "failed" if any(it.outcome == "failed" for it in findings) else "verified"
    if as_json:
        print_json({"status": status, "findings": [asdict(finding) for finding in findings]})
    else:
        verdict = "Ready." if status == "verified" else "Not ready: mend what failed above."
        stdout.print(plain(f"\n{verdict}", f"bold {STYLES[status]}"))
    raise typer.Exit(EXIT_CODES[status])


def _show(finding: Finding) -> None:
    text = f"{finding.subject}: {finding.detail}" + (f"\n{'':10}{finding.remedy}" if finding.remedy else "")
    stdout.print(plain(f"  {finding.outcome:8}", STYLES[finding.outcome]) + plain(text))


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


class _Examination:
    def __init__(self, settings: Settings, installing: str) -> None:
        """`installing` is this very command with --yes, which is the only consent that it takes."""
        self._settings = settings
        self._installing = installing
        self._toolbox = Toolbox(lambda question: settings.yes, notify)
        self._address = given_address(settings.ollama_base)

    def findings(self) -> Iterator[Finding]:
        yield from self._ollama()
        host = urlsplit(self._address or DEFAULT_ADDRESS).hostname
        if host in ("localhost", "127.0.0.1", "::1"):
            yield judge_memory(self._settings.profile, psutil.virtual_memory().total / 2**30)
        else:
            yield Finding("memory", "passed", f"not judged, as the models run on {host}")
        yield Finding("python", "passed", sys.version.split()[0])
        yield from map(self._toolchain, _TOOLCHAINS)
        yield self._browser()
        yield self._aider()
        yield from self._sandbox()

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

    def _toolchain(self, program: str) -> Finding:
        option, purpose = _TOOLCHAINS[program]
        try:
            path = self._toolbox.require(program)
            said = subprocess.run([path, option], capture_output=True, text=True, cwd="/", timeout=30, check=True)
        except ToolMissing as error:
            return self._lack(program, "warning", error, f", and is needed only for {purpose}")
        except (OSError, subprocess.SubprocessError):
            return Finding(program, "warning", f"`{path} {option}` fails", "Install it again, or take it off PATH.")
        return Finding(program, "passed", said.stdout.partition("\n")[0])

    def _browser(self) -> Finding:
        try:
            return Finding("browser", "passed", str(Browser(self._toolbox).program))
        except ToolMissing as error:
            return self._lack("browser", "warning", error, ", and is needed only for web pages")

    def _aider(self) -> Finding:
        if program := self._toolbox.find("aider"):
            return Finding("aider", "passed", str(program))
        detail = "not installed, and is needed only for the Aider script, which offers to install it"
        return Finding("aider", "warning", detail, f"Run `{INSTALL_COMMAND}`.")

    def _sandbox(self) -> Iterator[Finding]:
        try:
            if sys.platform != "darwin":
                self._toolbox.require("bwrap")
            sandbox = Sandbox.open(self._toolbox)
            claims = prove(sandbox)
        except (SandboxUnavailable, ToolMissing) as error:
            yield self._lack("sandbox", "failed", error)
            return
        remedy = "Run generated code only on a machine that you can spare, such as a virtual one."
        for claim, held in claims:
            subject = f"sandbox ({sandbox.backend})"
            yield Finding(subject, "passed", claim) if held else Finding(subject, "failed", f"not so: {claim}", remedy)

    def _lack(self, subject: str, outcome: Literal["warning", "failed"], error: SetupError, note: str = "") -> Finding:
        """Any error but a refusal to install carries its own remedy."""
        if isinstance(error, ToolMissing) and not self._settings.yes:
            return Finding(subject, outcome, f"not installed{note}", f"Run `{self._installing}` for a private copy.")
        return Finding(subject, outcome, str(error))
