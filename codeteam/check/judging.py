"""What a scenario's exchanges mean. The user's scenario fails a project; the tester's only raises a dispute."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from urllib.parse import unquote

from codeteam.check.answers import is_seen
from codeteam.check.context import Context
from codeteam.check.disputes import dispute_over, is_stated_in, summary_of
from codeteam.check.evidence import Observation
from codeteam.check.runner import Exchange
from codeteam.report import Dispute, Outcome, Problem
from codeteam.scenario import Proposal, Scenario
from codeteam.spec import Route, Spec


@dataclass(frozen=True)
class Played:
    scenario: Scenario
    problem: Problem | None = None
    exchanges: Sequence[Exchange] = ()
    dispute: Dispute | None = None
    excuse: str = ""  # why it shows nothing either way

    @property
    def has_passed(self) -> bool:
        return not (self.problem or self.dispute or self.excuse)

    def observation(self, context: Context) -> Observation:
        scenario, proposal = self.scenario, proposal_of(context, self.scenario)
        quote, is_proposed = scenario.quote, bool(proposal)
        if not self.has_passed:
            outcome: Outcome = "failed" if self.problem and self.problem.severity == "error" else "not tried"
            detail = self.problem.message.partition("\n")[0] if self.problem else self.excuse
            return Observation(quote, outcome, detail, is_proposed=is_proposed)
        named = [it for it in self.exchanges if it.response and is_seen(str(it.response.status), quote)]
        named = [it for it in named if it.action.asserts or (proposal and it.action.status == 200)]
        telling = [it for it in self.exchanges if (it.action.asserts and not it.was_there) or it in named]
        shown = context.scratch.clean(summary_of([*self.exchanges, *telling, *named][-1]))
        if not (telling and scenario.is_stated):
            return Observation(quote, "not tried", f"Nothing says what is right: {shown}", is_proposed=is_proposed)
        if proposal and not proposal.is_evidence:
            detail = "The code was repaired to pass its scenario, and no other has been tried."
            return Observation(quote, "not tried", detail, is_proposed=True)
        return Observation(quote, "passed", shown, scenario.shows == "result", is_proposed)


def proposal_of(context: Context, scenario: Scenario) -> Proposal | None:
    return next((it for it in context.project.spec.proposals if it.scenario == scenario), None)


def judge(
    context: Context, scenario: Scenario, exchanges: Sequence[Exchange], before: Sequence[Exchange], file: str | None
) -> Played:
    """`before` is what earlier scenarios did to the same copy, and `file` starts the project."""
    proposal, played = proposal_of(context, scenario), Played(scenario, None, exchanges)
    for place, exchange in enumerate(exchanges):
        if exchange.is_blocked:
            return replace(played, excuse="An earlier step did not give a value that it needs.")
        if crash := _crash(context, exchange, file):
            return Played(scenario, crash, exchanges)
        if not (fault := exchange.fault) or scenario.shows == "probe":
            continue
        if exchange.is_excused:
            return replace(played, excuse=context.scratch.clean(summary_of(exchange)))
        history = [*before, *exchanges[:place]]
        if proposal and _asks_for_nothing_stored(context.project.spec, exchange, history):
            return replace(played, excuse=f"No step made that record: {context.scratch.clean(summary_of(exchange))}")
        problem = _problem(context, scenario, exchange, history, fault, file)
        problem = problem.model_copy(update={"step": (scenario.name, place)})
        if not proposal:
            is_guess = scenario.shows == "guess" or any(it.view and it.view.is_guess for it in exchanges[: place + 1])
            return replace(played, problem=problem.model_copy(update={"severity": "warning"}) if is_guess else problem)
        ruling = proposal.rulings.get(place)
        dispute = dispute_over(scenario, place, exchange, history, context.scratch.clean, ruling)
        # It fails the project only if the reviewer bears the tester out, and that answer is stated or is a crash.
        trace = _stack_trace(context, exchange, file)
        is_stated = (is_stated_in(scenario.quote, exchange) or trace) and not _has_wavered(context)
        if ruling == "user" or (ruling == "upheld" and is_stated):
            return Played(scenario, problem.model_copy(update={"is_repairable": ruling != "user"}), exchanges, dispute)
        if played.problem:  # which was upheld, so only a stated answer could add to it
            if is_stated and not ruling:
                return replace(played, dispute=dispute)
        elif ruling == "upheld":
            problem = problem.model_copy(update={"severity": "unverified", "is_repairable": True})
            played = Played(scenario, problem, exchanges, dispute)
        elif trace and context.project.plan.files and context.project.spec.kind == "command":
            # Whoever is right about the input, a new command should not answer with a stack trace.
            return Played(scenario, trace, exchanges, dispute)
        else:
            message = f"{dispute.sent} gives: {dispute.given}. The tester expects: {dispute.expected}."
            return Played(
                scenario, Problem(check="dispute", severity="unverified", message=message), exchanges, dispute
            )
    return played


def _asks_for_nothing_stored(spec: Spec, exchange: Exchange, history: Sequence[Exchange]) -> bool:
    """A 404 for a record that neither the description nor an earlier step has named is the tester's slip."""
    route = next((it for it in spec.routes if it.serves(exchange.action.request)), None)
    is_kept = any(it.does == "create" for it in spec.interface)
    if not (route and is_kept and exchange.response and exchange.response.status == 404):
        return False
    words = unquote(exchange.action.request.partition("?")[0]).split("/")
    named = [word for word, part in zip(words, route.shape.split("/"), strict=False) if part == "{}"]
    earlier = " ".join(f"{it.sent} {it.text}" for it in history if it.response and it.response.status < 400)
    return any(not is_seen(it, earlier) and (it.isdigit() or not is_seen(it, spec.text)) for it in named)


def _has_wavered(context: Context) -> bool:
    """Whether the order of two answers has swayed the reviewer in this run, so that its word may be chance."""
    return any("undecided" in it.rulings.values() for it in context.project.spec.proposals)


def _crash(context: Context, exchange: Exchange, file: str | None) -> Problem | None:
    """No input excuses a programming error, or a server that breaks."""
    ending, response = exchange.outcome or exchange.ending, exchange.response
    output = context.scratch.clean(ending.output if ending else exchange.logged)
    is_broken = response and not 0 < response.status < 500 and response.status not in (501, *exchange.action.statuses)
    is_watched = not (exchange.outcome or response or exchange.view)
    crash = context.crash(output) if is_broken or is_watched or (ending and ending.exit_code) else None
    is_meant = exchange.action.call and exchange.action.exit_code != 0
    if not (is_broken or (crash and (crash.bug or exchange.ending) and not is_meant)):
        return None
    how = "crashed"
    if response and not crash:
        how, output = f"answered {response.status or response.error}", f"{output}\n{response.body[:300]}"
    problem = context.failure("scenarios", exchange.sent, how, output, _blamed(context, exchange, file))
    return problem.model_copy(update={"suspects": context.suspects(file, problem.file, problem.suspects)})


def _stack_trace(context: Context, exchange: Exchange, file: str | None) -> Problem | None:
    """Of a command that the tester expected to succeed. Unlike a crash, it may be a refusal of wrong input."""
    if not (exchange.outcome and exchange.action.exit_code == 0 and context.crash(exchange.outcome.stderr)):
        return None
    problem = context.failure("dispute", exchange.sent, "crashed", exchange.outcome.stderr, file)
    return problem.model_copy(update={"severity": "unverified", "is_repairable": bool(problem.file)})


def _problem(
    context: Context, scenario: Scenario, exchange: Exchange, history: list[Exchange], fault: str, file: str | None
) -> Problem:
    clean, blamed = context.scratch.clean, _blamed(context, exchange, file)
    changes = [it for it in history if not it.action.request.startswith("GET ") and not it.action.open]
    lines = [f"{exchange.sent}: {fault}", *(f"Before that: {summary_of(it)}" for it in changes[-4:])]
    lines.append(
        f'The description says: "{scenario.quote[:400]}"' if scenario.quote else f"It must hold: {scenario.name}"
    )
    crash, line = context.crash(clean(exchange.logged)), None
    if crash and crash.bug and crash.file:
        lines.insert(1, f"The cause is this error, which a handler hides: {crash.message}")
        blamed, line = crash.file, crash.line
    suspects = context.suspects(file, blamed)
    return Problem(check="scenarios", file=blamed, line=line, message=clean("\n".join(lines)), suspects=suspects)


def _blamed(context: Context, exchange: Exchange, file: str | None) -> str | None:
    if not exchange.action.request:
        return file
    route = Route.of(*exchange.action.request.split())
    return context.holder_of(next((it for it in context.project.spec.routes if it.serves(str(route))), route), file)
