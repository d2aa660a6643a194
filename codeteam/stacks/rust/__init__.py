"""Rust: cargo builds, tests and runs it offline, from crates that were vendored in the fetch phase."""

import json
import os
import re
import subprocess
import tomllib
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

import tomlkit

from codeteam.plan import Plan
from codeteam.report import Problem
from codeteam.sandbox import Outcome
from codeteam.sandbox.shortage import raise_if_refused
from codeteam.spec import Spec
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.files import uses_by_name
from codeteam.stacks.project import Mending, Project
from codeteam.stacks.rust.diagnostics import cargo_failure, cargo_messages, compiler_errors
from codeteam.stacks.shown import binaries, command_lines
from codeteam.stacks.stack import Crash, Entry, Stack, StageResult
from codeteam.tools import ToolMissing

MANIFEST = "Cargo.toml"
# Well-known crates, in the versions that small models know.
_CRATES: dict[str, object] = {
    "serde": {"version": "1", "features": ["derive"]},
    "clap": {"version": "4", "features": ["derive"]},
    "tokio": {"version": "1", "features": ["full"]},
    "uuid": {"version": "1", "features": ["v4"]},
    **{"serde_json": "1", "anyhow": "1", "thiserror": "1", "regex": "1", "csv": "1", "walkdir": "2", "rand": "0.8"},
    **{"chrono": "0.4", "itertools": "0.13", "axum": "0.7", "actix-web": "4"},
}
_VENDORED = '[source.crates-io]\nreplace-with = "vendored"\n[source.vendored]\ndirectory = {}\n'
_TARGETS = re.compile(r"(?:^|/)(?:(?:main|lib|build)\.rs$|(?:bin|examples|benches|tests)/)")
_PANIC = re.compile(r"panicked at ([^\n]+?):(\d+):\d+:\n((?:(?!note: |stack backtrace).+\n?){1,3})")


class Rust(Stack):
    name = "rust"
    suffixes = (".rs",)
    ignores = ("/target/",)
    assertion = r"\b(?:debug_)?assert\w*!|should_panic|\.assert\(\)"
    reads_input = r"\b(?:args(?:_os)?|stdin|env|fs|File|clap|structopt)\b"
    _fetched: dict[str, str] | None = None  # the manifests whose crates are vendored
    _options: tuple[str, ...] = ()

    @classmethod
    def applies(cls, project: Project) -> bool:
        return project.is_written_in("rust") or (MANIFEST in project.paths and not project.spec.language)

    @classmethod
    def interface(cls, path: str, source: str) -> str:
        types = r"^(?:#\[derive.*\n)?pub (?:struct|enum|trait) [^;{]*(?:;|\{[^{}\n]*\}|\{(?s:.*?)^\})"
        heads = r"^impl\b[^{]*|^ *pub(?:\(\w+\))? (?:async )?(?:fn|const|static|type|mod)\b(?:\[[^\]]*\]|[^{;=])*"
        return "\n".join(it.rstrip() for it in re.findall(f"{types}|{heads}", source, re.M))

    @classmethod
    def scaffold_paths(cls, spec: Spec, plan: Plan) -> list[str]:
        shown = command_lines(spec).split()
        return [] if MANIFEST in spec.files or ("rustc" in shown and "cargo" not in shown) else [MANIFEST]

    def imports(self, project: Project) -> dict[str, set[str]]:
        files = {path: PurePosixPath(path) for path in project.sources(".rs")}
        names = {path: [it.parent.name if it.stem == "mod" else it.stem] for path, it in files.items()}
        names |= {path: [_name(project).replace("-", "_")] for path, it in files.items() if it.stem == "lib"}
        return uses_by_name(project.texts, names | {path: [] for path, it in files.items() if it.stem == "main"})

    def roots(self, project: Project) -> list[str]:
        return [*filter(_TARGETS.search, project.sources(".rs")), *_mains(project)]

    def entries(self, project: Project) -> list[Entry]:
        mains, code = _mains(project), "".join(project.sources(".rs").values())
        serves = bool(re.search(r"TcpListener|HttpServer|::serve\(", code))
        if MANIFEST not in project.texts:
            return [Entry(f"./{PurePosixPath(path).stem}", path, serves) for path in mains[:1]]
        stems = [_name(project) if it.endswith("src/main.rs") else PurePosixPath(it).stem for it in mains]
        choices = [f" --bin {stem}" * (len(mains) > 1) for stem in stems]
        return [Entry(f"cargo run -q{choice} --", path, serves) for choice, path in zip(choices, mains, strict=True)]

    def crash(self, project: Project, output: str) -> Crash | None:
        if error := re.search(r"^error(?:\[\w+\])?: (.+)\n +--> (\S+\.rs):(\d+)", output, re.M):
            return Crash(error[1], error[2] if error[2] in project.texts else None, int(error[3]))
        if panic := _PANIC.search(output):
            # An `expect` or an index may fail only for the lack of an argument.
            is_bug = bool(re.search(r"not (?:yet )?implemented|already (?:mutably )?borrowed", panic[3]))
            file = panic[1] if panic[1] in project.texts else None
            return Crash(f"panicked: {excerpt(panic[3], head=True)}", file, int(panic[2]), is_bug)
        return Crash("the stack overflowed") if "has overflowed its stack" in output else None

    def mend(self, mending: Mending) -> None:
        project = mending.project
        is_written = MANIFEST in project.spec.files and _manifest(project)  # by the coder
        if mending.scaffold and (is_written or self.scaffold_paths(project.spec, project.plan)):
            mending.write(MANIFEST, _scaffold(project), "Brought it in step with the code", manifest=True)

    @cached_property
    def _cargo(self) -> Path:
        """The toolchain's own: rustup's proxy would need the user's home, and let the project choose another."""
        scratch = self.scratch
        cargo = scratch.toolbox.require("cargo", "rust")
        rustc, env = cargo.with_name("rustc"), os.environ | {"RUSTUP_AUTO_INSTALL": "0"}
        if rustc.exists():
            answer = subprocess.run([rustc, "--print", "sysroot"], cwd="/", env=env, capture_output=True, text=True)
            if answer.returncode:
                raise_if_refused(answer.stderr)
                raise ToolMissing(f"rustc does not run: {excerpt(answer.stderr, 1, head=True)}")
            cargo = own if (own := Path(answer.stdout.strip(), "bin/cargo")).exists() else cargo
        scratch.allow(cargo)
        home = scratch.packages / "cargo"
        (home / "bin").mkdir(parents=True)
        (home / "config.toml").write_text(_VENDORED.format(json.dumps(str(home / "crates"), ensure_ascii=False)))
        scratch.path.append(home / "bin")
        scratch.env |= {"CARGO_HOME": str(home), "CARGO_TARGET_DIR": str(scratch.cache / "target")}
        scratch.env |= {"CARGO_NET_OFFLINE": "true", "CARGO_TERM_QUIET": "true", "CARGO_BUILD_RUSTFLAGS": "-Awarnings"}
        scratch.env |= {"CARGO_PROFILE_DEV_DEBUG": "0"}  # which links faster; a panic names its line all the same
        return cargo

    def install(self, project: Project) -> StageResult | None:
        scratch, cargo, manifests = self.scratch, self._cargo, project.sources(MANIFEST, "Cargo.lock")
        if MANIFEST not in manifests and manifests:
            return StageResult([unverified("install", "The project", f"its {MANIFEST} is not in its top folder")])
        try:
            read = [tomllib.loads(text) for path, text in manifests.items() if path.endswith(MANIFEST)]
        except tomllib.TOMLDecodeError:
            return None  # the build will say where
        declared = json.dumps(read, default=str)
        if re.search(r'"(?:git|registry|registry-index)": "', declared):
            return StageResult([unverified("install", "The project", "it takes a crate from a URL of its own")])
        if not re.search(r'dependencies": \{"', declared) or manifests == self._fetched:
            return None
        # Cargo obeys the configuration of the folder that it runs in, so that is not the project's. The user's own may
        # name a mirror.
        user = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo", "config.toml").absolute()
        settings = [user] if user.is_file() else []
        argv: list[str | Path] = [cargo, "vendor", "--respect-source-config", *(f"--config={it}" for it in settings)]
        argv += ["--manifest-path", scratch.root / MANIFEST, scratch.packages / "cargo/crates"]
        env = {"CARGO_HOME": str(scratch.downloads / "cargo"), "CARGO_NET_OFFLINE": "false", "CARGO_NET_RETRY": "0"}
        scratch.readable += settings
        try:
            outcome = scratch.fetch(argv, cwd=scratch.packages, env=env | {"RUSTC_WRAPPER": ""})
        finally:
            scratch.readable = [path for path in scratch.readable if path not in settings]
        self._fetched = manifests if outcome.ok else None
        if outcome.ok or re.search("no matching package|failed to select a version|failed to parse", outcome.stderr):
            return StageResult([] if outcome.ok else [cargo_failure("install", outcome, MANIFEST)])
        cause = outcome.breach or excerpt(outcome.stderr, 1).strip()
        return StageResult([unverified("install", "The project", f"its crates could not be downloaded ({cause})")])

    def build(self, project: Project) -> StageResult | None:
        scratch, mains, command = self.scratch, _mains(project), "cargo build"
        self._options = ()
        if MANIFEST not in project.texts:
            if "cargo" in _programs(project):
                return StageResult([Problem(check="build", file=MANIFEST, message="cargo needs this file.")])
            # Outside the project, where an example must not find it.
            lone, root = scratch.cache / "lone" / MANIFEST, next(iter([*mains, *project.sources(".rs")]), "")
            edition = re.search(r"--edition[ =](\d+)", command_lines(project.spec))
            year = edition[1] if edition else "2015" if "rustc" in _programs(project) else "2021"
            target = {"name": "lone", "path": str(scratch.root / root)}
            text = tomlkit.dumps(
                {"package": _package("lone", year)} | ({"bin": [target]} if mains else {"lib": target})
            )
            scratch.run(["sh", "-c", 'mkdir -p "${0%/*}" && cat > "$0"', lone], stdin=text)
            self._options = ("--manifest-path", str(lone))
            command = f"rustc{f' --edition {year}' * (year != '2015')}{' --crate-type lib' * (not mains)} {root}"
        shown = command_lines(project.spec)
        for profile in [[], *[["--release"]] * bool(re.search(r"--release|target/release", shown))]:
            if not (outcome := self._run("build", *profile)).ok:
                return StageResult(
                    compiler_errors(project, "build", outcome) or [cargo_failure("build", outcome, MANIFEST)]
                )
            command += "".join(f" {flag}" for flag in profile)
        self._link(project, [it["executable"] for it in cargo_messages(outcome) if it.get("executable")])
        return StageResult(command=command, detail=command.partition(" ")[0])

    def test(self, project: Project) -> StageResult | None:
        if not re.search(r"#\[(?:\w+::)?test\b|//[/!] ```", "".join(project.sources(".rs").values())):
            return None
        outcome = self._run("test", "--no-run")
        outcome = self._run("test", "--no-fail-fast", timeout=60) if outcome.ok else outcome
        problems, passed = (
            compiler_errors(project, "tests", outcome),
            sum(map(int, re.findall(r"(\d+) passed;", outcome.stdout))),
        )
        for name, output in re.findall(
            r"^---- (.+) stdout ----\n(?s:(.*?))(?=^---- |^failures:)", outcome.stdout, re.M
        ):
            crash = self.crash(project, output) or Crash(excerpt(output, 3))
            file = crash.file or [*self.roots(project), *project.sources(".rs")][0]
            message = f"The test {name} failed: {crash.message}"
            others = [path for path in project.sources(".rs") if path != file][:4]
            problems.append(Problem(check="tests", file=file, line=crash.line, message=message, suspects=others))
        if not outcome.ok and not problems:
            problems = [cargo_failure("tests", outcome, next(iter(project.sources(".rs"))))]
        command = "cargo test" if MANIFEST in project.texts else ""
        return StageResult(problems, command, f"{passed} test{'s' * (passed != 1)}", passed)

    def _run(self, *arguments: str, timeout: float = 600) -> Outcome:
        return self.scratch.run([self._cargo, *arguments, "--message-format=json", *self._options], timeout=timeout)

    def _link(self, project: Project, built: list[str]) -> None:
        """Examples take for granted that the program is in `target`, or here, or installed."""
        scratch = self.scratch
        links = {"target": scratch.cache / "target"}
        for program in (scratch.root / path for path in built):  # the paths were made relative
            if MANIFEST not in project.texts:
                links[PurePosixPath(_mains(project)[0]).stem] = program
            elif not (installed := scratch.packages / "cargo/bin" / program.name).is_symlink():
                installed.symlink_to(os.path.normpath(program))
            links |= dict.fromkeys(binaries(project.spec), program) | links
        for name, target in links.items():
            if not os.path.lexists(scratch.root / name):
                (scratch.root / name).symlink_to(os.path.normpath(target))
            elif name in project.paths and name not in project.texts:  # the user's own, from an earlier build
                scratch.run(["cp", os.path.normpath(target), name])


def _programs(project: Project) -> set[str]:
    return {words[0] for words in project.shown_commands}


def _mains(project: Project) -> list[str]:
    found = [path for path, text in project.sources(".rs").items() if re.search(r"^(?:\w+ )*fn main\(", text, re.M)]
    found = [path for path in found if not re.search(r"(?:^|/)(?:build\.rs|examples/|benches/|tests/)", path)]
    return sorted(found, key=lambda path: not path.endswith("main.rs"))


def _manifest(project: Project) -> dict[str, Any]:
    with suppress(tomllib.TOMLDecodeError):
        return tomllib.loads(project.texts.get(MANIFEST, ""))
    return {}


def _name(project: Project) -> str:
    """The manifest's, or else what the examples call the program."""
    package, shown = _manifest(project).get("package"), "\n".join(map(" ".join, project.shown_commands))
    other = r"(?:cargo|rustc|rustup|curl|cat|echo|printf|ls|cd|mkdir|touch|rm|cp|export|head|tail|sort|grep|seq)\b"
    called = re.search(r"(?:target/\w+/|^\./|--bin |^cargo new )([a-zA-Z][\w-]*)(?!\S)", shown, re.M)
    called = called or (None if "cargo run" in shown else re.search(rf"^(?!{other})([a-z][\w-]*)(?!\S)", shown, re.M))
    return str(package["name"]) if isinstance(package, dict) and "name" in package else called[1] if called else "app"


def _package(name: str, edition: str = "2021") -> dict[str, str]:
    return {"name": name, "version": "0.1.0", "edition": edition}


def _at_version(crate: object, version: str) -> object:
    return crate | {"version": version} if isinstance(crate, dict) else version


def _scaffold(project: Project) -> str:
    """What a model or the user added to an earlier one stays, while the code uses it."""
    spec, code, old = project.spec, "\n".join(project.sources(".rs").values()), _manifest(project)
    used = set(re.findall(r"(?<![\w:])([a-z]\w*)::", code)) - set(re.findall(r"\bmod (\w+)", code))
    named = {name: version for name, version in spec.packages.items() if version or name not in _CRATES}
    asked = {name: _at_version(_CRATES.get(name), version.removeprefix("v") or "*") for name, version in named.items()}
    crates = _CRATES | asked | (old["dependencies"] if isinstance(old.get("dependencies"), dict) else {})
    manifest = {"package": _package(_name(project))} | old
    manifest["dependencies"] = {name: it for name, it in sorted(crates.items()) if name.replace("-", "_") in used}
    if (mains := _mains(project)) and not re.match(r"src/(?:main\.rs|bin/)", mains[0]):
        manifest.setdefault("bin", [{"name": _name(project), "path": mains[0]}])
    return project.texts[MANIFEST] if manifest == old else tomlkit.dumps(manifest)


STACK = Rust
