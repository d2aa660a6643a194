"""Repairs of whole files: which one to ask for next, and whether to show it its faults or sample it afresh."""

from collections import Counter

from codeteam.check import is_test
from codeteam.plan import Plan
from codeteam.report import Report
from codeteam.search.situation import Situation
from codeteam.stacks.files import sources
from codeteam.team.tasks import Task

# Rounds without any gain after which the plan itself is suspected.
REPLAN_AFTER = 10
REPLAN_CHANGE_AFTER = 3
MOST_CHALLENGES = 3


def needs_repair(report: Report, history: list[Task]) -> bool:
    challenges = sum(task.mode == "challenge" for task in history)
    return bool(report.errors) or (report.agreement == "none" and report.votes < 2 and challenges < MOST_CHALLENGES)


def next_repair(plan: Plan, report: Report, history: list[Task], situation: Situation) -> Task:
    """`history` holds the earlier repairs under this plan."""
    test = _outdated_test(report, situation)
    if not report.errors or (test and needs_repair(report.model_copy(update={"problems": []}), history)):
        paths = (sources(plan.paths) or plan.paths)[::-1]
        return Task(path=paths[len(history) % len(paths)], mode="challenge", rank=report.rank)
    tried = Counter(task.path for task in _fruitless(history, report))
    # Shown such a test's failure, a model would take the change back.
    if test and tried[test] < 2:
        return Task(path=test, mode="repair", rank=report.rank)
    doubts = _doubts(plan, report, situation)
    path = min(doubts, key=lambda path: tried[path] + doubts[path])
    # Written afresh, either would no longer fit what depends on it.
    is_wiring = path.endswith(".html") and len(plan.page) > 1 if path in plan.page else plan.has_skeleton
    repairs = path in situation.files and (is_wiring or _repair_is_worthwhile(path, report, history, situation))
    return Task(path=path, mode="repair" if repairs else "fresh", rank=report.rank)


def should_plan_again(plan: Plan, report: Report, history: list[Task], situation: Situation) -> bool:
    """Only a small project is cheap enough to begin again, and only one of several files has a plan to blame."""
    if situation.is_cheap_to_plan:
        repairs = [task for task in _fruitless(history, report) if task.mode != "challenge"]
        # A crash in the edit says nothing against its place.
        is_soon = situation.mends_little and not (
            _outdated_test(report, situation) or any(it.line for it in report.errors)
        )
        return bool(report.errors) and len(repairs) >= (1 if is_soon else REPLAN_CHANGE_AFTER)
    is_replannable = situation.may_start_again and (plan.has_skeleton or 1 < len(plan.page or sources(plan.paths)) <= 3)
    return is_replannable and bool(report.errors) and len(_fruitless(history, report)) >= REPLAN_AFTER


def _fruitless(history: list[Task], report: Report) -> list[Task]:
    return [task for task in history if task.rank >= report.rank]


def _outdated_test(report: Report, situation: Situation) -> str | None:
    if not report.fails_only_assertions:
        return None
    return next((path for it in report.errors for path in it.suspects if path in situation.outdated_tests), None)


def _doubts(plan: Plan, report: Report, situation: Situation) -> dict[str, float]:
    """The files that may be at fault, in writing order, each with how many rounds it waits for its turn."""
    scaffolded = situation.scaffolded
    doubts: dict[str, float] = {}
    for problem in report.errors:
        for path in problem.suspects:
            is_unlikely = is_test(path) or (path in plan.page and path.endswith(".html"))
            doubts.setdefault(path, 2.5 if is_unlikely else 0.5 if problem.line is None else 1.5)
        if problem.file:
            doubts[problem.file] = 3.5 if problem.file in scaffolded else 0
    allowed = [*plan.paths, *scaffolded, *situation.overlooked]
    found = {path: doubts[path] for path in allowed if path in doubts}
    if any(path not in scaffolded for path in found):
        return found
    return dict.fromkeys(reversed(sources(plan.paths) or plan.paths), 1.0) | found


def _repair_is_worthwhile(path: str, report: Report, history: list[Task], situation: Situation) -> bool:
    """Two repairs get most of what repair can. Each that fails in this run earns fresh samples one more turn."""
    ranks = [*(task.rank for task in history), report.rank]
    gains = [later > task.rank for task, later in zip(history, ranks[1:], strict=True) if task.mode == "repair"]
    failures = gains.count(False) - gains.count(True)
    modes = [task.mode for task in _fruitless(history, report) if task.path == path]
    fresh_since_repair = modes[::-1].index("repair") if "repair" in modes else len(modes)
    if situation.mends_little:
        # It mends little, and mostly what a compiler or a crash has pointed at.
        has_line = any(problem.file == path and problem.line for problem in report.errors)
        return fresh_since_repair >= (1 if has_line else 3) + 2 * max(failures, 0)
    return len(modes) < 2 or fresh_since_repair >= max(1, failures // 3)
