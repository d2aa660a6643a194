"""What a project is held to: the description, its syntax as Python read it, and its prose as the tester read it."""

import re
import shlex
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import dropwhile
from pathlib import PurePosixPath

from codeteam.scenario import PROGRAM, Example, Proposal
from codeteam.spec.acceptance import Acceptance
from codeteam.spec.examples import split_examples
from codeteam.spec.languages import LANGUAGES, language_of, main_language, simple_commands
from codeteam.spec.reading import Operation, Reading
from codeteam.spec.routes import Route, find_routes
from codeteam.spec.sentences import number_sentences
from codeteam.spec.text import normalise, read_description
from codeteam.store.workspace import is_safe_path

__all__ = ["Example", "Operation", "Reading", "Route", "Spec", "find_named", "read_description"]

_LAUNCH = r"(?:python3?|node|npx tsx|go run) (?:-m )?[^\s-]\S*"
_INTERPRETERS = {command for language in LANGUAGES.values() for command in language.commands}


class Spec(Reading):
    text: str = ""
    numbered: str = ""  # the text, with a number before each sentence
    sentences: tuple[str, ...] = ()
    examples: tuple[Example, ...] = ()
    written_routes: tuple[Route, ...] = ()  # which may be out of scope, or somebody else's
    acceptance: Acceptance = Acceptance()  # the user's own scenarios
    proposals: tuple[Proposal, ...] = ()  # the tester's

    @classmethod
    def parse(cls, description: str) -> "Spec":
        parts = split_examples(normalise(description))
        numbered, sentences = number_sentences(parts.text, parts.rows)
        files = files_run_by([example.command for example in parts.examples])
        ports = re.findall(r"(?:localhost|127\.0\.0\.1):(\d{2,5})\b", " ".join(it.command for it in parts.examples))
        return cls(
            text=parts.text,
            numbered=numbered,
            sentences=tuple(sentences),
            examples=tuple(parts.examples),
            written_routes=tuple(find_routes(parts.text)),
            files=tuple(files),
            language=main_language(files),
            port=int(ports[0]) if len(set(ports)) == 1 else None,
        )

    def with_reading(self, reading: Reading) -> "Spec":
        """What the examples show comes first."""
        files = [*reading.files, *(it for it in self.files if not find_named(it, reading.files))]
        examples = [_as_read(it, reading.outputs.get(number)) for number, it in enumerate(self.examples, 1)]
        shown = {"language": self.language or reading.language, "port": self.port or reading.port}
        return self.model_copy(update=dict(reading) | shown | {"files": tuple(files), "examples": tuple(examples)})

    def accepting(self, acceptance: Acceptance) -> "Spec":
        """With what an acceptance.toml asks for. Where both have examples, the file's are the later word."""
        written, asked = acceptance.shown, [example.command for example in self.examples]
        remaining = (example.command for example in written)
        if not all(command in remaining for command in asked):  # in the same order
            written = [*self.examples, *(it for it in written if it.command not in asked)]
        return self.model_copy(
            update={
                "acceptance": acceptance,
                "examples": tuple(written),
                "start": acceptance.serve or self.start,
                "port": acceptance.port or self.port,
                "variables": self.variables | acceptance.variables,
                "services": tuple(dict.fromkeys([*self.services, *acceptance.needs])),
            }
        )

    @property
    def behaviours(self) -> list[str]:
        """The sentences that only a scenario can show to hold."""
        others = {*self.set_up, *self.asides}
        return list(dict.fromkeys(it for number, it in enumerate(self.sentences, 1) if number not in others))

    def number_of(self, sentence: str) -> int:
        """Assumptions are numbered on from the description's sentences."""
        return [*self.sentences, *self.assumptions].index(sentence) + 1

    def key_of(self, number: int) -> str:
        """For a model's answer about a sentence. Its first words keep a model's mind on it better than its number."""
        words = re.findall(r"[\w/?=:.<>{}-]*[\w>}]", [*self.sentences, *self.assumptions][number - 1])
        return " ".join([f"{number:02}", *words[:5]])  # two digits, since Ollama sorts a schema's keys

    @property
    def routes(self) -> list[Route]:
        return [route for it in self.interface if (route := it.route)] if self.kind else list(self.written_routes)

    @property
    def mentioned_files(self) -> list[str]:
        """Whatever looks like a source file's name, though it may be somebody else's, or a library's."""
        return list(dict.fromkeys(filter(language_of, re.findall(r"(?<![\w.])[a-z_][\w-]+\.\w+", self.text))))

    @property
    def program(self) -> str:
        """What the description calls a command-line program, before any argument."""
        shown = [words for it in (*(it.command for it in self.examples), self.start) for words in simple_commands(it)]
        for words in shown:
            ends = [end for end, word in enumerate(words, 1) if language_of(word) or word in (".", "--")]
            ends = [3] if words[1:2] == ["-m"] else ends
            if words[0] in _INTERPRETERS and ends:
                return " ".join(words[: ends[0]])
        return "program"

    def arguments_in(self, words: Iterable[object]) -> list[str]:
        """A small model puts the program's name before them, and may give that whole line as one word."""
        given = list(map(str, words))
        if len(given) == 1 and (start := re.match(rf"(?:{re.escape(self.program)}|{_LAUNCH}) ", given[0])):
            with suppress(ValueError):
                given = shlex.split(given[0][start.end() :])
        return list(dropwhile([self.program, *self.program.split()].__contains__, given))

    def for_any_program(self, command: str) -> str:
        """A model's command line, for however the project turns out to be started."""
        command = command.strip().removeprefix("$ ")
        names = [
            self.program,
            *(it.command.partition(" ")[0] for it in self.examples[-1:] if self.program == "program"),
        ]
        forms = [*map(re.escape, names), _LAUNCH]
        general, count = re.subn(rf"(^|[|&;] *)(?:{'|'.join(forms)})(?!\S)", rf"\1{PROGRAM}", command)
        return general if count or PROGRAM in command else f"{PROGRAM} {command}".strip()

    @property
    def wants_server(self) -> bool:
        return self.kind == "api" or (self.kind == "page" and bool(self.routes)) or bool(self.acceptance.serve)

    @property
    def keeps_running(self) -> bool:
        return self.kind == "watcher" or self.acceptance.keeps_running

    @property
    def keeps_data(self) -> bool:
        return self.storage in ("file", "sqlite")


def find_named(name: str, paths: Sequence[str]) -> str | None:
    """The path that stands for a file that the description names: `app.ts` may live in `src/`."""
    return name if name in paths else next((path for path in paths if path.endswith(f"/{name}")), None)


def files_run_by(commands: Sequence[str]) -> list[str]:
    """The sources that these commands hand to an interpreter or a compiler."""
    files: list[str] = []
    for program, *words in (words for command in commands for words in simple_commands(command)):
        sources = [it.removeprefix("./") for it in words if language_of(it)] if program in _INTERPRETERS else []
        files += [it for it in sources[:1] if words.index(it if it in words else f"./{it}") <= 1 + words[0].count("-")]
    return [it for it in dict.fromkeys(files) if is_safe_path(it) and PurePosixPath(it).parts[0] != "dist"]


def _as_read(example: Example, reading: str | None) -> Example:
    if reading == "with a label" and example.perhaps is not None:
        example = replace(example, output=example.perhaps, other_reading=example.output)
    return replace(example, perhaps=None, may_be_illustration=reading == "illustration") if reading else example
