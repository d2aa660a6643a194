"""The services of one run. Never checkpointed: whatever must outlive the process is in the journal or on disk."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from codeteam.check import Checker
from codeteam.errors import TimeUp
from codeteam.models import Model, Server
from codeteam.settings import Role, Settings
from codeteam.spec import Spec
from codeteam.store.events import Called, Mended, Noted, Wrote
from codeteam.store.journal import Journal
from codeteam.store.workspace import Snapshot, Workspace
from codeteam.tools import Toolbox

# A project that was finished at the last moment still gets its check.
CHECK_GRACE_SECONDS = 20


@dataclass
class Run:
    settings: Settings
    spec: Spec
    workspace: Workspace  # for a change, a copy of the user's folder
    journal: Journal
    checker: Checker
    server: Server
    toolbox: Toolbox
    deadline: float  # on the clock of time.monotonic()
    show_activity: Callable[[str], None] = lambda text: None
    is_attended: bool = False  # somebody is at the terminal, and has not asked to be left alone
    consult: Callable[[dict[str, Any]], dict[str, Any]] = lambda question: {}
    calls: Iterator[int] = field(init=False)  # numbers them, also when several are under way

    def __post_init__(self) -> None:
        self.calls = count(len(self.journal.all(Called)))

    @property
    def parallel(self) -> int:
        """The most model calls at once."""
        return self.settings.parallel or self.server.slots

    @property
    def id(self) -> str:
        return self.journal.started.run_id

    @property
    def output(self) -> Path:
        return Path(self.journal.started.output)

    @property
    def original(self) -> Snapshot:
        """The user's own files, as they were when the run began. A new project has none."""
        before = self.journal.saved("before")
        return before.files if before else {}

    @property
    def written(self) -> list[str]:
        """The files that this run has written or mended, unlike any that the user added."""
        paths = [event.path for event in self.journal.all(Wrote)]
        return sorted({*paths, *(event.mend.file for event in self.journal.all(Mended))})

    def model(self, role: Role) -> Model:
        return self.server.models[self.settings.model_for(role)]

    def window(self, role: Role) -> int:
        """One size per model for the whole run, since another would reload it."""
        return min(self.settings.num_ctx, self.model(role).max_context or self.settings.num_ctx)

    def way_to_more_room(self, role: Role) -> str:
        if self.window(role) < self.settings.num_ctx:
            return "Choose a model with a larger window, or have its server load it with one"
        return "Raise the setting num_ctx"

    def seconds_left(self) -> float:
        """Raises TimeUp when there are none."""
        if (seconds := self.deadline - time.monotonic()) <= 0:
            raise TimeUp
        return seconds

    def extend(self, seconds: float) -> None:
        """Time spent waiting for the user does not count."""
        self.deadline += seconds
        self.checker.extend(seconds)

    def note(self, text: str, *, warning: bool = False) -> None:
        self.journal.record(Noted(text=text, warning=warning))

    def write(self, path: str, content: str) -> None:
        # Recorded first: after a kill, a file that the journal does not know would pass for the user's.
        self.journal.record(Wrote(path=path, lines=max(1, len(content.splitlines()))))
        self.workspace.write(path, content)

    def delete(self, path: str) -> None:
        self.journal.record(Wrote(path=path, lines=0))
        self.workspace.delete(path)
