"""A command-line program, from its description and the tester's examples."""

import re
import shlex
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from codeteam.spec.application import Application, Field, Operation, Record, Source
from codeteam.spec.clauses import Clause, mentions, split_name
from codeteam.spec.form import Answers, Form, Question, Use, fields_of, tame
from codeteam.spec.rules import read_rules
from codeteam.spec.stated_values import kind_of, literal

_PROGRAM, _ITEM = "the program", "a stored item"

_OPTION = re.compile(r"(?<![\w-])(--?[a-z][a-z-]*)(?:[ =](?:[A-Z<]\S*|(?:followed by|seguid[oa] de) ))?")
_HAS_VALUES = re.compile(r"^[^.]{0,60}(?:\d+ (?:to|a|and|y) \d|default|unless given|defecto|\(\w+(?:, \w+)* (?:or|o) )")
_TAKES_ARGUMENTS = re.compile(r"\b(?:takes?|given|arguments?|followed|with|recibe|toma|argumentos?|con)\b", re.I)
_BUILD_COMMAND = re.compile(r"\b(?:go build|npm|pip|pytest|python3? -m)\b[^.,;]*")
_STDIN = re.compile(r"stdin|standard input|entrada est[aá]ndar", re.I)
_FILE = re.compile(
    r"\b(?:path|ruta|file ?name|name of (?:a|the) \w* ?file|nombre del? (?:un )?(?:archivo|fichero))\b", re.I
)
_HEADER = re.compile(r"\b[a-z_]+(?:,[a-z_]+)+\b", re.I)
_ABSENT = re.compile(r"\b(?:file|archivo|fichero)\b.{0,25}(?:exist|missing|found|read|opened)|missing file", re.I)
_EXIT_CODE = re.compile(r"(?:exits?|code|status|salida|c[oó]digo)\D{0,12}([1-9]\d?)\b", re.I)
_SUBCOMMANDS = re.compile(r"\b(?:sub-?commands?|commands|[oó]rdenes|subcomandos?|(?<!de )comandos)\b", re.I)
_NAMED_COMMAND = re.compile(
    r"\b(?:(?:sub)?command|[Ll]a orden|(?:sub)?comando) [`\"']?([a-z][a-z-]+)\b"
    r"|\b[Tt]he [`\"']?([a-z][a-z-]+)[`\"']? (?:sub)?command\b(?!.line)"
    r"|(?:\.py|\.js|run \.|\./\w+) ([a-z][a-z-]+)(?= [A-Z<\[\"-]|[`:])"
    r"|^[`\"]?([a-z][a-z-]+)(?: [A-Z<\[]\S*)*[`\"]?(?::| -|(?<=[A-Z>\]`]) | [a-z]+s )"
)
_ALL_OF_THEM = re.compile(r"(?:both|each|all|amb[oa]s|l[oa]s (?:dos|tres)|cada|tod[oa]s)\b", re.I)
_NO_COMMAND = re.compile("and|are|de|en|is|lines?|must|or|prints|que|same|should|takes|that|to|which|with")


def questions_about(clauses: Sequence[Clause], has_storage: bool, start: str) -> list[Question]:
    text = " ".join(clause.text for clause in clauses)
    options = tuple(option.name for option, _ in _options(clauses) if option.kind != "boolean")
    reads = not has_storage and (_STDIN.search(text) or _FILE.search(text))
    parts: list[Any] = ["input"] if reads else []
    marked = _subcommands(clauses)
    parts += ["uses"] if not marked and (not reads or _SUBCOMMANDS.search(text)) else []
    parts += ["options"] if options else []
    forms = [Form(_PROGRAM, tuple(parts), options)] * bool(parts) + [Form(_ITEM, ("record",))] * has_storage
    return [*forms, *(Use(name, start) for name in marked)]


def has_subcommands(prose: str) -> bool:
    return bool(_SUBCOMMANDS.search(prose) or re.search(r"\b(?:terminal|consol[ae])\b", prose))


def _subcommands(clauses: Sequence[Clause]) -> tuple[str, ...]:
    found = [name for clause in clauses for groups in _NAMED_COMMAND.findall(clause.text) for name in groups if name]
    names = tuple(name for name in dict.fromkeys(found) if not _NO_COMMAND.fullmatch(name))
    return names if len(names) > 1 else ()


def read_commands(application: Application, clauses: Sequence[Clause], answers: Answers) -> Application | None:
    answer = answers.get(_PROGRAM, {})
    text = " ".join(clause.text for clause in clauses)
    application.source = _source(answer.get("input"), clauses, text)
    fields = _stored_fields(answers.get(_ITEM, {}).get("record"))
    application.records = [Record(name="records", singular="record", fields=fields)] if fields else []
    uses = [line for name in _subcommands(clauses) for line in answers.get(name, {}).get("uses", [])]
    reads_file = bool(application.source and application.source.kind == "file")
    commands = _commands(uses or answer.get("uses"), clauses, fields, reads_file)
    commands = commands or [Operation(name="", kind="command")] * bool(application.source)
    if not commands or (application.storage != "memory" and not application.records):
        return None
    topic = commands
    options = _options(clauses)
    given = _option_values(answer.get("options"))
    for clause in clauses:
        named = [it for it in commands if it.name and mentions(clause.words, [it.name])]
        # After the commands are introduced, a sentence goes on about those before it.
        topic = named or (topic if len(commands) == 1 or topic is not commands else [])
        if not named and _ALL_OF_THEM.match(clause.text):
            topic = [command for command in commands if command.quote]
        for command in topic:
            command.quote = f"{command.quote} {clause.text}".strip()
        for option in (it for it, source in options if source is clause):
            _complete_option(option, clause, given)
            for command in topic or commands:
                command.inputs = [*(it for it in command.inputs if it.name != option.name), option]
    for command in commands:
        _leave_checks_to_unit(command)
    application.operations = commands
    return application


def _leave_checks_to_unit(command: Operation) -> None:
    """The skeleton refuses what is no number in words of its own, which will not do where the description has some."""
    for sentence in re.split(r"(?<=\.) ", command.quote):
        if (
            exit_code_in(sentence)
            and re.search(r"\b(?:number|integer|n[uú]mero|entero)\b", sentence)
            and '"' in sentence
        ):
            for field in (it for it in command.inputs if it.kind != "boolean" and mentions(sentence, [it.name])):
                field.kind, field.example = "text", str(field.example)


def exit_code_in(text: str) -> int | None:
    return int(stated[1]) if (stated := _EXIT_CODE.search(text)) else None


def _options(clauses: Sequence[Clause]) -> list[tuple[Field, Clause]]:
    found: dict[str, tuple[Field, Clause]] = {}
    for clause in clauses:
        for match in _OPTION.finditer(_BUILD_COMMAND.sub("", clause.words)):
            own = re.split(r" --?[a-z]|; ", match.string[match.end() :])[0]
            kind: Any = "boolean" if match[0] == match[1] and not _HAS_VALUES.search(own) else "text"
            option = Field(name="_".join(split_name(match[1])), kind=kind, flag=match[1], example=True)
            if option.name not in found or (kind == "text" and found[option.name][0].kind == "boolean"):
                found[option.name] = (option, clause)
    return list(found.values())


def _option_values(answer: object) -> dict[str, Any]:
    """A tester gives them by name, by flag, or as they are typed."""
    pairs = pairwise(" ".join(map(str, answer)).replace("=", " ").split()) if isinstance(answer, list) else ()
    return {
        "_".join(split_name(name)): value for name, value in (answer.items() if isinstance(answer, dict) else pairs)
    }


def _complete_option(option: Field, clause: Clause, examples: Any) -> None:
    if option.kind == "boolean":
        return
    example = _typed(tame(str(examples.get(option.name, "1"))))
    option.kind, option.example = _kind(example), example
    # The clause may speak of several options, and each one's words run up to the next.
    own = re.split(r" --?[a-z]", clause.words.partition(option.flag)[2])[0]
    for kind in dict.fromkeys([option.kind, "integer"]):
        trial = option.model_copy(update={"name": "option", "kind": kind, "rules": {}})
        if read_rules(Clause(f"option {own}"), [trial]) and trial.default is not None:
            option.kind, option.default, option.default_quote = trial.kind, trial.default, clause.text
            option.example = example if _kind(example) == trial.kind else trial.default
            return


def _commands(uses: object, clauses: Sequence[Clause], stored: list[Field], reads_file: bool) -> list[Operation]:
    """From example command lines. A subcommand that the description lacks is left out."""
    text, marked = " ".join(clause.text for clause in clauses), _subcommands(clauses)
    takes_value = {option.flag for option, _ in _options(clauses) if option.kind != "boolean"}
    lines = [_positionals(str(use), takes_value) for use in uses] if isinstance(uses, list) else []
    named: dict[str, list[str]] = {}
    for first, *rest in filter(None, lines):
        if re.fullmatch(r"[a-z][a-z-]{0,30}", first) and re.search(rf"(?<![\w.-]){first}(?![\w-]|\.\w)", text):
            named.setdefault(first, rest)
    if len(named.keys() & set(marked)) < len(marked) - 1:  # one of them may be a word of prose
        return []
    if len(named) < 2 or not (marked or stored or _SUBCOMMANDS.search(text)):
        named = {"": lines[0]} if lines else {}
    return [
        Operation(name=name, kind="command", inputs=_arguments(words[reads_file : _arity(name, clauses)], stored))
        for name, words in named.items()
    ]


def _arity(command: str, clauses: Sequence[Clause]) -> int | None:
    """How many arguments the description shows, as in `add NAME`. A tester makes up more. None if it does not tell."""
    usage = rf"(?:^|`|\.py |\.js ){re.escape(command)}((?: [A-Z<\[][^\s`]*)*)(?:`| [a-z]+s\b)"
    own = [it.text for it in clauses if mentions(it.words, [command])] if command else []
    if shown := next(filter(None, (re.search(usage, text) for text in own)), None):
        return len(shown[1].split()) if shown[1] or not _TAKES_ARGUMENTS.search(shown.string) else None
    reads_stdin = any(_STDIN.search(it.text) for it in clauses)
    return (
        0 if own and reads_stdin and not _TAKES_ARGUMENTS.search(re.sub(r"with \w+ \w+", "", " ".join(own))) else None
    )


def _positionals(use: str, takes_value: set[str]) -> list[str]:
    try:
        words = shlex.split(use)
    except ValueError:
        return []
    program = [index for index, word in enumerate(words[:3]) if re.search(r"\.(?:py|[jt]s|go)$|^\.", word)]
    words = words[program[0] + 1 :] if program else words
    return [
        word for before, word in pairwise(["", *words]) if before not in takes_value and not re.match(r"--?[a-z]", word)
    ]


def _arguments(words: list[str], stored: list[Field]) -> list[Field]:
    """Each is named after the stored field that it fits, so that a unit can tell what it is for."""
    fields: list[Field] = []
    for word in words[:6]:
        value = _typed(tame(word))
        free = [
            it for it in stored if kind_of(it.example) == kind_of(value) and it.name not in [f.name for f in fields]
        ]
        free.sort(key=lambda it: (_is_date(it.example) != _is_date(value), (it.name == "id") != (len(words) == 1)))
        name = free[0].name if free else f"{'text' if isinstance(value, str) else 'number'}_{len(fields) + 1}"
        kind: Any = "number" if free and free[0].kind == "number" else _kind(value)
        fields.append(Field(name=name, kind=kind, example=value, required=True))
    return fields


def _is_date(value: object) -> bool:
    return bool(re.match(r"\d{4}-\d\d", str(value)))


def _stored_fields(example: object) -> list[Field]:
    """Their names show only in the code, so the description need not have them."""
    values = {"_".join(split_name(str(k))): _typed(v) for k, v in example.items()} if isinstance(example, dict) else {}
    if len(values) == 1 and isinstance(items := next(iter(values.values())), list) and items:  # all that is stored
        return _stored_fields(items[0] if isinstance(items[0], dict) else {"name": items[0]})
    fields = [Field(name="id", example=1)] * ("id" in values) + fields_of(values, " ".join(values))
    return [it.model_copy(update={"kind": _kind(it.example)}) for it in fields if it.kind not in ("list", "object")]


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
