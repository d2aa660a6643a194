"""The commands about stored runs: `runs`, `show`, `undo` and `prune`."""

import shutil
import time
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import typer

from codeteam.backends.checkpoints import delete_thread
from codeteam.cli import options
from codeteam.cli.display import describe
from codeteam.cli.inputs import try_lock
from codeteam.cli.runs import headline, resume_command, status_of
from codeteam.cli.shell import our_command
from codeteam.cli.summary import show_diff
from codeteam.cli.terminal import STYLES, plain, print_json, say, show_problem, stdout
from codeteam.errors import SetupError
from codeteam.store.events import Called, Checked, Finished, Tried
from codeteam.store.journal import Journal, all_runs, runs_folder
from codeteam.store.workspace import Workspace, changed_paths
from codeteam.team.changes import folder as changes

RunId = Annotated[
    str,
    typer.Argument(
        metavar="ID",
        help="A run's ID, as `codeteam runs` lists it.",
        autocompletion=lambda: [folder.name for folder in runs_folder().glob("*")],
    ),
]


def runs(as_json: options.Json = False) -> None:
    """List the runs, newest first."""
    journals = all_runs()[::-1]
    if as_json:
        return print_json([_overview(journal) for journal in journals])
    if not journals:
        say("There are no runs yet.", to=stdout)
    for journal in journals:
        _show_overview(journal)
    return None


def show(
    run_id: RunId,
    call: Annotated[
        int | None, typer.Option("--call", metavar="N", help="Give the prompt and reply of call N in full.")
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Tell one run's story: the plan, calls, mends and checks, and where the time went."""
    journal = Journal.open(run_id)
    calls = journal.all(Called)
    if call is not None and not 1 <= call <= len(calls):
        raise SetupError(f"Run {run_id} has no call {call}: it made {len(calls)}.")
    if call is not None:
        print_json(calls[call - 1].model_dump()) if as_json else _show_call(calls[call - 1])
    elif as_json:
        events = [event.model_dump() for event in journal.events]
        print_json(_overview(journal) | {"time": _time_spent(journal), "diff": changes.diff(journal), "events": events})
    else:
        _show_story(journal)


def undo(run_id: RunId) -> None:
    """Take back what a run did to its folder. Later edits are never overwritten."""
    journal = Journal.open_to_undo(run_id)
    with ExitStack() as stack:
        if not try_lock(Path(journal.started.output), stack):
            raise SetupError(f"A run is working on {journal.started.output}. Wait for it, or stop it.")
        _refuse_untold(journal)
        paths = changes.undo(journal)
    say(f"Undone in {journal.started.output}: {', '.join(paths)}", to=stdout)


def prune(
    days: Annotated[float, typer.Option("--older-than", metavar="DAYS", min=0, help="Keep what is newer.")] = 30,
) -> None:
    """Forget old runs. Their projects stay, but they can no longer be shown, resumed or undone."""
    cutoff = time.time() - days * 86400
    old = [journal for journal in all_runs() if journal.events[-1].at < cutoff and status_of(journal) != "running"]
    for journal in old:
        if journal.started.pipeline == "langgraph":
            delete_thread(journal.started)
        shutil.rmtree(journal.folder)
    say(f"Runs forgotten: {len(old)}", to=stdout)


def _refuse_untold(journal: Journal) -> None:
    """A journal that has lost lines may have lost the one that tells what was delivered."""
    if journal.is_whole or journal.saved("after"):
        return
    message = (
        f"Nothing was undone: the journal of run {journal.started.run_id} does not tell what it left in "
        f"{journal.started.output}. The run was killed, or its journal is damaged."
    )
    if before := journal.saved("before"):
        now = Workspace(Path(journal.started.output), foreign=True).snapshot()
        differences = [
            f"\n  {path}: " + (f"it was as {journal.store / old.digest}" if (old := before.files.get(path)) else "new")
            for path in changed_paths(before.files, now)
        ]
        message += f" What differs from before the run:{''.join(differences) or ' nothing.'}"
    raise SetupError(message)


def _overview(journal: Journal) -> dict[str, Any]:
    started = journal.started
    return {
        "run_id": started.run_id,
        "status": status_of(journal),
        "pipeline": started.pipeline,
        "change": started.change,
        "started": datetime.fromtimestamp(journal.events[0].at).astimezone().isoformat(timespec="seconds"),
        "seconds": round(sum(finished.seconds for finished in journal.all(Finished)), 2),
        "tokens": sum(call.prompt_tokens + call.output_tokens for call in journal.all(Called)),
        "output": started.output,
        "description": started.description,
        "resume": resume_command(journal),
    }


def _show_overview(journal: Journal) -> None:
    run = _overview(journal)
    facts = f"{run['pipeline']:9}  {run['started'][:16].replace('T', ' ')}  {run['seconds']:.0f} s"
    status = plain(f"{run['status']:11}  ", STYLES.get(run["status"], ""))
    stdout.print(plain(f"{run['run_id']}  ", "bold") + status + plain(facts))
    say(f"  {'change: ' * run['change']}{headline(journal)}\n  in {run['output']}", "dim", stdout)
    if run["resume"]:
        say(f"  resume: {run['resume']}", to=stdout)


def _show_story(journal: Journal) -> None:
    _show_overview(journal)
    say(f"\n{journal.started.description.strip()}\n", to=stdout)
    number = 0
    for event in journal.events:
        number += isinstance(event, Called)
        if line := describe(event):
            stdout.print(line + plain(f" (call {number})", "dim") if isinstance(event, Called) else line)
    if finished := journal.last(Finished):
        for problem in finished.problems:
            show_problem(problem, stdout)
    if journal.started.change:
        fate = "which was not applied" if journal.is_whole else "as far as the journal tells"
        say("\nThe change:" if journal.saved("after") else f"\nThe best attempt, {fate}:", "bold", stdout)
        show_diff(journal, stdout)
    spent = ", ".join(f"{name.replace('_', ' ')} {seconds:.1f} s" for name, seconds in _time_spent(journal).items())
    say(f"\nTime: {spent}", to=stdout)
    command = our_command("codeteam", "show", journal.started.run_id, "--call", "N")
    say(f"A prompt and its reply: {command}", "dim", stdout)


def _show_call(call: Called) -> None:
    say(f"{call.role}, {call.model}: {call.subject}", "bold", stdout)
    parts = [(message["role"], message["content"]) for message in call.messages]
    parts += [("thinking", call.thinking), (f"reply ({call.done_reason or 'broken off'})", call.reply)]
    for title, text in parts:
        if text:
            say(f"\n--- {title}", "cyan", stdout)
            say(text, to=stdout)


def _time_spent(journal: Journal) -> dict[str, float]:
    calls = journal.all(Called)
    spent = {
        "model_reading": sum(call.read_seconds for call in calls),
        "model_writing": sum(call.write_seconds for call in calls),
        "checks": sum(it.seconds for it in journal.all(Checked))
        + sum(it.toolchain_seconds for it in journal.all(Tried)),
    }
    spent["other"] = max(0, sum(finished.seconds for finished in journal.all(Finished)) - sum(spent.values()))
    return {name: round(seconds, 2) for name, seconds in spent.items()}
