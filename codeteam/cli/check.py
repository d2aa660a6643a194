"""`codeteam check`: the checker alone, on any project. With a model, the tester and the reviewer join in."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from codeteam.check import Checker
from codeteam.check.evidence import held_strictly
from codeteam.cli import options
from codeteam.cli.endings import ending_of
from codeteam.cli.inputs import try_lock
from codeteam.cli.inspection import inspect
from codeteam.cli.terminal import (
    STYLES,
    consent,
    notify,
    print_json,
    say,
    set_activity,
    stdout,
)
from codeteam.cli.verdict import show_report
from codeteam.errors import SetupError
from codeteam.models import connect
from codeteam.report import EXIT_CODES, Mend, Report, Status
from codeteam.settings import Settings, load_settings
from codeteam.spec import Spec, read_description
from codeteam.spec.acceptance import FILE, read_acceptance
from codeteam.store.workspace import Workspace
from codeteam.team.changes.folder import refuse_too_large
from codeteam.tools import Toolbox

_MEANINGS = {
    "verified": "every check that applies ran and passed",
    "failed": "problems remain",
    "unverified": "not everything could be run or checked",
}


def check(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="The project.")],
    file: options.DescriptionFile = None,
    fix: Annotated[bool, typer.Option("--fix", help="Mend, in DIR, what needs no model.")] = False,
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="NAME", help="A model that writes a scenario for each sentence."),
    ] = None,
    profile: options.Profile = None,
    ollama_base: options.OllamaBase = None,
    api_base: options.ApiBase = None,
    strict: options.Strict = None,
    as_json: options.Json = False,
    yes: options.Yes = None,
    no_sandbox: options.NoSandbox = None,
) -> None:
    """Build, test and start a copy of a project, and hold it to its description and its acceptance.toml."""
    began = time.monotonic()
    mends: list[Mend] = []
    spec = Spec()
    try:
        settings = load_settings(
            {
                "model": model,
                "profile": profile,
                "ollama_base": ollama_base,
                "api_base": api_base,
                "strict": strict,
                "yes": yes,
                "no_sandbox": no_sandbox,
            }
        )
        workspace = _open(folder)
        spec = spec if file is None else Spec.parse(read_description(file))
        has_model = bool(file and (model or profile or api_base))
        report = _examine(workspace, spec, settings, has_model, mends if fix else None)
        report = held_strictly(report) if settings.strict else report
        status: Status = report.status
    except BaseException as error:
        status, report = ending_of(error)
        say(f"Error: {report.problems[0].message}" if report.problems else "Stopped.", STYLES[status])
    seconds = time.monotonic() - began
    if as_json:
        print_json(
            {
                "status": status,
                "checks": [check.model_dump() for check in report.checks],
                "problems": [problem.public() for problem in report.problems],
                "evidence": [it.model_dump() for it in report.evidence],
                "mends": [mend.model_dump() for mend in mends],
                "commands": report.commands,
                "seconds": round(seconds, 2),
            }
        )
    elif status in _MEANINGS:
        show_report(report, spec, f"{_MEANINGS[status]} ({seconds:.0f} s)", stdout)
    raise typer.Exit(EXIT_CODES[status])


def _open(folder: str) -> Workspace:
    root = Path(folder).expanduser()
    if not folder or not root.is_dir():
        raise SetupError(f"There is no folder {folder!r}. Give the folder that holds the project.")
    refuse_too_large(root)
    return Workspace(root, foreign=True)


def _examine(workspace: Workspace, spec: Spec, settings: Settings, has_model: bool, mends: list[Mend] | None) -> Report:
    """Mends only where there is a list of `mends` to add to, which the caller still has if the check is cut short."""
    if (acceptance := workspace.read(FILE) if workspace.exists(FILE) else "") is None:
        raise SetupError(f"{FILE} cannot be read: it is too large, or is not UTF-8 text.")
    spec, toolbox = spec.accepting(read_acceptance(acceptance)), Toolbox(consent(settings.yes), notify)
    with ExitStack() as stack:
        if mends is not None and not try_lock(workspace.root, stack):
            raise SetupError(f"A run is working on {workspace.root}. Wait for it, or leave out --fix.")
        stack.callback(set_activity, None)
        checker = stack.enter_context(Checker(spec, toolbox, settings.no_sandbox))

        def mend() -> bool:
            if mends is None:
                return False
            mends.extend(made := checker.mend(workspace))
            for it in made:
                say(f"  mended  {it.file}: {it.description}", "cyan")
            return bool(made)

        set_activity("checking")
        mend()
        # Some mends need what a check has learnt, such as a version that does not exist.
        if mends is not None and checker.check(workspace).errors:
            mend()
        if not has_model:
            return checker.check(workspace)
        server = stack.enter_context(connect(settings, toolbox, notify))
        return inspect(workspace, acceptance, checker, server, settings, toolbox)[0]
