"""A test's outdated number, put right without a model, which tends to copy the old one."""

import re

from codeteam.check import is_test
from codeteam.report import Problem
from codeteam.run import Run
from codeteam.store.journal import Called, Checked, Event, Wrote

_NUMBER = re.compile(r"(?<![\w.:])-?\d+(?:\.\d+)?(?![\w.])")


def with_agreed_values(run: Run, path: str, source: str, problems: list[Problem]) -> str:
    """Only for a field that the request names, and a value that two versions of the change have given."""
    lines, named = source.split("\n"), set(re.findall(r"\w+_\w+|[a-z]+[A-Z]\w+", run.spec.prose))
    for problem in problems:
        place = re.search(rf"{re.escape(path)}:(\d+)", problem.message)
        if not place or count_versions(run.journal.events, problem) < 2 or int(place[1]) > len(lines):
            continue
        line = lines[at := int(place[1]) - 1]
        old = _NUMBER.findall(line)
        new = set(_NUMBER.findall(problem.message[place.end() :])).difference(old)
        if len(old) == len(new) == 1 and named.intersection(re.findall(r"\w+", line)):
            lines[at] = _NUMBER.sub(new.pop(), line)
    return "\n".join(lines)


def count_versions(events: list[Event], problem: Problem) -> int:
    """The different edits that had this problem. One that is checked again, or given again, counts once."""
    versions: set[str] = set()
    replies, is_edited = "", False  # since the last check
    for event in events:
        if isinstance(event, Called) and event.role == "coder":
            replies += "".join(event.reply.split())
        elif isinstance(event, Wrote):
            is_edited = is_edited or not is_test(event.path)
        elif isinstance(event, Checked):
            if is_edited and any(it.title == problem.title for it in event.report.errors):
                versions.add(replies)
            replies, is_edited = "", False
    return len(versions)
