"""Runs a project, holds it to its description, and mends what needs no model."""

from codeteam.check.checker import Checker
from codeteam.check.mends import GITIGNORE
from codeteam.plan import Plan
from codeteam.report import Problem
from codeteam.spec import Spec
from codeteam.stacks import all_stacks, stack_of
from codeteam.stacks.project import Project, is_test

__all__ = ["Checker", "interface", "is_test", "scaffold_paths", "syntax_problem"]


def scaffold_paths(spec: Spec, plan: Plan) -> list[str]:
    """The files that `Checker.mend(scaffold=True)` writes with no model."""
    project = Project(spec, plan, [], {})
    paths = [path for stack in all_stacks() if stack.applies(project) for path in stack.scaffold_paths(spec, plan)]
    return list(dict.fromkeys([*paths, GITIGNORE]))


def interface(path: str, source: str) -> str:
    """What another file needs in order to use this one. Empty for an unknown language."""
    stack = stack_of(path)
    return stack.interface(path, source) if stack else ""


def syntax_problem(path: str, source: str) -> Problem | None:
    stack = stack_of(path)
    return stack.syntax_problem(path, source) if stack else None
