"""Starts a project that no example has shown to work: a server, a long-running program or a command."""

import re
import socket
from dataclasses import replace

from codeteam.brief import Brief
from codeteam.brief.text import affirms
from codeteam.check.failures import obstacle, unverified
from codeteam.check.probe import probe
from codeteam.check.stack import Entry, Step
from codeteam.check.trial import Trial
from codeteam.report import Problem
from codeteam.sandbox import Server

START_SECONDS = 20.0
SMOKE_SECONDS = 10.0
_STAY_UP_SECONDS = 2.0
_NEVER_ENDS = (
    r"forever|indefinitely|daemon|long-running|keeps? running|until (?:it is )?(?:stopped|interrupted|killed|ctrl\S*)"
    r"|demonio|indefinidamente|hasta que se (?:detenga|interrumpa|pulse)|(?:every|cada) (?:\w+ )?(?:seconds?|segundos?)"
)
_MAY_NOT_END = (
    r"watch(?:es|er)?|monitor\w*|polls?|worker|scheduler|bot|timer|countdown|pomodoro|clock|vigila\w*|temporizador"
    r"|reloj|ctrl[-+ ]c|(?:every|cada) (?:\w+ )?(?:minutes?|minutos?|hours?|horas?)"
)
_PORT_ARGUMENT = r"\b(?:port|puerto)\b(?:(?!--)[^.\n]){0,40}\bargument"
_INTERACTIVE = r"interactiv\w+|men[uú]|game|juego|repl|asks|pregunta|pide"
# What a sound program may raise for the lack of input, though it would be a programming error with some.
_NOTHING_GIVEN = re.compile(r"NoneType|(?:of|[Rr]eceived) (?:undefined|null)")
_CLIENT = r"client|cliente|calls|fetches|consumes?|queries|consulta|llama|logs?"


def is_long_running(brief: Brief) -> bool:
    return affirms(brief.text, f"{_NEVER_ENDS}|{_MAY_NOT_END}")


def wants_server(brief: Brief) -> bool:
    """A client's description names endpoints too."""
    about_serving = affirms(brief.text, r"servers?|servidor|expos\w+|expone|listens?|escucha|crud")
    if brief.sam or not brief.endpoints or (affirms(brief.text, _CLIENT) and not about_serving):
        return False
    return not brief.examples or about_serving or any("curl" in example.command for example in brief.examples)


def server_env(trial: Trial) -> dict[str, str]:
    """PORT is set only where the description asks for it and gives no default, which would have to be checked."""
    brief = trial.project.brief
    if brief.port or not re.search(r"\bPORT\b", brief.text):
        return {}
    return {"PORT": str(_free_port())}


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


def start_failure(trial: Trial, check: str, command: str, program: str | None, server: Server) -> Problem:
    trial.scratch.within(0)
    outcome, output = server.wait(0), trial.scratch.clean(server.output)
    what, services = f"The server (`{command}`)", trial.project.brief.services
    if not outcome and services:
        return unverified(check, what, f"it seems to wait for {' and '.join(services)}")
    how = "does not listen on any port"
    if outcome:
        how = outcome.breach or ("does not start" if outcome.exit_code else "ends at once, without listening on a port")
    return trial.failure(check, what, how, output, program)


def serve(trial: Trial, entry: Entry) -> Step:
    brief, scratch = trial.project.brief, trial.scratch
    if re.search(_PORT_ARGUMENT, brief.text, re.I):
        entry = replace(entry, command=f"{entry.command} {brief.port or _free_port()}")
    with scratch.serve(entry.command, server_env(trial)) as server:
        if not server.wait_for_port(scratch.within(START_SECONDS)):
            return Step([start_failure(trial, "server", entry.command, entry.file, server)], name="server")
        problems = []
        if brief.port in server.ports():
            server.port = brief.port
        elif brief.port and not brief.services:
            message = f"The server listens on port {server.port}, but the description asks for {brief.port}."
            holders = [path for path, text in trial.sources_of(entry.file).items() if str(server.port) in text]
            problems.append(Problem(check="server", file=next(iter(holders), entry.file), message=message))
        step = probe(trial, entry, server)
    return Step(problems + step.problems, entry.command, step.detail, step.passed + 1, "server")


def smoke(trial: Trial, entry: Entry) -> Step:
    """With no input a program may complain, or even crash for the lack of it. It may not show a programming error."""
    brief, what = trial.project.brief, f"`{entry.command}`"
    endless = is_long_running(brief) or not brief.text
    slow_start = 3 if re.match(r"go|npm|npx|make", entry.command) else 1
    seconds = (_STAY_UP_SECONDS if endless else SMOKE_SECONDS) * slow_start
    outcome = trial.scratch.run(["sh", "-c", entry.command], timeout=seconds)
    step = Step(command=entry.command, detail="it starts; with no example, what it prints is not checked")
    crash = trial.crash(outcome.output) if outcome.exit_code else None
    takes_input = trial.reads_input(entry.file) or any(
        re.search(r"\b(?:env|environ|[Gg]etenv)\b", text) for text in trial.sources_of(entry.file).values()
    )
    how = None
    if outcome.ended_by == "timeout" and endless:
        step.detail = "still running when it was stopped"
        if not is_long_running(brief) and not _loops_on_purpose(trial, entry):
            step.problems.append(unverified("start", what, "it did not end, and no description says whether it should"))
    elif outcome.ended_by == "output" and takes_input and affirms(brief.text, _INTERACTIVE):
        step.problems.append(_only_started(what, "answers typed at a keyboard"))
    elif outcome.breach:
        how = outcome.breach
    elif crash and crash.bug and takes_input and _NOTHING_GIVEN.search(crash.message):
        step.problems += _with_arguments(trial, entry) or [_only_started(what, "input")]
    elif (crash and crash.bug) or (outcome.exit_code and not takes_input) or outcome.exit_code in (126, 127):
        how = "crashed" if crash else f"ended with exit code {outcome.exit_code}"
    elif outcome.exit_code and (reason := obstacle(brief, outcome.output)):
        step.problems.append(unverified("start", what, reason))
    elif outcome.exit_code or re.search(r"\b(?:usage|uso)\b", outcome.output, re.I):
        step.problems += _with_arguments(trial, entry)
    elif affirms(brief.text, _NEVER_ENDS) and not takes_input:
        how = "ends at once, but the description asks for a program that keeps running"
    if how:
        step.problems.append(trial.failure("start", what, how, "" if outcome.breach else outcome.output, entry.file))
    return step


def _only_started(what: str, needs: str) -> Problem:
    message = f"{what} needs {needs}, which no example gives, so only its start was checked."
    return Problem(check="start", severity="warning", message=message)


def _loops_on_purpose(trial: Trial, entry: Entry) -> bool:
    return any(re.search(r"[Ss]leep\(|setInterval|Tick", text) for text in trial.sources_of(entry.file).values())


def _with_arguments(trial: Trial, entry: Entry) -> list[Problem]:
    """Gets past the usage message, where a number or two will do."""
    # A bare number is valid JSON of the wrong shape, which would look like a programming error.
    if any(re.search(r"json\.loads\(|JSON\.parse\(", text) for text in trial.sources_of(entry.file).values()):
        return []
    for arguments in ("3", "3 4"):
        command = f"{entry.command} {arguments}"
        outcome = trial.scratch.run(["sh", "-c", command], timeout=_STAY_UP_SECONDS)
        if outcome.exit_code and (crash := trial.crash(outcome.output)) and crash.bug:
            if _NOTHING_GIVEN.search(crash.message):
                continue
            return [trial.failure("start", f"`{command}`", "crashed", outcome.output, entry.file)]
        if outcome.ok or outcome.breach:
            break
    return []
