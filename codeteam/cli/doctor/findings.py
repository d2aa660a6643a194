"""What `doctor` finds, and what its examinations share."""

from dataclasses import dataclass
from typing import Literal

from codeteam.cli.terminal import notify
from codeteam.errors import SetupError
from codeteam.settings import Settings
from codeteam.tools import Toolbox, ToolMissing


@dataclass(frozen=True)
class Finding:
    subject: str
    outcome: Literal["passed", "warning", "failed"]  # a warning is about something that only some runs need
    detail: str
    remedy: str = ""


class Examination:
    def __init__(self, settings: Settings, installing: str) -> None:
        """`installing` is this very command with --yes, which is the only consent that it takes."""
        self._settings = settings
        self._installing = installing
        self._toolbox = Toolbox(lambda question: settings.yes, notify)

    def _lack(self, subject: str, outcome: Literal["warning", "failed"], error: SetupError, note: str = "") -> Finding:
        """Any error but a refusal to install carries its own remedy."""
        if isinstance(error, ToolMissing) and not self._settings.yes:
            return Finding(subject, outcome, f"not installed{note}", f"Run `{self._installing}` for a private copy.")
        return Finding(subject, outcome, str(error))
