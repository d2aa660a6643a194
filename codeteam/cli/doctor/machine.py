"""The toolchains, the browser, Aider and the sandbox."""

import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from codeteam.backends.aider.program import INSTALL_COMMAND, absence, find_aider
from codeteam.check.browser import Browser
from codeteam.cli.doctor.findings import Examination, Finding
from codeteam.cli.doctor.samples import SAMPLES
from codeteam.sandbox import Sandbox, SandboxUnavailable, apparmor, prove
from codeteam.sandbox.taken_ports import AIRPLAY, AIRPLAY_PORT, AIRPLAY_REMEDY, holder
from codeteam.tools import ToolMissing

_TOOLCHAINS = {
    "node": ("--version", "JavaScript, TypeScript and SAM projects"),
    "go": ("version", "Go projects"),
    "make": ("--version", "Makefiles"),
}


class Machine(Examination):
    def findings(self) -> Iterator[Finding]:
        yield Finding("python", "passed", sys.version.split()[0])
        yield from map(self._toolchain, _TOOLCHAINS)
        yield (browser := self._browser())
        yield self._aider()
        if sys.platform == "darwin" and holder(AIRPLAY_PORT) == AIRPLAY:
            detail = f"{AIRPLAY} holds it, so a project that insists on it may not be checked"
            yield Finding(f"port {AIRPLAY_PORT}", "warning", detail, AIRPLAY_REMEDY)
        yield from self._sandbox(has_browser=browser.outcome == "passed")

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
        if program := find_aider():
            return Finding("aider", "passed", str(program))
        detail = f"{absence()}. It is needed only for the Aider script, which offers to install it"
        return Finding("aider", "warning", detail, f"Run `{INSTALL_COMMAND}`.")

    def _sandbox(self, has_browser: bool) -> Iterator[Finding]:
        try:
            if sys.platform != "darwin" and not apparmor.is_restricting():  # where a private copy is no remedy
                self._toolbox.require("bwrap")
            sandbox = Sandbox.open(self._toolbox)
            claims = prove(sandbox)
        except (SandboxUnavailable, ToolMissing) as error:
            yield self._lack("sandbox", "failed", error)
            return
        remedy = "Run generated code only on a machine that you can spare, such as a virtual one."
        subject = f"sandbox ({sandbox.backend})"
        for claim, held in claims:
            yield Finding(subject, "passed", claim) if held else Finding(subject, "failed", f"not so: {claim}", remedy)
        yield from self._samples(subject, has_browser)

    def _samples(self, subject: str, has_browser: bool) -> Iterator[Finding]:
        known = {"python": True, "browser": has_browser}
        present = [program for program in SAMPLES if known.get(program, self._toolbox.find(program))]
        with ThreadPoolExecutor(4) as pool:
            troubles = pool.map(lambda program: SAMPLES[program].trouble(), present)
            for program, trouble in zip(present, troubles, strict=True):
                if trouble:
                    remedy = f"Projects that need {program} cannot be checked. If it works outside, see `--no-sandbox`."
                    yield Finding(subject, "warning", f"{program} does not work in it: {trouble}", remedy)
                else:
                    yield Finding(subject, "passed", f"{program} works in it")
