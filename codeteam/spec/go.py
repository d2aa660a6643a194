"""What a description says about a Go module."""

import re
from dataclasses import dataclass

from codeteam.scenario import Example
from codeteam.spec.text import affirms

_MODULE = re.compile(
    r"""(?:go\ mod\ init|(?:module|m[oó]dulo)(?:\ (?:name|path))?(?:\ (?:is|es|named|called|llamado|se\ llama))?:?)
    \s+(?P<quote>[`"'])?(?P<name>[a-z][\w.~/-]*\w)""",
    re.I | re.VERBOSE,
)


@dataclass(frozen=True)
class GoSpec:
    _text: str
    _examples: tuple[Example, ...]

    @property
    def module_path(self) -> str | None:
        for match in _MODULE.finditer(self._text):
            # A bare word after "module" is most often just prose.
            marked = re.search(r"init|name|path|called|llama|:", match[0].removesuffix(match["name"]))
            if (marked or match["quote"] or "/" in match["name"]) and not match["name"].endswith((".go", ".mod")):
                return match["name"]
        return None

    @property
    def version(self) -> str | None:
        """Such as "1.23". "1.21+" leaves the choice open."""
        match = re.search(r"\bgo(?:lang)? ?(1\.\d\d)\b(?!\+)", self._text, re.I)
        return match[1] if match else None

    @property
    def requirements(self) -> list[str]:
        """The modules that it asks for by their paths."""
        paths = re.findall(r"\b(?:[a-z0-9-]+\.)+[a-z]{2,}(?:/[\w.-]*\w)+", self._text)
        return [path for path in paths if affirms(self._text, re.escape(path))]

    @property
    def binaries(self) -> list[str]:
        """The programs that the examples start as ./name."""
        commands = "\n".join(example.command for example in self._examples)
        return list(dict.fromkeys(re.findall(r"(?:^|[|&;]\s*)\./([\w-]+)(?!\S)", commands, re.M)))
