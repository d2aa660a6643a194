"""Scenarios for the commands that the prose shows, in backticks or as a usage line. They need no model."""

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from codeteam.scenario import PROGRAM, Action, Scenario
from codeteam.spec.clauses import Clause
from codeteam.spec.values import guess_value

_RUNS_IT = (
    r"(?:python3? (?:-m (?!pytest|unittest|pip|venv)[\w.]+|[\w./-]+\.py)|node [\w./-]+\.[cm]?js|go run \S+|\./[\w.-]+)"
)
_SHOWN = re.compile(rf"`(?:\$ )?({_RUNS_IT})( [^`\n]*)?`|^({_RUNS_IT})((?: +[^\s#]+)*?)(?:  +\S.*| #.*)?$")
_PLACEHOLDER = re.compile(r"<([^<>]+)>|\{(\w[\w ]*)\}|(?<![\w\"'-])([A-Z][A-Z_]*)(?![\w\"'-])")
_OPTIONAL = re.compile(r" \[[^\[\]]*\]| \.\.\.")
_PRINTS = r"(?:prints?|outputs?|shows?|gives?|lists?|displays?|imprime|muestra|lista|devuelve|->|→)"
_PRINTS_THIS = re.compile(rf" ?(?:should |must |debe )?{_PRINTS}:? [`\"]([^`\"<{{]+)[`\"]", re.I)
_LISTS_ALL = re.compile(r"\b(?:lists?|lista|all|every|tod[oa]s)\b", re.I)
_FAILS = re.compile(r"\b(?:error|stderr|status|fails?|exits?|invalid|unknown|refus\w+|falla|salida)\b", re.I)
_FILE = re.compile(r"(?i)file|path|dir|folder|archivo|fichero|ruta|carpeta|\w\.[a-z]{2,4}\b|/")
_WATCHES = re.compile(r"\b(?:watch|monitor|vigila|observa)\w*\b.{0,30}\b(?:folder|director|carpeta)", re.I)
_NOT_UNDERSTOOD = ["invalid choice", "unrecognized arguments", "flag provided but not defined"]


@dataclass(frozen=True)
class _Use:
    program: str
    arguments: str  # as they are shown
    said: str  # the words from here to the next command
    quote: str

    @property
    def is_invented(self) -> bool:
        return bool(_PLACEHOLDER.search(self.arguments))

    @property
    def line(self) -> str:
        filled = _PLACEHOLDER.sub(lambda it: shlex.quote(_value(it[it.lastindex or 0])), self.arguments)
        return f"{self.program}{filled}"


def shown_scenarios(clauses: Sequence[Clause], storage_quote: str) -> Iterator[Scenario]:
    """The first command with a value is taken to be the one that adds."""
    # One that needs a file cannot be run: nothing says what the file holds.
    uses = [it for it in _uses(clauses) if it.arguments and not _FILE.search(_PLACEHOLDER.sub(r"\1\2\3", it.arguments))]
    adding = next((it for it in uses if len(it.arguments.split()) > 1 and not _FAILS.search(it.said)), None)
    filling = [Action(run=adding.line, excused=[1, 2] * adding.is_invented)] if adding else []
    for use in uses:
        is_bare = bool(re.fullmatch(r" [a-z-]+", use.arguments))
        may_fail = bool(_FAILS.search(use.said) or _FAILS.search(use.quote.partition(use.arguments)[0][-60:]))
        must_succeed = (use is adding or (is_bare and adding)) and not (use.is_invented or may_fail)
        printed = None if use.is_invented else _PRINTS_THIS.match(use.said)
        step = Action(run=use.line, exit_code=0 if must_succeed else "any", lacks=[] if may_fail else _NOT_UNDERSTOOD)
        before = [] if use is adding or not storage_quote else [Action(run=use.line, exit_code="any"), *filling]
        name = f"`{use.arguments.strip()}`"
        if printed:
            # What it prints may rest on the commands that were shown before it.
            steps = [Action(run=it.line, exit_code="any") for it in uses[: uses.index(use)][-5:] if not it.is_invented]
            steps.append(step.model_copy(update={"contains": [printed[1]], "exit_code": "any"}))
            shows: Any = "guess" if storage_quote and use is not uses[0] else "result"
            yield Scenario(name=f"{name} prints its result", quote=use.quote, checks=steps, shows=shows)
        else:
            shows = "guess" if use.is_invented else "probe"
            yield Scenario(name=f"{name} runs", quote=use.quote, checks=[*before, step], shows=shows)
        if adding and before and is_bare and re.match(rf"\W*(?:\w+ )?{_PRINTS}", use.said, re.I):
            words = re.findall(r"[^\W\d]{3,}", adding.line.removeprefix(adding.program).split(maxsplit=1)[-1])
            shown = words[-1:] if _LISTS_ALL.search(use.said) and not adding.is_invented else []
            yield remembering(f"{name} shows what was added", storage_quote, use.line, filling[0], shown)


def remembering(name: str, quote: str, looking: str, adding: Action, shown: list[str]) -> Scenario:
    """Whatever the format, a command that shows the data prints something else once there is some."""
    steps = [
        Action(run=looking, exit_code="any", keep={"before": ""}),
        adding,
        Action(run=looking, exit_code="any", unlike="before", matches=[f"(?i){re.escape(it)}" for it in shown]),
    ]
    return Scenario(name=name, quote=quote, checks=steps, shows="change")


def watcher_scenarios(clauses: Sequence[Clause]) -> Iterator[Scenario]:
    """It is started, given a new file, and stopped."""
    text = " ".join(clause.text for clause in clauses)
    if not (watching := next((it for it in clauses if _WATCHES.search(it.text)), None)):
        return
    use = next((it for it in _uses(clauses) if len(it.arguments.split()) == 1), None)
    named = re.search(r"(?<![\w/.])(?:\./)?([\w-]+)/(?!\w)", watching.text)
    if use and (use.is_invented or re.fullmatch(r" (?:\./)?\w[\w-]*/?", use.arguments)):
        folder = "inbox" if use.is_invented else use.arguments.strip()
        command = f"{use.program} {folder}"
    elif named:
        folder, command = named[1], PROGRAM
    else:
        return
    kind = re.search(r"(?i)\b(csv|json|log|txt|md)\b", text)
    file = f"sample.{kind[1].lower() if kind else 'txt'}"
    content = '{"name": "Ada", "count": 2}' if file.endswith("json") else r"name,count\nAda,2\nBo,3"
    run = (
        f"mkdir -p {folder}; PYTHONUNBUFFERED=1 {command} & sleep 2; printf '{content}\\n' > {folder}/{file}; "
        "sleep 3; kill $! && { wait; exit 0; }"
    )
    reporting = next(
        (it for it in clauses if re.search(rf"(?i)\b{_PRINTS}\b.*(?:\bn[ao]m|\w\.{file[7:]}\b)", it.text)), None
    )
    step = Action(run=run, contains=[file] if reporting else [])
    quote = " ".join(dict.fromkeys(it.text for it in (watching, reporting) if it))
    is_its_kind = kind or not re.search(r"(?i)[ *]\.\w{2,4}\b|imag|[pf]h?otos?|pdf|delet|modif|chang|borr|cambi", text)
    # It may look less often than the scenario waits.
    is_quick = re.search(r"(?i)(?:once a|every|each|cada) (?:second|segundo)\b|straight away|immediately", text)
    yield Scenario(
        name="a new file is noticed",
        quote=quote,
        checks=[step],
        shows="change" if is_quick and is_its_kind else "guess",
    )


def _uses(clauses: Sequence[Clause]) -> list[_Use]:
    uses: dict[str, _Use] = {}
    for clause in clauses:
        found = list(_SHOWN.finditer(clause.text))
        for match, end in zip(found, [*(it.start() for it in found[1:]), None], strict=False):
            program, arguments = match[1] or match[3], _OPTIONAL.sub("", match[2] or match[4] or "").rstrip()
            # Without backticks, only a usage line can be told from a sentence that opens with a command.
            if (match[1] or _PLACEHOLDER.search(arguments)) and not re.search(r"[|;&$]|[<>] ", arguments):
                program = f"python {program}" if re.fullmatch(r"\./.*\.py", program) else program
                program = PROGRAM if program.startswith(("go ", "./")) else program
                uses.setdefault(arguments, _Use(program, arguments, clause.text[match.end() : end], clause.text))
    return list(uses.values())


def _value(name: str) -> str:
    value = guess_value(name)
    return value if isinstance(value, str) else "1"
