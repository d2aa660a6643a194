"""Every other language: its toolchain checks the syntax or builds, and the examples do the rest."""

import os
import re
import shlex
import subprocess
from dataclasses import replace
from functools import cache
from pathlib import Path, PurePosixPath

from codeteam.report import Problem
from codeteam.sandbox import Outcome
from codeteam.spec.languages import LANGUAGES, language_of
from codeteam.stacks.diagnostics import placed
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.files import find_entry, sources
from codeteam.stacks.general.toolchains import TOOLCHAINS, Toolchain
from codeteam.stacks.java import allow_jdk
from codeteam.stacks.make import Make
from codeteam.stacks.project import Project, is_test
from codeteam.stacks.shown import binaries, command_lines
from codeteam.stacks.stack import Crash, Entry, Stack, StageResult
from codeteam.tools import ToolMissing

_HEADERS = (".h", ".hpp")
_LISTS_LIBRARIES = (
    "Gemfile",
    ".gemspec",
    "cpanfile",
    ".rockspec",
    "CMakeLists.txt",
    ".gradle",
    ".gradle.kts",
    "pom.xml",
)
_NO_LIBRARY = re.compile(
    r"cannot load such file -- ([\w-]+)|Can't locate ([\w/]+)\.pm|module '([\w-]+)[\w.-]*' not found"
    r"|fatal error: '?([\w-]+)[\w/.+-]*(?:: No such file|' file not found)|no such module '(\w+)"
)
_FRAMEWORKS = re.compile(r"\b(?:RSpec|spec_helper|PHPUnit|busted|luaunit|gtest|catch2|XCTest|kotlin\.test|Xunit|NUnit)")
_BUGS = re.compile(r"\(NameError\)|undefined (?:function|subroutine)|attempt to call a nil|[Ss]yntax error|error: ")


class General(Stack):
    name = "general"
    suffixes = tuple(suffix for language in TOOLCHAINS for suffix in LANGUAGES[language].suffixes)
    assertion = r"(?i)assert|expect|must_|\b(?:ok|is|is_deeply|die|raise|throw|error|abort|exit|fail\w*)\b|\[ |[=!]="
    reads_input = (
        r"(?i)arg|stdin|\bf?get[scl]|scanf|\bcin\b|read|open|file|input|env|shift|getopt|\$[1-9@*#{_]|<\w*>|\.\.\."
        r"|lines|fstream|\b(?:cat|tr|awk|sed|sort|uniq|wc|grep|cut|head|tail|rev|jq|bc)\b"
    )
    _start = ""  # what runs the program that was built

    @classmethod
    def applies(cls, project: Project) -> bool:
        return bool(_language(project))

    @classmethod
    def interface(cls, path: str, source: str) -> str:
        declares = (
            r"(?:(?:public|static|final|local|data) )*(?:def|class|module|struct|func(?:tion)?|fun|sub|package)\b"
        )
        heads = re.findall(rf"^(?: *{declares}[^{{\n]*|(?!static)\w[\w *&:<>,]*\([^()]*\)(?=\s*\{{))", source, re.M)
        return source if path.endswith(_HEADERS) else "\n".join(head.rstrip() for head in heads)

    def imports(self, project: Project) -> dict[str, set[str]]:
        """With no parser, any file may serve the program."""
        files, main = set(sources(_files(project))), _main(project)
        return {path: files - {path} if path == main else set() for path in sorted(files)}

    def roots(self, project: Project) -> list[str]:
        return _files(project)

    def entries(self, project: Project) -> list[Entry]:
        main, toolchain = _main(project), _toolchain(project)
        command = self._start if toolchain.build else toolchain.run.format(file=shlex.quote(main or ""))
        if project.spec.wants_server and toolchain.program == "php":
            command = f"php -S localhost:{project.spec.port or 8000} {shlex.quote(main or '')}"
        return [Entry(command, main)] if main and command else []

    def crash(self, project: Project, output: str) -> Crash | None:
        found = placed("", output, _files(project))
        return next((Crash(it.message, it.file, it.line, bool(_BUGS.search(it.message))) for it in found), None)

    def install(self, project: Project) -> StageResult | None:
        toolchain = _toolchain(project)
        if not (toolchain.package or self.scratch.toolbox.find(toolchain.program)):
            raise ToolMissing(f"{toolchain.program} is not installed, so the project was not run. Install it.")
        program = self.scratch.tool(toolchain.program, toolchain.package)
        prefix, readable = program.parent.parent, self.scratch.readable
        if toolchain.lists_settings:
            readable += [it for it in _settings(program, toolchain.lists_settings) if it not in readable]
        if toolchain.needs_jdk and (prefix / "conda-meta").is_dir():
            self.scratch.env["CONDA_PREFIX"] = str(prefix)  # where its launcher looks for the compiler and a JDK
        elif toolchain.needs_jdk:
            allow_jdk(self.scratch)
        if packages := re.findall(
            r'"([\w-]+/[\w.-]+)": *"', project.texts.get("composer.json", "").partition("-dev")[0]
        ):
            return StageResult([_unfetched("install", packages[0])])
        return None

    def build(self, project: Project) -> StageResult | None:
        toolchain, main, files = _toolchain(project), _main(project), _files(project)
        if not toolchain.build:
            checks = {toolchain.syntax.format(file=shlex.quote(path)): path for path in files}
            problems = [it for command, path in checks.items() for it in self._run(project, "syntax", command, path)]
            if not problems and (missing := self._missing_libraries(project)):
                return StageResult(missing, name="install")
            return StageResult(problems, name="syntax")
        name = next(iter(binaries(project.spec)), "main")
        command, self._start = _compiling(project, name, main), toolchain.run.format(name=name)
        for path in files:  # or make might take what the user compiled earlier for up to date
            os.utime(self.scratch.root / path, follow_symlinks=False)
        if made := Make(self.scratch).build(project):  # only it knows the flags
            self._start = self._built(project)
            return replace(made, command="make" if self._start else "")
        if manifest := next((it for path, it in toolchain.manifests.items() if path in project.texts), None):
            program, command, self._start = manifest
            self.scratch.tool(program)
        elif shown := _shown_build(project):
            command = shown
            self._start = self._start if toolchain.program == "dotnet" else ""
        elif not main and toolchain.main:  # a library
            command = _compiling(project, name, None).replace(f" -o {name} ", " -c ")
        problems = self._run(project, "build", command, main or next(iter(files), ""))
        self._start = self._start or self._built(project)
        return StageResult(problems, command, command.partition(" ")[0])

    def test(self, project: Project) -> StageResult | None:
        toolchain, step, commands = _toolchain(project), StageResult(), []
        tests = [path for path in [*_files(project), *project.sources(".t")] if is_test(path)]
        if re.search(r"^(?:tests?|check) *:", project.texts.get("Makefile", ""), re.M):
            return None  # the project's own way is tried instead
        if needed := _FRAMEWORKS.search("\n".join(project.texts[path] for path in tests)):
            return StageResult([_unfetched("tests", needed[0])])
        for path in tests:
            is_program = re.search(toolchain.main, project.texts[path]) and not re.search(
                r"helper|support|fixture", path
            )
            if not is_program or (toolchain.build and not toolchain.main):
                continue
            command = (toolchain.test or toolchain.run).format(file=shlex.quote(path), name="run-tests")
            commands.append(f"{_compiling(project, 'run-tests', path)} && {command}" if toolchain.build else command)
            problems = self._run(project, "tests", commands[-1], path)
            step.problems += [it.model_copy(update={"suspects": sources(_files(project))[:4]}) for it in problems]
            step.passed += not problems
        step.command, step.detail = " && ".join(commands), f"{step.passed} of {len(commands)} test files"
        return step if commands else None

    def _run(self, project: Project, check: str, command: str, file: str) -> list[Problem]:
        if (outcome := self.scratch.run(["sh", "-c", command], timeout=300 if check == "build" else 60)).ok:
            return []
        if library := _asked_library(project, outcome):
            return [_unfetched(check, library)]
        if found := placed(check, outcome.output, [*_files(project), *project.sources(".t", "CMakeLists.txt")]):
            return found
        cause = f"`{command}` {outcome.breach or 'failed: ' + excerpt(outcome.output, 5)}"
        # What names no source is more likely the toolchain's trouble than the project's.
        is_ours = check == "tests" or re.search(r"[Uu]ndefined|multiple definition|duplicate symbol", outcome.output)
        return [Problem(check=check, file=file, message=cause) if is_ours else unverified(check, "The project", cause)]

    def _missing_libraries(self, project: Project) -> list[Problem]:
        """Ruby and Lua look for one only as they run, and then it would pass for a crash."""
        code, program = "\n".join(map(project.texts.__getitem__, sources(_files(project)))), _toolchain(project).program
        required = set(re.findall(r"""\brequire[ (]*['"](\w[\w./-]*)""", code))
        for name in sorted(required) if (option := {"ruby": "-r", "lua": "-l"}.get(program)) else ():
            outcome = self.scratch.run([program, f"{option}{name}", "-e", ";"], timeout=10)
            if library := _asked_library(project, outcome):
                return [_unfetched("install", library)]
        return []

    def _built(self, project: Project) -> str:
        """The command for a program that the build has left, where only its own recipe knows the name."""
        root = self.scratch.root
        made = [
            it for pattern in ("*", "bin/*", "build/*", "out/*") for it in sorted(root.glob(pattern)) if it.is_file()
        ]
        new = [
            (it, path) for it in made if (path := str(it.relative_to(root))) not in project.texts and "test" not in path
        ]
        commands = [f"java -jar {shlex.quote(path)}" for it, path in new if it.suffix == ".jar"]
        commands += [
            shlex.quote(f"./{path}") for it, path in new if os.access(it, os.X_OK) and it.suffix in ("", ".out")
        ]
        return next(iter(commands), "")


@cache
def _settings(program: Path, arguments: tuple[str, ...]) -> list[Path]:
    """They may lie outside its installation: Debian's PHP loads even its basic extensions from files in /etc."""
    answer = subprocess.run([program, *arguments], cwd="/", stdin=subprocess.DEVNULL, capture_output=True)
    return [Path(name) for name in map(str.strip, os.fsdecode(answer.stdout).split(",")) if name.startswith("/")]


def _language(project: Project) -> str:
    written = [language for language in TOOLCHAINS if project.is_written_in(language)]
    return min(written, key=lambda language: language != project.spec.language, default="")


def _toolchain(project: Project) -> Toolchain:
    return TOOLCHAINS[_language(project)]


def _files(project: Project) -> list[str]:
    language = _language(project)
    return [path for path in project.texts if language_of(path) in (language, "c" if language == "cpp" else language)]


def _main(project: Project) -> str | None:
    pattern, shown = _toolchain(project).main, [word for words in project.shown_commands for word in words]
    files = [path for path in sources(_files(project)) if re.search(pattern, project.texts[path])]
    main = next((path for path in files if path in shown or f"./{path}" in shown), find_entry(project.spec, files))
    return main or (files[0] if files and (pattern or project.spec.kind != "library") else None)


def _compiling(project: Project, name: str, main: str | None) -> str:
    """The command that builds one program, from its own file and all that are no programs themselves."""
    toolchain = _toolchain(project)
    files = [path for path in sources(_files(project)) if not path.endswith(_HEADERS) and path != main]
    shared = [path for path in files if not (toolchain.main and re.search(toolchain.main, project.texts[path]))]
    return toolchain.build.format(name=name, files=shlex.join([*filter(None, [main]), *shared]))


def _shown_build(project: Project) -> str:
    """An example's own command has the right flags."""
    compilers = set(LANGUAGES[_language(project)].commands) - {"kotlin", "swift", "dotnet"}
    parts = [part for line in command_lines(project.spec).splitlines() for part in line.split(" && ")]
    is_elsewhere = any(part.startswith("cd ") for part in parts)
    return next((part for part in parts if part.partition(" ")[0] in compilers and not is_elsewhere), "")


def _asked_library(project: Project, outcome: Outcome) -> str | None:
    """One that is missing. Where a model has read the description, one that nothing names was made up."""
    if not (missing := _NO_LIBRARY.search(outcome.output)):
        return None
    name = str(missing[missing.lastindex or 0]).replace("/", "::")
    is_own = any(name.rpartition(":")[2] in (PurePosixPath(it).stem, *it.split("/")) for it in project.expected)
    is_listed = any(name.lower() in text.lower() for text in project.sources(*_LISTS_LIBRARIES).values())
    is_asked = name.lower() in " ".join([project.spec.framework, *project.spec.packages]).lower()
    return name if not is_own and (is_listed or is_asked or not project.spec.kind) else None


def _unfetched(check: str, library: str) -> Problem:
    subject = "The tests" if check == "tests" else "The project"
    return unverified(check, subject, f"{library} is not installed, and a check fetches no library for this language")


STACK = General
