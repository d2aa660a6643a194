"""Runs an example again with other input, where the description tells what must then still hold."""

import re
import shlex
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath

from codeteam.check import commands
from codeteam.check.compare import matches
from codeteam.check.context import Context
from codeteam.check.examples import EXAMPLE_SECONDS, Result
from codeteam.report import Problem
from codeteam.sandbox import Outcome
from codeteam.spec.literals import printed_decimals
from codeteam.stacks.failures import excerpt

_CHECK = "other input"
_MOST_EXAMPLES = 2
# Not a part of a name, a date, a time or a version.
_NUMBER = re.compile(r"(?<![\w.:/])(?<!\w-)(\d+)(?:\.(\d+))?(?![\w:/-]|\.\w)")
# Whole numbers show that zeros are left off, and long fractions that nothing is rounded.
_OTHER_NUMBERS: tuple[Callable[[re.Match[str]], str], ...] = (
    lambda number: number[1],
    lambda number: f"{number[1]}.{number[2] or ''}137",
)


def try_other_input(context: Context, results: list[Result], inputs: dict[str, str]) -> Iterator[Problem]:
    usable = [
        result
        for result in results
        if result.verdict == "passed" and result.ran_project and result.example.output and not result.exit_code
        if not commands.is_request(result.example.command) and "\n" not in result.command
    ]
    for result in usable[:_MOST_EXAMPLES]:
        if program := context.program_of(result.command):
            files = {path: text for path, text in inputs.items() if path in commands.words(result.command)}
            yield from _fixed_file_names(context, result, program, files)
            yield from _wrong_decimals(context, result, program, files)


def _fixed_file_names(context: Context, result: Result, program: str, files: dict[str, str]) -> Iterator[Problem]:
    """The example passes with a copy of its file under another name, but only while the first is there too."""
    for path, text in files.items():
        name = PurePosixPath(path).name
        holder = next((it for it, source in context.sources_of(program).items() if name in source), None)
        if not holder:
            continue
        other = str(PurePosixPath(path).with_name(f"other-{name}"))
        command = _with_words(result.command, {path: other})
        before = _run(context, command, files | {other: text})
        after = _run(context, f"rm -f -- {shlex.quote(path)}; {command}", {other: text})
        if [matches(result.example.output, it.stdout, it.stderr) for it in (before, after)] == [True, False]:
            message = f"`{command}` reads {path}, and must read the file that its argument names."
            yield Problem(check=_CHECK, file=holder, message=message, suspects=context.suspects(program, holder))


def _wrong_decimals(context: Context, result: Result, program: str, files: dict[str, str]) -> Iterator[Problem]:
    """Only for a number that the example itself shows with the stated decimals."""
    allowed = printed_decimals(context.project.spec.prose)
    shown = [len(fraction) for _, fraction in _NUMBER.findall(result.example.output)]
    if not allowed or allowed[-1] not in shown:
        return
    data = [word for word in commands.words(result.command) if word not in files and word not in context.project.texts]
    for other in _OTHER_NUMBERS:
        command = _with_words(result.command, {word: _NUMBER.sub(other, word) for word in data})
        varied = {path: _NUMBER.sub(other, text) for path, text in files.items()}
        outcome = _run(context, command, varied)
        printed = list(_NUMBER.finditer(outcome.stdout))
        if not outcome.ok or len(printed) != len(shown):  # it may rightly refuse such input
            continue
        given = {number[0] for text in (command, *varied.values()) for number in _NUMBER.finditer(text)}
        computed = [
            it for it, places in zip(printed, shown, strict=True) if places == allowed[-1] and it[0] not in given
        ]
        if wrong := next((it for it in computed if len(it[2] or "") not in allowed), None):
            actual, expected = wrong[0], f"{float(wrong[0]):.{allowed[-1]}f}"
            where = "".join(f", where {path} holds {excerpt(text, head=True)!r}," for path, text in varied.items())
            message = f"`{command}`{where} printed `{actual}`. With the decimals asked for, that is `{expected}`."
            yield Problem(check=_CHECK, file=program, message=message, suspects=context.suspects(program, program))
            return


def _with_words(command: str, others: dict[str, str]) -> str:
    return commands.joined(others.get(word, word) for word in commands.words(command))


def _run(context: Context, command: str, files: dict[str, str]) -> Outcome:
    for path, text in files.items():
        context.scratch.mirror.write(path, text.encode())
    return context.scratch.run(["sh", "-c", command], timeout=EXAMPLE_SECONDS)
