"""Makefiles: they parse, and the default target builds."""

import posixpath
import re

from codeteam.report import Problem
from codeteam.sandbox import Outcome
from codeteam.stacks.failures import excerpt, obstacle, unverified
from codeteam.stacks.project import Mending, Project
from codeteam.stacks.stack import Stack, StageResult

_NAMES = ("GNUmakefile", "makefile", "Makefile")
_RULE = re.compile(r"[^\s#=:][^#=:]*::?(?![:=])")
_CONDITIONAL = re.compile(r"\s*(ifn?eq|ifn?def|else|endif)(?![\w-])")
_NOT_A_COMMAND = re.compile(
    r"\s*(?:-?include\s|[\w.-]+\s*[:?+!]+=|[\w.-]+\s+=|[\w./%$(){}-]+:(?:\s|$)|\$\((?:error|info))"
)
# A default target that does one of these does not build: it needs the network or the user's machine, or never ends.
_NOT_A_BUILD = re.compile(
    r"\b(?:docker|podman|sam|aws|kubectl|terraform|curl|wget|sudo|brew|apt|apt-get|uv|poetry|yarn|pnpm|npx"
    r"|uvicorn|gunicorn|flask|nodemon|ts-node|tsx|air)(?:\s|-compose)"
    r"|\b(?:pip3? install|npm (?:install|i|ci|start|run (?:dev|start))|go (?:run|get|install|mod))\b|-m venv"
    r"|(?:^|&&|;)\s*(?:(?:python3?|node) (?!-m (?:pytest|unittest|compileall|py_compile)|--test|--check)|\./|bin/)",
    re.MULTILINE,
)
_ECHO = re.compile(r"""^\s*(?:echo|printf)\s(?:"[^"\n]*"|'[^'\n]*'|[^;&|\n])*""", re.MULTILINE)
_MISSING_PROGRAM = re.compile(
    r"^(?:make|/bin/\w*sh)\S*:(?: \d+:| line \d+:)? ([\w+.-]+): (?:.*not found|No such)", re.M
)


class Make(Stack):
    name = "make"
    comment = "#"

    @classmethod
    def owns(cls, path: str) -> bool:
        return posixpath.basename(path) in _NAMES or path.endswith(".mk")

    @classmethod
    def interface(cls, path: str, source: str) -> str:
        rules = (line for line in source.splitlines() if _RULE.match(line) and not line.startswith("."))
        return "\n".join(rule.partition(":")[0] + ":" for rule in rules)

    def mend(self, mending: Mending) -> None:
        for path, text in mending.sources(*_NAMES, ".mk").items():
            if self.owns(path):
                mending.write(path, with_tabs(text), "indented its commands with tabs")

    def build(self, project: Project) -> StageResult | None:
        path = next((name for name in _NAMES if name in project.texts), None)
        if not path:
            return None
        make = self.scratch.tool("make")
        rehearsal = self.scratch.run([make, "--dry-run"], timeout=30)
        if not rehearsal.ok:
            return StageResult([_problem(project, path, rehearsal)], name="make")
        if _NOT_A_BUILD.search(_ECHO.sub("", rehearsal.stdout)):
            return StageResult(
                name="make", detail="it parses; its default target installs or starts something, and was not run"
            )
        outcome = self.scratch.run([make], timeout=300)
        if not outcome.ok:
            return StageResult([_problem(project, path, outcome)], name="make")
        return StageResult(name="make", detail="its default target builds")


def with_tabs(text: str) -> str:
    """Gives a tab to each command that is indented with spaces. Other lines may rightly be indented so."""
    if ".RECIPEPREFIX" in text:
        return text
    lines = text.split("\n")
    in_rule = in_define = continued = False
    conditionals = 0
    for number, line in enumerate(lines):
        content = line.strip()
        if in_define:
            in_define = not content.startswith("endef")
        elif continued or not content or content.startswith("#") or line.startswith("\t"):
            pass
        elif word := _CONDITIONAL.match(line):
            conditionals += {"else": 0, "endif": -1}.get(word[1], 1)
        elif in_rule and line.startswith(" ") and _is_command(content, conditionals > 0):
            lines[number] = "\t" + line.lstrip()
        else:
            in_define = bool(re.match(r"(?:(?:export|override)\s+)?define\s", content))
            in_rule = bool(_RULE.match(content)) and not re.match(r"\.[A-Z_]+\s*:", content)
        continued = content.endswith("\\")
    return "\n".join(lines)


def _is_command(content: str, conditional: bool) -> bool:
    if re.match(r"(?:export\s+)?\w+=", content):  # a variable, unless a command follows: CGO_ENABLED=0 go build
        return not conditional and bool(re.search(r"=\S*\s+[\w$.&]", content))
    return not _NOT_A_COMMAND.match(content)


def _problem(project: Project, path: str, outcome: Outcome) -> Problem:
    said = outcome.stderr
    if outcome.ended_by != "exit":
        return Problem(check="make", file=path, message=f"`make` {outcome.breach}.")
    if parsing := re.search(r"^(\S+):(\d+): \*\*\* (.*?)\.?\s+Stop", said, re.MULTILINE):
        hint = ". Each command under a target must start with a tab" if "separator" in parsing[3] else ""
        file = parsing[1] if parsing[1] in project.texts else path
        return Problem(check="make", file=file, line=int(parsing[2]), message=f"{parsing[3]}{hint}.")
    if program := _MISSING_PROGRAM.search(said):
        return unverified("make", f"The default target of {path}", f"it needs {program[1]}, which is not installed")
    if reason := obstacle(project.spec, said):
        return unverified("make", f"The default target of {path}", reason)
    cause = re.sub(r"^make\S*: \*\*\* \[.*\n?", "", said, flags=re.MULTILINE).strip() or outcome.stdout
    message = "`make` failed: " + excerpt(re.sub(r"\(?\b\d+\.\d+m?s\)?", "", cause), 5)
    for name, number in re.findall(r"^(?:\./)?([\w./-]+\.\w+):(\d+)", cause, re.MULTILINE):
        if name in project.texts and not Make.owns(name):
            return Problem(check="make", file=name, line=int(number), message=message, suspects=[path])
    recipe = re.search(rf"\*\*\* \[{path}:(\d+)", said)
    return Problem(check="make", file=path, line=int(recipe[1]) if recipe else None, message=message)


STACK = Make
