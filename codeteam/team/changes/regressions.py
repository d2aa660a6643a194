"""What held before a change must still hold, unless the reviewer finds that the request replaces it."""

from collections import Counter
from collections.abc import Iterator

from codeteam.check import is_test
from codeteam.check.stages import MOST_PER_CHECK
from codeteam.report import Problem, Report
from codeteam.run import Run
from codeteam.spec import Spec
from codeteam.spec.acceptance import FILE
from codeteam.team import schemas
from codeteam.team.assignment import Assignment, Complaint, Prompt
from codeteam.team.changes.folder import original_text
from codeteam.team.changes.past import Past
from codeteam.team.changes.progress import Progress
from codeteam.team.prompting import render
from codeteam.team.replies import json_object, without_reasoning


class Replacement(Assignment[bool]):
    """Whether the request asks for something else in place of one behaviour. In doubt it does not."""

    role = "reviewer"
    tries = 2
    may_think = True

    def __init__(self, run: Run, failure: str = "", exchange: str = "", test: str = "") -> None:
        super().__init__(run, "an old behaviour")
        self._values = {"failure": failure, "exchange": exchange, "test": test}

    def prompt(self) -> Prompt:
        text = render("replaced", spec=self.run.spec, complaint=self.complaint, **self._values)
        schema = schemas.record({"reason": schemas.text(400), "requested": schemas.BOOLEAN})
        return Prompt(text, schema=schema, temperature=0, max_tokens=300)

    def read(self, text: str, prompt: Prompt) -> bool:
        if not isinstance(answer := (json_object(without_reasoning(text)) or {}).get("requested"), bool):
            raise Complaint('"requested" must be true or false')
        return answer

    def fallback(self) -> bool:
        return False


def identity(problem: Problem) -> str:
    """The same from one check to the next. The file that a test blames may move."""
    return f"{problem.check} {'' if problem.check == 'tests' else problem.file} {problem.title}"


def failing_test_file(problem: Problem) -> str | None:
    files = (it for it in (problem.file, *problem.suspects) if it and is_test(it))
    return next(files, None) if problem.check == "tests" else None


def _is_replaced_test(problem: Problem, progress: Progress) -> bool:
    """It is known by its name once the coder has updated it, so that the program is not bent to that guess."""
    if problem.line and not is_test(problem.file or ""):  # the program has crashed
        return identity(problem) in progress.replaced_tests
    return identity(problem).partition(": ")[0] in (it.partition(": ")[0] for it in progress.replaced_tests)


def open_to_ruling(report: Report, spec: Spec, progress: Progress, asked: Spec) -> Iterator[tuple[Problem, Progress]]:
    """Each broken expectation that has no ruling yet, with what is remembered if the request replaces it.

    `asked` is the request alone. If it has no new behaviour, it replaces none, though a test may use an old name.
    """
    old_scenarios = {it.name for it in spec.acceptance.scenarios if it.quote not in asked.sentences}
    is_new = bool(progress.new or asked.examples)
    for problem in (it for it in report.errors if identity(it) not in progress.judged):
        command = failed_example(report, spec, problem)
        if file := failing_test_file(problem):
            tests, files = (*progress.replaced_tests, identity(problem)), (*progress.open_tests, file)
            if not _is_replaced_test(problem, progress):
                yield problem, progress.but(replaced_tests=tests, open_tests=files)
        elif is_new and problem.step and problem.step[0] in old_scenarios:
            yield problem, progress.but(replaced_steps=(*progress.replaced_steps, problem.step))
        elif is_new and command:
            yield problem, progress.but(replaced_examples=(*progress.replaced_examples, command))


def failed_example(report: Report, spec: Spec, problem: Problem) -> str:
    """The command of the example in acceptance.toml that this problem may be about."""
    failed = {it.quote for it in report.evidence if it.outcome == "failed" and it.detail == problem.message}
    return next((it.command for it in spec.acceptance.shown if f"$ {it.command}" in failed), "")


def against_the_past(report: Report, known: Report, spec: Spec, progress: Progress, blamed: str | None) -> Report:
    """`known` is the check of the project before the change, without the request."""
    old = set() if progress.wish == "repair" else set(map(identity, known.errors))
    problems = []
    for problem in report.problems:
        if problem.severity == "error" and identity(problem) in old:
            problem = problem.model_copy(update={"severity": "warning", "message": f"Already there: {problem.message}"})
        elif _is_replaced_test(problem, progress) and (file := failing_test_file(problem)):
            line = problem.line if problem.file == file else None
            problem = problem.model_copy(update={"file": file, "line": line, "suspects": []})
        problems.append(problem)
    if max(Counter(it.check for it in report.errors if identity(it) in old).values(), default=0) >= MOST_PER_CHECK:
        message = "So much failed before the change that a new failure may be hidden."
        problems.append(Problem(check="change", severity="unverified", message=message))
    if report.was_run and all(it.severity != "error" for it in problems):
        # A step that is excused, or that lacks a value, raises no problem of its own.
        replaced = {name for name, step in progress.replaced_steps if step is None}
        for scenario in spec.acceptance.scenarios:
            if scenario.name in known.passed and scenario.name not in {*report.passed, *replaced}:
                steps = ", ".join(filter(None, (it.request or it.run or it.call for it in scenario.checks)))
                message = f'The scenario "{scenario.name}" passed before the change, and is now refused: {steps}'
                problems.append(Problem(check="scenarios", file=blamed, message=message, step=(scenario.name, None)))
    return report.model_copy(update={"problems": problems})


def notes_on_replaced(run: Run, past: Past, progress: Progress) -> Iterator[Problem]:
    """An old test that was edited with no ruling may have been bent to fit."""
    for name in dict.fromkeys([*(name for name, _ in progress.replaced_steps), *progress.replaced_examples]):
        message = f'The request replaces something that "{name}" expected.'
        yield Problem(check="change", severity="warning", file=FILE, message=message)
    for path, old in ((it, original_text(run, it)) for it in past.changed() if is_test(it)):
        lines = iter((run.workspace.read(path) or "").splitlines())
        if not all(line in lines for line in old.splitlines()):
            note = Problem(
                check="change", severity="warning", file=path, message="Old tests were edited. Read the diff."
            )
            yield note if path in progress.open_tests else note.model_copy(update={"severity": "unverified"})
