"""Catches a program that prints the example's answer whatever it is given."""

import re
import shlex
from collections.abc import Iterator
from pathlib import PurePosixPath

from codeteam.check import commands
from codeteam.check.compare import matches
from codeteam.check.context import Context
from codeteam.check.examples import EXAMPLE_SECONDS, Result
from codeteam.report import Problem
from codeteam.spec.languages import simple_commands
from codeteam.stacks.files import java_class

_LAUNCHERS = {"python", "python3", "node", "npm", "npx", "go", "run", "start", "tsx", "ts-node", "make", "sh", "bash"}
_SEPARATORS = {"|", "&&", ";"}
_NAME_NEXT = {"-m", "run", "make", ">", "<", "-cp", "-classpath", "--class-path", "--bin", "--edition"}
_OTHER_WORDS = ("zebra quartz quartz io", "Q", "level Mixed of up down a level")
_OTHER_NUMBERS = ((7, 13), (0, 0), (100, 997))  # a factor and an addend


def find_hardcoding(context: Context, results: list[Result], inputs: dict[str, str]) -> Problem | None:
    """One example that depends on its input clears the rest, unless their answer stands in the source."""
    cleared = False
    for result in results:
        command, answer = result.command, result.example.output.strip()
        program = context.program_of(command)
        if result.verdict != "passed" or result.exit_code or not (result.ran_project and answer and program):
            continue
        if commands.is_request(result.example.command) or "\n" in command:
            continue
        files = {path: text for path, text in inputs.items() if path in command}
        if problem := next(filter(None, (_fixed_input(context, command, program, path) for path in files)), None):
            return problem
        variants = [_vary_command(context, command, way, inputs) for way in range(3)]
        if variants[0] == command and not files:
            continue
        place = _find_literal(context, program, answer)
        if place and _is_special_case(context, command, *place):
            return _problem(context, program, place, f"The answer to `{command}` is written into the code")
        # A predicate may rightly give one answer often, and so may "Saved."
        is_computed = bool(re.search(r"[2-9]|\d\d", answer) or _data(context, command) & set(answer.lower().split()))
        if context.reads_input(program) and (not is_computed or (cleared and not place)):
            continue
        if all(_changes_nothing(context, result, variants, files)) and not _refuses_words(context, result):
            what = f"The program prints the answer to `{command}` whatever its input is"
            return _problem(context, program, place, what)
        cleared = True
    return None


def _fixed_input(context: Context, command: str, program: str, path: str) -> Problem | None:
    """The source names the example's file, and misses it when the command is given the same file by another name."""
    words, place = commands.words(command), _find_literal(context, program, path)
    if not place or words.count(path) != 1:
        return None
    other = f"other{PurePosixPath(path).suffix}"
    renamed = commands.joined(other if word == path else word for word in words)
    script = f'mv -- "$1" "$2" || exit; {renamed}; ending=$?; mv -- "$2" "$1"; exit $ending'
    outcome = context.scratch.run(["sh", "-c", script, "sh", path, other], timeout=EXAMPLE_SECONDS)
    if outcome.ok or path not in outcome.output or other in outcome.output:
        return None
    return _problem(context, program, place, f"`{renamed}` opens {path}, and not the file that it is given")


def _changes_nothing(context: Context, result: Result, variants: list[str], files: dict[str, str]) -> Iterator[bool]:
    scratch = context.scratch
    for way, variant in enumerate(variants):
        for path, text in files.items():
            lines = text.splitlines()
            rows = [_vary(line, way) for line in lines[len(lines) > 1 :]]
            scratch.mirror.write(path, "\n".join([lines[0], *rows * (way + 2), ""]).encode())
        outcome = scratch.run(["sh", "-c", variant], timeout=EXAMPLE_SECONDS)
        yield matches(result.example.output, outcome.stdout, outcome.stderr)
    if not re.search(r"[|<>]", result.command):  # it may count its arguments, or refuse one more
        outcome = scratch.run(["sh", "-c", f"{result.command} 58"], timeout=EXAMPLE_SECONDS)
        yield not outcome.ok or matches(result.example.output, outcome.stdout, outcome.stderr)


def _refuses_words(context: Context, result: Result) -> bool:
    """A complaint about a word in place of a number is the same for every word."""
    marked = list(_marked(context, result.command))
    if re.search(r"[|<>]", result.command) or any(is_data and re.search(r"\d", word) for word, is_data in marked):
        return False
    command = shlex.join("58" if is_data else word for word, is_data in marked)
    outcome = context.scratch.run(["sh", "-c", command], timeout=EXAMPLE_SECONDS)
    return outcome.ok and not matches(result.example.output, outcome.stdout, outcome.stderr)


def _marked(context: Context, command: str) -> Iterator[tuple[str, bool]]:
    """Each word, and whether it is data rather than part of the way to start the program."""
    before, launchers = "|", _LAUNCHERS | set(map(java_class, simple_commands(command)))
    for word in commands.words(command):
        starts = before in _SEPARATORS or before in _NAME_NEXT or word in launchers
        is_path = word in context.project.texts or word.startswith((".", "dist/")) or commands.files_read(f"_ {word}")
        is_option = re.fullmatch(r"--?[A-Za-z][\w-]*|--", word)
        yield word, bool(re.search(r"\w", word)) and not (starts or is_path or is_option)
        before = word


def _data(context: Context, command: str) -> set[str]:
    return {part for word, is_data in _marked(context, command) if is_data for part in word.lower().split()}


def _vary_command(context: Context, command: str, way: int, inputs: dict[str, str]) -> str:
    marked = [(word, is_data and word not in inputs) for word, is_data in _marked(context, command)]
    if not any(is_data for _, is_data in marked):
        return command
    changed = [_vary(word, way) if is_data else word for word, is_data in marked]
    if "|" in changed and changed[0] in ("echo", "printf") and way == 2:  # it may count lines
        changed[changed.index("|") - 1] += "\n5\n"
    return commands.joined(changed)


def _vary(text: str, way: int) -> str:
    factor, addend = _OTHER_NUMBERS[way]
    text = re.sub(r"\d{1,30}", lambda number: str(int(number[0]) * factor + addend), text)
    option, value = re.fullmatch(r"(--[\w-]+=|)(.*)", text, re.S).groups()  # type: ignore[union-attr]
    return option + re.sub(r"(\\[nt])|[^\W\d]+", lambda word: word[1] or _OTHER_WORDS[way], value)


def _find_literal(context: Context, program: str, answer: str) -> tuple[str, int] | None:
    first = re.escape(answer.split("\n")[0].strip())
    literal = re.compile(rf"[\"'`]{first}(?:\\n|[\"'`])|(?:return |\(){first}[);]*$")
    for path, text in context.sources_of(program).items():
        for number, line in enumerate(context.project.texts[path].split("\n") if text else [], 1):
            if literal.search(line.rstrip()):
                return path, number
    return None


def _is_special_case(context: Context, command: str, path: str, line: int) -> bool:
    """The answer follows a comparison with the example's own, rather long, input."""
    nearby = "\n".join(context.project.texts[path].split("\n")[max(line - 2, 0) : line])
    long_inputs = [word for word, is_data in _marked(context, command) if is_data and len(re.findall(r"\w+", word)) > 2]
    return any(re.search(rf"== *[\"'`]{re.escape(word)}[\"'`]", nearby) for word in long_inputs)


def _problem(context: Context, program: str, place: tuple[str, int] | None, what: str) -> Problem:
    file, line = place or (program, None)
    message = f"{what}. Compute the output from the input."
    return Problem(check="hard-coding", file=file, line=line, message=message, suspects=context.suspects(program, file))
