"""Plays the spec's scenarios on a built project."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain

from codeteam.check.calls import call_command
from codeteam.check.context import Context
from codeteam.check.evidence import Observation
from codeteam.check.runner import Exchange, NotStarted, Runner
from codeteam.check.start import START_SECONDS, server_command, server_env, start_failure
from codeteam.report import Problem
from codeteam.sandbox import Server
from codeteam.scenario import PROGRAM, Scenario
from codeteam.spec.languages import language_of
from codeteam.spec.scenarios import scenarios_of
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.skeleton import dialect_of

_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:[\d:.]+")


@dataclass(frozen=True)
class Played:
    scenario: Scenario
    problem: Problem | None  # a warning, where it rests on a guess
    exchanges: tuple[Exchange, ...] = ()
    last_words: str = ""  # what was last sent, and what came back
    is_excused: bool = False  # it broke off, as the project may have another interface than was guessed

    @property
    def transcript(self) -> str:
        """What came back, without the times."""
        return _TIME.sub("", "\n".join(map(_answer, self.exchanges)))

    @property
    def hung(self) -> bool:
        return any(
            (it.outcome and it.outcome.ended_by == "timeout") or (it.response and it.response.error)
            for it in self.exchanges[-1:]
        )

    @property
    def observation(self) -> Observation:
        scenario, problem = self.scenario, self.problem
        quote = scenario.quote or scenario.name
        if problem:
            detail = problem.message.partition(". The description says")[0]
            if problem.severity == "error":
                return Observation(quote, "failed", detail)
            return Observation(quote, "not tried", detail, is_doubt=not self.is_excused)
        if not scenario.is_stated:
            return Observation(quote, "not tried", f"It runs, but nothing says what is right: {self.last_words}")
        statuses = frozenset(it.response.status for it in self.exchanges if it.response)
        return Observation(quote, "passed", self.last_words, statuses, is_proof=scenario.shows == "result")


def play(context: Context, wanted: Callable[[Scenario], bool] = lambda scenario: True) -> list[Played]:
    spec, scratch = context.project.spec, context.scratch
    if not (scenarios := [it for it in scenarios_of(spec) if wanted(it) and not it.is_on_a_page]):
        return []
    entry = next(iter(context.entries), None)
    file = entry.file if entry else context.program_of("")
    server = spec.acceptance.serve or (server_command(context, entry) if entry else "")
    quick = (
        server.replace(entry.command, entry.shortcut, 1)
        if entry and entry.shortcut and not spec.acceptance.serve
        else server
    )
    program = _program(context) if any(PROGRAM in step.run for it in scenarios for step in it.checks) else ""
    played: list[Played] = []
    alone: Played | None = None  # the last one, if it passed and nothing else has touched this copy
    with runner_for(context) as runner:
        for scenario in scenarios:
            serves = any(step.request or re.search(r"\bcurl\b", step.run) for step in scenario.checks)
            if (serves and not server) or (not program and any(PROGRAM in step.run for step in scenario.checks)):
                played.append(Played(scenario, unverified("scenarios", "A scenario", "no file starts the project")))
                continue
            try:
                is_usable = bool(played) and not played[-1].problem and serves == bool(runner.server)
                done = alone.exchanges if alone and is_usable and _goes_on_from(scenario, alone.scenario) else ()
                if is_clean := not done and (scenario.fresh or not is_usable):
                    runner.stop()
                    scratch.reset()
                    if serves:
                        runner.start(quick)
                played.append(_play(context, runner, scenario, program, file, done))
                alone = played[-1] if (is_clean or done) and not played[-1].problem else None
            except NotStarted as failure:
                return [*played, Played(scenario, start_failure(context, "scenarios", server, file, failure.server))]
            if played[-1].hung:
                break  # each further one would wait as long
    scratch.reset()
    return played


def _goes_on_from(scenario: Scenario, earlier: Scenario) -> bool:
    """Whether on a fresh copy it would first take just the steps that the earlier one has taken."""
    return scenario.fresh and scenario.checks[: len(earlier.checks)] == earlier.checks


def runner_for(context: Context) -> Runner:
    scratch = context.scratch

    @contextmanager
    def serve(command: str) -> Iterator[Server]:
        with scratch.serve(command, server_env(context)) as server:
            server.has_own_loopback = scratch.sandbox.backend == "bubblewrap"
            yield server

    return Runner(
        lambda argv, stdin, seconds: scratch.run(argv, stdin=stdin, timeout=seconds),
        serve,
        scratch.within,
        START_SECONDS,
        context.project.spec.port,
        lambda call: call_command(context.project, call),
    )


def _program(context: Context) -> str:
    """What starts a command-line program, before any argument."""
    if not (entry := next(iter(context.entries), None)):
        return ""
    language = language_of(entry.file)
    if (context.project.plan.has_skeleton or language == "go") and (dialect := dialect_of(language)):
        building, start = dialect(context.project.spec, entry.file).quick_start(context.scratch.cache)
        if building:
            context.scratch.run(building)
        return start
    return f"{entry.command} --silent --" if entry.command.startswith("npm") else entry.command


def _play(
    context: Context, runner: Runner, scenario: Scenario, program: str, entry: str | None, done: Sequence[Exchange]
) -> Played:
    """`done` are its first steps, which have been taken already."""
    exchanges: list[Exchange] = []
    problem, is_excused = None, False
    steps = [step.model_copy(update={"run": step.run.replace(PROGRAM, program)}) for step in scenario.checks]
    for exchange in chain(done, runner.play(steps[len(done) :])):
        exchanges.append(exchange)
        if exchange.is_excused and scenario.shows == "probe" and exchange.action.status == "any":
            continue
        if problem := _judge(context, scenario, exchanges, entry):
            is_excused = exchange.is_excused
            break
    refused = [it for it in exchanges if it.response and it.response.status >= 400 and scenario.shows == "refusal"]
    last = [*exchanges, *refused][-1]
    answer = f"{last.response.status} {last.text}" if last.response else last.text
    words = f"{_sent(context, last)} -> {excerpt(context.scratch.clean(answer), 3, head=True)}"
    return Played(scenario, problem, tuple(exchanges), " ".join(words.split()).removesuffix(" ->"), is_excused)


def _judge(context: Context, scenario: Scenario, exchanges: list[Exchange], entry: str | None) -> Problem | None:
    exchange, clean = exchanges[-1], context.scratch.clean
    sent, is_guess = _sent(context, exchange), scenario.shows == "guess" or exchange.is_excused
    output = clean(exchange.outcome.output if exchange.outcome else exchange.logged)
    is_broken = exchange.response is not None and not 0 < exchange.response.status < 500 and bool(exchange.fault)
    has_failed = exchange.outcome.exit_code if exchange.outcome else exchange.fault and not exchange.is_excused
    if has_failed and (crash := context.crash(output)):
        problem = context.failure("scenarios", sent, "crashed", output, entry)
        # Made-up input may be of the wrong type altogether.
        is_ours = is_guess and not is_broken and (not crash.bug or bool(exchange.action.call))
        return problem.model_copy(update={"severity": "warning"}) if is_ours else problem
    if not (fault := exchange.fault):
        return None
    is_guess |= scenario.shows == "probe" and exchange.response is not None  # it only must not break
    units = [unit.path for unit in context.project.plan.units if unit.operation in scenario.operations]
    file = next(iter(units), entry)
    before = [_sent(context, it) for it in exchanges[:-1][-3:]]
    steps = f"After {', then '.join(before)}: {sent}" if before else sent
    return Problem(
        check="scenarios",
        severity="warning" if is_guess and not is_broken else "error",
        file=file,
        message=f"{steps}. {clean(fault)}" + f'. The description says: "{scenario.quote[:300]}"' * bool(scenario.quote),
        suspects=context.suspects(entry, file),
    )


def _sent(context: Context, exchange: Exchange) -> str:
    return exchange.sent.replace(f"{context.scratch.cache}/", "./")


def _answer(exchange: Exchange) -> str:
    """The wording of a refusal is the model's own, so two samples need not share it."""
    if exchange.response:
        return f"{exchange.response.status} {exchange.text if exchange.response.status < 400 else ''}"
    return f"{exchange.outcome.exit_code} {exchange.outcome.stdout.strip()}" if exchange.outcome else ""
