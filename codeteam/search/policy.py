"""Which step is next. It is a pure function, so every script takes the same way, and a stopped run finds it again."""

from dataclasses import dataclass
from typing import Literal

from codeteam.plan import Unit
from codeteam.search.repair import needs_repair, next_repair, should_plan_again
from codeteam.search.sampling import is_settled, next_round
from codeteam.search.situation import Situation
from codeteam.search.state import State
from codeteam.team.tasks import Task

Kind = Literal[
    "read",
    "plan",
    "approve",
    "sample",
    "try",
    "keep",
    "draft",
    "repair",
    "revise",
    "check",
    "feedback",
    "review",
    "end",
]


@dataclass(frozen=True)
class Step:
    kind: Kind
    units: tuple[Unit, ...] = ()  # for a round of samples, a unit once for each
    tasks: tuple[Task, ...] = ()


def next_step(state: State, situation: Situation) -> Step:
    plan, report = state.plan, state.report
    if not plan and not state.is_read:
        return Step("read")
    if not plan or state.comment:
        return Step("plan")
    if not state.plan_accepted:
        return Step("approve")
    if state.revisions:
        return Step("revise", tasks=(state.revisions[0],))
    may_iterate = state.iterations < situation.max_iterations
    if units := [unit for unit in situation.open_units if unit.name not in state.given_up]:
        return _next_for_units(state, situation, units, may_iterate)
    if drafts := [path for path in situation.undrafted if path not in state.given_up]:
        return Step("draft", tasks=tuple(Task(path=path) for path in drafts))
    if state.checked != situation.fingerprint:
        return Step("check")
    if may_iterate and plan.paths and needs_repair(report, state.repairs):
        if should_plan_again(plan, report, state.repairs, situation):
            return Step("plan")
        return Step("repair", tasks=(next_repair(plan, report, state.repairs, situation),))
    if report.errors and not situation.reviews_failures:
        return Step("end")
    if situation.asks_user and state.consulted != state.checked:
        return Step("feedback")
    return Step("review" if state.reviewed != state.checked and state.reviews < situation.most_reviews else "end")


def _next_for_units(state: State, situation: Situation, units: list[Unit], may_iterate: bool) -> Step:
    samples = state.samples.get(units[0].name, [])
    if not all(it.is_tried for it in samples):
        return Step("try", units=(units[0],))
    unwritten = sum(unit.name not in state.samples for unit in units[1:])
    if samples and (not may_iterate or is_settled(samples, unwritten, situation.seconds_left)):
        return Step("keep", units=(units[0],))
    # It takes two that agree to settle a unit.
    return Step("sample", units=tuple(next_round(units, state.samples, situation.parallel, 2 if may_iterate else 1)))
