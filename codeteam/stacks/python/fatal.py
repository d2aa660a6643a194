"""Ruff's rules for code that cannot work. Ruff only reads, so it needs no sandbox."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from codeteam.stacks.scratch import Scratch

UNDEFINED = "F821"
_RULES = "F821,F823,F501,F502,F503,F505,F506,F507,F508,F509,F521,F524,F525,PLE0101,PLE0302,PLE1142"


@dataclass(frozen=True)
class Finding:
    rule: str
    line: int
    message: str


class FatalRules:
    def __init__(self, scratch: Scratch) -> None:
        self._scratch = scratch
        self._known: dict[str, list[Finding]] = {}

    def findings(self, sources: dict[str, str]) -> dict[str, list[Finding]]:
        """A text is looked at only once."""
        if new := list({text for text in sources.values() if text not in self._known}):
            found: dict[str, list[Finding]] = {text: [] for text in new}
            for it in self._run(new):
                if it["code"] in _RULES.split(","):
                    found[new[int(Path(it["filename"]).stem)]].append(
                        Finding(it["code"], it["location"]["row"], it["message"].partition(". ")[0])
                    )
            self._known |= found
        return {path: self._known[text] for path, text in sources.items()}

    def _run(self, texts: list[str]) -> list[dict[str, Any]]:
        from ruff.__main__ import find_ruff_bin  # type: ignore[import-untyped]

        with self._scratch.waiting(), tempfile.TemporaryDirectory(prefix="codeteam-") as folder:
            for index, text in enumerate(texts):
                Path(folder, f"{index}.py").write_bytes(text.encode())
            options = ["--isolated", "--no-cache", "--no-respect-gitignore", "--target-version=py313"]
            command = [find_ruff_bin(), "check", *options, f"--select={_RULES}", "--output-format=json", "."]
            result = subprocess.run(command, cwd=folder, env={}, stdin=subprocess.DEVNULL, capture_output=True)
        return list(json.loads(result.stdout or "[]"))
