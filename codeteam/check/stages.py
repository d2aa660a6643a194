"""The order of a check: cheap stages first, and none that could show only the consequences of an earlier fault."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from enum import IntEnum

from codeteam.check import completeness, own_ways, scenarios, usage
from codeteam.check.context import Context
from codeteam.check.evidence import Observation, find_evidence
from codeteam.check.examples import Result, Terminal
from codeteam.check.hardcoding import find_hardcoding
from codeteam.check.pages import try_page
from codeteam.check.proposed import try_proposed
from codeteam.check.start import serve, smoke
from codeteam.check.variations import try_other_input
from codeteam.check.verdict import doubts
from codeteam.report import Check, Problem, Report
from codeteam.sandbox import SandboxUnavailable
from codeteam.scenario import Scenario
from codeteam.spec.languages import LANGUAGES, language_of
from codeteam.spec.secrets import secret_variables
from codeteam.stacks import stack_of
from codeteam.stacks.failures import obstacle, unverified
from codeteam.stacks.project import is_test
from codeteam.stacks.stack import Stack, StageResult
from codeteam.tools import ToolMissing

_MOST_PER_CHECK = 8
_POINTS = {"passed": 100, "wrong": 10, "crashed": 0, "not run": 0}
_NEAR = 0.8
_POINTS_PER_STAGE = 100_000


class Stage(IntEnum):
    FILES = 0
    SYNTAX = 1
    LINT = 2
    INSTALL = 3
    BUILD = 4
    RUN = 5


@dataclass
class Stages:
    context: Context
    needs_proof: bool = False  # that something which was asked for ran and passed
    report: Report = field(default_factory=Report)
    screenshot: bytes = b""
    _points: int = 0

    def run(self) -> Report:
        stage = self._read()
        if stage == Stage.INSTALL:
            try:
                stage = self._prepare()
                if stage == Stage.RUN:
                    self._execute()
            except (SandboxUnavailable, ToolMissing) as lack:
                self._note("run", [Problem(check="run", severity="unverified", message=str(lack))])
        self.report.problems.sort(key=lambda problem: ("error", "unverified", "warning").index(problem.severity))
        self.report.was_run = stage == Stage.RUN
        self.report.progress = stage * _POINTS_PER_STAGE + min(self._points, _POINTS_PER_STAGE - 1)
        self.report.evidence = find_evidence(self.context.project.spec, self.context.observations, self.report)
        return self.report

    def try_operation(self, name: str, unwritten: Collection[str]) -> list[scenarios.Played]:
        """The operation's own scenarios, in a project where other units are stubs still. The report has the rest."""

        def is_wanted(scenario: Scenario) -> bool:
            return name in scenario.operations and set(unwritten).isdisjoint(scenario.operations)

        project = self.context.project
        faults = [problem for stack in self.context.stacks for problem in stack.lint(project)]
        if self._note("lint", [it for it in faults if it.check != "placeholders"]) and self._prepare() == Stage.RUN:
            return scenarios.play(self.context, is_wanted)
        return []

    def try_tests(self) -> list[Problem]:
        try:
            if self._prepare() == Stage.RUN:
                self._each("tests", lambda stack: stack.test(self.context.project))
        except (SandboxUnavailable, ToolMissing) as lack:
            return [Problem(check="run", severity="unverified", message=str(lack))]
        return [problem for problem in self.report.problems if problem.severity != "warning"]

    def _read(self) -> Stage:
        context, project = self.context, self.context.project
        missing = list(completeness.missing_files(project))
        self._note("files", [*missing, *completeness.unreadable_files(project)])
        stacks = completeness.stacks_by_path(project, project.texts)
        broken = (stack.syntax_problem(path, project.texts[path]) for path, stack in stacks.items())
        parses = not stacks or self._note("syntax", [problem for problem in broken if problem])
        # A missing README hides nothing, so the rest is still worth knowing.
        absent = [it.file or "" for it in missing if it.severity == "error"]
        if any(not path or (stack_of(path) and (language_of(path) != "shell" or not stacks)) for path in absent):
            return Stage.FILES
        if not parses:
            return Stage.SYNTAX
        language = project.language
        if not context.stacks or (language and not any(language_of(path) == language for path in stacks)):
            title = LANGUAGES[language].title if language else "this kind of project"
            self._note("run", [unverified("run", "The project", f"there is no check for {title}")])
            return Stage.LINT
        original = self._note("copies", completeness.copies(project))
        self._note("placeholders", completeness.placeholders(project))
        if not (original and self._note("lint", [it for stack in context.stacks for it in stack.lint(project)])):
            return Stage.LINT
        return Stage.INSTALL

    def _prepare(self) -> Stage:
        self.context.scratch.sandbox  # noqa: B018  opened first, so that no toolchain is installed in vain
        if not self._each("install", lambda stack: stack.install(self.context.project)):
            return Stage.INSTALL
        if not self._each("build", lambda stack: stack.build(self.context.project)):
            return Stage.BUILD
        self._supply_variables()
        self.report.commands |= own_ways.set_up(self.context)
        self.context.scratch.mirror.mark()
        return Stage.RUN

    def _supply_variables(self) -> None:
        project = self.context.project
        secrets = secret_variables(project.spec.prose, project.code)
        self.context.scratch.variables = secrets | project.spec.acceptance.variables
        if secrets:
            message = f"The check made up a value for {', '.join(secrets)}. Set your own before you start the project."
            self.report.problems.append(Problem(check="variables", severity="warning", message=message))

    def _execute(self) -> None:
        context, project = self.context, self.context.project
        known = len(self.report.checks)
        self._tests()
        results = self._examples()
        self._each("exercise", lambda stack: stack.exercise(project))
        if not any(result.verdict == "crashed" for result in results):
            self._start(results)
        if all(it.check not in ("server", "start") for it in self.report.errors):
            self._scenarios()
            self._page()
        executed = len(self.report.checks) > known or any(check.name == "build" for check in self.report.checks)
        try_proposed(context, self.report)
        self._note("unused", [*usage.unused_modules(context), *usage.dead_ends(context)])
        if warnings := list(usage.unasked_dependencies(context)):
            self._note("dependencies", warnings)
        if not executed:
            self._note("run", [unverified("run", "The project", "it has nothing to build, test or start")])
        self._weigh()

    def _tests(self) -> None:
        project = self.context.project
        weak = list(completeness.weak_tests(project))
        self._each("tests", lambda stack: stack.test(project))
        for step in own_ways.run_tests(self.context):
            self._step("tests", step)
        if project.spec.wants_tests and not weak and all(check.name != "tests" for check in self.report.checks):
            file = next(filter(is_test, project.texts))
            weak = [Problem(check="tests", file=file, message="The tests are not run by any test command.")]
        if weak:
            self._note("tests", weak)
        self.context.scratch.reset()

    def _examples(self) -> list[Result]:
        terminal = Terminal(self.context, "examples")
        for unread in self.context.project.spec.unread_examples:
            message = f"`{unread}` looks like an example, and was not run. Give a whole command after `$`."
            self.report.problems.append(Problem(check="examples", severity="warning", message=message))
        if not (results := terminal.play(self.context.project.spec.examples)):
            return []
        passed = sum(result.verdict == "passed" for result in results)
        self._note("examples", (it.problem for it in results if it.problem), f"{passed} of {len(results)} examples")
        # A cheat must rank below an honest wrong answer.
        if passed and not self._note(
            "hard-coding", filter(None, [find_hardcoding(self.context, results, terminal.inputs)])
        ):
            return results
        self.context.observations += [
            result.observation for result in results if result.example.output or result.problem
        ]
        self._points += sum(_POINTS[result.verdict] + _nearness(result) for result in results)
        if faults := list(try_other_input(self.context, results, terminal.inputs)):
            self._note(faults[0].check, faults)
        shown = [result.example.command for result in results if result.verdict == "passed" and result.ran_project]
        if shown and not shown[0].startswith("curl"):
            self.report.commands["start"] = shown[0]
        return results

    def _start(self, results: list[Result]) -> None:
        context, spec = self.context, self.context.project.spec
        entry = next(iter(context.entries), None)
        was_run = any(result.ran_project and result.verdict != "not run" for result in results)
        context.scratch.reset()
        if entry and (spec.wants_server or (entry.server and not was_run)):
            self._step("start", step := serve(context, entry))
            self._points += step.passed * _POINTS["passed"]
        elif entry and not was_run:
            self._step("start", smoke(context, entry))
        elif spec.wants_server and all(stack.name != "sam" for stack in context.stacks):
            message = "The description names endpoints, but no file starts a server."
            self._note("server", [Problem(check="server", file=context.program_of(""), message=message)])

    def _scenarios(self) -> None:
        if not (played := scenarios.play(self.context)):
            return
        self.context.observations += [it.observation for it in played]
        stated = [it for it in played if it.scenario.is_stated]
        count = f"{sum(not it.problem for it in stated)} of {len(stated)} scenarios"
        problems = [it.problem for it in played if it.problem]
        is_sound = all(problem.severity == "warning" for problem in problems)
        self._note("scenarios", problems, count if stated else "it does not crash" * is_sound)
        self._points += _POINTS["passed"] * sum(not it.problem for it in played)

    def _page(self) -> None:
        if not (result := try_page(self.context)):
            return
        self._step("start", result.step)
        self.context.observations += result.observations
        self._points += _POINTS["passed"] * result.step.passed
        self.screenshot = result.screenshot

    def _weigh(self) -> None:
        reasons = doubts(self.context, self.needs_proof)
        if reasons and self.report.status == "verified":
            self._note("answers", [Problem(check="answers", severity="unverified", message=it) for it in reasons])

    def _each(self, name: str, stage: Callable[[Stack], StageResult | None]) -> bool:
        steps = [step for stack in self.context.stacks if (step := stage(stack))]
        for step in steps if name in ("tests", "exercise") else ():
            step.problems = [self._excused(problem) for problem in step.problems]
            if step.passed and not step.problems and (name == "exercise" or self.context.project.spec.wants_tests):
                self.context.observations.append(Observation("", "passed", step.detail, is_proof=True))
            self._points += min(step.passed, 9) + (0 if step.problems else 40)
        return all([self._step(name, step) for step in steps])  # noqa: C419  every step must be noted

    def _excused(self, problem: Problem) -> Problem:
        reason = obstacle(self.context.project.spec, problem.message)
        return unverified(problem.check, "Some code", reason) if reason and problem.severity == "error" else problem

    def _step(self, name: str, step: StageResult) -> bool:
        passed = self._note(step.name or name, step.problems, step.detail)
        if step.is_skipped:
            skipped = Check(name=step.name, outcome="skipped")
            self.report.checks = [*(it for it in self.report.checks if it.name != step.name), skipped]
        if passed and step.command:
            self.report.commands.setdefault("test" if name == "tests" else name, step.command)
        return passed

    def _note(self, name: str, found: Iterable[Problem], detail: str = "") -> bool:
        """Whether the check passed. Problems that point at one line are one problem."""
        causes: dict[object, Problem] = {}
        for problem in sorted(found, key=lambda problem: problem.severity != "error"):
            causes.setdefault(
                (problem.file, problem.line) if problem.line else problem.message + str(problem.file), problem
            )
        problems = list(causes.values())
        self.report.problems += [it for it in problems[:_MOST_PER_CHECK] if it not in self.report.problems]
        severities = {problem.severity for problem in problems}
        check = Check(name=name, outcome="passed", detail=detail)
        if severities - {"warning"}:
            check = Check(name=name, outcome="failed" if "error" in severities else "skipped", detail=detail)
        if check.outcome != "passed":
            self.report.checks = [it for it in self.report.checks if it.name != name or it.outcome == "failed"]
        if all(it.name != name or (it.outcome == "passed" and it != check) for it in self.report.checks):
            self.report.checks.append(check)
        return check.outcome == "passed"


def _nearness(result: Result) -> int:
    """Keeps a near miss, which a repair can finish, from being replaced by a wilder one."""
    if result.verdict != "wrong" or not result.problem:
        return 0
    likeness = SequenceMatcher(None, result.example.output[:500], (result.problem.actual or "")[:500]).ratio()
    return round(20 * likeness) if likeness >= _NEAR else 0
