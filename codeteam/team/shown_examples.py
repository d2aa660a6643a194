"""Supplies what a tester takes for granted because the description's examples show it."""

from codeteam.check.commands import shown_input, words
from codeteam.scenario import Action
from codeteam.spec import Spec


def after_shown_commands(spec: Spec, steps: list[Action]) -> list[Action]:
    """A tester who begins by expecting what a later example prints takes the examples before it for granted."""
    before: list[Action] = []
    for example in spec.examples if steps and steps[0].output else ():
        before = [] if example.fresh else before
        if example.output == steps[0].output:
            return [*before, *steps]
        if example.command.startswith(f"{spec.program} "):
            before.append(Action(run=spec.for_any_program(example.command)))
    return steps


def with_shown_files(spec: Spec, steps: list[Action]) -> list[Action]:
    """A tester takes it for granted that the input files of the examples are there."""
    shown = {path: f"{it.output}\n" for at, it in enumerate(spec.examples) if (path := shown_input(spec.examples, at))}
    supplied = []
    for step in steps:
        files = {path: shown.pop(path) for path in [*step.files, *words(step.run)] if path in shown}
        supplied.append(
            step.model_copy(update={"files": files | step.files}) if files and step.exit_code == 0 else step
        )
    return supplied
