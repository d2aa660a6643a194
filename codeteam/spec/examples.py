"""Examples in a description: a `$ command` line and the output under it."""

import re
from itertools import takewhile

from codeteam.scenario import Example

# What starts with a digit is an amount of money, not a command.
_COMMAND = re.compile(
    r"([ \t>]*)(?:(?:[-*]|(?:for |por )?(?:example|ejemplo|usage|uso)s?:) +)?(`?)\$ +([^\s\d].*)", re.I
)
_FENCE = re.compile(r"[ \t]*(```|~~~)")
# Word processors turn the two hyphens of an option into a dash.
_DASHED_OPTION = re.compile(r"(?<= )[–—](?=[A-Za-z]{2})")


def split_examples(text: str) -> tuple[str, tuple[Example, ...]]:
    """The description without its examples, and the examples in order."""
    lines = text.split("\n")
    prose: list[str] = []
    examples: list[Example] = []
    fenced = False
    position = 0
    while position < len(lines):
        line = lines[position]
        position += 1
        if not (match := _COMMAND.fullmatch(line)):
            fenced ^= bool(_FENCE.match(line))
            prose.append(line)
            continue
        indent, command = match[1], match[3].removesuffix(match[2])
        while command.endswith("\\") and position < len(lines):
            command = command[:-1] + lines[position].strip()
            position += 1
        start = position
        while position < len(lines) and _is_output(lines[position], indent, fenced):
            position += 1
        if command.startswith("cat ") and not fenced:
            position += _rest_of_file(lines[position:], indent)
        output = "\n".join(line.removeprefix(indent) for line in lines[start:position]).strip("\n")
        examples.append(Example(_DASHED_OPTION.sub("--", command), output))
    return "\n".join(prose), tuple(examples)


def _is_output(line: str, indent: str, fenced: bool) -> bool:
    if _FENCE.match(line) or _COMMAND.fullmatch(line):
        return False
    return fenced or (bool(line) and line.startswith(indent))


def _rest_of_file(lines: list[str], indent: str) -> int:
    """A file may hold an empty line, if what follows is no sentence and runs straight into the next command."""
    shown = list(takewhile(lambda line: _is_output(line, indent, False) and line[-1] not in ":.", lines[1:]))
    following = "".join(lines[len(shown) + 1 : len(shown) + 2])
    return len(shown) + 1 if shown and not lines[0] and _COMMAND.fullmatch(following) else 0
