"""The order of a check: cheap stages first, and none that could show only the consequences of an earlier fault."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import IntEnum

from codeteam.check import completeness, own_ways, scenarios, usage
from codeteam.check.context import Context
from codeteam.check.evidence import Observation, doubts, find_evidence
from codeteam.check.examples import Result, Terminal
from codeteam.check.hardcoding import find_hardcoding
from codeteam.check.judging import Played
from codeteam.check.pages import try_page
from codeteam.check.start import serve, server_entry, smoke
from codeteam.report import Check, Problem, Report
from codeteam.sandbox import SandboxUnavailable
from codeteam.spec.languages import LANGUAGES, language_of
from codeteam.stacks import stack_of
from codeteam.stacks.failures import obstacle, unverified
from codeteam.stacks.project import is_test
from codeteam.stacks.stack import Stack, StageResult
from codeteam.tools import ToolMissing

MOST_PER_CHECK = 8
_POINTS = {"passed": 100, "wrong": 10, "crashed": 0, "not run": 0}
_POINTS_PER_STAGE = 100_000
_MADE_UP_SECRET = "made-up-for-this-check-0123456789abcdef"
_SECRET_WITH_NO_FALLBACK = re.compile(
    r"(?:environ\[|environ\.get\(|[Gg]etenv\(|process\.env[.\[])[\"']?"
    r"((?:[A-Z]+_)+(?:KEY|TOKEN)|(?:[A-Z]+_)*(?:SECRET|PASSWORD)(?:_[A-Z]+)*)\b[\"']?"
    r"(?![\"']?[\])]? *(?:,|\|\||\?\?|or\b))"
)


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
        report, context, spec = self.report, self.context, self.context.project.spec
        report.was_run = stage == Stage.RUN
        report.progress = stage * _POINTS_PER_STAGE + min(self._points, _POINTS_PER_STAGE - 1)
        report.evidence = find_evidence(spec, context.observations, report)
        if spec.kind and report.was_run and not report.errors:
            report.problems += doubts(spec, context.observations, report)
        report.problems.sort(key=lambda problem: ("error", "unverified", "warning").index(problem.severity))
        report.exchanges, report.data_files = list(context.exchanges.values()), sorted(context.seen.data_files)
        return report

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
        code, given = "\n".join(project.code), project.spec.variables
        secrets = dict.fromkeys(_SECRET_WITH_NO_FALLBACK.findall(code), _MADE_UP_SECRET)
        self.context.scratch.variables = secrets | given
        if read := [name for name in secrets | given if name in code and name not in project.spec.acceptance.variables]:
            message = f"The check made up a value for {', '.join(read)}. Set your own before you start the project."
            self.report.problems.append(Problem(check="variables", severity="warning", message=message))

    def _execute(self) -> None:
        context, project = self.context, self.context.project
        known = len(self.report.checks)
        self._tests()
        self._each("exercise", lambda stack: stack.exercise(project))
        has_served = self._serve()
        if all(it.check != "server" or "asks for" in it.message for it in self.report.errors):
            results = self._examples()
            played = list(scenarios.play(context)) if all(it.verdict != "crashed" for it in results) else []
            self._scenarios("scenarios", played)
            was_run = has_served or played or any(it.ran_project and it.verdict != "not run" for it in results)
            if context.entries and not was_run:
                self._step("start", smoke(context, context.entries[0]))
            self._page()
        executed = len(self.report.checks) > known or any(check.name == "build" for check in self.report.checks)
        self._note("unused", usage.unused_modules(context))
        if forbidden := list(usage.forbidden_packages(project)):
            self._note("dependencies", forbidden)
        if not context.entries and project.spec.kind in ("command", "watcher") and not project.spec.examples:
            message = "The description asks for a command, but no file does anything when it is run."
            self._note("start", [Problem(check="start", file=context.program_of(""), message=message)])
        elif not executed:
            self._note("run", [unverified("run", "The project", "it has nothing to build, test or start")])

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
        self.context.scratch.reset()
        terminal = Terminal(self.context, "examples")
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
        self._points += sum(_POINTS[result.verdict] for result in results)
        shown = [
            result.command.split("\n")[-1] for result in results if result.verdict == "passed" and result.ran_project
        ]
        if shown and not shown[0].startswith("curl"):
            self.report.commands.setdefault("start", shown[0])
        return results

    def _serve(self) -> bool:
        """Whether the project is a server. Without a model, only its code can tell."""
        context, spec = self.context, self.context.project.spec
        entry, is_sam = server_entry(context), any(stack.name == "sam" for stack in context.stacks)
        is_server = any(it.server for it in context.entries[:1]) and spec.kind in ("", "page")
        is_shown = not spec.routes and any(it.output for it in spec.examples) and not spec.kind
        if entry and (spec.wants_server or (is_server and not is_shown)):
            self._step("start", step := serve(context, entry))
            self._points += step.passed * _POINTS["passed"]
            return True
        if (spec.wants_server or (spec.routes and not spec.kind)) and not is_sam:
            message = "The description has routes, but no file starts a server."
            problem = Problem(check="server", file=context.program_of(""), message=message)
            self._note("server", [problem if spec.kind else problem.model_copy(update={"severity": "unverified"})])
        return False

    def _scenarios(self, name: str, played: list[Played]) -> None:
        """A dispute that the code has won is over once the tester has written another scenario for that sentence."""
        if not played:
            return
        latest = {it.scenario.quote: it.scenario for it in self.context.project.spec.proposals}
        standing = [
            it
            for it in played
            if not (it.dispute and it.dispute.ruling == "overruled" and latest[it.scenario.quote] != it.scenario)
        ]
        stated = [it for it in standing if it.scenario.is_stated and not it.excuse]
        count = f"{sum(it.has_passed for it in stated)} of {len(stated)}" if stated else "no crash"
        self._note(name, [it.problem for it in standing if it.problem], count)
        self.context.observations += [it.observation(self.context) for it in played]
        self.report.disputes += [it.dispute for it in standing if it.dispute]
        self.report.passed += [it.scenario.name for it in played if it.has_passed]
        self._points += sum(
            _POINTS["passed"] if it.has_passed else it.dispute.step if it.dispute else 0 for it in played
        )
        for command in (
            it.split("$ ")[-1].partition("\n")[0] for it in self.context.exchanges.values() if it[0] == "$"
        ):
            self.report.commands.setdefault("start", command)

    def _page(self) -> None:
        if result := try_page(self.context):
            self._scenarios("page", result.played)
            self.screenshot = result.screenshot
            if result.command and not self.report.errors:
                self.report.commands.setdefault("start", result.command)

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
        self.report.problems += [it for it in problems[:MOST_PER_CHECK] if it not in self.report.problems]
        severities = {problem.severity for problem in problems}
        check = Check(name=name, outcome="passed", detail=detail)
        if severities - {"warning"}:
            check = Check(name=name, outcome="failed" if "error" in severities else "skipped", detail=detail)
        if check.outcome != "passed":
            self.report.checks = [it for it in self.report.checks if it.name != name or it.outcome == "failed"]
        if all(it.name != name or (it.outcome == "passed" and it != check) for it in self.report.checks):
            self.report.checks.append(check)
        return check.outcome == "passed"
