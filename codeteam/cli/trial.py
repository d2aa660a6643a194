"""The conversation's `/run` and `/check`, on a copy of the project in the sandbox."""

import select
import sys
import termios
from contextlib import ExitStack

from codeteam.check import Checker
from codeteam.check.evidence import held_strictly
from codeteam.cli.terminal import console, say, set_activity
from codeteam.cli.verdict import show_report
from codeteam.errors import SetupError
from codeteam.report import Report
from codeteam.run import Run
from codeteam.sandbox import Server
from codeteam.spec import Spec
from codeteam.spec.acceptance import FILE, read_acceptance
from codeteam.store.workspace import Snapshot, Workspace
from codeteam.team.changes.folder import refuse_too_large


class Trial:
    """The copy keeps the project's data from one `/run` to the next, until it is checked again."""

    def __init__(self, first: Run, stack: ExitStack) -> None:
        self._first = first
        self._workspace = Workspace(first.output, foreign=True)
        self._checker = stack.enter_context(Checker(Spec(), first.toolbox, first.settings.no_sandbox))
        self._checked: Snapshot | None = None
        self._report = Report()

    def check(self) -> None:
        self._prepare()
        report = held_strictly(self._report) if self._first.settings.strict else self._report
        show_report(report, self._checker.spec, f"{self._first.output} as it is now", console)

    def run(self, command: str) -> None:
        if self._checked != self._workspace.snapshot():
            self._prepare()
        if not self._report.was_run:
            raise SetupError("The project cannot be made ready to run. /check says why.")
        if not (command := command or self._report.commands.get("start", "")):
            raise SetupError("The check saw no command start the project. Give one: /run COMMAND")
        termios.tcflush(sys.stdin, termios.TCIFLUSH)
        say(f"$ {command}", "bold")
        say("This is a copy, whose data is not kept. ENTER stops it.", "dim")
        with self._checker.start(command) as program:
            self._follow(program)

    def _prepare(self) -> None:
        """Only a check installs and builds."""
        refuse_too_large(self._workspace.root)
        self._checked, files = None, self._workspace.snapshot()
        self._checker.spec = self._spec()
        set_activity("checking")
        try:
            self._report, self._checked = self._checker.check(self._workspace), files
        finally:
            set_activity(None)

    def _spec(self) -> Spec:
        """A new project's own has the scenarios that failed too. Once acceptance.toml is edited, that decides."""
        journal, workspace = self._first.journal, self._workspace
        delivered = None if journal.started.change else journal.saved("after")
        if delivered and delivered.files.get(FILE) == workspace.state(FILE):
            return self._first.spec
        if (text := workspace.read(FILE) if workspace.exists(FILE) else "") is None:
            raise SetupError(f"{FILE} is not UTF-8 text.")
        return Spec().accepting(read_acceptance(text))

    def _follow(self, program: Server) -> None:
        """Shows what it prints, and where it listens, until it ends or the user stops it."""
        shown, wanted = 0, self._checker.spec.port
        with ExitStack() as published:
            while not (ending := program.wait(0.1)) and not select.select([sys.stdin], [], [], 0)[0]:
                if lines := program.output[shown:].rpartition("\n")[0]:
                    say(lines)
                    shown += len(lines) + 1
                if not program.port and (ports := program.ports()):
                    program.port = wanted if wanted in ports else ports[0]
                    say(f"Try it at {published.enter_context(program.publish())}", "green")
        if rest := program.output[shown:].rstrip():
            say(rest)
        if ending and not ending.ok:
            say(f"It {ending.breach or f'ended with exit code {ending.exit_code}'}.", "red")
