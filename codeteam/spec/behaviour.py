"""What kind of program a description asks for: a server, a command or a library, and where its input comes from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from codeteam.scenario import Example
from codeteam.spec.text import affirms

_NEVER_ENDS = (
    r"forever|indefinitely|daemon|long-running|keeps? running|until (?:it is )?(?:stopped|interrupted|killed|ctrl\S*)"
    r"|demonio|indefinidamente|hasta que se (?:detenga|interrumpa|pulse)|(?:every|cada) (?:\w+ )?(?:seconds?|segundos?)"
)
_MAY_NOT_END = (
    r"watch(?:es|er)?|monitor\w*|polls?|worker|scheduler|bot|timer|countdown|pomodoro|clock|vigila\w*|temporizador"
    r"|reloj|ctrl[-+ ]c|(?:every|cada) (?:\w+ )?(?:minutes?|minutos?|hours?|horas?)"
)
_PORT_ARGUMENT = r"\b(?:port|puerto)\b(?:(?!--)[^.\n]){0,40}\bargument"
_INTERACTIVE = r"interactiv\w+|men[uú]|game|juego|repl|asks|pregunta|pide"
_SERVES = r"servers?|servidor|expos\w+|expone|listens?|escucha|crud"
_CLIENT = r"client|cliente|calls|fetches|consumes?|queries|consulta|llama|logs?"
_WEB_FRAMEWORKS = r"express|fastify|koa|hapi|nest\w*|hono|flask|fastapi|django|aiohttp|bottle|tornado|starlette"
_A_COMMAND = (
    r"cli|command[- ]line (?:tool|program|app\w*|script|utility)|an? command-line(?! arg)|línea de (?:comandos|órdenes)"
)
_A_PROGRAM = r"programa?|script|app|application|aplicación|tool|herramienta|game|juego|command|comando|main"
_INPUT = r"stdin|standard input|entrada estándar|command[- ]line arg\w+"
_READS_A_FILE = r"path|ruta|file ?name|(?:a|text|json|csv) file|(?:un|del) (?:archivo|fichero)"


@dataclass(frozen=True)
class Behaviour:
    serves: bool = False
    names_web_framework: bool = False
    is_command: bool = False
    is_program: bool = False  # and so no library
    is_library: bool = False
    is_interactive: bool = False
    never_ends: bool = False
    may_not_end: bool = False
    reads_input: bool = False
    reads_file: bool = False
    port_from_variable: bool = False
    port_from_argument: bool = False


def find_behaviour(text: str, has_endpoints: bool, examples: Sequence[Example]) -> Behaviour:
    # A client's description names endpoints too.
    framework = affirms(text, _WEB_FRAMEWORKS)
    about_serving = affirms(text, _SERVES) or framework
    is_shown_otherwise = affirms(text, _CLIENT) or (examples and not any("curl" in it.command for it in examples))
    return Behaviour(
        serves=has_endpoints and (about_serving or not is_shown_otherwise),
        names_web_framework=framework,
        is_command=affirms(text, _A_COMMAND),
        is_program=affirms(text, f"{_A_PROGRAM}|{_A_COMMAND}"),
        is_library=not (has_endpoints or examples or affirms(text, f"{_A_PROGRAM}|{_A_COMMAND}|{_INPUT}")),
        is_interactive=affirms(text, _INTERACTIVE),
        never_ends=affirms(text, _NEVER_ENDS),
        may_not_end=affirms(text, f"{_NEVER_ENDS}|{_MAY_NOT_END}"),
        reads_input=affirms(text, _INPUT),
        reads_file=affirms(text, _READS_A_FILE),
        port_from_variable=bool(re.search(r"\bPORT\b", text)),
        port_from_argument=bool(re.search(_PORT_ARGUMENT, text, re.I)),
    )
