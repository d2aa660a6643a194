"""Where a command's input comes from."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from codeteam.scenario import Example
from codeteam.spec.text import affirms

_RUNNER = re.compile(r"(?:^|(\|) *)(?:python3?(?: -m)?|node|(?:npx )?(?:tsx|ts-node)|go run) +\S+(.*)")
_STDIN = r"stdin|standard input|entrada est[aá]ndar|piped?"
_ARGUMENTS = (
    r"arguments?|argumentos?|(?:on|from) the command line|(?:por|en) (?:la )?l[ií]nea de (?:comandos|[oó]rdenes)"
    r"|(?:takes|gets|given|recib[ae]) (?:the |a |la |una )?(?:path|ruta)"
)


@dataclass(frozen=True)
class Usage:
    """Where a command's input comes from."""

    source: Literal["arguments", "stdin"] | None = None
    arguments: tuple[str, ...] = ()  # of the first example
    output: str = ""  # of that example


def find_usage(text: str, examples: Sequence[Example]) -> Usage:
    """As the examples show it, else as the words say. Input from both places is left to the model."""
    for example in examples:
        if not (match := _RUNNER.search(example.command)):
            continue
        try:
            words = [word for word in shlex.split(match[2].partition("|")[0]) if not word.endswith(".go")]
        except ValueError:
            break
        redirection = next((index for index, word in enumerate(words) if word.startswith(("<", ">"))), len(words))
        arguments, piped = words[:redirection], bool(match[1]) or any(word.startswith("<") for word in words)
        if piped != bool(arguments):
            return Usage("stdin" if piped else "arguments", tuple(arguments), example.output)
        if piped:
            return Usage()
    stdin, has_arguments = affirms(text, _STDIN), affirms(text, _ARGUMENTS)
    return Usage() if stdin == has_arguments else Usage("stdin" if stdin else "arguments")
