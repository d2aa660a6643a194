"""Whether the files that were asked for are there, and are finished work. Nothing is run."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from codeteam.report import Problem
from codeteam.spec import find_named
from codeteam.spec.languages import LANGUAGES, language_of, main_language
from codeteam.stacks import stack_of
from codeteam.stacks.project import Project, is_test
from codeteam.stacks.stack import Stack

_MAY_BE_EMPTY = {"__init__.py", "conftest.py"}
_OF_PAGES = (None, "javascript", "typescript")
_SHORTEST_COPY = 60
_LEFT_OUT = re.compile(r"\.\.\.|…")  # a comment that opens so
_REFUSAL = re.compile(
    r"(?:throw new \w*(?:Error|Exception)|panic!?)\(\s*[\"'`](?:todo|not (?:yet )?implemented|unimplemented)|\btodo!\(",
    re.I,
)
_STRING = re.compile(r"(?s:\"\"\".*?\"\"\"|'''.*?''')|`[^`]*`|\"(?:\\.|[^\"\\\n])*\"|'(?:\\.|[^'\\\n])*'")


def stacks_by_path(project: Project, paths: Iterable[str]) -> dict[str, type[Stack]]:
    """Without the files that only lie beside the project, such as a shell script in one that is written in Python."""
    owners = {path: stack for path in paths if (stack := stack_of(path))}
    judges = {stack: stack.applies(project) for stack in set(owners.values())}
    # A page's scripts are the project's own, though they make no Node project.
    return {path: it for path, it in owners.items() if judges[it] or language_of(path) in _OF_PAGES}


def missing_files(project: Project) -> Iterator[Problem]:
    spec = project.spec
    deleted = [file.path for file in project.plan.files if file.action == "delete"]
    planned = [path for path in project.plan.paths if path not in project.texts and path not in project.paths]
    for name in spec.files:
        if not find_named(name, [*project.paths, *planned, *deleted]):
            yield Problem(check="files", file=name, message="The description asks for this file, but it is missing.")
    names = {PurePosixPath(path).name for path in [*project.paths, *spec.files]}
    for name in (it for it in spec.mentioned_files if it not in names and not spec.kind):
        message = "The description mentions this name, and the project has no such file."
        yield Problem(check="files", severity="warning", file=name, message=message)
    for path in planned:
        yield Problem(check="files", file=path, message="The plan has this file, but it is missing.")
    if not project.paths and not spec.files and not planned:
        yield Problem(check="files", message="The project has no files.")
    written = main_language(project.paths)
    allowed = {*map(language_of, project.paths), "javascript" * (written == "typescript" or spec.kind == "page")}
    if spec.language and written and not spec.files and spec.language not in allowed:
        message = f"The description asks for {LANGUAGES[spec.language].title}, not {LANGUAGES[written].title}."
        yield Problem(check="files", message=message)


def unreadable_files(project: Project) -> Iterator[Problem]:
    for path in stacks_by_path(project, (path for path in project.paths if path not in project.texts)):
        if language_of(path):
            message = "This source file is not UTF-8 text, so it was not read. Save it as UTF-8."
            yield Problem(check="files", severity="unverified", file=path, message=message)


def placeholders(project: Project) -> Iterator[Problem]:
    called_for = {*project.plan.paths, *(find_named(name, project.paths) for name in project.spec.files)}
    for path in stacks_by_path(project, filter(language_of, project.texts)):
        text, opening = project.texts[path], _opening(path)
        if not _code(path, text) and path in called_for and PurePosixPath(path).name not in _MAY_BE_EMPTY:
            yield Problem(check="placeholders", file=path, message="The file has no code. Write it in full.")
            continue
        for token in re.finditer(rf"{_REFUSAL.pattern}|{_STRING.pattern}|{_comment(opening)}", text, re.I):
            comment = token[0].startswith((opening, "/*")) and _LEFT_OUT.match(token[0].lstrip("#/*- \t\n"))
            if comment or (_REFUSAL.match(token[0]) and not is_test(path)):
                line = text.count("\n", 0, token.start()) + 1
                shown = text.split("\n")[line - 1].strip()[:100]
                message = f"`{shown}` stands in for code that was never written. Write that code."
                problem = Problem(check="placeholders", file=path, line=line, message=message)
                # In code that we did not write, a comment is only a remark.
                is_remark = comment and path not in project.plan.paths
                yield problem.model_copy(update={"severity": "warning"}) if is_remark else problem
                break


def copies(project: Project) -> Iterator[Problem]:
    """Of two equal files the later one in the plan is the copy, or else the one whose name the code fits less."""
    order = {path: index for index, path in enumerate(project.plan.paths)}
    groups: dict[str, list[str]] = {}
    for path, text in project.texts.items():
        plumbing = PurePosixPath(path).name in (*_MAY_BE_EMPTY, "__main__.py") or ".config." in path
        if (
            language_of(path)
            and not (plumbing or path in project.links)
            and len(code := _code(path, text)) >= _SHORTEST_COPY
        ):
            groups.setdefault(code, []).append(path)
    for code, paths in groups.items():
        original, *others = sorted(paths, key=lambda path: (order.get(path, 0), _misfit(path, code)))
        for path in others:
            message = f"This file is a copy of {original}. Write what belongs here, and import the rest."
            yield Problem(check="copies", file=path, message=message, suspects=[original])


def weak_tests(project: Project) -> Iterator[Problem]:
    """Only of tests that the description asks for."""
    if not project.spec.wants_tests:
        return
    tests = {path: text for path, text in project.texts.items() if is_test(path) and _code(path, text)}
    tests |= {path: text for path, text in project.sources(".rs").items() if "#[test]" in text}  # beside the code
    if not tests:
        file = next((path for path in project.expected if is_test(path)), None)
        yield Problem(check="tests", file=file, message="The description asks for tests, but there are none.")
    patterns = {path: stack.assertion for path, stack in stacks_by_path(project, tests).items() if stack.assertion}
    if patterns and not any(re.search(pattern, tests[path]) for path, pattern in patterns.items()):
        file = min(patterns, key=lambda path: "test" not in PurePosixPath(path).name.replace("conftest", ""))
        yield Problem(
            check="tests", file=file, message="The tests assert nothing. Compare real results with expected ones."
        )


def _opening(path: str) -> str:
    """Of a comment."""
    language = LANGUAGES.get(language_of(path) or "")
    return language.comment if language and language.comment else (stack_of(path) or Stack).comment


def _comment(opening: str) -> str:
    return rf"{re.escape(opening)}[^\n]*" + (r"|/\*(?s:.*?)\*/" if opening == "//" else "")


def _code(path: str, text: str) -> str:
    """Without comments and spacing."""
    pattern = rf"({_STRING.pattern})|{_comment(_opening(path))}|\s+"
    return re.sub(pattern, lambda token: token[1] or "", text)


def _misfit(path: str, code: str) -> int:
    return -code.lower().count(PurePosixPath(path).stem.lower().replace("-", "").removesuffix("s"))
