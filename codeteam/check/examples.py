"""Runs the examples in order, in one folder, as a user at a terminal would."""

import os
import re
import shlex
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import Literal

from codeteam.check import commands
from codeteam.check.compare import matches, tidy
from codeteam.check.context import Context
from codeteam.check.evidence import Observation
from codeteam.check.start import START_SECONDS, program_command, start_failure
from codeteam.report import Problem
from codeteam.sandbox import Outcome, Server
from codeteam.spec import Example
from codeteam.stacks.failures import excerpt, obstacle, unverified

EXAMPLE_SECONDS = 10.0
_WATCH_SECONDS = 3.0
# What cargo says before the program starts, in an example that was pasted from a terminal.
_CARGO_LOG = re.compile(r"\A(?: *Compiling \S+ v\d.*\n)* *Finished .* target\(s\).*\n *Running `.*\n")


@dataclass
class Result:
    example: Example
    command: str  # as it was run
    verdict: Literal["passed", "wrong", "crashed", "not run"]
    problem: Problem | None = None
    exit_code: int = 0
    ran_project: bool = True

    @property
    def observation(self) -> Observation:
        quote = f"$ {self.example.command}"
        if self.problem:
            return Observation(
                quote, "failed" if self.problem.severity == "error" else "not tried", self.problem.message
            )
        is_proof = self.ran_project or self.example.command.startswith("cat ")  # of a file that it wrote
        return Observation(
            quote, "passed", excerpt(self.example.output, head=True), is_proof and bool(self.example.output)
        )


@dataclass
class Terminal:
    context: Context
    check: str
    results: list[Result] = field(default_factory=list)
    inputs: dict[str, str] = field(default_factory=dict)  # the files that the examples show
    _state: str = ""  # the `cd` and `export` commands so far
    _server: Server | None = None
    _background: ExitStack = field(default_factory=ExitStack)

    def play(self, examples: Sequence[Example]) -> list[Result]:
        with self._background:
            for index, example in enumerate(examples):
                if example.fresh:
                    self._stop()
                    self._state = ""
                    self.context.scratch.reset()
                path = commands.shown_input(examples, index)
                if path and path not in self.context.graph:
                    self.inputs[path] = f"{example.output}\n"
                    self.context.scratch.mirror.write(path, self.inputs[path].encode())
                elif (command := commands.runnable(example.command)) and commands.sets_state(command):
                    self._state += f"{{ {command}\n}} 2>/dev/null\n"
                elif command:
                    self.results.append(result := self._play(example, command, examples[index + 1 :]))
                    # What follows a crash would show only its consequences, and each hang costs a long wait.
                    if result.verdict == "crashed" and not (result.problem and result.problem.line):
                        break
        return self.results

    def _play(self, example: Example, command: str, later: Sequence[Example]) -> Result:
        context = self.context
        if tool := commands.online_tool(command):
            reason = f"{tool} needs the network while it runs the project's build, and checked code has none"
            return Result(example, command, "not run", unverified(self.check, f"`{example.command}`", reason))
        if "curl" in commands.words(command):
            context.scratch.tool("curl")
        server = next((entry for entry in context.entries if entry.server), None)
        requests_follow = any(commands.is_request(it.command) for it in later)
        if commands.is_request(command) and not self._server and context.entries:
            entry = server or context.entries[0]
            if not self._start(entry.command).port:
                return self._unstarted(example, entry.command)
        elif not self._server and (server or requests_follow) and commands.runs_project(command):
            started = self._start(command.removesuffix("&"))
            if started.port:
                return Result(example, command, "passed", ran_project=False)
            outcome = started.wait(0)
            if not outcome or command.endswith("&"):
                return self._unstarted(example, command)
            self._stop()
            return self._judge(example, command, context.scratch.cleaned(outcome), [], later)
        absent = [path for path in commands.files_read(command) if not self._exists(path)]
        if not (name := commands.assigned(command)):
            outcome = self._run(command)
            tool = commands.called_by_name(command, outcome.stderr) if outcome.exit_code == 127 and not server else None
            if tool and (program := program_command(context)):
                command = re.sub(rf"(^|[|&;] *){re.escape(tool)}(?!\S)", lambda it: it[1] + program, command)
                outcome = self._run(command)
            return self._judge(example, command, outcome, absent, later)
        outcome = self._run(f'{command} && printf %s "${name}"')
        self._state += f"export {name}={shlex.quote(outcome.stdout.replace(chr(0), '')[:20000])}\n"
        return self._judge(example, command, outcome, absent, later)

    def _start(self, command: str) -> Server:
        scratch = self.context.scratch
        self._server = self._background.enter_context(scratch.serve(self._state + command, self.context.server_env))
        self._server.wait_for_port(scratch.within(START_SECONDS))
        return self._server

    def _stop(self) -> None:
        self._background.close()
        self._server = None

    def _unstarted(self, example: Example, command: str) -> Result:
        assert self._server
        problem = start_failure(self.context, self.check, command, self.context.program_of(command), self._server)
        self._stop()
        return Result(example, command, "crashed", problem)

    def _run(self, command: str) -> Outcome:
        scratch = self.context.scratch
        seconds = _WATCH_SECONDS if self.context.project.spec.keeps_running else EXAMPLE_SECONDS
        if commands.is_test_run(command) or commands.compiles(command):
            seconds *= 3
        argv = ["sh", "-c", self._state + command]
        if self._server:
            return scratch.cleaned(self._server.run(argv, timeout=scratch.within(seconds)))
        return scratch.run(argv, timeout=seconds)

    def _exists(self, path: str) -> bool:
        return not path.startswith(("/", "~", "..")) and os.path.lexists(self.context.scratch.root / path)

    def _judge(
        self, example: Example, command: str, outcome: Outcome, absent: list[str], later: Sequence[Example]
    ) -> Result:
        context, what = self.context, f"`{example.command}`"
        program = context.program_of(command)
        expected = "" if commands.is_test_run(command) or commands.is_build(command) else example.output
        served = context.scratch.clean(self._server.output) if self._server and commands.is_request(command) else ""
        crash = context.crash(outcome.output) if outcome.exit_code else None
        if outcome.ended_by == "timeout" and context.project.spec.keeps_running:
            # Its later lines depend on when it is stopped.
            outcome, expected = replace(outcome, ended_by="exit", exit_code=0), expected.split("\n")[0] + "\n..."
        if command.endswith("&"):
            outcome = replace(outcome, orphans=())
        result = Result(
            example, self._state + command, "passed", None, outcome.exit_code, commands.runs_project(command)
        )
        readings = filter(None, [expected, _CARGO_LOG.sub("", expected), example.other_reading])
        given = command + "".join(self.inputs.values())
        right = any(matches(it, outcome.stdout, outcome.stderr, given) for it in readings)
        right |= not expected and outcome.exit_code == 0
        if right and not outcome.breach and not (crash and crash.bug) and self._may_end_so(example, outcome):
            return result
        if outcome.ok and (reason := self._other_meaning(example, outcome)):
            is_meant = bool(context.project.spec.kind)  # the tester has read it so too
            problem = unverified(self.check, what, reason)
            problem = problem.model_copy(update={"severity": "warning"}) if is_meant else problem
            return replace(result, verdict="not run", problem=problem)
        if (
            outcome.ended_by == "timeout"
            and not context.project.spec.kind
            and matches(f"{expected}\n...", outcome.output)
        ):
            reason = "it did not end, and without a model nothing tells whether it should"
            return replace(result, verdict="not run", problem=unverified(self.check, what, reason))
        if not (crash and crash.bug) and (reason := self._lack(command, outcome, expected, absent, later)):
            return replace(result, verdict="not run", problem=unverified(self.check, what, reason))
        if outcome.breach:
            problem = context.failure(self.check, what, outcome.breach, "", program)
        elif served and (context.crash(served) or obstacle(context.project.spec, served)):
            problem = context.failure(self.check, what, "made the server fail", served, program)
        elif self._server and outcome.exit_code == 7 and commands.is_request(command):
            how = f"could not connect, as the server listens on port {self._server.port}"
            problem = context.failure(self.check, what, how, "", program)
        elif outcome.exit_code:
            how = "crashed" if crash else f"ended with exit code {outcome.exit_code}"
            if crash and "EOFError" in crash.message:
                how = "waits for keyboard input that this command does not give; its arguments are in sys.argv"
            problem = context.failure(self.check, what, how, outcome.output, program)
        elif reason := obstacle(context.project.spec, outcome.output):
            problem = unverified(self.check, what, reason)
        else:
            actual = outcome.stdout if commands.is_request(command) else outcome.output
            return replace(result, verdict="wrong", problem=self._wrong(example, program, tidy(actual)))
        return replace(result, verdict="crashed", problem=problem)

    def _may_end_so(self, example: Example, outcome: Outcome) -> bool:
        """An example may show a complaint, which has words of its own, unlike an answer that ends in failure."""
        spec = self.context.project.spec
        if not outcome.exit_code or not outcome.stdout.strip():
            return True
        is_stated = any(re.search(rf"(?<![\w.]){outcome.exit_code}(?![\w]|\.\d)", it) for it in spec.sentences)
        answers = _words(" ".join(it.output for it in spec.examples if it != example))
        is_alone = all(it == example or not it.output for it in spec.examples)
        return bool(_words(example.output) - answers) and (is_stated or outcome.exit_code in (1, 2) or not is_alone)

    def _other_meaning(self, example: Example, outcome: Outcome) -> str | None:
        """Why what stands under the command may not be its exact output."""
        if example.perhaps == "" or (example.perhaps and matches(example.perhaps, outcome.stdout, outcome.stderr)):
            return "some of what stands under it may be a label or a remark. Put the output alone there"
        known = [*(it.command for it in self.context.project.spec.examples), *self.inputs.values()]
        unknown = _words(example.output) - _words(" ".join([*known, *self.context.project.texts.values()]))
        has_data = any(it.ran_project and not it.example.output for it in self.results)
        if example.may_be_illustration and has_data and unknown and outcome.stdout.strip():
            return f"its output shows {min(unknown)!r}, which no example has put there"
        return None

    def _lack(
        self, command: str, outcome: Outcome, expected: str, absent: list[str], later: Sequence[Example]
    ) -> str | None:
        """What the example needs and nobody gave."""
        if reason := commands.absent_program(self.context.project.spec, command, outcome.output):
            return reason
        outputs = {word for it in later if it.command.startswith("cat ") for word in commands.words(it.command)}
        for path in absent if commands.runs_project(command) else []:
            missed = outcome.exit_code or path in outcome.output
            if missed and not self._exists(path) and path not in outputs and path not in expected:
                return f"it needs {path}, which the description does not give"
        prompt = outcome.stdout.strip()
        if prompt[-1:] in tuple(":?>") and expected.startswith(prompt) and not re.search(r"[|<]", command):
            return "it shows answers typed at a keyboard. Give them through a pipe"
        return None

    def _wrong(self, example: Example, program: str | None, actual: str) -> Problem:
        file = self.context.blame_for_output(program, example.command, example.output, actual)
        wanted, given = example.output.split("\n"), actual.split("\n")
        # A long output is shown from where it goes wrong.
        same = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(wanted, given, strict=False))))
        first = same if max(len(wanted), len(given)) > 6 else 0
        return Problem(
            check=self.check,
            file=file,
            message=f"`{example.command}` must print{f', from line {first + 1} on,' * bool(first)}"
            f"{_quoted(wanted[first:])}but printed{_quoted(given[first:])}".rstrip(),
            suspects=self.context.suspects(program, file),
        )


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{2,}", text.lower()))


def _quoted(lines: list[str]) -> str:
    text = excerpt("\n".join(lines), head=True)
    return f"\n{text}\n" if "\n" in text else f" `{text}` " if text else " nothing "
