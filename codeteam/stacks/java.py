"""Java: javac and java. Maven and Gradle fetch only by running a project's build, so they are never started."""

import os
import posixpath
import re
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

from codeteam.report import Problem
from codeteam.sandbox.shortage import raise_if_refused
from codeteam.spec.languages import simple_commands
from codeteam.stacks.diagnostics import placed
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.files import java_class, uses_by_name
from codeteam.stacks.project import Mending, Project, is_test
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.shown import command_lines
from codeteam.stacks.stack import Crash, Entry, Stack, StageResult
from codeteam.tools import ToolMissing

_MANIFESTS = {"pom.xml": "Maven", "build.gradle": "Gradle", "build.gradle.kts": "Gradle"}
_PACKAGES = {
    "java.util": "List ArrayList LinkedList Map HashMap TreeMap LinkedHashMap Set HashSet TreeSet LinkedHashSet Deque"
    " ArrayDeque Queue PriorityQueue Stack Scanner Arrays Collection Collections Comparator Iterator Optional Objects"
    " Random Locale UUID StringJoiner",
    "java.util.stream": "Collectors Stream IntStream",
    "java.io": "File IOException FileNotFoundException BufferedReader BufferedWriter InputStreamReader FileReader"
    " FileWriter PrintWriter InputStream OutputStream",
    "java.nio.file": "Files Path Paths",
    "java.math": "BigDecimal BigInteger RoundingMode",
}
_NOT_CODE = re.compile(r'(?s:""".*?"""|/\*.*?\*/)|//.*|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])\'')
_TYPE = re.compile(r"\b(?:class|interface|enum|record) +([A-Z]\w*)")
_THROWN = re.compile(r'^(?:Exception in thread "[^"]*" |Caused by: )?(?:\w+\.)*(\w+.*)\n((?:\tat .*\n?)+)', re.M)
_BUGS = re.compile(r"ClassCast|StackOverflow|NoClassDef|NoSuchMethod|\w+Format(?:Conversion|Argument)|ConcurrentMod")
_QUICK_JAVAC = ("javac", "-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC", "-encoding", "UTF-8", "-nowarn")


class Java(Stack):
    name = "java"
    suffixes = (".java",)
    ignores = ("*.class", "/out/", "/target/")
    assertion = r"\bassert\w*[ (]|\bthrow new\b|System\.exit\("
    reads_input = r"\barg\w*(?:\[\w|\.length)|[(,:] *arg[sv]\b|System\.(?:in|getenv|console)|\bFile\w*[.(]"
    _has_jdk = False

    @classmethod
    def applies(cls, project: Project) -> bool:
        return project.is_written_in("java")

    @classmethod
    def interface(cls, path: str, source: str) -> str:
        member = (
            r" {0,4}\t?(?!private|return|throw|new|else)(?:[\w<>\[\],.?]+ )+\w+\([^)]*\)(?: throws [\w, ]+)?(?= *[{;])"
        )
        kind = r" *(?:(?:public|static|final|abstract) )*(?:(?:class|interface|record) [^{]+|enum [^;}]+)"
        field = r" *public [^(=;{]+(?=[=;])"
        return "\n".join(it.rstrip() for it in re.findall(rf"^(?:package .*|{kind}|{member}|{field})", source, re.M))

    def imports(self, project: Project) -> dict[str, set[str]]:
        code = {path: _NOT_CODE.sub("", text) for path, text in project.sources(".java").items()}
        return uses_by_name(code, {path: types for path, text in code.items() if (types := _TYPE.findall(text))})

    def entries(self, project: Project) -> list[Entry]:
        serves = any(re.search(r"HttpServer|ServerSocket", text) for text in project.sources(".java").values())
        mains = _mains(project, tests=False)
        path = _class_path(project, _folders(project)[0])
        return [Entry(f"java -cp {shlex.quote(path)} {name}", file, serves) for file, name in mains.items()]

    def crash(self, project: Project, output: str) -> Crash | None:
        if "error: compilation failed" in output or re.search(r"^\d+ errors?$", output, re.M):
            return next((Crash(it.message, it.file, it.line) for it in placed("", output, project.texts)), None)
        if not (thrown := _THROWN.findall(output)):
            return None
        message, frames = thrown[-1]
        own = {posixpath.basename(path): path for path in project.sources(".java")}
        places = [(own[it], int(line)) for it, line in re.findall(r"at [^/(]+\((\w+\.java):(\d+)", frames) if it in own]
        file, line = places[0] if places else (None, None)
        return Crash(message[:300], file, line, bool(_BUGS.match(message)), tuple(path for path, _ in places))

    def mend(self, mending: Mending) -> None:
        own = set(_TYPE.findall("\n".join(mending.project.sources(".java").values())))
        for path, text in mending.sources(".java").items():
            imported = re.findall(r"^import (?:static )?([\w.*]+);", text, re.M)
            if any(it.endswith("*") and it.removesuffix(".*") not in _PACKAGES for it in imported):
                continue  # which may bring the same names, as java.awt does List
            code = _NOT_CODE.sub("", text)
            used = set(re.findall(r"(?<![\w.])([A-Z]\w+)(?=[<.(\[]| +[a-z{])", code))
            used -= {*own, *(it.rpartition(".")[2] for it in imported)}
            missing = [
                f"import {package}.{name};\n"
                for package, names in _PACKAGES.items()
                for name in names.split()
                if name in used and f"{package}.*" not in imported
            ]
            head = re.search(r"^package .*\n+", text, re.M)
            top = head.end() if head else 0
            added = "".join(sorted(missing)) + "\n" * bool(missing and not imported)
            mending.write(path, text[:top] + added + text[top:], "Added the missing imports")

    def install(self, project: Project) -> StageResult | None:
        for path in filter(project.texts.__contains__, _MANIFESTS):
            try:
                libraries = ", ".join(_libraries(path, project.texts[path]))
            except ElementTree.ParseError as error:
                return StageResult([Problem(check="install", file=path, line=error.position[0], message=str(error))])
            if libraries:
                reason = (
                    f"it needs {libraries}, and {_MANIFESTS[path]} cannot fetch without running the project's build"
                )
                return StageResult([unverified("install", "The project", reason)])
        if not self._has_jdk:
            allow_jdk(self.scratch)
            self._has_jdk = True
        return None

    def build(self, project: Project) -> StageResult | None:
        files, folders = [path for path in project.sources(".java") if not is_test(path)], _folders(project)
        files = files or list(project.sources(".java"))  # a program may be called TypingTest
        jars = ["-cp", path] if (path := _class_path(project)) else []
        if problems := self._compile(project, "build", [*jars, "-d", folders[0], *files]):
            return StageResult(problems)
        steps = [["javac", *jars, "-d", folders[0], *files]]
        steps += [["cp", "-R", f"{folders[0]}/.", folder] for folder in folders[1:]]
        main = next(iter(_mains(project, tests=False).values()), None)
        manifest = next(filter(project.texts.__contains__, _MANIFESTS), None)
        for jar in dict.fromkeys(re.findall(r"\bjava -jar ([\w./-]+)", command_lines(project.spec))):
            if main and not manifest and jar not in project.paths:  # else the manifest says what goes into it
                steps += [["mkdir", "-p", posixpath.dirname(jar)]] * ("/" in jar)
                steps.append(["jar", "cfe", jar, main, "-C", folders[0], "."])
        for step in steps[1:]:
            self.scratch.run(step)
        if manifest:
            message = f"{_MANIFESTS[manifest]} was not run. The sources were compiled with javac."
            problems = [Problem(check="build", severity="warning", file=manifest, message=message)]
        return StageResult(problems, " && ".join(map(shlex.join, steps)), "javac")

    def test(self, project: Project) -> StageResult | None:
        if not (files := list(filter(is_test, project.sources(".java")))):
            return None
        path, mains = _class_path(project, _folders(project)[0]), _mains(project, tests=True)
        if any(re.search(r"\borg\.(?:junit|testng)", project.texts[file]) for file in files):
            return StageResult([unverified("tests", "The tests", "they need JUnit or TestNG, which cannot be fetched")])
        step = StageResult(self._compile(project, "tests", ["-cp", path, "-d", "test-classes", *files]))
        for file, name in mains.items() if not step.problems else ():
            outcome = self.scratch.run(["java", "-ea", "-cp", f"{path}:test-classes", name], timeout=60)
            step.passed += outcome.ok
            if not outcome.ok:
                crash = self.crash(project, outcome.output) or Crash(outcome.breach or excerpt(outcome.output))
                message, suspects = f"{name} failed: {crash.message}", sorted(self.imports(project).get(file, ()))
                place = crash.file or file
                step.problems.append(
                    Problem(check="tests", file=place, line=crash.line, message=message, suspects=suspects)
                )
        step.detail = f"{step.passed} of {len(mains)} test programs"
        return step if mains or step.problems else None

    def _compile(self, project: Project, check: str, arguments: list[str]) -> list[Problem]:
        if (outcome := self.scratch.run([*_QUICK_JAVAC, *arguments], timeout=300)).ok:
            return []
        has_manifest = any(path.endswith(tuple(_MANIFESTS)) for path in project.paths)
        own = "\n".join(re.findall(r"^package .*", "\n".join(project.sources(".java").values()), re.M))
        asked = " ".join([project.spec.framework, *project.spec.packages]).lower()
        for package in re.findall(r"package ((?:org|com|io|net|jakarta)\.[\w.]+) does not exist", outcome.stderr):
            words = {word.removesuffix("framework") for word in package.split(".")[1:3]}
            is_own = ".".join(package.split(".")[:2]) in own
            if not is_own and (has_manifest or any(word in asked for word in words)):
                return [unverified(check, "The project", f"it needs the library {package}, which cannot be fetched")]
        if has_manifest and re.search(r"preview feature|not supported in -source", outcome.stderr):
            return [unverified(check, "The project", "it needs a newer JDK than this machine's")]
        cause = f"javac {outcome.breach or 'failed: ' + excerpt(outcome.stderr, 2, head=True)}"
        return placed(check, outcome.stderr, project.texts) or [unverified(check, "The project", cause)]


def allow_jdk(scratch: Scratch) -> None:
    """What is on PATH may only pass the call on, as macOS's javac and a version manager's do."""
    found = scratch.toolbox.require("javac", "openjdk")
    answer = subprocess.run([found, "-J-XshowSettings:properties", "-version"], cwd="/", capture_output=True)
    if not (named := re.search(r"java\.home = (.+)", os.fsdecode(answer.stderr))):
        raise_if_refused(os.fsdecode(answer.stdout + answer.stderr))
        raise ToolMissing(f"{found} finds no JDK. Install one.")
    home = Path(named[1].removesuffix("/jre"))
    scratch.allow(home / "bin/javac")
    scratch.allow(found)
    # Debian and Fedora keep a JDK's settings in /etc. Those for management may hold a password.
    settings = [*home.glob("conf"), *home.glob("conf/**/*"), *home.glob("lib/*.cfg"), *home.glob("lib/security/*")]
    links = [it for it in settings if it.is_symlink() and "management" not in it.parts]
    scratch.readable += [it for it in links if it not in scratch.readable]


def _mains(project: Project, *, tests: bool) -> dict[str, str]:
    """Each file that can be started, with its class. Those that the description's commands start come first."""
    found = {}
    for path, text in project.sources(".java").items():
        if is_test(path) == tests and (main := re.search(r"\bvoid +main *\(", code := _NOT_CODE.sub("", text))):
            stem, outer = Path(path).stem, re.findall(r"^(?:\w+ )*class (\w+)", code[: main.start()], re.M)
            found[path] = ".".join([*re.findall(r"^package ([\w.]+);", code, re.M), outer[-1] if outer else stem])
    return dict(
        sorted(found.items(), key=lambda it: (it[1] not in command_lines(project.spec), not it[1].endswith("Main")))
    )


def _folders(project: Project) -> list[str]:
    """Where the examples look for the classes, with the one to compile into first."""
    folders = []
    for words in filter(java_class, [*project.shown_commands, *simple_commands(project.spec.start)]):
        given = re.search(r" (?:-cp|-classpath|--class-path) (\S+)", " ".join(words))
        folders.append(posixpath.normpath(given[1].partition(":")[0]) if given else ".")
    folders = [it for it in dict.fromkeys(folders) if re.fullmatch(r"\.|\w[\w/-]*", it)]
    return sorted(folders, key=lambda folder: folder == ".") or ["out"]


def _class_path(project: Project, *first: str) -> str:
    resources = {"src/main/resources" for path in project.paths if path.startswith("src/main/resources/")}
    return ":".join([*first, *resources, *(path for path in project.paths if re.fullmatch(r"libs?/.*\.jar", path))])


def _libraries(path: str, text: str) -> list[str]:
    """Those that the program itself needs."""
    if path != "pom.xml":
        return re.findall(r"""\b(?:implementation|api|compile(?:Only)?|runtimeOnly)[ (]+['"]?([\w.:-]+)""", text)
    listed = ElementTree.fromstring(text.lstrip("\ufeff \n")).findall("{*}dependencies/{*}dependency")
    return [it.findtext("{*}artifactId", "") for it in listed if it.findtext("{*}scope") != "test"]


STACK = Java
