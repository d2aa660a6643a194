"""`codeteam doctor`: whether this machine is ready, and the command that mends each thing that is not."""

from dataclasses import asdict
from itertools import chain
from typing import Annotated

import typer

from codeteam.cli import options
from codeteam.cli.doctor.findings import Finding
from codeteam.cli.doctor.machine import Machine
from codeteam.cli.doctor.models import Models
from codeteam.cli.endings import ending_of
from codeteam.cli.shell import our_command
from codeteam.cli.terminal import STYLES, plain, print_json, say, stdout
from codeteam.report import EXIT_CODES, Status
from codeteam.settings import load_settings


def doctor(
    profile: options.Profile = None,
    model: options.Model = None,
    ollama_base: options.OllamaBase = None,
    api_base: options.ApiBase = None,
    yes: Annotated[
        bool | None, typer.Option("--yes", "-y", help="Install the tools and models that are missing.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Examine the server, the models, memory, toolchains and Aider, and prove the sandbox on this machine."""
    flags = {"profile": profile, "model": model, "ollama_base": ollama_base, "api_base": api_base}
    given = [word for name, value in flags.items() if value for word in (f"--{name.replace('_', '-')}", value)]
    installing = our_command("codeteam", "doctor", *given, "--yes")
    findings = []
    try:
        settings = load_settings(flags | {"yes": yes})
        for finding in chain(Models(settings, installing).findings(), Machine(settings, installing).findings()):
            findings.append(finding)
            if not as_json:
                _show(finding)
        status: Status = "failed" if any(it.outcome == "failed" for it in findings) else "verified"
    except BaseException as error:
        status, report = ending_of(error)
        say(f"Error: {report.problems[0].message}" if report.problems else "Stopped.", STYLES[status])
    if as_json:
        print_json({"status": status, "findings": [asdict(finding) for finding in findings]})
    elif status in ("verified", "failed"):
        verdict = "Ready." if status == "verified" else "Not ready: mend what failed above."
        stdout.print(plain(f"\n{verdict}", f"bold {STYLES[status]}"))
    raise typer.Exit(EXIT_CODES[status])


def _show(finding: Finding) -> None:
    text = f"{finding.subject}: {finding.detail}" + (f"\n{'':10}{finding.remedy}" if finding.remedy else "")
    stdout.print(plain(f"  {finding.outcome:8}", STYLES[finding.outcome]) + plain(text))
