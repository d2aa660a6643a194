"""The port that the project must listen on, among those that a description speaks of."""

import re
from collections.abc import Sequence

from codeteam.scenario import Example

_MENTION = re.compile(
    r"(?:\b(?:port|puerto)\b[^\d\n.]{0,40}|(?:localhost|127\.0\.0\.1):|\b(?:listens|goes|runs|is|escucha) (?:on|en) :?"
    r"(?=\d{4}))(\d{2,5})\b",
    re.I,
)
# Those of databases, queues and mail.
_OF_SERVICES = {25, 587, 1433, 3306, 5432, 5672, 6379, 9092, 9200, 11434, 27017}
_ANOTHER_PROGRAM = re.compile(
    r"\b(?:front(?:[ -]?end)?|client|cliente|proxy|origin|origen|cors|upstream|(?:another|other|otro) \w+)\b"
    r"(?: (?!and\b|y\b)[\w/:]+){0,4} (?:https?://)?$",
    re.I,
)
_ITSELF = re.compile(r"\b(?:it|this|the (?:api|server|service|app)|listens?|escucha\w*|la api|el servi\w+)\b", re.I)


def find_port(prose: str, examples: Sequence[Example], files: Sequence[str]) -> int | None:
    """None where several are named, and nothing tells which is its own: a guess must not fail the project."""
    shown = _MENTION.findall("\n".join(f"{example.command}\n{example.output}" for example in examples))
    sentences = re.split(r"(?<=[.!?])\s+|\n\n", prose)
    mentions = [(int(it[1]), text, it.start()) for text in sentences for it in _MENTION.finditer(text)]
    own = [
        (port, text)
        for port, text, start in mentions
        if port not in _OF_SERVICES and not _ANOTHER_PROGRAM.search(text[max(0, start - 80) : start])
    ]
    if len({port for port, _ in own}) > 1:
        own = [it for it in own if any(name in it[1] for name in files)] or [it for it in own if _ITSELF.search(it[1])]
    ports = [*{port for port, _ in own}]
    ports = ports if len(ports) == 1 else [int(port) for port in shown]
    return next((port for port in ports if port < 65536 and port not in _OF_SERVICES), None)
