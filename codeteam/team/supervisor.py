"""Which step is next. It is a pure function, so every script takes the same way, and a stopped run finds it again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from codeteam.plan import Plan
from codeteam.report import Dispute, Report
from codeteam.spec import Spec
from codeteam.team.coder import Task
from codeteam.team.repair import next_repair
from codeteam.team.state import State

Kind = Literal["read", "scenarios", "plan", "write", "check", "settle", "review", "ask", "end"]
Question = Literal["", "assumptions", "plan", "feedback", "dispute"]
_MOST_REVIEWS = 2


class Step(BaseModel, frozen=True):
    kind: Kind
    tasks: tuple[Task, ...] = ()  # for the coder. Drafts that are given together do not depend on each other
    sentences: tuple[str, ...] = ()  # for the tester or the reviewer. With drafts, the tester may work meanwhile
    question: Question = ""


@dataclass(frozen=True)
class Situation:
    """What the supervisor must know besides the state."""

    spec: Spec
    undrafted: Sequence[str] = ()
    scaffolded: Sequence[str] = ()  # the files that the mends write
    is_checked: bool = False  # as the files and the spec now are
    digest: str = ""  # of the files
    max_iterations: int = 0
    is_attended: bool = False  # somebody is at the terminal
    pauses: bool = False  # --human-in-loop
    tests_first: bool = False  # the scenarios are not to wait for code that runs


def next_step(state: State, situation: Situation) -> Step:
    spec, plan, report = situation.spec, state.plan, state.report
    if state.reading is None:
        return Step(kind="read")
    if spec.assumptions and situation.is_attended and not state.is_agreed:
        return Step(kind="ask", question="assumptions")
    if plan is None or state.plan_comment:
        return Step(kind="plan")
    unasked = tuple(it for it in _testable(spec) if it not in state.asked_for)
    if unasked and situation.tests_first:
        return Step(kind="scenarios", sentences=unasked)
    if situation.pauses and not state.plan_accepted:
        return Step(kind="ask", question="plan")
    if drafts := [path for path in situation.undrafted if path not in state.given_up]:
        ready = [path for path in drafts if set(drafts).isdisjoint(plan.file(path).depends_on)] or drafts[:1]
        return Step(kind="write", tasks=tuple(Task(path=path) for path in ready), sentences=unasked)
    if state.requested:
        return Step(kind="write", tasks=(state.requested[0],))
    if not situation.is_checked:
        return Step(kind="check")
    return _after_check(state, plan, report, situation, unasked)


def _after_check(state: State, plan: Plan, report: Report, situation: Situation, unasked: tuple[str, ...]) -> Step:
    """What a model said about a project that crashes would soon be out of date, so repair comes first."""
    if state.iterations < situation.max_iterations and (
        task := next_repair(plan, report, state.tries, situation.scaffolded)
    ):
        return Step(kind="write", tasks=(state.with_setback(task),))
    if not report.errors and report.was_run:
        if any(it.ruling is None for it in report.disputes):
            return Step(kind="settle")
        if sentences := unasked or _to_write_again(state, situation.spec):
            return Step(kind="scenarios", sentences=sentences)
    if report.errors:
        return Step(kind="end")
    if situation.pauses and state.consulted != situation.digest:
        return Step(kind="ask", question="feedback")
    if (
        (untried := _untried(state, situation.spec))
        and state.reviewed != situation.digest
        and state.reviews < _MOST_REVIEWS
    ):
        return Step(kind="review", sentences=untried)
    return Step(kind="ask", question="dispute") if situation.is_attended and open_disputes(state) else Step(kind="end")


def open_disputes(state: State) -> list[Dispute]:
    """Those that only the user can settle, and has not seen."""
    return [it for it in state.report.disputes if it.ruling != "user" and it.scenario not in state.put_to_user]


def _testable(spec: Spec) -> list[str]:
    own = {scenario.quote for scenario in spec.acceptance.scenarios}
    return [it for it in [*spec.behaviours, *spec.assumptions] if it not in own] if spec.kind else []


def _to_write_again(state: State, spec: Spec) -> tuple[str, ...]:
    """Once where the scenario was found wrong, showed nothing or was left out, and once more after a repair for it."""
    asked, wanted = Counter(state.asked_for), {*spec.behaviours, *(it.scenario.quote for it in state.proposals)}
    repaired = {it.scenario.quote for it in state.proposals if "upheld" in it.rulings.values()}
    standing = {it.quote for it in state.report.disputes if it.ruling in ("upheld", "user")}
    unshown = {it.quote for it in state.report.evidence if it.outcome == "not tried"} - standing
    return tuple(it for it in _testable(spec) if it in unshown and it in wanted and asked[it] < 2 + (it in repaired))


def _untried(state: State, spec: Spec) -> tuple[str, ...]:
    """The behaviours that no scenario has reached."""
    disputed = {it.quote for it in state.report.disputes}
    unshown = {it.quote for it in state.report.evidence if it.outcome == "not tried"} - disputed
    return tuple(it for it in spec.behaviours if it in unshown)
