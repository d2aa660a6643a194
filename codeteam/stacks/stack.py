"""What the checker needs to know of a language. Every method has a default, so a stack overrides what applies to it.

A module in `stacks/` names its subclass `STACK`. Each Checker makes one instance of it, which may remember things
from one check to the next, such as what is installed. A project may mix stacks: each stage runs for all that apply.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

from codeteam.plan import Plan
from codeteam.report import Problem
from codeteam.sandbox import Response
from codeteam.spec import Spec
from codeteam.stacks.parts import Statement, paragraphs
from codeteam.stacks.project import Mending, Project

if TYPE_CHECKING:
    from codeteam.stacks.scratch import Scratch


@dataclass
class StageResult:
    """What a stage found. An error, or a problem that is "unverified", stops the stages that depend on this one."""

    problems: list[Problem] = field(default_factory=list)
    command: str = ""  # as a user would type it, such as "npm test"
    detail: str = ""  # such as "4 tests"
    passed: int = 0  # tests that passed
    name: str = ""  # the check's name, where the stage's own will not do
    is_skipped: bool = False  # it was not run, and the later stages do not need it


@dataclass(frozen=True)
class Entry:
    """A way to start the project."""

    command: str  # as a user would type it; it runs through `sh -c` in the scratch copy
    file: str  # the source file to blame
    server: bool = False  # the code listens on a port; the real one is found by looking, and PORT is not set
    shortcut: str = ""  # what `command` comes down to, where that starts sooner


@dataclass(frozen=True)
class Crash:
    """An uncaught error, read from a program's output."""

    message: str  # such as "NameError: name 'rows' is not defined"
    file: str | None = None  # the innermost frame that is the project's own
    line: int | None = None
    # True where no input excuses it (NameError, ReferenceError); false where missing input may (FileNotFoundError).
    bug: bool = True
    suspects: tuple[str, ...] = ()


class Stack:
    name: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]] = ()
    ignores: ClassVar[tuple[str, ...]] = ()  # lines for the .gitignore scaffold
    comment: ClassVar[str] = "//"  # what opens a comment
    # Regular expressions, searched in a file's text. Without one, the check that needs it is left out.
    assertion: ClassVar[str] = ""  # a test asserts something
    reads_input: ClassVar[str] = ""  # a program reads its arguments, stdin or a file

    def __init__(self, scratch: "Scratch") -> None:
        self.scratch = scratch

    # Reading. These run in our own process, and need no toolchain.

    @classmethod
    def owns(cls, path: str) -> bool:
        """Whether `syntax_problem`, `interface` and `imports` understand this file. A manifest may count."""
        return path.endswith(cls.suffixes)

    @classmethod
    def applies(cls, project: Project) -> bool:
        return any(map(cls.owns, project.expected))

    @classmethod
    def syntax_problem(cls, path: str, source: str) -> Problem | None:
        return None

    @classmethod
    def interface(cls, path: str, source: str) -> str:
        """What another file needs in order to use this one: signatures and types, without bodies."""
        return ""

    @classmethod
    def statements(cls, path: str, source: str) -> list[Statement]:
        """By which a long file is taken apart, for a change."""
        return paragraphs(source)

    @classmethod
    def scaffold_paths(cls, spec: Spec, plan: Plan) -> list[str]:
        """The files that `mend` writes with no model. Asked only of a stack that applies to the plan."""
        return []

    def imports(self, project: Project) -> dict[str, set[str]]:
        """For each source file, the project's files that it really uses; an import that is never used does not count.

        A file that is a key here, but that no entry reaches, is reported as unused. So leave out a file that a tool
        loads by its name, such as a configuration. The graph also names the suspects for a wrong answer.
        """
        return {}

    def entries(self, project: Project) -> list[Entry]:
        """Ways to start the project, the likeliest first; none for a library. Only the first is started."""
        return []

    def roots(self, project: Project) -> list[str]:
        """Files that count as used though nothing imports them, besides entries: handlers, a library's index."""
        return []

    def dependencies(self, project: Project) -> dict[str, str]:
        """Declared packages that the stack itself does not need, each with its manifest. Unasked ones are warned of."""
        return {}

    def lint(self, project: Project) -> list[Problem]:
        """Fatal static rules: undefined names, wrong imports, stubs that only a parser sees. Syntax is sound by now."""
        return []

    def crash(self, project: Project, output: str) -> Crash | None:
        """The uncaught error in what an example or a server printed, if it is of this language."""
        return None

    def mend(self, mending: Mending) -> None:
        """Safe, idempotent and cheap, also on a project that is half written or has syntax errors."""

    # Running, in `self.scratch`, in this order. None means that the stage does not apply. ToolMissing may escape.

    def prefetch(self, project: Project) -> None:
        """Install what the plan is likely to need. It runs in a thread, which ends before the next check starts."""

    def install(self, project: Project) -> StageResult | None:
        """Called at every check: ask for the toolchain here, and install only what changed."""
        return None

    def build(self, project: Project) -> StageResult | None:
        """What this leaves in the scratch copy stays for the later stages of this check."""
        return None

    def test(self, project: Project) -> StageResult | None:
        """None where there are no tests. What this leaves in the scratch copy is removed."""
        return None

    def exercise(self, project: Project) -> StageResult | None:
        """Run what is neither a command nor a server, such as a function that answers events."""
        return None

    def respond(self, project: Project, method: str, target: str, body: str | None) -> Response | None:
        """Answer a scenario's request, in a project that is no server."""
        return None
