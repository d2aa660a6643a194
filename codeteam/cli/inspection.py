"""For `codeteam check --model`: a run that is not stored, in which the tester and the reviewer judge a folder."""

import tempfile
import time
from pathlib import Path

from codeteam.check import Checker
from codeteam.cli.display import show_event
from codeteam.cli.terminal import set_activity
from codeteam.errors import TimeUp
from codeteam.models import Server
from codeteam.report import Problem, Report
from codeteam.run import Run
from codeteam.settings import Settings
from codeteam.store.events import Called, Checked, Started
from codeteam.store.journal import Journal
from codeteam.store.workspace import Workspace
from codeteam.team.inspection import Inspection
from codeteam.tools import Toolbox


def inspect(
    workspace: Workspace,
    acceptance: str,
    checker: Checker,
    server: Server,
    settings: Settings,
    toolbox: Toolbox,
    *,
    is_quiet: bool = False,
) -> tuple[Report, int]:
    """Against the checker's description. With the tokens that the models wrote."""
    settings = server.with_its_models(settings).model_copy(update={"human_in_loop": False})
    with tempfile.TemporaryDirectory(prefix="codeteam-") as folder:
        journal, spec = Journal(Path(folder)), checker.spec
        journal.record(Started(run_id="check", pipeline="check", description=spec.text, output="", directory=""))
        journal.listener = lambda event: None if is_quiet or isinstance(event, Checked) else show_event(event)
        deadline = time.monotonic() + settings.time_limit
        run = Run(settings, spec, workspace, journal, checker, server, toolbox, deadline, set_activity)
        inspection = Inspection(run, acceptance)
        try:
            report = inspection.report()
        except TimeUp:
            message = f"The model did not finish within {settings.time_limit:g} s. Raise the setting time_limit."
            late = Problem(check="time", severity="unverified", message=message)
            report = inspection.state.report.with_problems([late])
        return report, sum(call.output_tokens for call in journal.all(Called))
