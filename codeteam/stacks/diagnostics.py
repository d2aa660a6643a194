"""Reads `file:line: message`, in the forms that compilers and interpreters with no machine format give it."""

import posixpath
import re
from collections.abc import Collection
from itertools import takewhile

from codeteam.report import Problem

_PLACE = re.compile(r"(?: (?:in|at) )?([\w./+-]+\.\w+)(?::|:? (?:on )?line |\()(\d+)(?:[:,]\d+)?\)?(?::in [`'].*?')?")
_REMARK = re.compile(r"\b(?:warning|note|notice|deprecated): |^\s*(?:In file included )?from |required from", re.I)
# Under the first line: what javac could not find, or what Ruby's parser expected.
_DETAIL = re.compile(r"\s+((?:symbol|required|found): .+)|\s*\| +\^~* (.+)")


def placed(check: str, output: str, paths: Collection[str]) -> list[Problem]:
    """Those that point at one of these files, in order."""
    lines, problems = [line[:500] for line in output.splitlines()[-2000:]], []
    for row, line in enumerate(lines):
        place = next((it for it in _PLACE.finditer(line) if posixpath.normpath(it[1]) in paths), None)
        if place and not _REMARK.search(line):
            under = takewhile(lambda it: it.startswith((" ", "\t", ">")), lines[row + 1 : row + 9])
            details = [it[1] or it[2] for it in map(_DETAIL.fullmatch, under) if it]
            said = line[: place.start()].rstrip(": ") + line[place.end() :]
            message = " ".join("; ".join([re.sub(r"^\W*(?:error: )?", "", said), *details[:3]]).split())
            problems.append(
                Problem(check=check, file=posixpath.normpath(place[1]), line=int(place[2]), message=message)
            )
    return problems
