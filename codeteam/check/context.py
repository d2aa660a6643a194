"""One check of one state of a project: what its stages share, and whom they blame."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath

from codeteam.check.evidence import Observation
from codeteam.check.runner import Exchange
from codeteam.report import Problem
from codeteam.spec import Route
from codeteam.stacks import stack_of
from codeteam.stacks.failures import excerpt, obstacle, unverified
from codeteam.stacks.project import Project, is_test
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.stack import Crash, Entry, Stack
from codeteam.store.workspace import Snapshot

MOST_SUSPECTS = 4


@dataclass
class Seen:
    """What one state of a project did when it ran. A ruling or a new scenario has that state checked again."""

    files: Snapshot
    answers: dict[str, list[Exchange]] = field(default_factory=dict)  # to the tester's scenarios
    data_files: set[str] = field(default_factory=set)


@dataclass
class Context:
    project: Project
    scratch: Scratch
    stacks: list[Stack]
    seen: Seen
    observations: list[Observation] = field(default_factory=list)
    server_env: dict[str, str] = field(default_factory=dict)  # what it took to start the server
    port: int | None = None  # that it listens on, left to itself
    exchanges: dict[str, str] = field(default_factory=dict)  # for the README, by route or command

    @cached_property
    def graph(self) -> dict[str, set[str]]:
        return {path: used for stack in self.stacks for path, used in stack.imports(self.project).items()}

    @cached_property
    def entries(self) -> list[Entry]:
        """Those in the description's language come first, and of those the servers, where it has routes."""
        spec = self.project.spec
        entries = [entry for stack in self.stacks for entry in stack.entries(self.project)]
        wanted = stack_of(spec.files[0]) if spec.files else None
        return sorted(entries, key=lambda it: (bool(spec.routes) and not it.server, stack_of(it.file) != wanted))

    def reached(self, roots: Iterable[str]) -> list[str]:
        """The files that these use, directly or not, the nearest first."""
        order = list(dict.fromkeys(roots))
        seen = set(order)
        for path in order:
            order += (new := sorted(self.graph.get(path, set()) - seen))
            seen.update(new)
        return order

    def files_run_by(self, command: str) -> list[str]:
        words = [word.removeprefix("./") for word in re.findall(r"[\w./-]+", command)]
        modules = [word.replace(".", "/") for word in words]
        names = [
            *words,
            *(f"{top}{m}{end}" for m in modules for top in ("", "src/") for end in (".py", "/__main__.py")),
        ]
        return [name for name in dict.fromkeys(names) if name in self.graph]

    def program_of(self, command: str) -> str | None:
        return next(iter([*self.files_run_by(command), *(entry.file for entry in self.entries), *self.graph]), None)

    def sources_of(self, program: str | None) -> dict[str, str]:
        reached = self.reached([program] if program else [])
        return {path: text for path in reached if (text := self.project.texts.get(path, "").strip())}

    def reads_input(self, program: str) -> bool:
        """True also where the stack cannot tell."""
        stack = stack_of(program)
        pattern = stack.reads_input if stack else ""
        return not pattern or any(re.search(pattern, text) for text in self.sources_of(program).values())

    def suspects(self, program: str | None, blamed: str | None, first: Iterable[str] = ()) -> list[str]:
        """What the blamed file uses comes first, since a file of routes leaves the work to its controller."""
        sources, used = self.sources_of(program), sorted(self.graph.get(blamed or "", ()))
        near = [path for path in [*used, program or "", *self.reached(used)] if path in sources]
        others = dict.fromkeys([*first, *near, *sources])
        return [path for path in others if path != blamed and not is_test(path)][:MOST_SUSPECTS]

    def holder_of(self, route: Route, program: str | None) -> str | None:
        """The file that most likely has this route, or should have it."""
        sources, word = self.sources_of(program), re.escape(route.last_word)
        routes = {file: len(re.findall(r"[\"'`](?:[A-Z]+ )?/[\w{:<\"'`]", text)) for file, text in sources.items()}
        named = [file for file in sources if routes[file] and word and re.search(word.removesuffix("s"), file)]
        holders = [file for file, text in sources.items() if re.search(rf"(?<![\w.])(?:/[\w-]+)*/{word}\b", text)]
        return next(iter(named + holders), max(routes, key=routes.__getitem__, default=program))

    def crash(self, output: str) -> Crash | None:
        return next((crash for stack in self.stacks if (crash := stack.crash(self.project, output))), None)

    def failure(self, check: str, what: str, how: str, output: str, program: str | None) -> Problem:
        """`what` is the subject of the sentence, and `how` its verb, such as "ended with exit code 1"."""
        crash = self.crash(output)
        if reason := obstacle(self.project.spec, crash.message if crash and crash.bug else output):
            return unverified(check, what, reason)
        file = crash.file if crash and crash.file else program
        said = crash.message if crash else excerpt(output)
        return Problem(
            check=check,
            file=file,
            line=crash.line if crash and crash.file else None,
            message=f"{what} {how}: {said}" if said else f"{what} {how}.",
            suspects=self.suspects(program, file, crash.suspects if crash else ()),
        )

    def blame_for_output(self, program: str | None, command: str, expected: str, actual: str) -> str | None:
        """Wrong words are the fault of the file that holds them, and a wrong value that of the file that computes."""
        sources = self.sources_of(program)
        helpers = [path for path in sources if path != program and PurePosixPath(path).stem != "__init__"]
        if not helpers or not actual:
            return program
        for word in sorted(_words(actual) - _words(expected) - _words(command), key=lambda word: (-len(word), word)):
            quoted = re.compile(rf"[\"'`][^\"'`\n]*\b{word}\b[^\"'`\n]*[\"'`]")
            if holder := next((path for path, text in sources.items() if quoted.search(text)), None):
                return holder
        if expected in actual or actual in expected:
            return program
        return max(helpers, key=lambda path: len(_words(command) & _words(sources[path])))


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W\d_]{3,}", text[:2000]))
