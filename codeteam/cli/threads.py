"""Choosing and reopening a thread."""

import re
import shlex
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from codeteam.cli.inputs import is_occupied, try_lock
from codeteam.cli.job import Job
from codeteam.cli.runs import headline, resume_command, status_of
from codeteam.cli.terminal import ask, is_interactive, say
from codeteam.errors import SetupError
from codeteam.store.events import Wrote
from codeteam.store.journal import Journal, all_runs
from codeteam.team.changes.folder import is_half_applied, undo

_RECENT = 5
_LIKE_AN_ID = re.compile(r"\d[\da-f-]*")


def offer_threads(job: Job) -> Job:
    """The job as the user's answer leaves it: with a thread to resume, or with a description."""
    if job.resume is not None or job.is_follow_up or not job.pipeline.has_threads or not is_interactive():
        return job
    is_described = job.file is not None or job.description is not None
    if (job.flags["yes"] and is_described) or not (threads := _unfinished()):
        return job
    say("Unfinished threads:")
    for journal in threads:
        say(f"  {journal.started.run_id}  {status_of(journal):11}  {headline(journal)}")
    known = [run.started.run_id for run in all_runs()]
    while answer := ask(f"Thread ID to resume{'' if is_described else ', or a description'} (ENTER starts a new one):"):
        if answer in known:
            return replace(job, resume=answer, file=None, description=None)
        if not (is_described or _LIKE_AN_ID.fullmatch(answer)):
            return replace(job, description=answer)
        say("There is no thread with that ID.", "red")
    return job


def _unfinished() -> list[Journal]:
    """Newest first. One whose folder a later run has worked on is over."""
    latest = {run.started.output: run for run in all_runs()}.values()
    here = [run for run in latest if run.started.directory == str(Path.cwd())]
    stopped = [run for run in here if resume_command(run) and status_of(run) != "failed"]
    return sorted(stopped, key=lambda run: -run.events[0].at)[:_RECENT]


def reopen(job: Job, thread: str, stack: ExitStack) -> Journal:
    started = Journal.open(thread).started
    output = Path(started.output)
    if job.file or job.description:
        raise SetupError(
            "A thread keeps its own description. Use --resume alone, or for a follow-up, "
            f"`--change -o {shlex.quote(started.output)}` in its place."
        )
    if started.pipeline != job.pipeline.name:
        raise SetupError(f"Run {thread} was made by the {started.pipeline} pipeline, which has no threads to resume.")
    if job.output and Path(job.output).expanduser().resolve() != output:
        raise SetupError(f"Thread {thread} writes to {output}. Leave out -o.")
    if not try_lock(output, stack):
        raise SetupError(f"Thread {thread} is in use: another process is working on {output}. Wait for it, or stop it.")
    journal = Journal.open(thread)  # again, now that nobody else can add to it
    if is_half_applied(journal):
        undo(journal)  # it is checked and applied anew
    # A change keeps its copy until it has been applied whole.
    if journal.is_undone and not (journal.folder / "work").is_dir():
        raise SetupError(f"Thread {thread} is over: its work was undone.")
    if journal.is_applied:
        raise SetupError(f"Thread {thread} is over: its work was applied.")
    is_superseded = any(run.events[0].at > journal.events[0].at and run.last(Wrote) for run in all_runs(output))
    if not started.change and is_occupied(output) and (is_superseded or not journal.last(Wrote)):
        raise SetupError(f"{output} now holds other work than thread {thread}'s. Move it away, or start a new run.")
    return journal
