"""One sitting of a run, from the options to its status."""

import shlex
import time
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from codeteam.check import Checker
from codeteam.cli.display import show_event
from codeteam.cli.endings import ending_of
from codeteam.cli.human import consult
from codeteam.cli.inputs import claim_output, free_names, get_description, is_occupied
from codeteam.cli.job import Job
from codeteam.cli.memory import peak_memory_mb
from codeteam.cli.runs import resume_command
from codeteam.cli.summary import show_summary
from codeteam.cli.terminal import STYLES, consent, is_interactive, notify, print_json, say, set_activity
from codeteam.cli.threads import offer_threads, reopen
from codeteam.errors import SetupError, TimeUp
from codeteam.models import Server, connect
from codeteam.report import Report, Status
from codeteam.run import CHECK_GRACE_SECONDS, Run
from codeteam.settings import ROLES, Settings, load_settings
from codeteam.spec import Spec
from codeteam.store.events import Called, Finished, Started
from codeteam.store.journal import Journal, new_run_id, runs_folder
from codeteam.store.workspace import Workspace
from codeteam.team.assignment import prompt_room
from codeteam.team.changes.team import Change
from codeteam.team.prompting import count_tokens
from codeteam.team.team import Team
from codeteam.tools import Toolbox

_INSTRUCTION_TOKENS = 900
# Consent is given for one sitting, never inherited.
_NOT_SAVED = {"yes", "no_sandbox"}


@dataclass
class Connection:
    """Kept from one run of a conversation to the next, so that the models stay loaded."""

    stack: ExitStack
    _server: Server | None = None

    def server(self, settings: Settings, toolbox: Toolbox) -> Server:
        self._server = self._server or self.stack.enter_context(connect(settings, toolbox, notify))
        return self._server


def execute(job: Job, connection: Connection) -> tuple[Status, Run | None]:
    """Whatever ends the run, it has a status, and --json its object."""
    began = time.monotonic()
    run: Run | None = None
    finished = Finished(status="error")
    try:
        with ExitStack() as stack:
            try:
                run = _open(job, stack, connection)
                report = _work(job, run)
                status: Status = report.status
            except BaseException as error:
                status, report = ending_of(error, run.journal.folder if run else None)
            finished = _finished(run, status, report, time.monotonic() - began)
            if run:
                run.journal.record(finished)
        _tell(job, run, status, report)
    except BaseException as error:  # in recording the end, in tidying up or in the summary
        status, report = ending_of(error, run.journal.folder if run else None)
        problems = list(dict.fromkeys([*report.problems, *finished.problems]))
        finished = finished.model_copy(update={"status": status, "problems": problems})
        resume = resume_command(run.journal) if run else None
        ending = f"Error: {report.problems[0].message}" if report.problems else "Stopped."
        say(f"{ending} This run continues with: {resume}" if resume else ending, STYLES[status])
    if job.as_json:
        print_result(finished, run)
    return status, run


def print_result(finished: Finished, run: Run | None = None) -> None:
    print_json(
        {
            "run_id": run.id if run else None,
            "status": finished.status,
            "output": str(run.output) if run else None,
            "files": finished.files,
            "problems": [problem.public() for problem in finished.problems],
            "evidence": [it.model_dump() for it in finished.evidence],
            "tokens": finished.tokens,
            "seconds": finished.seconds,
        }
        | ({"answer": finished.answer} if finished.answer else {})
    )


def _tell(job: Job, run: Run | None, status: Status, report: Report) -> None:
    resume = resume_command(run.journal) if run else None
    anew = _way_to_start_anew(job, run) if run else ""
    if status == "error":
        say(
            f"Error: {report.problems[0].message} {f'This run continues with: {resume}' if resume else anew}".strip(),
            "red",
        )
    elif status == "interrupted":
        again = "Ask for the change again." if job.is_follow_up else anew or "Run the command again."
        say(f"Stopped. {f'Continue with: {resume}' if resume else again}", "yellow")
    elif report.answer:
        say(f"\n{report.answer}\n")
        say(report.problems[0].message, "dim")
    elif run:
        show_summary(run, report)
        if status != "verified" and anew:
            say(anew, "dim")


def _way_to_start_anew(job: Job, run: Run) -> str:
    """Empty where the same command will do. One that names its folder is refused once that holds files."""
    if job.change or job.resume or not job.output or not is_occupied(run.output):
        return ""
    return f"To start anew, run the command again with -o {shlex.quote(str(next(free_names(run.output))))}"


def _open(job: Job, stack: ExitStack, connection: Connection) -> Run:
    """Whatever can be refused is refused before anything is installed or written."""
    settings = load_settings(job.flags)
    job = offer_threads(job)
    if job.resume is not None:
        journal = reopen(job, job.resume, stack)
        settings = load_settings(job.flags, journal.started.settings)
        started = journal.started.model_copy()
    else:
        output = claim_output(job, stack)
        started = Started(
            run_id=new_run_id(),
            pipeline=job.pipeline.name,
            description=get_description(job),
            output=str(output),
            directory=str(Path.cwd()),
            change=job.change,
        )
        journal = Journal(runs_folder() / started.run_id)
    _refuse_too_long(started.description, settings, settings.num_ctx)
    stack.callback(set_activity, None)
    toolbox = Toolbox(consent(settings.yes), notify)
    server = connection.server(settings, toolbox)
    settings = server.with_its_models(settings)
    limits = [server.models[settings.model_for(role)].max_context for role in ROLES]
    _refuse_too_long(started.description, settings, min(filter(None, [settings.num_ctx, *limits])))

    spec = Spec.parse(started.description)
    deadline = time.monotonic() + settings.time_limit
    checker = stack.enter_context(Checker(spec, toolbox, settings.no_sandbox, deadline + CHECK_GRACE_SECONDS))
    workspace = Workspace(journal.folder / "work" if started.change else Path(started.output))
    checker.screenshots = journal.folder
    journal.listener = show_event
    journal.record(started.model_copy(update={"at": time.time(), "settings": settings.model_dump(exclude=_NOT_SAVED)}))
    run = Run(settings, spec, workspace, journal, checker, server, toolbox, deadline, set_activity)
    run.is_attended, run.consult = is_interactive() and not (settings.yes or job.as_json), partial(consult, run)
    return run


def _work(job: Job, run: Run) -> Report:
    team = Change(run) if run.journal.started.change else Team(run)
    try:
        job.pipeline.work(team)
    except TimeUp:
        run.note(f"The time limit of {run.settings.time_limit:g} s is reached", warning=True)
    return job.pipeline.deliver(team)


def _refuse_too_long(description: str, settings: Settings, window: int) -> None:
    size, room = count_tokens(description), prompt_room(window, settings.max_output_tokens) - _INSTRUCTION_TOKENS
    if size > room:
        raise SetupError(
            f"The description is too long for the model's window of {window} tokens: it has about {size}, and there "
            f"is room for {room}. Shorten it, or raise the setting num_ctx if the model and its server allow."
        )


def _finished(run: Run | None, status: Status, report: Report, seconds: float) -> Finished:
    calls = run.journal.all(Called) if run else []
    return Finished(
        status=status,
        files=Workspace(run.output, foreign=run.journal.started.change).files() if run else [],
        problems=report.problems,
        evidence=report.evidence,
        answer=report.answer,
        tokens=sum(call.prompt_tokens + call.output_tokens for call in calls),
        seconds=round(seconds, 2),
        peak_memory_mb=peak_memory_mb(),
    )
