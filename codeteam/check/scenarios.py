"""Plays the spec's scenarios on a built project, and says what no scenario tries."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from codeteam.check.context import Context
from codeteam.check.runner import Exchange, NotStarted, Runner
from codeteam.check.start import START_SECONDS, server_env, start_failure
from codeteam.report import Problem
from codeteam.scenario import Scenario
from codeteam.spec.api_scenarios import api_scenarios
from codeteam.spec.application import Application
from codeteam.spec.command_scenarios import command_scenarios
from codeteam.stacks.skeleton import dialect_of

_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+")


@dataclass(frozen=True)
class Played:
    scenario: Scenario
    transcript: str  # what came back, without the times
    problem: Problem | None  # a warning, where the scenario is a guess
    hung: bool = False


def play(context: Context, wanted: Callable[[Scenario], bool] = lambda scenario: True) -> list[Played]:
    project, scratch = context.project, context.scratch
    application, entry, dialect = (
        project.spec.application,
        next(iter(context.entries), None),
        dialect_of(project.spec.language),
    )
    if not application or not entry:
        return []
    if project.spec.wants_server:
        scenarios, server = api_scenarios(application), entry.command
    elif project.plan.has_skeleton and dialect:
        building, start = dialect(project.spec, entry.file).quick_start(scratch.cache)
        if building:
            scratch.run(building)
        scenarios, server = command_scenarios(application, start), ""
    else:
        return []
    played: list[Played] = []
    with Runner(
        lambda argv, stdin, seconds: scratch.run(argv, stdin=stdin, timeout=seconds),
        lambda command: scratch.serve(command, server_env(context)),
        scratch.within,
        START_SECONDS,
        project.spec.port,
    ) as runner:
        for scenario in filter(wanted, scenarios):
            try:
                if scenario.fresh or not runner.server or played[-1].problem:
                    runner.stop()
                    scratch.reset()
                    if server:
                        runner.start(server)
                played.append(_play(context, runner, scenario, entry.file))
            except NotStarted as failure:
                return [
                    *played,
                    Played(scenario, "", start_failure(context, "scenarios", server, entry.file, failure.server)),
                ]
            if played[-1].hung:
                break  # each further one would wait as long
    scratch.reset()
    return played


def not_tried(application: Application, played: list[Played]) -> Iterator[Problem]:
    shown = {name for it in played if it.scenario.shows == "result" for name in it.scenario.operations}
    for operation in application.operations:
        for quote in operation.unread or ([operation.quote] if operation.name not in shown else []):
            words = f'"{quote[:200]}{"..." * (len(quote) > 200)}"'
            message = f"Not tried, as no scenario knows the right answer for {operation.name or 'the program'}: {words}"
            yield Problem(check="scenarios", severity="warning", message=message)


def _play(context: Context, runner: Runner, scenario: Scenario, entry: str) -> Played:
    exchanges: list[Exchange] = []
    problem = None
    for exchange in runner.play(scenario.checks):
        exchanges.append(exchange)
        if problem := _judge(context, scenario, exchanges, entry):
            break
    last = exchanges[-1]
    hung = bool(last.outcome and last.outcome.ended_by == "timeout") or bool(last.response and last.response.error)
    return Played(scenario, _TIME.sub("", "\n".join(map(_answer, exchanges))), problem, hung)


def _judge(context: Context, scenario: Scenario, exchanges: list[Exchange], entry: str) -> Problem | None:
    exchange, clean = exchanges[-1], context.scratch.clean
    sent = exchange.sent.replace(f"{context.scratch.cache}/", "./")
    output = clean(exchange.outcome.output if exchange.outcome else exchange.logged)
    has_failed = exchange.outcome.exit_code if exchange.outcome else exchange.fault
    if has_failed and context.crash(output):
        return context.failure("scenarios", sent, "crashed", output, entry)
    if not (fault := exchange.fault):
        return None
    is_broken = exchange.response is not None and not 0 < exchange.response.status < 500
    is_certain = scenario.shows != "guess" or is_broken
    units = [unit.path for unit in context.project.plan.units if unit.operation in scenario.operations]
    file = next(iter(units), entry)
    before = [it.sent.replace(f"{context.scratch.cache}/", "./") for it in exchanges[:-1][-3:]]
    steps = f"After {', then '.join(before)}: {sent}" if before else sent
    return Problem(
        check="scenarios",
        severity="error" if is_certain else "warning",
        file=file,
        message=f"{steps}. {clean(fault)}" + f'. The description says: "{scenario.quote[:300]}"' * bool(scenario.quote),
        suspects=context.suspects(entry, file),
    )


def _answer(exchange: Exchange) -> str:
    """The wording of a refusal is the model's own, so two samples need not share it."""
    if exchange.response:
        return f"{exchange.response.status} {exchange.text if exchange.response.status < 400 else ''}"
    return f"{exchange.outcome.exit_code} {exchange.outcome.stdout.strip()}" if exchange.outcome else ""
