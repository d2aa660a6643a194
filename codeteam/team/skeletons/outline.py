"""What the description and the plan say of one file, in no particular language."""

import json
import re
import shlex
from dataclasses import dataclass
from typing import Literal

from codeteam.check import interface, is_test
from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.spec import Spec
from codeteam.spec.text import affirms
from codeteam.team.layout import find_entry, sources

_RUNNER = re.compile(r"(?:^|(\|) *)(?:python3?(?: -m)?|node|(?:npx )?(?:tsx|ts-node)|go run) +\S+(.*)")
_STDIN = r"stdin|standard input|entrada est[aá]ndar|piped?"
_ARGUMENTS = (
    r"arguments?|argumentos?|(?:on|from) the command line|(?:por|en) (?:la )?l[ií]nea de (?:comandos|[oó]rdenes)"
    r"|(?:takes|gets|given|recib[ae]) (?:the |a |la |una )?(?:path|ruta)"
)
_FRAMEWORKS = r"express|fastify|koa|hapi|nest\w*|hono|flask|fastapi|django|aiohttp|bottle|tornado|starlette"


@dataclass(frozen=True)
class Usage:
    """Where a command's input comes from."""

    source: Literal["arguments", "stdin"] | None = None
    arguments: tuple[str, ...] = ()  # of the first example
    output: str = ""  # of that example


@dataclass(frozen=True)
class Outline:
    path: str
    spec: Spec
    is_entry: bool
    is_helper: bool  # of a command-line program, whose entry does the reading and printing
    exports: list[str]
    imports: dict[str, str]  # the interface of each file that this one depends on
    usage: Usage

    @classmethod
    def of(cls, run: Run, plan: Plan, path: str) -> "Outline":
        entry = find_entry(run.spec, plan.paths)
        file = plan.file(path)
        usage = find_usage(run.spec)
        texts = {name: run.workspace.read(name) for name in file.depends_on}
        return cls(
            path=path,
            spec=run.spec,
            is_entry=path == entry,
            is_helper=bool(entry and path != entry and path in sources([path]) and not run.spec.endpoints),
            exports=[] if is_test(path) else file.exports,
            imports={name: interface(name, text) for name, text in texts.items() if text},
            usage=usage if path == entry else Usage(),
        )

    @property
    def functions(self) -> list[str]:
        """The exports that are functions, each as far as its signature is known: `f(a, b)` or `f(`."""
        names = [name for name in self.exports if not name.startswith("main")]
        return [name if "(" in name else f"{name}(" for name in names if "(" in name or name[0].islower()]

    @property
    def example_of_arguments(self) -> str:
        shown = (
            f"args[{index}] = {json.dumps(value, ensure_ascii=False)}"
            for index, value in enumerate(self.usage.arguments)
        )
        return ", ".join(shown)

    @property
    def example_of_result(self) -> str:
        """For the one function of a helper: a small model heeds what stands right above the code."""
        usage = find_usage(self.spec)
        is_plain = usage.arguments and usage.output and "\n" not in usage.output and len(self.functions) == 1
        if not is_plain or any(example.command.startswith("cat ") for example in self.spec.examples):
            return ""
        return f"For example, {', '.join(map(_literal, usage.arguments))} gives {_literal(usage.output)}"

    @property
    def is_plain_server(self) -> bool:
        """One that has all its routes in this file, and no framework."""
        has_framework = affirms(self.spec.text, _FRAMEWORKS)
        return self.is_entry and bool(self.spec.endpoints) and not (self.imports or self.spec.sam or has_framework)

    def hints(self, is_small_model: bool) -> list[str]:
        hints = []
        if self.exports and not self.is_entry:
            hints.append(f"{self.path} exports {', '.join(self.exports)}.")
        if self.is_helper:
            hints.append("It is only imported, and runs nothing by itself.")
        if self.usage.source:
            place = "standard input" if self.usage.source == "stdin" else "its command-line arguments"
            hints.append(f"The program takes its input from {place}.")
        if self.is_entry and any(example.output for example in self.spec.examples) and not self.spec.endpoints:
            hints.append("It prints exactly as in the example, with no extra words.")
        elif self.usage.source and is_small_model:
            hints.append("It prints only the result, with no extra words.")
        if is_small_model and not self.spec.endpoints:
            hints.append("Keep it short, with no comments.")
        return hints


class Skeleton:
    def opening(self, outline: Outline) -> str:
        """The file's first lines, which the model continues."""
        return ""

    def stop(self, outline: Outline) -> tuple[str, ...]:
        """Text that opens what the file should not have, such as a demonstration."""
        return ()

    def finish(self, outline: Outline, code: str) -> str:
        """The continued file, with the plumbing that closes it."""
        return code


def find_usage(spec: Spec) -> Usage:
    """As the examples show it, else as the words say. Input from both places is left to the model."""
    if spec.endpoints:
        return Usage()
    for example in spec.examples:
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
    stdin, has_arguments = affirms(spec.text, _STDIN), affirms(spec.text, _ARGUMENTS)
    return Usage() if stdin == has_arguments else Usage("stdin" if stdin else "arguments")


def _literal(word: str) -> str:
    return word if re.fullmatch(r"-?[\d.]+", word) else json.dumps(word, ensure_ascii=False)
