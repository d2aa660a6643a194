"""Plays a spec's scenarios on a built project: the user's, those that follow from the interface, and the tester's."""

import json
import re
import shlex
from collections.abc import Iterator

from codeteam.check.calls import call_command
from codeteam.check.context import Context
from codeteam.check.judging import Played, judge, proposal_of
from codeteam.check.runner import Exchange, NotStarted, Runner
from codeteam.check.start import START_SECONDS, program_command, server_entry, start_failure
from codeteam.scenario import PROGRAM, Action, Scenario
from codeteam.spec import Spec
from codeteam.spec.derived import derived_scenarios
from codeteam.stacks.failures import excerpt, unverified
from codeteam.store.workspace import Workspace


def scenarios_of(spec: Spec) -> list[Scenario]:
    """Those of acceptance.toml come first, and hide any that follow from the interface and have the same name."""
    written = {it.name for it in spec.acceptance.scenarios}
    derived = derived_scenarios(spec)
    derived = [] if written >= {it.name for it in derived} else derived
    return [*spec.acceptance.scenarios, *derived, *(it.scenario for it in spec.proposals)]


def play(context: Context) -> Iterator[Played]:
    """Every step is taken, also after one that failed, so that a scenario that is not fresh finds what it expects."""
    program, entry = program_command(context), server_entry(context)
    file = entry.file if entry else context.program_of("")
    spec, answers = context.project.spec, context.seen.answers
    before: list[Exchange] = []
    with runner_for(context) as runner:
        for scenario in (it for it in scenarios_of(spec) if not it.is_on_a_page):
            serves = any(step.request or re.search(r"\bcurl\b", step.run) for step in scenario.checks)
            serves &= all(stack.name != "sam" for stack in context.stacks)
            if (serves and not entry) or (not program and PROGRAM in str(scenario.checks)):
                yield Played(scenario, unverified("scenarios", "A scenario", "no file starts the project"))
                continue
            if scenario.fresh or not before:
                _start_afresh(context, runner, before)
            steps = [_with(program, step) for step in scenario.checks]
            question = repr((steps, entry, spec.variables))
            is_testers = scenario.fresh and proposal_of(context, scenario)
            exchanges = answers.get(question, []) if is_testers else []
            try:
                if not exchanges and entry and serves and not (runner.server and runner.server.alive):
                    runner.start(entry.shortcut or entry.command)
                exchanges = exchanges or _until_one_hangs(runner.play(steps))
            except NotStarted as failure:
                command = entry.command if entry else ""
                yield Played(scenario, start_failure(context, "scenarios", command, file, failure.server))
                return
            yield (played := judge(context, scenario, exchanges, before, file))
            before += exchanges
            for exchange in exchanges if played.has_passed and scenario.is_stated else ():
                _record(context, exchange)
            if _hangs(exchanges[-1]):
                break  # each further one would wait as long
            if is_testers:
                answers[question] = exchanges
        _start_afresh(context, runner, before)


def runner_for(context: Context) -> Runner:
    scratch = context.scratch

    return Runner(
        lambda argv, stdin, seconds: scratch.run(argv, stdin=stdin, timeout=seconds),
        lambda command: scratch.serve(command, context.server_env),
        scratch.within,
        START_SECONDS,
        context.project.spec.port,
        lambda call: call_command(context.project, call),
        lambda *request: next(filter(None, (it.respond(context.project, *request) for it in context.stacks)), None),
    )


def _start_afresh(context: Context, runner: Runner, before: list[Exchange]) -> None:
    """What the project wrote meanwhile, under a name that no step gave it, is where it keeps its data."""
    runner.stop()
    runner.forget()
    made = set(Workspace(context.scratch.root).files()) - {*context.project.paths, *context.scratch.mirror.built}
    sent = " ".join(exchange.sent for exchange in before)
    context.seen.data_files |= {path for path in made if before and path not in sent}
    before.clear()
    context.scratch.reset()


def _with(program: str, step: Action) -> Action:
    return step.model_copy(update={key: getattr(step, key).replace(PROGRAM, program) for key in ("run", "start")})


def _until_one_hangs(exchanges: Iterator[Exchange]) -> list[Exchange]:
    taken = []
    for exchange in exchanges:
        taken.append(exchange)
        if _hangs(exchange):
            break
    return taken


def _hangs(exchange: Exchange) -> bool:
    outcome, response = exchange.outcome, exchange.response
    return bool((outcome and outcome.ended_by == "timeout") or (response and "in time" in (response.error or "")))


def _record(context: Context, exchange: Exchange) -> None:
    """The first success of each route or command, as it would look at a terminal."""
    action, spec = exchange.action, context.project.spec
    answer = excerpt(context.scratch.clean(exchange.text), 8, head=True)
    if exchange.response and exchange.response.status < 400 and spec.kind != "sam":
        method, path = action.request.split()
        words = ["curl", *(["-X", method] if method != "GET" else []), f"localhost:{context.port or 8000}{path}"]
        words += [it for name in action.headers for it in ("-H", f"{name}: ...")]
        if action.send is not None:
            words += ["--json", json.dumps(action.send, ensure_ascii=False)]
        route = next((str(it) for it in spec.routes if it.serves(action.request)), action.request)
        context.exchanges.setdefault(route, f"$ {shlex.join(words)}\n{answer}".strip())
    elif action.start or (exchange.outcome and exchange.outcome.ok and action.run.startswith(program_command(context))):
        command = action.start or action.run
        name = next((word for it in spec.interface if (word := it.name.partition(" ")[0]) in command.split()), "")
        inputs = "".join(f"$ cat {path}\n{text.rstrip()}\n" for path, text in action.files.items() if text)
        if not action.stdin:
            context.exchanges.setdefault(name, f"{inputs}$ {command}\n{answer}".strip())
    elif action.call and exchange.outcome and exchange.outcome.ok:
        context.exchanges.setdefault(action.call.partition("(")[0], f">>> {action.call}\n{answer}")
