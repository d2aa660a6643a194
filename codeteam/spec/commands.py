"""A command-line program, from its description and the tester's examples."""

import re
from collections.abc import Sequence
from typing import Any

from codeteam.spec.application import Application, Field, Operation, Record, Source
from codeteam.spec.clauses import Clause, mentions, split_name
from codeteam.spec.form import Answers, Question, fields_of
from codeteam.spec.rules import kind_of, literal, read_rules

PROGRAM = "the program"

_OPTION = re.compile(r"(?<![\w-])(--?[a-z][a-z-]*)(?:[ =](?:[A-Z<]\S*|(?:followed by|seguid[oa] de) ))?")
_BUILD_COMMAND = re.compile(r"\b(?:go build|npm|pip|pytest|python3? -m)\b[^.,;]*")
_STDIN = re.compile(r"stdin|standard input|entrada est[aá]ndar", re.I)
_FILE = re.compile(r"\b(?:path|ruta|file ?name|name of (?:a|the) \w* ?file|nombre del? (?:un )?(?:archivo|fichero))\b", re.I)
_HEADER = re.compile(r"\b[a-z_]+(?:,[a-z_]+)+\b", re.I)
_ABSENT = re.compile(r"\b(?:file|archivo|fichero)\b.{0,25}(?:exist|missing|found|read|opened)|missing file", re.I)
_EXIT_CODE = re.compile(r"(?:exits?|code|status|salida|c[oó]digo)\D{0,12}([1-9]\d?)\b", re.I)
_SUBCOMMANDS = re.compile(r"\b(?:sub-?commands?|commands|[oó]rdenes|subcomandos?|(?<!de )comandos)\b", re.I)
_NAMED_COMMAND = re.compile(
    r"\b(?:(?:sub)?command|orden|(?:sub)?comando) [`\"']?([a-z][a-z-]+)"
    r"|\b[Tt]he [`\"']?([a-z][a-z-]+)[`\"']? (?:sub)?command\b(?!.line)"
    r"|(?:\.py|\.js|run \.|\./\w+) ([a-z][a-z-]+)(?= [A-Z<\[\"-]|[`:])"
    r"|^[`\"]?([a-z][a-z-]+)(?: [A-Z<\[]\S*)*[`\"]?(?::| -|(?<=[A-Z>\]`]) )"
)
_NO_COMMAND = frozenset("and are de en is line lines must prints que same should takes that to which with".split())


def question_about(clauses: Sequence[Clause], has_storage: bool) -> Question:
    text = " ".join(clause.text for clause in clauses)
    options = tuple(option.name for option, _ in _options(clauses) if option.kind != "boolean")
    reads = not has_storage and (_STDIN.search(text) or _FILE.search(text))
    parts: list[Any] = ["input"] if reads else []
    parts += ["commands"] if not reads or _SUBCOMMANDS.search(text) else []
    return Question(PROGRAM, (*parts, *["options"] * bool(options), *["record"] * has_storage), options, _subcommands(clauses))  # type: ignore[arg-type]


def _subcommands(clauses: Sequence[Clause]) -> tuple[str, ...]:
    found = [name for clause in clauses for groups in _NAMED_COMMAND.findall(clause.text) for name in groups if name]
    names = tuple(name for name in dict.fromkeys(found) if name not in _NO_COMMAND)
    return names if len(names) > 1 else ()


def read_commands(application: Application, clauses: Sequence[Clause], answers: Answers) -> Application | None:
    answer = answers.get(PROGRAM, {})
    text = " ".join(clause.text for clause in clauses)
    application.source = _source(answer.get("input"), clauses, text)
    commands = _commands(answer.get("commands"), text) or ([_command("", {})] if application.source else [])
    if application.storage != "memory":
        fields = _arguments(answer.get("record"))
        application.records = [Record(name="records", singular="record", fields=fields)] if fields else []
    if not commands or (application.storage != "memory" and not application.records):
        return None
    topic = commands
    options = _options(clauses)
    given = answer.get("options") if isinstance(answer.get("options"), dict) else {}
    for clause in clauses:
        named = [it for it in commands if it.name and mentions(clause.words, [it.name])]
        # After the commands are introduced, a sentence goes on about those before it.
        topic = named or (topic if len(commands) == 1 or topic is not commands else [])
        for command in topic:
            command.quote = f"{command.quote} {clause.text}".strip()
        for option in (it for it, source in options if source is clause):
            _complete_option(option, clause, given)
            for command in topic or commands:
                command.inputs = [*(it for it in command.inputs if it.name != option.name), option]
    flags = {option.name for option, _ in options}
    for command in commands:  # a model also lists an option among the arguments
        command.inputs = [it for it in command.inputs if it.flag or it.name not in flags]
    application.operations = commands
    return application


def exit_code_in(text: str) -> int | None:
    return int(stated[1]) if (stated := _EXIT_CODE.search(text)) else None


def _options(clauses: Sequence[Clause]) -> list[tuple[Field, Clause]]:
    found: dict[str, tuple[Field, Clause]] = {}
    for clause in clauses:
        for match in _OPTION.finditer(_BUILD_COMMAND.sub("", clause.words)):
            kind: Any = "boolean" if match[0] == match[1] else "text"
            option = Field(name="_".join(split_name(match[1])), kind=kind, flag=match[1], example=True)
            if option.name not in found or (kind == "text" and found[option.name][0].kind == "boolean"):
                found[option.name] = (option, clause)
    return list(found.values())


def _complete_option(option: Field, clause: Clause, examples: Any) -> None:
    if option.kind == "boolean":
        return
    example = _typed(examples.get(option.name, "1"))
    option.kind, option.example = _kind(example), example
    # The clause may speak of several options, and each one's words run up to the next.
    own = re.split(r" --?[a-z]", clause.words.partition(option.flag)[2])[0]
    for kind in dict.fromkeys([option.kind, "integer"]):
        trial = option.model_copy(update={"name": "option", "kind": kind, "rules": {}})
        if read_rules(Clause(f"option {own}"), [trial]) and trial.default is not None:
            option.kind, option.default, option.default_quote = trial.kind, trial.default, clause.text
            option.example = example if _kind(example) == trial.kind else trial.default
            return


def _commands(entries: object, text: str) -> list[Operation]:
    given = entries.items() if isinstance(entries, dict) else []
    commands = [_command(name, arguments) for name, arguments in given if re.fullmatch(r"[a-z][a-z-]{0,30}", name)]
    named = [it for it in commands if re.search(rf"(?<![\w.-]){it.name}(?![\w-]|\.\w)", text)]
    # One alone is the program's own name, or a word from the text.
    return named if len(named) > 1 else [it.model_copy(update={"name": ""}) for it in (named or commands)[:1]]


def _command(name: str, arguments: object) -> Operation:
    return Operation(name=name, kind="command", inputs=_arguments(arguments))


def _arguments(example: object) -> list[Field]:
    """Their names show only in the code, so the description need not have them."""
    values = {"_".join(split_name(str(k))): _typed(v) for k, v in example.items()} if isinstance(example, dict) else {}
    fields = fields_of({**values, "id_": values.get("id")}, " ".join(values))
    fields = [Field(name="id", kind="integer", example=1, required=True)] * ("id" in values) + fields
    return [it.model_copy(update={"kind": _kind(it.example)}) for it in fields if it.name != "id_" and it.kind != "list"]


def _typed(value: Any) -> Any:
    return literal(value) if isinstance(value, str) and re.fullmatch(r"-?[1-9]\d*(?:\.\d+)?", value) else value


def _kind(value: Any) -> Any:
    return "integer" if type(value) is int else kind_of(value) or "text"


def _source(sample: object, clauses: Sequence[Clause], text: str) -> Source | None:
    lines = [line for item in sample for line in str(item).splitlines()] if isinstance(sample, list) else []
    if not (lines := ["".join(filter(str.isprintable, line.replace("{{", "")))[:200] for line in lines[:10]]):
        return None
    source = Source(kind="stdin" if _STDIN.search(text) else "file", lines=lines)
    if re.search(r"\bcsv\b", text, re.I) and (header := _HEADER.search(text)):
        source.columns = header[0].split(",")
        rows = [line for line in lines if line != header[0] and line.count(",") == header[0].count(",")]
        source.lines = [header[0], *rows]
    if absent := next((clause for clause in clauses if _ABSENT.search(clause.words)), None):
        message = re.search(r"\"([^\"]+)\"", absent.text)
        source.missing_message, source.missing_quote = message[1] if message else "", absent.text
        source.missing_code = exit_code_in(absent.text) or 1
    return source
