"""Choosing and reopening a thread."""

import shlex
from contextlib import ExitStack
from pathlib import Path

from codeteam.cli.inputs import is_occupied, try_lock
from codeteam.cli.job import Job
from codeteam.cli.runs import headline, status_of
from codeteam.cli.shell import our_command
from codeteam.cli.terminal import ask, is_interactive, say
from codeteam.errors import SetupError
from codeteam.store.journal import Journal, Undone, Wrote, all_runs
from codeteam.team.changes.folder import is_half_applied

_RECENT = 5


def choose_thread(job: Job) -> str | None:
    """None starts a new one."""
    if job.resume is not None or job.is_follow_up or not job.pipeline.has_threads or not is_interactive():
        return job.resume
    if job.flags["yes"] and (job.file or job.description):
        return None  # everything is given, and --yes asks for no questions
    here = str(Path.cwd())
    threads = [run for run in all_runs() if run.started.pipeline == job.pipeline.name and run.started.directory == here]
    if not threads:
        return None
    say("Recent threads:")
    for journal in reversed(threads[-_RECENT:]):
        say(f"  {journal.started.run_id}  {status_of(journal):11}  {headline(journal)}")
    return ask("Thread ID to resume (ENTER starts a new one):") or None


def reopen(job: Job, thread: str, stack: ExitStack) -> Journal:
    started = Journal.open(thread).started
    output = Path(started.output)
    if job.resume is not None and (job.file or job.description):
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
        undo = our_command("codeteam", "undo", thread)
        raise SetupError(f"Thread {thread} was killed while it applied its change. Run `{undo}`.")
    if journal.last(Undone) or (started.change and journal.saved("after")):
        raise SetupError(f"Thread {thread} is over: its work was {'undone' if journal.last(Undone) else 'applied'}.")
    is_superseded = any(run.events[0].at > journal.events[0].at and run.last(Wrote) for run in all_runs(output))
    if not started.change and is_occupied(output) and (is_superseded or not journal.last(Wrote)):
        raise SetupError(f"{output} now holds other work than thread {thread}'s. Move it away, or start a new run.")
    return journal
