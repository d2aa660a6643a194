"""Starts a project as its user would: a server, a long-running program or a command."""

import re
import shlex
from contextlib import suppress

from codeteam.check import commands
from codeteam.check.context import Context
from codeteam.check.probe import NOTHING_GIVEN, probe
from codeteam.report import Problem
from codeteam.sandbox import PortTaken, Server, free_port
from codeteam.stacks.failures import excerpt, obstacle, unverified
from codeteam.stacks.stack import Entry, StageResult

START_SECONDS = 20.0
_SMOKE_SECONDS = 10.0
_STAY_UP_SECONDS = 2.0


def server_entry(context: Context) -> Entry | None:
    """The description's own command comes first, without the steps that the check has taken already."""
    own = next(iter(context.entries), None)
    steps = commands.runnable(context.project.spec.start).split(" && ")
    given = " && ".join(step for step in steps if step == steps[-1] or not commands.is_build(step))
    if not given or (own and given == own.command):
        return own
    return Entry(given, context.program_of(given) or "", server=True)


def program_command(context: Context) -> str:
    """What starts a command-line program, before any argument."""
    words = commands.words(commands.runnable(context.project.spec.start).split(" && ")[-1])
    named = [place for place, word in enumerate(words) if place and context.files_run_by(word)]
    if named:
        return shlex.join(words[: named[0] + 1])
    if not (entry := next(iter(context.entries), None)):
        return ""
    return f"{entry.command} --silent --" if entry.command.startswith("npm") else entry.command


def start_failure(context: Context, check: str, command: str, program: str | None, server: Server) -> Problem:
    context.scratch.within(0)
    outcome, output = server.wait(0), context.scratch.clean(server.output)
    what, services = f"The server (`{command}`)", context.project.spec.services
    if not outcome and services:
        return unverified(check, what, f"it seems to wait for {' and '.join(services)}")
    is_guess = not (context.project.plan.files or context.project.spec.start or context.project.spec.examples)
    if is_guess and outcome and outcome.exit_code and not context.crash(output) and context.reads_input(program or ""):
        return unverified(check, what, f"it may need arguments, as it ends with {excerpt(output, 1)!r}")
    how = "does not listen on any port"
    if outcome:
        how = outcome.breach or ("does not start" if outcome.exit_code else "ends at once, without listening on a port")
    return context.failure(check, what, how, output, program)


def serve(context: Context, entry: Entry) -> StageResult:
    """PORT is set only if the server cannot start without, so that its own default is what gets checked."""
    spec = context.project.spec
    with suppress(PortTaken):
        step = _serve(context, entry)
        if step.passed or spec.port or "PORT" not in spec.text:
            return step
    context.server_env["PORT"] = str(free_port())
    return _serve(context, entry)


def _serve(context: Context, entry: Entry) -> StageResult:
    with context.scratch.serve(entry.command, context.server_env) as server:
        if not server.wait_for_port(context.scratch.within(START_SECONDS)):
            return StageResult([start_failure(context, "server", entry.command, entry.file, server)], name="server")
        problems = _wrong_port(context, entry, server)
        step = probe(context, entry, server)
    context.port = None if context.server_env else server.port
    command = "PORT=8000 " * bool(context.server_env) + entry.command
    return StageResult(problems + step.problems, command, step.detail * (not problems), step.passed + 1, "server")


def _wrong_port(context: Context, entry: Entry, server: Server) -> list[Problem]:
    spec = context.project.spec
    if spec.port in server.ports():
        server.port = spec.port
    elif spec.port and not (spec.services or context.server_env):
        message = f"With no PORT set, the server listens on port {server.port}. Its default must be {spec.port}."
        holders = [path for path, text in context.sources_of(entry.file).items() if str(server.port) in text]
        return [Problem(check="server", file=next(iter(holders), entry.file), message=message)]
    return []


def smoke(context: Context, entry: Entry) -> StageResult:
    """With no input a program may complain, or even crash for the lack of it. It may not show a programming error."""
    spec, what = context.project.spec, f"`{entry.command}`"
    may_not_end = spec.keeps_running or not spec.kind
    seconds = (_STAY_UP_SECONDS if may_not_end else _SMOKE_SECONDS) * (3 if commands.compiles(entry.command) else 1)
    outcome = context.scratch.run(["sh", "-c", entry.command], timeout=seconds)
    step = StageResult(command=entry.command, detail="it starts; with no example, what it prints is not checked")
    crash = context.crash(outcome.output) if outcome.exit_code else None
    code = "\n".join(context.sources_of(entry.file).values())
    takes_input = context.reads_input(entry.file) or re.search(r"\b(?:env|environ|[Gg]etenv)\b", code)
    lack = commands.absent_program(spec, entry.command, outcome.output) or obstacle(spec, outcome.output)
    if outcome.ended_by == "timeout" and may_not_end:
        step.detail = "still running when it was stopped"
        if not (spec.keeps_running or re.search(r"[Ss]leep\(|setInterval|Tick|[Ww]atch", code)):
            step.problems.append(unverified("start", what, "it did not end, and nothing says whether it should"))
    elif takes_input and (outcome.ended_by == "output" or (crash and NOTHING_GIVEN.search(crash.message))):
        message = f"{what} needs input, which no example gives, so only its start was checked."
        step.problems.append(Problem(check="start", severity="warning", message=message))
    elif outcome.breach:
        step.problems.append(context.failure("start", what, outcome.breach, "", entry.file))
    elif outcome.exit_code and lack and not (crash and crash.bug):
        step.problems.append(unverified("start", what, lack))
    elif (crash and crash.bug) or (outcome.exit_code and not takes_input) or outcome.exit_code in (126, 127):
        how = "crashed" if crash else f"ended with exit code {outcome.exit_code}"
        step.problems.append(context.failure("start", what, how, outcome.output, entry.file))
    return step
