"""`codeteam check`: the checker alone, on any project, with no model."""

import time
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

from codeteam.check import Checker
from codeteam.cli import options
from codeteam.cli.inputs import try_lock
from codeteam.cli.terminal import STYLES, consent, notify, plain, print_json, say, set_activity, show_report, stdout
from codeteam.errors import SetupError
from codeteam.report import EXIT_CODES, Mend, Problem, Report, Status
from codeteam.search.changes import refuse_too_large
from codeteam.settings import Settings, load_settings
from codeteam.spec import Spec, read_description
from codeteam.store.workspace import Workspace
from codeteam.tools import Toolbox

_MEANINGS = {
    "verified": "every check above ran and passed",
    "failed": "problems remain",
    "unverified": "not everything could be run",
}


def check(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="The project.")],
    file: options.DescriptionFile = None,
    fix: Annotated[bool, typer.Option("--fix", help="Mend, in DIR, what needs no model.")] = False,
    as_json: options.Json = False,
    yes: options.Yes = None,
    no_sandbox: options.NoSandbox = None,
) -> None:
    """Build, test and start a copy of a project, and hold it to its description. No model is used."""
    began = time.monotonic()
    mends: list[Mend] = []
    try:
        settings = load_settings({"yes": yes, "no_sandbox": no_sandbox})
        workspace = _open(folder)
        spec = Spec() if file is None else Spec.parse(read_description(file))
        report = _examine(workspace, spec, settings, mends if fix else None)
        status: Status = report.status
    except (SetupError, OSError) as error:
        say(f"Error: {error}", "red")
        status, report = "error", Report(problems=[Problem(check="setup", message=str(error))])
    except KeyboardInterrupt:
        say("Stopped.", "yellow")
        status, report = "interrupted", Report()
    seconds = time.monotonic() - began
    if as_json:
        print_json(
            {
                "status": status,
                "checks": [check.model_dump() for check in report.checks],
                "problems": [problem.public() for problem in report.problems],
                "mends": [mend.model_dump() for mend in mends],
                "commands": report.commands,
                "seconds": round(seconds, 2),
            }
        )
    elif status in _MEANINGS:
        show_report(report, stdout)
        stdout.print(plain(f"\n{status}", f"bold {STYLES[status]}") + plain(f": {_MEANINGS[status]} ({seconds:.0f} s)"))
    raise typer.Exit(EXIT_CODES[status])


def _open(folder: str) -> Workspace:
    root = Path(folder).expanduser()
    if not folder or not root.is_dir():
        raise SetupError(f"There is no folder {folder!r}. Give the folder that holds the project.")
    refuse_too_large(root)
    return Workspace(root, foreign=True)


def _examine(workspace: Workspace, spec: Spec, settings: Settings, mends: list[Mend] | None) -> Report:
    """Mends only where there is a list of `mends` to add to, which the caller still has if the check is cut short."""
    with ExitStack() as stack:
        if mends is not None and not try_lock(workspace.root, stack):
            raise SetupError(f"A run is working on {workspace.root}. Wait for it, or leave out --fix.")
        stack.callback(set_activity, None)
        checker = stack.enter_context(Checker(spec, Toolbox(consent(settings.yes), notify), settings.no_sandbox))

        def mend() -> bool:
            if mends is None:
                return False
            mends.extend(made := checker.mend(workspace))
            for it in made:
                say(f"  mended  {it.file}: {it.description}", "cyan")
            return bool(made)

        set_activity("checking")
        mend()
        report = checker.check(workspace)
        # Some mends need what the check learnt, such as a version that does not exist.
        return checker.check(workspace) if report.errors and mend() else report
