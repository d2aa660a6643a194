"""Runs cfn-lint, which is installed apart from our own packages and kept between runs."""

import json
import sys
from pathlib import Path

import uv
from filelock import FileLock

from codeteam.report import Problem
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.scratch import Scratch

_VERSION = "1.51.0"
_MAIN = "import sys; sys.path.insert(0, sys.argv.pop(1)); from cfnlint.runner import main; main()"
# An ageing runtime is a matter of the calendar, and may be what the description asks for.
_OLD_RUNTIME = {"E2531", "E2533", "W2531"}


class CfnLint:
    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self._python = Path(sys.executable).resolve()
        self._folder = scratch.downloads / f"cfn-lint-{_VERSION}-{sys.implementation.cache_tag}"
        self._verdicts: dict[tuple[str, str], list[Problem]] = {}

    def install(self) -> Problem | None:
        self.scratch.allow(self._python)
        self._folder.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self._folder}.lock"):
            if not (self._folder / ".complete").exists():
                self.scratch.allow(program := Path(uv.find_uv_bin()))
                argv: list[str | Path] = [program, "pip", "install", "--only-binary", ":all:", "--python", self._python]
                env = {"UV_CACHE_DIR": str(self.scratch.downloads / "uv")}
                argv += ["--target", self._folder, f"cfn-lint=={_VERSION}"]
                if not self.scratch.fetch(argv, cwd=self.scratch.packages, env=env).ok:
                    return unverified("install", "The template", "cfn-lint could not be downloaded")
                # Its folder is read-only from here on, so this is the one chance to compile its hundreds of rules.
                self.scratch.fetch([*self._command(), "--list-rules"], cwd=self.scratch.packages)
                (self._folder / ".complete").touch()
        return None

    def check(self, path: str, text: str) -> list[Problem]:
        if (path, text) not in self._verdicts:
            self._verdicts[path, text] = self._run(path)
        return self._verdicts[path, text]

    def _command(self) -> list[str | Path]:
        return [self._python, "-I", "-S", "-c", _MAIN, self._folder]

    def _run(self, path: str) -> list[Problem]:
        self.scratch.readable.append(self._folder)
        try:
            outcome = self.scratch.run([*self._command(), "--format", "json", "--template", f"./{path}"])
        finally:
            self.scratch.readable.remove(self._folder)
        try:
            findings = json.loads(outcome.stdout or ("[]" if outcome.ok else ""))
        except ValueError:
            return [unverified("template", path, f"cfn-lint failed: {outcome.breach or excerpt(outcome.stderr, 1)}")]
        return [
            Problem(
                check="template",
                severity="warning" if finding["Rule"]["Id"] in _OLD_RUNTIME else "error",
                file=path,
                line=finding["Location"]["Start"]["LineNumber"],
                message=f"{finding['Message'][:300]} ({finding['Rule']['Id']})",
            )
            for finding in findings
            if finding["Level"] == "Error" or finding["Rule"]["Id"] in _OLD_RUNTIME
        ]
