"""On a terminal, a finished run asks what to change next. Each answer is a run of its own."""

from contextlib import ExitStack, suppress
from dataclasses import replace

from codeteam.cli import history
from codeteam.cli.job import Job
from codeteam.cli.session import Connection, execute
from codeteam.cli.terminal import ask, is_interactive, say
from codeteam.errors import SetupError
from codeteam.report import EXIT_CODES, Status
from codeteam.run import Run
from codeteam.store.journal import Journal, Undone

_QUESTION = "\nWhat should change next? (ENTER ends, 'undo' takes back the last change)"
_ENDS = ("", "q", "quit", "exit", "no", "n", "nothing", "done", "salir", "nada")


def converse(job: Job) -> int:
    """The exit code is that of the last run that was not undone."""
    with ExitStack() as stack:
        connection = Connection(stack)
        status, run = execute(job, connection)
        if not run or job.as_json or run.settings.yes or not is_interactive() or status in ("error", "interrupted"):
            return EXIT_CODES[status]
        turns: list[tuple[Status, Run]] = [(status, run)]
        # A resumed thread has settings of its own.
        job = replace(job, flags=run.settings.model_dump(), file=None, output=str(run.output), change=True, resume=None)
        with suppress(KeyboardInterrupt):
            while (request := ask(_QUESTION)).lower() not in _ENDS:
                if request.lower() not in ("undo", "deshacer"):
                    status, run = execute(replace(job, description=request, is_follow_up=True), connection)
                    turns += [(status, run)] if run else []
                    continue
                applied = [it for it in turns if _is_applied(it[1].journal)]
                try:
                    if not applied:
                        raise SetupError("There is no change to take back.")
                    history.undo(applied[-1][1].id)
                    turns = turns[: turns.index(applied[-1])]
                except SetupError as error:
                    say(error, "red")
        return EXIT_CODES[turns[-1][0]] if turns else 0


def _is_applied(journal: Journal) -> bool:
    return journal.started.change and bool(journal.saved("after")) and not journal.last(Undone)
