"""Edits to a long file of the user's, part by part, with every other line kept."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from codeteam.check import is_test, parts_of
from codeteam.plan import NEW_CODE, Plan
from codeteam.report import Problem, Report
from codeteam.run import Run
from codeteam.search.expected_values import with_agreed_values
from codeteam.stacks.parts import Part, lines_of
from codeteam.store.journal import Called
from codeteam.team import excerpts
from codeteam.team.coder import problems_of, with_its_line
from codeteam.team.part_coder import Edit, PartCoder
from codeteam.team.tasks import Task


def is_edited_in_parts(run: Run, plan: Plan, path: str) -> bool:
    """A test that the plan does not touch always is, so that only its expected values can change."""
    original = excerpts.original_text(run, path) or ""
    return (excerpts.is_long(original) or _is_unplanned_test(plan, path)) and bool(parts_of(path, original))


def edit(run: Run, plan: Plan, task: Task, report: Report, complete: Callable[[PartCoder], str | None]) -> None:
    path, on_disk = task.path, run.workspace.read(task.path)
    original = excerpts.original_text(run, path) or ""
    is_test_update = _is_unplanned_test(plan, path)
    goes_on = task.mode in ("repair", "revise") or is_test_update
    source = on_disk if goes_on and on_disk and parts_of(path, on_disk) else original
    turn = sum(call.subject.endswith(f" in {path}") for call in run.journal.all(Called))
    problems = problems_of(path, report) if goes_on and not task.note else []
    if is_test_update and (updated := with_agreed_values(run, path, source, problems)) != source:
        source, wanted = updated, dict[str, str]()
    elif is_test_update:
        wanted = dict.fromkeys(_failing_tests(path, source, problems), "")
    elif goes_on and (suspects := _suspects(path, source, original, problems, plan)):
        wanted = dict.fromkeys(suspects if task.note else [suspects[turn % len(suspects)]], task.note)
    else:
        wanted = plan.file(path).parts or {"": task.note or plan.file(path).purpose}
    for label, purpose in wanted.items():
        part = next((it for it in parts_of(path, source) if it.label == label), None)
        request = Edit(path, source, part or _likeliest(run, path, source, label == NEW_CODE), purpose)
        request = replace(
            request,
            is_new=label == NEW_CODE,
            problems=[with_its_line(problem, path, source) for problem in problems],
            is_outdated_test=is_test_update,
            temperature=0.2 if task.mode == "draft" else min(0.9, 0.5 + turn / 10),
        )
        source = complete(PartCoder(run, request)) or source
    if source == on_disk:
        run.note(f"No change to {path}")
    else:
        run.write(path, source, challenge=task.mode == "challenge")


def _is_unplanned_test(plan: Plan, path: str) -> bool:
    return is_test(path) and path not in plan.paths


def _failing_tests(path: str, source: str, problems: list[Problem]) -> Iterator[str]:
    for part in parts_of(path, source):
        lines = range(part.start + 1, part.end + 1)
        if any(f"{path}:{line}{end}" in it.message for it in problems for line in lines for end in "):"):
            yield part.label


def _suspects(path: str, source: str, original: str, problems: list[Problem], plan: Plan) -> list[str]:
    """The changed parts that an error points into, else all that were changed or were meant to be."""
    lines, before = lines_of(source), "\n".join(lines_of(original))
    changed = [it for it in parts_of(path, source) if it.text(lines) not in before or it.label in plan.file(path).parts]
    blamed = [it.line or 0 for it in problems if it.file == path]
    pointed = [it for it in parts_of(path, source) if any(it.start < line <= it.end for line in blamed)]
    return [it.label for it in [it for it in pointed if it in changed] or [*pointed, *changed]]


def _likeliest(run: Run, path: str, source: str, wants_function: bool) -> Part:
    parts = [it.part for it in excerpts.ranked({path: source}, excerpts.query_of(run))] or parts_of(path, source)
    return next((it for it in parts if it.is_function or not wants_function), parts[0])
