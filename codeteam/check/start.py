"""Starts a project that no example has shown to work: a server, a long-running program or a command."""

import re
import socket
from dataclasses import replace

from codeteam.check.commands import absent_program, compiles
from codeteam.check.context import Context
from codeteam.check.probe import probe
from codeteam.report import Problem
from codeteam.sandbox import Server
from codeteam.stacks.failures import obstacle, unverified
from codeteam.stacks.stack import Entry, StageResult

START_SECONDS = 20.0
SMOKE_SECONDS = 10.0
_STAY_UP_SECONDS = 2.0
# What a sound program may raise for the lack of input, though it would be a programming error with some.
_NOTHING_GIVEN = re.compile(r"NoneType|(?:of|[Rr]eceived) (?:undefined|null)")


def server_env(context: Context) -> dict[str, str]:
    """PORT is set only where the description asks for it and gives no default, which would have to be checked."""
    spec = context.project.spec
    if spec.port or not spec.behaviour.port_from_variable:
        return {}
    return {"PORT": str(_free_port())}


def server_command(context: Context, entry: Entry) -> str:
    spec = context.project.spec
    return f"{entry.command} {spec.port or _free_port()}" if spec.behaviour.port_from_argument else entry.command


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as free:
        return int(free.getsockname()[1])


def start_failure(context: Context, check: str, command: str, program: str | None, server: Server) -> Problem:
    context.scratch.within(0)
    outcome, output = server.wait(0), context.scratch.clean(server.output)
    what, services = f"The server (`{command}`)", context.project.spec.services
    if not outcome and services:
        return unverified(check, what, f"it seems to wait for {' and '.join(services)}")
    how = "does not listen on any port"
    if outcome:
        how = outcome.breach or ("does not start" if outcome.exit_code else "ends at once, without listening on a port")
    return context.failure(check, what, how, output, program)


def serve(context: Context, entry: Entry) -> StageResult:
    spec, scratch = context.project.spec, context.scratch
    entry = replace(entry, command=spec.acceptance.serve or server_command(context, entry))
    with scratch.serve(entry.command, server_env(context)) as server:
        if not server.wait_for_port(scratch.within(START_SECONDS)):
            return StageResult([start_failure(context, "server", entry.command, entry.file, server)], name="server")
        problems = []
        if spec.port in server.ports():
            server.port = spec.port
        elif spec.port and not spec.services:
            message = f"The server listens on port {server.port}, but the description asks for {spec.port}."
            holders = [path for path, text in context.sources_of(entry.file).items() if str(server.port) in text]
            problems.append(Problem(check="server", file=next(iter(holders), entry.file), message=message))
        # A skeleton has its routes by construction, and the scenarios try them.
        step = StageResult(detail="it listens") if context.project.plan.has_skeleton else probe(context, entry, server)
    return StageResult(
        problems + step.problems, entry.command, "" if problems else step.detail, step.passed + 1, "server"
    )


def smoke(context: Context, entry: Entry) -> StageResult:
    """With no input a program may complain, or even crash for the lack of it. It may not show a programming error."""
    spec, what = context.project.spec, f"`{entry.command}`"
    endless = spec.behaviour.may_not_end or not spec.text
    slow_start = 3 if compiles(entry.command) else 1
    seconds = (_STAY_UP_SECONDS if endless else SMOKE_SECONDS) * slow_start
    outcome = context.scratch.run(["sh", "-c", entry.command], timeout=seconds)
    step = StageResult(command=entry.command, detail="it starts; with no example, what it prints is not checked")
    crash = context.crash(outcome.output) if outcome.exit_code else None
    takes_input = context.reads_input(entry.file) or any(
        re.search(r"\b(?:env|environ|[Gg]etenv)\b", text) for text in context.sources_of(entry.file).values()
    )
    how = None
    if outcome.ended_by == "timeout" and endless:
        step.detail = "still running when it was stopped"
        if not spec.behaviour.may_not_end and not _loops_on_purpose(context, entry):
            step.problems.append(unverified("start", what, "it did not end, and no description says whether it should"))
    elif outcome.ended_by == "output" and takes_input and spec.behaviour.is_interactive:
        step.problems.append(_only_started(what, "answers typed at a keyboard"))
    elif outcome.breach:
        how = outcome.breach
    elif crash and crash.bug and takes_input and _NOTHING_GIVEN.search(crash.message):
        step.problems += _with_arguments(context, entry) or [_only_started(what, "input")]
    elif outcome.exit_code and (reason := absent_program(spec, entry.command, outcome.output)):
        step.problems.append(unverified("start", what, reason))
    elif (crash and crash.bug) or (outcome.exit_code and not takes_input) or outcome.exit_code in (126, 127):
        how = "crashed" if crash else f"ended with exit code {outcome.exit_code}"
    elif outcome.exit_code and (reason := obstacle(spec, outcome.output)):
        step.problems.append(unverified("start", what, reason))
    elif outcome.exit_code or re.search(r"\b(?:usage|uso)\b", outcome.output, re.I):
        step.problems += _with_arguments(context, entry)
    elif spec.behaviour.never_ends and not takes_input:
        how = "ends at once, but the description asks for a program that keeps running"
    if how:
        step.problems.append(context.failure("start", what, how, "" if outcome.breach else outcome.output, entry.file))
    return step


def _only_started(what: str, needs: str) -> Problem:
    message = f"{what} needs {needs}, which no example gives, so only its start was checked."
    return Problem(check="start", severity="warning", message=message)


def _loops_on_purpose(context: Context, entry: Entry) -> bool:
    return any(re.search(r"[Ss]leep\(|setInterval|Tick", text) for text in context.sources_of(entry.file).values())


def _with_arguments(context: Context, entry: Entry) -> list[Problem]:
    """Gets past the usage message, where a number or two will do."""
    # A bare number is valid JSON of the wrong shape, which would look like a programming error.
    if any(re.search(r"json\.loads\(|JSON\.parse\(", text) for text in context.sources_of(entry.file).values()):
        return []
    for arguments in ("3", "3 4"):
        command = f"{entry.command} {arguments}"
        outcome = context.scratch.run(["sh", "-c", command], timeout=_STAY_UP_SECONDS)
        if outcome.exit_code and (crash := context.crash(outcome.output)) and crash.bug:
            if _NOTHING_GIVEN.search(crash.message):
                continue
            return [context.failure("start", f"`{command}`", "crashed", outcome.output, entry.file)]
        if outcome.ok or outcome.breach:
            break
    return []
