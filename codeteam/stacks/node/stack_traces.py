"""Reads an uncaught error from what Node prints."""

import re

from codeteam.stacks.node.package import Package
from codeteam.stacks.stack import Crash

_ERROR = re.compile(r"^[ \t#\[]*(?:Uncaught )?(\w*(?:Error|Exception)\b(?: \[\w+\])?(?::.*)?)$", re.M)
_PLACE = re.compile(r"(?<![\w./-])([\w.][\w./-]*\.[cm]?[jt]sx?)(?::(\d+))?")
_ALWAYS_A_BUG = re.compile(
    r"^ReferenceError|^SyntaxError(?!.*JSON)|Cannot find (?:module|package)|ERR_REQUIRE|ERR_UNSUPPORTED|call stack"
    r"|is not a (?:function|constructor)|Assignment to constant|requires a (?:middleware|callback)|must be a function"
)


def crash_in(package: Package, output: str) -> Crash | None:
    for error in _ERROR.finditer(output):
        trace = output[error.end() : error.end() + 4000]
        if not re.search(r"^[ #]+at .*(?::\d+:\d+|<anonymous>)|^Node\.js v", trace, re.M):
            continue
        absent = re.search(r"Cannot find module '(.+)'", error[1])
        if absent and "requireStack: []" in trace and absent[1] in package.scripts.get("start", ""):
            return Crash(f'{error[1]}, which the "start" script runs', package.manifest_path)
        # A syntax error names its file above the message, and has only Node's own frames below.
        heading = re.findall(r"^[# ]*\S+\.[cm]?[jt]s:\d+$", output[: error.start()], re.M)[-1:]
        frames = own_frames(package, "\n".join([*heading, trace, error[1]]))
        file, line = frames[0] if frames else (None, None)
        sources = package.project.sources("js", "ts").values()
        takes_input = any(re.search(r"argv|stdin|readFileSync\(0", source) for source in sources)
        is_bug = bool(_ALWAYS_A_BUG.search(error[1])) or (error[1].startswith("TypeError") and not takes_input)
        suspects = dict.fromkeys(path for path, _ in frames if path != file)
        return Crash(error[1][:300], file, line, is_bug, tuple(suspects))
    return None


def own_frames(package: Package, trace: str) -> list[tuple[str, int | None]]:
    """Each with its line, unless that is of compiled code, which says nothing of the source."""
    found = ((package.source_of(it), it, line) for it, line in _PLACE.findall(trace) if "node_modules" not in it)
    return [(path, int(line) if line and path.endswith(named) else None) for path, named, line in found if path]
