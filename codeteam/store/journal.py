"""A run's journal: typed events, one JSON line each. It feeds the display, `codeteam show` and the benchmark."""

import json
import secrets
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from codeteam.errors import SetupError
from codeteam.plan import Plan
from codeteam.report import Dispute, Evidence, Mend, Problem, Report, Status
from codeteam.settings import Role, data_home
from codeteam.store.workspace import Snapshot, write_atomically

# Each version only adds events and fields, so an earlier one reads as it is.
FORMAT_VERSION = 3
UNDO_VERSION = 1
_UNDO_FILE = "undo.json"


class _Event(BaseModel):
    at: float = Field(default_factory=time.time)


class Started(_Event):
    """Opens the journal, and again each sitting of a resumed run."""

    kind: Literal["started"] = "started"
    version: int = FORMAT_VERSION
    run_id: str
    pipeline: str
    description: str
    output: str
    directory: str  # the working directory, which holds the run's thread
    change: bool = False
    settings: dict[str, Any] = {}


class Specified(_Event):
    kind: Literal["specified"] = "specified"
    reading: dict[str, Any]  # the tester's


class Planned(_Event):
    kind: Literal["planned"] = "planned"
    plan: Plan


class Called(_Event):
    kind: Literal["called"] = "called"
    role: Role
    model: str
    subject: str
    messages: list[dict[str, str]]
    reply: str
    thinking: str = ""
    done_reason: str
    prompt_tokens: int = 0
    cached_tokens: int = 0  # those of the prompt that the server did not read again, where it tells
    output_tokens: int = 0
    read_seconds: float = 0  # loading the model and reading the prompt
    write_seconds: float = 0


class Rejected(_Event):
    kind: Literal["rejected"] = "rejected"
    subject: str
    complaint: str


class Wrote(_Event):
    kind: Literal["wrote"] = "wrote"
    path: str
    lines: int  # 0 for a file that was deleted


class Mended(_Event):
    kind: Literal["mended"] = "mended"
    mend: Mend


class Tried(_Event):
    """One sample of a single function. Only version 2 has these."""

    kind: Literal["tried"] = "tried"
    unit: str
    outcome: str
    toolchain_seconds: float


class Checked(_Event):
    kind: Literal["checked"] = "checked"
    report: Report
    seconds: float
    toolchain_seconds: float  # the part spent waiting for toolchains and the project's own code
    files: Snapshot = {}


class Saved(_Event):
    """A state of the project, whose contents are in the run's store.

    `draft` is what the model first wrote, `mended` the same after the mechanical mends, `best` the best so far
    under the current plan, with its report, `edited` a state that the user made, and `before` and `after` the
    user's folder around a change.
    """

    kind: Literal["saved"] = "saved"
    label: Literal["before", "draft", "mended", "best", "edited", "after"]
    files: Snapshot
    report: Report | None = None
    folders: list[str] = []  # with `after`: those that were there before, which an undo leaves even if empty


class Settled(_Event):
    kind: Literal["settled"] = "settled"
    dispute: Dispute


class Reviewed(_Event):
    kind: Literal["reviewed"] = "reviewed"
    approved: bool
    notes: str = ""


class Noted(_Event):
    kind: Literal["noted"] = "noted"
    text: str
    warning: bool = False


class Finished(_Event):
    kind: Literal["finished"] = "finished"
    status: Status
    files: list[str] = []
    problems: list[Problem] = []
    evidence: list[Evidence] = []
    tokens: int = 0
    seconds: float = 0
    peak_memory_mb: float = 0  # of our own process
    answer: str = ""  # to a question


class Undone(_Event):
    kind: Literal["undone"] = "undone"


Event = (
    Started
    | Specified
    | Planned
    | Called
    | Rejected
    | Wrote
    | Mended
    | Tried
    | Checked
    | Saved
    | Settled
    | Reviewed
    | Noted
    | Finished
    | Undone
)
_EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="kind")])
E = TypeVar("E", bound=_Event)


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
