"""What a description says about a Python project: how it is launched, and with which packages."""

import re
from dataclasses import dataclass

from codeteam.spec.text import affirms


@dataclass(frozen=True)
class PythonSpec:
    _text: str

    @property
    def scripts(self) -> list[str]:
        """The files that it starts as `python PATH`."""
        return re.findall(r"python3? +(?:\./)?([\w./-]+\.py)", self._text)

    @property
    def launched_packages(self) -> list[str]:
        """The packages that it starts by name, as in `python -m app` or `uvicorn app.main:app`."""
        return re.findall(r"(?:-m |corn (?=\w+\.))(\w+)", self._text)

    def asks_for_package(self, module: str) -> bool:
        """Whether it speaks of this name as a package to use, and not just as a word."""
        name = re.escape(module).replace("_", "[-_]")
        kind = r"(?:package|library|paquete|biblioteca|librería)"
        lead = rf"(?:us(?:e|es|ing|a|ando)|pip install|depends on|dependencies:?|{kind})"
        return affirms(self._text, rf"{lead} `?{name}(?!\.py)|{name}`? {kind}")

    def version_of(self, package: str) -> str | None:
        """A specifier, such as ">=2.1"."""
        match = re.search(rf"(?<![\w-]){re.escape(package)} ?((?:[=~<>]=|[<>]) ?\d+(?:\.\d+)*)", self._text, re.I)
        return match[1].replace(" ", "") if match else None
