"""The port that the project must listen on, among those that a description speaks of."""

import re
from collections.abc import Sequence

from codeteam.scenario import Example

_NAMED = re.compile(r"\b(?:port|puerto)\b[^\d\n.]{0,40}(\d{2,5})\b", re.I)
_IN_ADDRESS = re.compile(r"(?:localhost|127\.0\.0\.1):(\d{2,5})\b")
# Those of databases, queues and mail.
_OF_SERVICES = {25, 587, 1433, 3306, 5432, 5672, 6379, 9092, 9200, 11434, 27017}
_ANOTHER_PROGRAM = re.compile(
    r"\b(?:front[ -]?end|client|cliente|proxy|origin|origen|cors|upstream|(?:another|other|otro) \w+)\b"
    r"(?: (?!and\b|y\b)[\w/:]+){0,4} (?:https?://)?$",
    re.I,
)


def find_port(prose: str, examples: Sequence[Example]) -> int | None:
    commands = "\n".join(f"{example.command}\n{example.output}" for example in examples)
    mentions = [(text, match) for text in (prose, commands) for match in _NAMED.finditer(text)]
    mentions += [(text, match) for text in (commands, prose) for match in _IN_ADDRESS.finditer(text)]
    mentions = [(text, it) for text, it in mentions if int(it[1]) < 65536 and int(it[1]) not in _OF_SERVICES]
    own = (it for text, it in mentions if not _ANOTHER_PROGRAM.search(text[max(0, it.start() - 80) : it.start()]))
    return next((int(match[1]) for match in own), None)
