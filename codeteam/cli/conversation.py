"""On a terminal, a finished run asks what is next. An answer is a command, or else a run of its own."""

from contextlib import ExitStack, suppress
from dataclasses import replace

from codeteam.cli import history
from codeteam.cli.endings import ending_of
from codeteam.cli.job import Job
from codeteam.cli.session import Connection, execute
from codeteam.cli.terminal import ask, is_interactive, say
from codeteam.cli.trial import Trial
from codeteam.errors import SetupError
from codeteam.report import EXIT_CODES, Status
from codeteam.run import Run
from codeteam.store.events import Planned

_QUESTION = "\nWhat should change next? (or a question, /run, /check, /undo; ENTER ends)"
_COMMANDS = """\
/run [COMMAND]  starts a copy of the project, or runs COMMAND in it
/check          runs its tests and scenarios again
/undo           takes back the last change
/quit           ends, like ENTER"""

Turn = tuple[Status, Run]


def converse(job: Job) -> int:
    """The exit code is that of the last run that was not undone, and was no question."""
    with ExitStack() as stack:
        connection = Connection(stack)
        status, run = execute(job, connection)
        if not run or job.as_json or run.settings.yes or not is_interactive() or status in ("error", "interrupted"):
            return EXIT_CODES[status]
        turns: list[Turn] = [(status, run)]
        trial = Trial(run, stack)
        # A resumed thread has settings of its own.
        job = replace(job, flags=run.settings.model_dump(), file=None, output=str(run.output), change=True, resume=None)
        with suppress(KeyboardInterrupt):
            while (request := ask(_QUESTION)) not in ("", "/quit"):
                if not _obey(request, turns, trial):
                    status, run = execute(replace(job, description=request, is_follow_up=True), connection)
                    if run and (status != "unverified" or run.journal.last(Planned)):  # else it answered a question
                        turns.append((status, run))
        return EXIT_CODES[turns[-1][0]] if turns else 0


def _obey(request: str, turns: list[Turn], trial: Trial) -> bool:
    """Whether it is a command. A sentence may begin with a route, so only a slash and one word is a mistyped one."""
    try:
        match request.split(maxsplit=1):
            case ["/run", *command]:
                trial.run("".join(command))
            case ["/check"]:
                trial.check()
            case ["/undo" | "undo"]:
                _undo(turns)
            case [word] if word.startswith("/"):
                say(_COMMANDS)
            case _:
                return False
    except Exception as error:
        say(ending_of(error)[1].problems[0].message, "red")
    return True


def _undo(turns: list[Turn]) -> None:
    applied = [place for place, (_, run) in enumerate(turns) if run.journal.is_applied]
    if not applied:
        raise SetupError("There is no change to take back.")
    history.undo(turns[applied[-1]][1].id)
    del turns[applied[-1] :]
