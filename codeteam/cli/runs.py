"""How a stored run is named and described in a line."""

from contextlib import ExitStack, suppress
from pathlib import Path

from codeteam.cli.inputs import try_lock
from codeteam.cli.shell import our_command
from codeteam.store.events import Finished, Started, Undone
from codeteam.store.journal import Journal
from codeteam.team.changes.folder import is_half_applied
from codeteam.team.tester import NOTHING_ASKED


def status_of(journal: Journal) -> str:
    """A status of the contract, or "undone", or "running"."""
    ends = [event for event in journal.events if isinstance(event, Started | Finished | Undone)]
    if isinstance(ends[-1], Finished):
        return ends[-1].status
    if isinstance(ends[-1], Undone):
        return "undone"
    with ExitStack() as stack, suppress(OSError):  # a full disk has no room for a lock
        if not try_lock(Path(journal.started.output), stack):
            return "running"
    return "interrupted"


def headline(journal: Journal) -> str:
    text = " ".join(journal.started.description.split())
    return text if len(text) <= 50 else f"{text[:47]}..."


def resume_command(journal: Journal) -> str | None:
    if journal.started.pipeline != "langgraph" or status_of(journal) not in ("interrupted", "error", "failed"):
        return None
    if journal.started.change and journal.saved("after") and not is_half_applied(journal):
        return None  # its thread is over
    if any(problem.message == NOTHING_ASKED for end in journal.all(Finished) for problem in end.problems):
        return None
    return our_command("team-building-langgraph", "--resume", journal.started.run_id)
