"""Runs tsc, incrementally, and reads its errors."""

import hashlib
import re
from collections import Counter

from codeteam.report import Problem
from codeteam.sandbox import Outcome
from codeteam.stacks.failures import excerpt
from codeteam.stacks.mirror import remove
from codeteam.stacks.node.layout import MANIFEST, TSCONFIG, Layout
from codeteam.stacks.scratch import Scratch

_ERROR = re.compile(r"^(?:(\S[^\n(]*)\((\d+),\d+\): )?error TS(\d+): (.*(?:\n {2,}.*)*)", re.M)
_MOST_IN_A_FILE = 4
# Where an import fails, whatever came from it is `any`, and most other errors follow from that.
_IMPORT_ERRORS = {"2307", "7016", "2688", "2580", "2591"}
_HINTS = {
    r"ParsedQs": "A query parameter may be a list or absent: wrap it in String(...).",
    r"does not exist on type 'Request<": "To add a property to the request, write (req as any).name.",
    r"is of type 'unknown'": "Write catch (error: any), or check the type first.",
    r"on type '(?:Request|Response)'|ReadableStream|Type 'Number' has no call": (
        "Import Request and Response from 'express'."
    ),
}


class Compiler:
    """Each check starts from a clean copy, so what tsc last wrote is put back, and it redoes only what changed."""

    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self._emitted: dict[str, dict[str, bytes]] = {}

    def run(self, folder: str, layout: Layout, *, emit: bool) -> Outcome:
        key = hashlib.sha256(repr((folder, layout.sources, layout.json(TSCONFIG), emit)).encode()).hexdigest()
        record = self.scratch.cache / f"{key}.tsbuildinfo"
        if key not in self._emitted:
            remove(record)
        emitted = self._emitted.pop(key, {})
        for path, data in emitted.items():
            self.scratch.mirror.write(path, data)
        flags = ["--listEmittedFiles", *["--sourceMap"] * ("inlineSourceMap" not in layout.options)]
        argv = ["node", "node_modules/typescript/bin/tsc", "--pretty", "false", *(flags if emit else ["--noEmit"])]
        outcome = self.scratch.run([*argv, "--incremental", "--tsBuildInfoFile", record], cwd=folder, timeout=300)
        for path in re.findall(r"^TSFILE: (.+)", outcome.stdout, re.M):
            file = self.scratch.root / path
            if file.is_file() and file.resolve() == file and file.is_relative_to(self.scratch.root):
                emitted[path] = file.read_bytes()
        if not outcome.breach:
            self._emitted[key] = emitted
        return outcome


def build_problems(layout: Layout, command: str, outcome: Outcome) -> list[Problem]:
    if outcome.ok:
        return []
    output = f"{outcome.stdout}\n{outcome.stderr}"
    errors = list(_ERROR.finditer(output))
    if not errors:
        cause = outcome.breach or f"failed:\n{excerpt(output)}"
        place = re.search(r"([\w./-]+\.[cm]?[jt]sx?):(\d+)", output)
        if place and place[1] in layout.modules:
            return [Problem(check="build", file=place[1], line=int(place[2]), message=f"`{command}` {cause}")]
        return [Problem(check="build", file=MANIFEST, message=f"`{command}` {cause}")]
    errors = [error for error in errors if error[3] in _IMPORT_ERRORS] or errors
    problems: dict[tuple[str | None, str], Problem] = {}
    counts: Counter[str | None] = Counter()
    for error in errors:
        problem = _problem(layout, *error.groups())
        key = (problem.file, problem.message.partition("\n")[0])
        if key not in problems and counts[problem.file] < _MOST_IN_A_FILE:
            problems[key] = problem
            counts[problem.file] += 1
    return list(problems.values())


def _problem(layout: Layout, path: str | None, line: str | None, code: str, explanation: str) -> Problem:
    first, *more = (part.strip() for part in explanation.splitlines())
    message = " ".join(part if len(part) < 240 else f"{part[:240]}..." for part in (first, *more[-1:]))
    if types := re.search(r"npm i --save-dev (@types/[\w.-]+)", explanation):
        return Problem(check="build", file=MANIFEST, message=f"{types[1]} is missing from devDependencies.")
    if path not in layout.modules or not path or not line:
        file = MANIFEST if path and "node_modules/" in path else TSCONFIG
        return Problem(check="build", file=file, message=f"TS{code}: {message}")
    module = layout.modules[path]
    hints = [hint for pattern, hint in _HINTS.items() if re.search(pattern, first)][:1] if code != "2769" else []
    quoted = "".join(module.source.split("\n")[int(line) - 1 : int(line)]).strip()[:160]
    words = set(re.findall(r"[\w$]+", f"{quoted} {explanation}"))
    related = (layout.resolve(path, item) for item in module.imports if words & {b.local for b in item.bindings})
    return Problem(
        check="build",
        file=path,
        line=int(line),
        message=f"{' '.join([message, *hints])}\n    {quoted}",
        suspects=[suspect for suspect in dict.fromkeys(related) if suspect],
    )
