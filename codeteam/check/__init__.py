"""Runs a project, holds it to its description, and mends what needs no model."""

import tomllib
from collections.abc import Callable
from functools import lru_cache
from pathlib import PurePosixPath

import json5

from codeteam.check.checker import Checker
from codeteam.check.mends import GITIGNORE
from codeteam.plan import Plan
from codeteam.report import Problem
from codeteam.spec import Spec
from codeteam.stacks import all_stacks, stack_of
from codeteam.stacks.parts import Part, Statement, lines_of, split
from codeteam.stacks.project import Project, is_test
from codeteam.stacks.stack import Stack

__all__ = ["Checker", "interface", "is_test", "parts_of", "scaffold_paths", "statements_of", "syntax_problem"]

_DATA_FORMATS: dict[str, Callable[[str], object]] = {".json": json5.loads, ".toml": tomllib.loads}


def scaffold_paths(spec: Spec, plan: Plan) -> list[str]:
    """The files that `Checker.mend(scaffold=True)` writes with no model."""
    project = Project(spec, plan, [], {})
    paths = [path for stack in all_stacks() if stack.applies(project) for path in stack.scaffold_paths(spec, plan)]
    return list(dict.fromkeys([*paths, GITIGNORE]))


def interface(path: str, source: str) -> str:
    """What another file needs in order to use this one. Empty for an unknown language."""
    stack = stack_of(path)
    return stack.interface(path, source) if stack else ""


def statements_of(path: str, source: str) -> list[Statement]:
    """None where the source does not parse."""
    return (stack_of(path) or Stack).statements(path, "\n".join(lines_of(source)))


@lru_cache(maxsize=256)
def parts_of(path: str, source: str) -> list[Part]:
    return split(statements_of(path, source), lines_of(source))


def syntax_problem(path: str, source: str) -> Problem | None:
    if stack := stack_of(path):
        return stack.syntax_problem(path, source)
    try:
        _DATA_FORMATS.get(PurePosixPath(path).suffix, str)(source.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        return Problem(check="syntax", file=path, message=str(error))
    return None
