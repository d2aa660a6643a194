"""What the description's own commands take for granted of a compiled program."""

import re

from codeteam.spec import Spec


def command_lines(spec: Spec) -> str:
    """The examples' commands and the start command, one a line."""
    return "\n".join([*(example.command for example in spec.examples), spec.start])


def binaries(spec: Spec) -> list[str]:
    """The programs that are started as ./name."""
    return list(dict.fromkeys(re.findall(r"(?:^|[|&;])\s*(?:\w+=\S* +)*\./([\w-]+)(?!\S)", command_lines(spec), re.M)))
