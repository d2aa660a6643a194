"""What can happen in a run, as the journal stores it."""

import time
from typing import Any, Literal

from pydantic import BaseModel, Field

from codeteam.plan import Plan
from codeteam.report import Dispute, Evidence, Mend, Problem, Report, Status
from codeteam.settings import Role
from codeteam.store.workspace import Snapshot

# Each version only adds events and fields, so an earlier one reads as it is.
FORMAT_VERSION = 3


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
