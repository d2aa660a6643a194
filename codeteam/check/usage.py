"""Whether everything in a project is wired up, and whether anything came in unasked."""

from collections.abc import Iterator

from codeteam.brief import find_named
from codeteam.brief.text import affirms
from codeteam.check.project import is_test
from codeteam.check.trial import Trial
from codeteam.report import Problem

_A_COMMAND = r"cli|command[- ]line (?:tool|program|app\w*|script|utility)|línea de (?:comandos|órdenes)"
_A_PROGRAM = r"programa?|script|app|application|aplicación|tool|herramienta|game|juego|command|comando|main"
_INPUT = r"stdin|standard input|entrada estándar|command[- ]line arg\w+"


def unused_modules(trial: Trial) -> Iterator[Problem]:
    """Tests do not count as users: middleware that is tested but never mounted does nothing."""
    project = trial.project
    started = [entry.file for entry in trial.entries]
    started += [file for example in project.brief.examples for file in trial.files_run_by(example.command)]
    roots = [*started, *(path for stack in trial.stacks for path in stack.roots(project))]
    if not roots:  # a library
        return
    used = trial.reached(roots)
    unused = {path for path in trial.graph.keys() - set(used) if not is_test(path)}
    only_through_unused = {
        other for path in unused for other in trial.graph[path] if path not in trial.graph.get(other, ())
    }
    called_for = {*project.plan.paths, *(find_named(name, project.paths) for name in project.brief.files)}
    called_for -= _library_modules(trial)
    for path in sorted(unused - only_through_unused):
        if path not in called_for:
            yield Problem(check="unused", severity="warning", file=path, message="Nothing uses this file.")
            continue
        planned = [file.path for file in project.plan.files if path in file.depends_on and file.path in used]
        user = planned[0] if planned else max(used, key=lambda file: len(trial.graph.get(file, ())))
        shares_package = path.endswith(".go") and path.rpartition("/")[0] == user.rpartition("/")[0]
        advice = "Call its functions here, with no import." if shares_package else "Import it here and use it."
        message = f"{path} is never used, so it has no effect. {advice}"
        yield Problem(check="unused", file=user, message=message, suspects=[path])


def _library_modules(trial: Trial) -> set[str]:
    """The tested modules of a library, which need not use each other though one of them runs a demonstration."""
    brief = trial.project.brief
    if brief.examples or brief.endpoints or affirms(brief.text, f"{_A_PROGRAM}|{_A_COMMAND}"):
        return set()
    tested = set(trial.reached(filter(is_test, trial.graph)))
    return tested if trial.entries and all(it.file in tested and not it.server for it in trial.entries) else set()


def dead_ends(trial: Trial) -> Iterator[Problem]:
    """Where examples are given, they show the same and more."""
    brief = trial.project.brief
    sources = [path for path in trial.graph if not is_test(path)]
    if brief.examples or brief.sam or not sources:
        return
    if not trial.entries and affirms(brief.text, _A_COMMAND):
        message = "The description asks for a command, but no file does anything when it is run."
        yield Problem(check="start", file=max(sources, key=lambda path: len(trial.graph[path])), message=message)
    elif trial.entries and affirms(brief.text, _INPUT) and not any(trial.reads_input(it.file) for it in trial.entries):
        message = "The program never reads the input that the description speaks of."
        yield Problem(check="hard-coding", file=trial.entries[0].file, message=message)


def unasked_dependencies(trial: Trial) -> Iterator[Problem]:
    brief = trial.project.brief
    for stack in trial.stacks if brief.text else ():
        for name, manifest in stack.dependencies(trial.project).items():
            if not brief.mentions(name):
                message = f"The description does not ask for the package {name}."
                yield Problem(check="dependencies", severity="warning", file=manifest, message=message)
