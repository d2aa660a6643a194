"""Whether everything in a project is wired up, and whether anything came in unasked."""

from collections.abc import Iterator

from codeteam.check.context import Context
from codeteam.report import Problem
from codeteam.spec import find_named
from codeteam.stacks.project import is_test


def unused_modules(context: Context) -> Iterator[Problem]:
    """Tests do not count as users: middleware that is tested but never mounted does nothing."""
    project = context.project
    started = [entry.file for entry in context.entries]
    started += [file for example in project.spec.examples for file in context.files_run_by(example.command)]
    roots = [*started, *(path for stack in context.stacks for path in stack.roots(project))]
    if not roots:  # a library
        return
    used = context.reached(roots)
    unused = {path for path in context.graph.keys() - set(used) if not is_test(path)}
    only_through_unused = {
        other for path in unused for other in context.graph[path] if path not in context.graph.get(other, ())
    }
    called_for = {*project.plan.paths, *(find_named(name, project.paths) for name in project.spec.files)}
    called_for -= _library_modules(context) | {file.path for file in project.plan.files if file.action == "modify"}
    for path in sorted(unused - only_through_unused):
        if path not in called_for:
            yield Problem(check="unused", severity="warning", file=path, message="Nothing uses this file.")
            continue
        planned = [file.path for file in project.plan.files if path in file.depends_on and file.path in used]
        user = planned[0] if planned else max(used, key=lambda file: len(context.graph.get(file, ())))
        shares_package = path.endswith(".go") and path.rpartition("/")[0] == user.rpartition("/")[0]
        advice = "Call its functions here, with no import." if shares_package else "Import it here and use it."
        message = f"{path} is never used, so it has no effect. {advice}"
        yield Problem(check="unused", file=user, message=message, suspects=[path])


def _library_modules(context: Context) -> set[str]:
    """The tested modules of a library, which need not use each other though one of them runs a demonstration."""
    spec = context.project.spec
    if spec.examples or spec.endpoints or spec.behaviour.is_program:
        return set()
    tested = set(context.reached(filter(is_test, context.graph)))
    return tested if context.entries and all(it.file in tested and not it.server for it in context.entries) else set()


def dead_ends(context: Context) -> Iterator[Problem]:
    """Where examples are given, they show the same and more."""
    spec = context.project.spec
    sources = [path for path in context.graph if not is_test(path)]
    if spec.examples or spec.sam or not sources:
        return
    if not context.entries and spec.behaviour.is_command:
        message = "The description asks for a command, but no file does anything when it is run."
        yield Problem(check="start", file=max(sources, key=lambda path: len(context.graph[path])), message=message)
    elif (
        context.entries
        and spec.behaviour.reads_input
        and not any(context.reads_input(it.file) for it in context.entries)
    ):
        message = "The program never reads the input that the description speaks of."
        yield Problem(check="hard-coding", file=context.entries[0].file, message=message)


def unasked_dependencies(context: Context) -> Iterator[Problem]:
    spec = context.project.spec
    for stack in context.stacks if spec.text else ():
        for name, manifest in stack.dependencies(context.project).items():
            if not spec.mentions(name):
                message = f"The description does not ask for the package {name}."
                yield Problem(check="dependencies", severity="warning", file=manifest, message=message)
