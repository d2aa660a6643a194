"""The end of a run: the files, what was checked, what remains, and how to start the project."""

import shlex
import sys
from pathlib import Path

from rich.console import Console
from rich.tree import Tree

from codeteam.cli.runs import resume_command
from codeteam.cli.shell import is_on_path, our_command
from codeteam.cli.terminal import console, plain, say
from codeteam.cli.verdict import show_report
from codeteam.report import Report
from codeteam.run import Run
from codeteam.store.events import Called, Finished, Saved
from codeteam.store.journal import Journal
from codeteam.team.changes.folder import diff
from codeteam.tools import Toolbox

_STUCK_AFTER = 15  # calls that gained nothing
_TOOLCHAINS = {"npm": "node", "npx": "node", "node": "node", "go": "go", "make": "make", "cargo": "cargo"}
_TOOLCHAINS |= {"rustc": "cargo", "java": "javac", "javac": "javac", "cmake": "cmake"}
_TOOLCHAINS |= {name: name for name in ("cc", "c++", "ruby", "php", "lua", "perl", "kotlinc")}
_MEANINGS = {
    "verified": "every stated behaviour was tried, and held",
    "failed": "problems remain; the best state is on disk",
    "unverified": "written, but not all of it is shown to work",
}


def show_summary(run: Run, report: Report) -> None:
    journal, toolbox = run.journal, run.toolbox
    started, finished = journal.started, journal.all(Finished)[-1]
    output = Path(started.output)
    folder = str(output.relative_to(Path.cwd()) if output.is_relative_to(Path.cwd()) else output)
    is_refused_change = started.change and report.status == "failed"
    say()
    if not started.change:
        console.print(_tree(folder, finished.files))
    elif not is_refused_change:
        show_diff(journal, console)
    say()
    meaning = f"{folder} is left as it was" if is_refused_change else _MEANINGS[report.status]
    show_report(report, run.spec, f"{meaning} ({finished.seconds:.0f} s, {finished.tokens} tokens)", console)
    say()
    if "start" in report.commands and not is_refused_change:
        say(f"Start it:    {start_line(folder, report, toolbox)}")
    if report.screenshot:
        say(f"Screenshot:  {report.screenshot}")
    say(f"{'Best attempt' if is_refused_change else 'Look inside'}: {our_command('codeteam', 'show', started.run_id)}")
    if started.change and not is_refused_change:
        say(f"Take it back: {our_command('codeteam', 'undo', started.run_id)}")
    if report.status == "failed" and _is_stuck(journal):
        say("More rounds are unlikely to help. Try a larger --coder-model, or give an example with its output.")
    elif report.status == "failed" and (resume := resume_command(journal)):
        say(f"Try further: {resume} --max-iterations {started.settings['max_iterations'] + 20}")


def start_line(folder: str, report: Report, toolbox: Toolbox) -> str:
    """For the user's own shell, which may lack `python`, a pip that may install, or a toolchain that is ours alone."""
    steps = [report.commands[step] for step in ("install", "build", "set-up", "start") if step in report.commands]
    programs = {_TOOLCHAINS.get(word, word) for step in steps for word in step.split()}
    lacking = [name for name in sorted(programs & {*_TOOLCHAINS.values()}) if not is_on_path(name)]
    private = [it for name in lacking if (it := toolbox.find(name))]
    before = [f'export PATH={shlex.quote(str(program.parent))}:"$PATH"' for program in private]
    if "pip" in programs or ("python" in programs and not is_on_path("python")):
        before += [f"{shlex.quote(sys.executable)} -m venv .venv", ". .venv/bin/activate"]
    return " && ".join([f"cd {shlex.quote(folder)}", *before, *steps])


def _is_stuck(journal: Journal) -> bool:
    states = [(it.report.rank, -it.at) for it in journal.all(Saved) if it.label == "best" and it.report]
    return bool(states) and sum(call.at > -max(states)[1] for call in journal.all(Called)) >= _STUCK_AFTER


def show_diff(journal: Journal, to: Console) -> None:
    for line in diff(journal).splitlines():
        style = "bold" if line.startswith(("+++", "---")) else {"+": "green", "-": "red", "@": "cyan"}.get(line[:1], "")
        say(line, style, to)


def _tree(folder: str, files: list[str]) -> Tree:
    branches = {"": Tree(plain(f"{folder}/", "bold"))}
    for path in files:
        parent = ""
        for part in path.split("/"):
            name = f"{parent}/{part}"
            if name not in branches:
                branches[name] = branches[parent].add(plain(part if name == f"/{path}" else f"{part}/"))
            parent = name
    return branches[""]
