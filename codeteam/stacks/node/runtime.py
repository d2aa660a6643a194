"""Which Node runs a project: the one at hand or, where `engines` rules that out, a private one."""

import json
import shlex
import shutil
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from codeteam.report import Problem
from codeteam.stacks.failures import unverified
from codeteam.stacks.scratch import Scratch
from codeteam.tools import NODE_MAJOR, ToolMissing

_LATEST = ".99.99"  # stands for a major version's last release
_PRIVATE = [f"{major}{_LATEST}" for major in (NODE_MAJOR, 24, 20, 18)]
# npm's own reader of ranges answers. A package that is older than the Node at hand is given the benefit of the doubt.
_CHOOSE = """
const [npm, own, others, versions] = JSON.parse(process.argv[1]);
const semver = require('module').createRequire(npm)('semver');
const valid = (ranges) => Object.entries(ranges).filter(([, range]) => semver.validRange(range));
const wanted = [...valid(own), ...valid(others).filter(([, range]) => !semver.gtr(versions[0], range))];
const unmet = (version) => wanted.filter(([, range]) => !semver.satisfies(version, range));
const oldest = wanted.map(([, range]) => semver.minVersion(range)?.version);
console.log(JSON.stringify([unmet(versions[0]), [...versions, ...oldest].find((it) => it && !unmet(it).length)]));
"""


class Node(NamedTuple):
    version: str
    prefix: Path  # of its installation

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0])

    @property
    def can_compile(self) -> bool:
        return (self.prefix / "include/node/node.h").exists() and all(map(shutil.which, ("c++", "make")))


@cache
def describe(program: Path) -> Node:
    asked = [str(program), "-p", "process.versions.node + ' ' + process.execPath"]
    said = subprocess.run(asked, cwd="/", stdin=subprocess.DEVNULL, capture_output=True, text=True).stdout
    version, _, path = said.strip().rpartition("\n")[2].partition(" ")
    if not version[:1].isdigit():
        raise ToolMissing(f"{program} does not run. Repair it, or take it off PATH to get a private copy.")
    return Node(version, Path(path).parent.parent)


def node_on_path() -> Node | None:
    try:
        return describe(Path(found)) if (found := shutil.which("node")) else None
    except ToolMissing:
        return None


class Runtime:
    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.private: Path | None = None
        self._answers: dict[str, tuple[list[list[str]], str | None]] = {}

    @property
    def programs(self) -> tuple[Path, Path]:
        """node and npm."""
        node = self.private or self.scratch.toolbox.require("node")
        beside = node.with_name("npm")
        return node, beside if beside.exists() else self.scratch.toolbox.require("npm", "nodejs")

    def choose(self, own: dict[str, str], others: dict[str, str]) -> Problem | None:
        """Takes the ranges that the project and its packages ask for, by who asks. Says so where Node must change."""
        self._use(None)
        if not (own or others):
            return None
        node, npm = self.programs
        at_hand = describe(node).version
        unmet, version = self._ask(json.dumps([str(npm.resolve()), own, others, [at_hand, *_PRIVATE]]))
        if not unmet:
            return None
        reason = " and ".join(f"{who} asks for Node {wanted}" for who, wanted in unmet) + f", and this is {at_hand}"
        if not version:
            return unverified("install", "The project", reason)
        try:
            private = self.scratch.toolbox.require_version("node", "nodejs", version.removesuffix(_LATEST))
        except ToolMissing as lack:
            return unverified("install", "The project", f"{reason}. {str(lack).removesuffix('.')}")
        self._use(private)
        export = f'export PATH={shlex.quote(str(private.parent))}:"$PATH"'
        message = f"The check used a private Node {describe(private).version}, as {reason}. To use it too: {export}"
        return Problem(check="install", severity="warning", message=message)

    def _ask(self, question: str) -> tuple[list[list[str]], str | None]:
        if question not in self._answers:
            outcome = self.scratch.run(["node", "-e", _CHOOSE, "--", question], cwd=self.scratch.packages)
            self._answers[question] = json.loads(outcome.stdout) if outcome.ok else ([], None)
        return self._answers[question]

    def _use(self, private: Path | None) -> None:
        """The front of PATH decides which Node every command gets."""
        if self.private:
            self.scratch.path.remove(self.private.parent)
            self.scratch.readable.remove(self.private.parent.parent)
        if private:
            self.scratch.path.append(private.parent)
            self.scratch.readable.append(private.parent.parent)
        self.private = private
