"""What every command does with the terminal. Progress goes to stderr, so that stdout can hold JSON."""

import json
import os
import re
import select
import signal
import sys
import termios
from collections.abc import Callable
from typing import Any

from rich.console import Console
from rich.status import Status
from rich.text import Text

from codeteam.cli.endings import explained
from codeteam.errors import SetupError, interrupted
from codeteam.report import EXIT_CODES, Problem
from codeteam.tools import Consent

# Markup is off, since most of what we print was written by a user or a model.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
stdout = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
_activity = Status("", console=console, spinner="line", refresh_per_second=4)

YES = ("y", "yes", "s", "si", "sí")
STYLES = {
    **dict.fromkeys(("verified", "passed"), "green"),
    **dict.fromkeys(("failed", "error"), "red"),
    **dict.fromkeys(("unverified", "warning", "interrupted", "skipped", "not tried"), "yellow"),
}
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def plain(text: object, style: str = "") -> Text:
    """Text that cannot steer the terminal."""
    visible = _CONTROL.sub(lambda control: ascii(control[0])[1:-1], str(text).replace("\r\n", "\n"))
    return Text(visible, style)


def say(text: object = "", style: str = "", to: Console = console) -> None:
    to.print(plain(text, style))


def notify(text: str) -> None:
    say(text, "yellow" if text.startswith("Warning") else "dim")


def set_activity(text: str | None) -> None:
    """What is under way, on a terminal's last line. None clears it."""
    if text is None:
        _activity.stop()
    elif console.is_terminal:
        _activity.update(plain(text, "dim"))
        _activity.start()


def print_json(value: Any) -> None:
    print(json.dumps(value))


def is_interactive() -> bool:
    # Not sys.stderr, which Rich replaces while it shows an activity.
    return sys.stdin is not None and not sys.stdin.closed and sys.stdin.isatty() and os.isatty(2)


def ask(question: str) -> str:
    """Ctrl-D leaves, like Ctrl-C."""
    set_activity(None)
    termios.tcflush(sys.stdin, termios.TCIFLUSH)  # what was typed during the wait answers nothing
    console.print(plain(question, "bold"), end=" ")
    answer = sys.stdin.readline()
    if not answer:
        raise KeyboardInterrupt
    while select.select([sys.stdin], [], [], 0.05)[0] and (pasted := sys.stdin.readline()):
        answer += pasted
    return answer.strip()


def consent(yes: bool) -> Consent:
    def agrees(question: str) -> bool:
        return yes or (is_interactive() and ask(f"{question} [y/N]").lower() in YES)

    return agrees


def show_problem(problem: Problem, to: Console = console) -> None:
    label = plain(f"  {problem.severity} ({problem.check}) ", STYLES[problem.severity])
    to.print(label + plain(str(problem).replace("\n", "\n      ")))


def guarded(command: Callable[[], object]) -> None:
    """Runs a command so that bad set-up is one message with exit code 2, and SIGTERM is like Ctrl-C."""
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    interrupted.clear()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    try:
        command()
    except (SetupError, OSError) as error:
        say(f"Error: {explained(error)}", "red")
        sys.exit(EXIT_CODES["error"])
    except KeyboardInterrupt:
        sys.exit(EXIT_CODES["interrupted"])


def _interrupt(*_: object) -> None:
    interrupted.set()
    raise KeyboardInterrupt
