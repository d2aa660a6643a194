"""Scenarios for a command-line program. Prose seldom fixes what it prints, so most only choose among samples."""

import re
import shlex
from collections.abc import Iterator
from typing import Any

from codeteam.scenario import PROGRAM, Action, Scenario
from codeteam.spec.application import Application, Operation
from codeteam.spec.literals import about_the_unknown, printed_patterns, refusal_of
from codeteam.spec.shown_commands import remembering
from codeteam.spec.values import sound_value

# What a language prints for a value that was never there.
_NO_VALUE = ["undefined", "NaN", "[object Object]", "%!", "None"]
_SAMPLE = "sample.txt"


def command_scenarios(application: Application) -> Iterator[Scenario]:
    source, commands = application.source, application.operations
    for position, command in enumerate(commands):
        about = {"quote": command.quote, "operations": [command.name]}
        title = command.name or "the program"
        # The first command is taken to be the one that adds.
        filling = [_step(application, commands[0], turn) for turn in (1, 0, 0)] if position else []
        uses = [_step(application, command, turn) for turn in (0, 0, 1, 9)[: 4 if application.records else 1]]
        for option in (field for field in command.inputs if field.flag):
            values = [[]] if option.kind == "boolean" else [[str(sound_value(option, turn))] for turn in (0, 2)]
            uses += [_step(application, command, 0, [option.flag, *value]) for value in values]
        empty = [_step(application, command, 0, lines=source.lines[: bool(source.columns)] if source else None)]
        # The tester's arguments may not be those that foreign code takes.
        shows = "guess" if application.is_foreign else "probe"
        yield Scenario(name=f"{title} runs", checks=[*empty, *filling, *uses], shows=shows, **about)  # type: ignore[arg-type]
        if filling and application.is_foreign and application.storage_quote and _only_shows(command, application):
            adding = filling[-1].model_copy(update={"exit_code": 0, "excused": [1, 2]})
            yield remembering(f"{title} shows what was added", application.storage_quote, uses[0].run, adding, [])
        for does, checks in _guesses(application, command, filling, uses):
            yield Scenario(name=f"{title} {does}", checks=checks, shows="guess", **about)  # type: ignore[arg-type]
        if filling and application.records and about_the_unknown(command):
            yield from _unknown_record(command, [*filling, uses[0]])
        if source and source.kind == "file" and source.missing_quote:
            words = shlex.join([*filter(None, [command.name]), "no-such-file", *_arguments(command, 0)])
            said = [source.missing_message] if source.missing_message else []
            step = Action(run=f"{PROGRAM} {words}", exit_code=source.missing_code, contains=said)
            yield Scenario(name="a missing file is refused", quote=source.missing_quote, checks=[step], shows="refusal")


def _unknown_record(command: Operation, sound: list[Action]) -> Iterator[Scenario]:
    """The sound steps come first, to show that the program takes such arguments at all."""
    said, code = refusal_of(command)
    if (arguments := _arguments(command, 0)) and (code or len(said) == 1):
        absent = "987654" if arguments[0].isdigit() else "unheard-of"
        run = f"{PROGRAM} {shlex.join([command.name, absent, *arguments[1:]])}"
        steps = [step.model_copy(update={"exit_code": 0, "excused": [1, 2]}) for step in sound]
        steps.append(Action(run=run, exit_code=code or "any", contains=said if len(said) == 1 else []))
        name = f"{command.name} refuses what is not there"
        yield Scenario(
            name=name, quote=about_the_unknown(command), operations=[command.name], checks=steps, shows="refusal"
        )


def _only_shows(command: Operation, application: Application) -> bool:
    """And shows everything, as its first sentence has no condition that a new record could fail."""
    is_whole = re.search(r"\b(?:all|every|total|tod[oa]s)\b", command.quote, re.I)
    return bool(is_whole and printed_patterns(command, application) and not _arguments(command, 0))


def _guesses(
    application: Application, command: Operation, filling: list[Action], uses: list[Action]
) -> Iterator[tuple[str, list[Action]]]:
    def expecting(step: Action, **wanted: Any) -> Action:
        return step.model_copy(update={"exit_code": 0} | wanted)

    said, code = refusal_of(command) if application.records else ([], None)
    for pattern in printed_patterns(command, application):
        yield "prints its result", [*filling, expecting(uses[0], matches=[pattern], lacks=[*_NO_VALUE, *said])]
    words = [str(sound_value(it)) for it in command.inputs if it.kind == "text" and not it.flag]
    if application.framework and application.records and not filling and words and words[0].isascii():
        finding = Action(run=shlex.join(["grep", "-qiF", "--", words[0], application.storage_file]))
        yield "stores what it is given", [expecting(uses[0]), finding]
    if filling and (said or code) and _arguments(command, 0):
        refusal = {"exit_code": code or "any", "contains": said[:1] if len(said) == 1 else []}
        if not about_the_unknown(command):
            yield "refuses what is not there", [expecting(uses[0], **refusal)]
        if any(it.kind != "text" for it in command.inputs if not it.flag):
            yield "refuses too much", [*filling, expecting(uses[3], **refusal)]


def _step(application: Application, command: Operation, turn: int, options: Any = (), lines: Any = None) -> Action:
    source = application.source
    lines = source.lines if source and lines is None else lines or []
    is_file = bool(source and source.kind == "file")
    words = [*filter(None, [command.name]), *[_SAMPLE] * is_file, *_arguments(command, turn), *options]
    run = f"{PROGRAM} {shlex.join(words)}".strip()
    if is_file:
        writing = shlex.join(["printf", r"%s\n", *lines])
        return Action(run=f"{writing} > {_SAMPLE} && {run}", exit_code="any")
    return Action(run=run, stdin="".join(f"{line}\n" for line in lines), exit_code="any")


def _arguments(command: Operation, turn: int) -> list[str]:
    """The last turn asks for far more of what the first one named."""
    fields = [field for field in command.inputs if not field.flag]
    return [str(sound_value(it, turn if turn < 9 else 0 if it.kind == "text" else 99)) for it in fields]
