"""What the description and the plan say of one file, in no particular language."""

import json
import re
from dataclasses import dataclass

from codeteam.check import interface, is_test
from codeteam.plan import Plan
from codeteam.run import Run
from codeteam.spec import Spec
from codeteam.spec.usage import Usage
from codeteam.stacks.files import find_entry, sources
from codeteam.store.journal import Called

BLANK = "\0"
"""In an opening, a pair of these marks a blank for the model, and encloses the text that stops it."""


@dataclass(frozen=True)
class Outline:
    path: str
    spec: Spec
    is_entry: bool
    is_helper: bool  # of a command-line program, whose entry does the reading and printing
    exports: list[str]
    imports: dict[str, str]  # the interface of each file that this one depends on
    usage: Usage
    versions: int = 0  # of this file, so far

    @classmethod
    def of(cls, run: Run, plan: Plan, path: str) -> "Outline":
        entry = find_entry(run.spec, plan.paths)
        file = plan.file(path)
        usage = run.spec.usage
        texts = {name: run.workspace.read(name) for name in file.depends_on}
        return cls(
            path=path,
            spec=run.spec,
            is_entry=path == entry,
            is_helper=bool(entry and path != entry and path in sources([path]) and not run.spec.endpoints),
            exports=[] if is_test(path) else file.exports,
            imports={name: interface(name, text) for name, text in texts.items() if text},
            usage=usage if path == entry else Usage(),
            versions=sum(call.subject == path for call in run.journal.all(Called)),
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
        usage = self.spec.usage
        is_plain = usage.arguments and usage.output and "\n" not in usage.output and len(self.functions) == 1
        if not is_plain or any(example.command.startswith("cat ") for example in self.spec.examples):
            return ""
        return f"For example, {', '.join(map(_literal, usage.arguments))} gives {_literal(usage.output)}"

    @property
    def is_plain_server(self) -> bool:
        """One that has all its routes in this file, and no framework."""
        has_framework = self.spec.behaviour.names_web_framework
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


class Opening:
    def opening(self, outline: Outline) -> str:
        """The file's first lines, which the model continues."""
        return ""

    def stop(self, outline: Outline) -> tuple[str, ...]:
        """Text that opens what the file should not have, such as a demonstration."""
        return ()

    def finish(self, outline: Outline, code: str) -> str:
        """The continued file, with the plumbing that closes it."""
        return code


def _literal(word: str) -> str:
    return word if re.fullmatch(r"-?[\d.]+", word) else json.dumps(word, ensure_ascii=False)
