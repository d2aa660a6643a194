"""The repair policy: which file to ask for next, and whether to show it its faults or sample it afresh."""

from collections import Counter

from codeteam.check import is_test, scaffold_paths
from codeteam.plan import Plan
from codeteam.report import Report
from codeteam.run import Run
from codeteam.spec import find_named
from codeteam.stacks.files import sources
from codeteam.team.tasks import Task

# Rounds without any gain after which the plan itself is suspected.
REPLAN_AFTER = 10
MOST_CHALLENGES = 3


def needs_repair(report: Report, history: list[Task]) -> bool:
    challenges = sum(task.mode == "challenge" for task in history)
    return bool(report.errors) or (report.agreement == "none" and challenges < MOST_CHALLENGES)


def next_repair(run: Run, plan: Plan, report: Report, history: list[Task]) -> Task:
    """`history` holds the earlier repairs under this plan."""
    if not report.errors:
        paths = (sources(plan.paths) or plan.paths)[::-1]
        return Task(path=paths[len(history) % len(paths)], mode="challenge", rank=report.rank)
    tried = Counter(task.path for task in _fruitless(history, report))
    doubts = _doubts(run, plan, report)
    path = min(doubts, key=lambda path: tried[path] + doubts[path])
    repairs = run.workspace.exists(path) and _repair_is_worthwhile(run, path, report, history)
    return Task(path=path, mode="repair" if repairs else "fresh", rank=report.rank)


def should_plan_again(run: Run, plan: Plan, report: Report, history: list[Task]) -> bool:
    """Only a small project is cheap enough to begin again, and only one of several files has a plan to blame."""
    is_replannable = not run.is_change and not run.settings.human_in_loop and 1 < len(sources(plan.paths)) <= 3
    return is_replannable and bool(report.errors) and len(_fruitless(history, report)) >= REPLAN_AFTER


def _fruitless(history: list[Task], report: Report) -> list[Task]:
    return [task for task in history if task.rank >= report.rank]


def _doubts(run: Run, plan: Plan, report: Report) -> dict[str, float]:
    """The files that may be at fault, in writing order, each with how many rounds it waits for its turn."""
    scaffolded = [] if run.is_change else scaffold_paths(run.spec, plan)
    doubts: dict[str, float] = {}
    for problem in report.errors:
        for path in problem.suspects:
            doubts.setdefault(path, 2.5 if is_test(path) else 0.5 if problem.line is None else 1.5)
        if problem.file:
            doubts[problem.file] = 3.5 if problem.file in scaffolded else 0
    # The plan of a change may have overlooked a file that the request names.
    existing = run.workspace.files() if run.is_change else []
    named = [find_named(name, existing) for name in run.spec.files]
    allowed = [*plan.paths, *scaffolded, *filter(None, named)]
    found = {path: doubts[path] for path in allowed if path in doubts}
    if any(path not in scaffolded for path in found):
        return found
    return dict.fromkeys(reversed(sources(plan.paths) or plan.paths), 1.0) | found


def _repair_is_worthwhile(run: Run, path: str, report: Report, history: list[Task]) -> bool:
    """Two repairs get most of what repair can. Each that fails in this run earns fresh samples one more turn."""
    ranks = [*(task.rank for task in history), report.rank]
    gains = [later > task.rank for task, later in zip(history, ranks[1:], strict=True) if task.mode == "repair"]
    failures = gains.count(False) - gains.count(True)
    modes = [task.mode for task in _fruitless(history, report) if task.path == path]
    fresh_since_repair = modes[::-1].index("repair") if "repair" in modes else len(modes)
    if run.model("coder").is_small:
        # It mends little, and mostly what a compiler or a crash has pointed at.
        has_line = any(problem.file == path and problem.line for problem in report.errors)
        return fresh_since_repair >= (1 if has_line else 3) + 2 * max(failures, 0)
    return len(modes) < 2 or fresh_since_repair >= max(1, failures // 3)
