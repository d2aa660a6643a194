"""Which file to repair next, how, and whether the repair is kept.

It is repaired twice with its faults shown, then written afresh, and then by the architect's model.
"""

from collections import Counter
from collections.abc import Collection, Sequence

from codeteam.check import is_test
from codeteam.plan import Plan
from codeteam.report import Problem, Report
from codeteam.stacks.files import sources
from codeteam.team.coder import Mode, Task

_MODES: tuple[Mode, ...] = ("repair", "repair", "fresh", "rethink")
# Where only the tester and the reviewer find fault, the code may be right after all.
_MODES_IN_DOUBT: tuple[Mode, ...] = ("repair", "repair", "rethink")
_MOST_IN_DOUBT = 4


def next_repair(plan: Plan, report: Report, tries: Sequence[Task], scaffolded: Sequence[str]) -> Task | None:
    """`tries` are the repairs since the last gain."""
    faults = [it for it in report.faults if not it.is_repairable] or report.faults
    # The coder's own tests are wrong more often than its code, so any other fault comes first, and then the test.
    faults = [it for it in faults if it.check != "tests"] or faults
    faults = [it for it in faults if not _is_failed_assertion(it)] or faults
    is_in_doubt = all(it.is_repairable for it in faults)
    if not (faults and plan.paths) or (is_in_doubt and len(tries) >= _MOST_IN_DOUBT):
        return None
    # How many rounds each file waits for its turn.
    waits: dict[str, float] = {}
    for problem in faults:
        for place, path in enumerate(problem.suspects):  # the likeliest come first
            waits.setdefault(path, (0.5 if is_test(path) else 2.5 if problem.line else 1.5) + place / 100)
        if problem.file:
            is_second = _is_failed_assertion(problem) and not is_test(problem.file)
            waits[problem.file] = 3.5 if problem.file in scaffolded else 0.75 if is_second else 0
    waits = {path: waits[path] for path in [*plan.paths, *scaffolded] if path in waits}
    if all(path in scaffolded for path in waits):
        waits = dict.fromkeys(reversed(sources(plan.paths) or plan.paths), 1.0) | waits
    tried = Counter(task.path for task in tries)
    path = min(waits, key=lambda path: tried[path] + waits[path])
    if is_in_doubt and tried[path] >= len(_MODES_IN_DOUBT):
        return None
    blamed = [it for it in faults if it.file == path]
    own = blamed or [it for it in faults if path in it.suspects] or faults
    others = [other for it in own for other in (it.file or "", *it.suspects) if other in plan.paths and other != path]
    if blamed:  # a file with faults of its own gets its own turn, and a small model would spend this one copying it
        others = [other for other in others if all(it.file != other for it in faults)]
    if not tried[path]:  # each is shown whole, so at first only those that it imports, or that import it
        others = [it for it in others if it in plan.file(path).depends_on or path in plan.file(it).depends_on]
    return Task(
        path=path,
        mode=_MODES_IN_DOUBT[tried[path]] if is_in_doubt else _MODES[tried[path] % len(_MODES)],
        problems=tuple(own),
        alternatives=tuple(dict.fromkeys(others))[:3],
    )


def checks_worse(before: Report, after: Report) -> bool:
    """Where only the tester or the reviewer found fault, no gain makes up for a scenario that passed before."""
    is_bent = not before.errors and not set(before.passed) <= set(after.passed)
    return is_bent or after.rank < before.rank


def is_not_worth_keeping(before: Report, after: Report, edited: Collection[str]) -> bool:
    """An edit that gains nothing, to code that may be right or to another file than the one that was blamed."""
    is_in_doubt = before.faults and all(it.is_repairable for it in before.faults)
    is_astray = before.errors and all(it.file and not it.line and it.file not in edited for it in before.faults)
    return bool(is_in_doubt or is_astray) and after.rank == before.rank


def _is_failed_assertion(problem: Problem) -> bool:
    """As against a crash in the program, which has a line."""
    return problem.check == "tests" and not problem.line and any(map(is_test, problem.suspects))
