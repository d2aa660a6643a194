"""A run's journal: typed events, one JSON line each. It feeds the display, `codeteam show` and the benchmark."""

import json
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, TypeVar

from pydantic import Field, TypeAdapter, ValidationError

from codeteam.errors import SetupError
from codeteam.settings import data_home
from codeteam.store.events import FORMAT_VERSION, Event, Finished, Saved, Started, Undone
from codeteam.store.workspace import write_atomically

UNDO_VERSION = 1
_UNDO_FILE = "undo.json"
_EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
E = TypeVar("E", bound=Event)


def runs_folder() -> Path:
    return data_home() / "runs"


def new_run_id() -> str:
    return f"{time.strftime('%m%d-%H%M')}-{secrets.token_hex(2)}"


class Journal:
    def __init__(
        self, folder: Path, listener: Callable[[Event], None] = lambda event: None, events: list[Event] | None = None
    ) -> None:
        self.folder = folder
        self.store = folder / "store"
        self.listener = listener
        self._file = folder / "journal.jsonl"
        self._lock = threading.RLock()
        self._unreadable_lines = 0
        self.events = events or self._load()

    @classmethod
    def open(cls, run_id: str) -> "Journal":
        if "/" in run_id or not (journal := cls(runs_folder() / run_id))._file.is_file():
            raise SetupError(f"There is no run {run_id!r}. `codeteam runs` lists them.")
        if not journal.last(Started):
            raise journal._damaged("its start cannot be read")
        return journal

    @classmethod
    def open_to_undo(cls, run_id: str) -> "Journal":
        """Where the journal has lost what the run did to its folder, only the events that were kept apart."""
        folder = runs_folder() / run_id
        if "/" in run_id or not (kept := _kept_for_undo(folder)):
            return cls.open(run_id)
        with suppress(SetupError):
            journal = cls.open(run_id)
            if all(event in journal.events for event in kept):
                return journal
        return cls(folder, events=kept)

    @property
    def is_whole(self) -> bool:
        """Whether what it does not tell did not happen. A kill cannot be told from a file that was cut short."""
        return not self._unreadable_lines and isinstance(self.events[-1], Finished | Undone)

    @property
    def is_undone(self) -> bool:
        """A change that was taken back half way may have been resumed and applied since."""
        delivered = self.saved("after")
        latest = (it for it in reversed(self.events) if isinstance(it, Undone) or it is delivered)
        return isinstance(next(latest, None), Undone)

    @property
    def is_applied(self) -> bool:
        """Whether it is a change that has gone into the user's folder, or begun to, and was not taken back."""
        return self.started.change and bool(self.saved("after")) and not self.is_undone

    @property
    def started(self) -> Started:
        return self.all(Started)[-1]

    def record(self, event: Event) -> None:
        with self._lock:
            self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
            if isinstance(event, Undone) or (isinstance(event, Saved) and event.label == "after"):
                self._keep_for_undo(event)
            with self._file.open("a", encoding="ascii") as file:
                # The line end goes first, so that a line torn by a kill never swallows the next event.
                file.write(("\n" if self.events else "") + json.dumps(event.model_dump()))
            self.events.append(event)
            self.listener(event)

    def all(self, kind: type[E]) -> list[E]:
        return [event for event in self.events if isinstance(event, kind)]

    def last(self, kind: type[E]) -> E | None:
        return next((event for event in reversed(self.events) if isinstance(event, kind)), None)

    def saved(self, label: str) -> Saved | None:
        return next((event for event in reversed(self.all(Saved)) if event.label == label), None)

    def _keep_for_undo(self, event: Saved | Undone) -> None:
        delivered = self.saved("after") if isinstance(event, Undone) else None
        events = [it for it in (self.last(Started), self.saved("before"), delivered, event) if it]
        record = {"version": UNDO_VERSION, "events": [it.model_dump() for it in events]}
        write_atomically(self.folder / _UNDO_FILE, json.dumps(record).encode(), 0o600)

    def _load(self) -> list[Event]:
        events: list[Event] = []
        lines = self._file.read_bytes().splitlines() if self._file.is_file() else []
        for number, line in enumerate(lines, 1):
            try:
                fields = json.loads(line)
            except ValueError:
                self._unreadable_lines += 1  # a kill may have torn it
                continue
            version = fields.get("version") if isinstance(fields, dict) else None
            if isinstance(version, int) and version > FORMAT_VERSION:
                raise _too_new(self.folder)
            try:
                events.append(_EVENT.validate_python(fields))
            except ValidationError:
                raise self._damaged(f"line {number} is no event") from None
        # Every file of the user's would pass for one that the change made, and undoing it would delete them all.
        labels = {event.label for event in events if isinstance(event, Saved)}
        if labels and "before" not in labels and any(isinstance(it, Started) and it.change for it in events):
            raise self._damaged("the state before the change cannot be read")
        return events

    def _damaged(self, how: str) -> SetupError:
        lost = "shown or resumed, but can be undone" if _kept_for_undo(self.folder) else "shown, resumed or undone"
        return SetupError(
            f"The journal {self._file} is damaged: {how}. The run cannot be {lost}. "
            f"Its project is left as it is, and any earlier contents of its files are in {self.store}."
        )


def _kept_for_undo(folder: Path) -> list[Event]:
    """Empty where the run delivered nothing, was made by an earlier release, or has lost this file too."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        record = json.loads((folder / _UNDO_FILE).read_bytes())
        if record["version"] > UNDO_VERSION or record["events"][0]["version"] > FORMAT_VERSION:
            raise _too_new(folder)
        return [_EVENT.validate_python(it) for it in record["events"]]
    return []


def _too_new(folder: Path) -> SetupError:
    return SetupError(f"Run {folder.name} was stored by a later release. Upgrade to open it.")


def all_runs(output: Path | None = None) -> list[Journal]:
    """Oldest first. A run that cannot be opened is left out; opening it by its ID says why."""
    journals = []
    for file in runs_folder().glob("*/journal.jsonl"):
        with suppress(SetupError, ValueError, AttributeError), file.open("rb") as lines:
            if output is None or json.loads(lines.readline()).get("output") == str(output):
                journals.append(Journal(file.parent))
    return sorted((journal for journal in journals if journal.all(Started)), key=lambda journal: journal.events[0].at)
