"""A test's outdated number, put right without a model, which tends to copy the old one."""

import re

from codeteam.report import Problem
from codeteam.run import Run
from codeteam.store.journal import Checked

_NUMBER = re.compile(r"(?<![\w.:])-?\d+(?:\.\d+)?(?![\w.])")


def with_agreed_values(run: Run, path: str, source: str, problems: list[Problem]) -> str:
    """Only for a field that the request names, and a value that two versions of the change have given."""
    lines, named = source.split("\n"), set(re.findall(r"\w+_\w+|[a-z]+[A-Z]\w+", run.spec.prose))
    for problem in problems:
        place = re.search(rf"{re.escape(path)}:(\d+)", problem.message)
        versions = sum(problem.title in (it.title for it in check.report.errors) for check in run.journal.all(Checked))
        if not place or versions < 2 or int(place[1]) > len(lines):
            continue
        line = lines[at := int(place[1]) - 1]
        old = _NUMBER.findall(line)
        new = set(_NUMBER.findall(problem.message[place.end() :])).difference(old)
        if len(old) == len(new) == 1 and named.intersection(re.findall(r"\w+", line)):
            lines[at] = _NUMBER.sub(new.pop(), line)
    return "\n".join(lines)
