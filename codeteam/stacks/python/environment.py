"""The virtual environment of one run. Checked code can read it, but not change it."""

import re
import sys
import venv
from pathlib import Path

import uv
from packaging.utils import canonicalize_name

from codeteam.report import Problem
from codeteam.sandbox import Outcome
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.project import Project, is_test
from codeteam.stacks.python.dependencies import package_for, tools
from codeteam.stacks.python.import_graph import ImportGraph
from codeteam.stacks.python.interpreter import find_installed, other_python
from codeteam.stacks.python.manifest import Dependency, Manifest
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.stack import StageResult
from codeteam.store.temporary import remove

_UNSATISFIABLE = "No solution found"
_NO_WHEEL = re.compile(r"no usable wheels|no wheels|[Bb]uilding from source is disabled|requires Python")
_NO_ACCESS = re.compile(r"could not be queried|network was disabled|Forbidden|Unauthorized")


class Environment:
    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.folder = scratch.packages / "venv"
        self.unavailable: set[str] = set()  # requirements that the registry cannot satisfy
        self._python: str | None = None  # the versions that it was made for, or "" for ours
        self._installed: frozenset[str] = frozenset()
        self._refused: dict[frozenset[str], Outcome] = {}
        self._editable: dict[Path, str] = {}

    @property
    def site(self) -> Path:
        return next(self.folder.glob("lib/*/site-packages"))

    @property
    def versions(self) -> dict[str, str]:
        """Of the packages that are installed."""
        names = (it.stem.partition("-") for it in self.folder.glob("lib/*/site-packages/*.dist-info"))
        return {canonicalize_name(name): version for name, _, version in names}

    def install(self, project: Project) -> StageResult | None:
        manifest = Manifest(project)
        listed, python = manifest.dependencies, other_python(project)
        if problems := list(filter(None, map(_unusable, listed))):
            return StageResult(problems)
        if python != self._python and (failure := self._create(python)):
            reason = (
                f"it needs Python {python}, which is not installed and could not be fetched ({excerpt(_said(failure))})"
            )
            return StageResult([unverified("install", "The project", reason)])
        extra = tools(project)
        if "template.yaml" in project.texts and any("boto3" in text for text in project.sources(".py").values()):
            extra.add("boto3")  # Lambda provides it
        if failure := self.provide({it.text for it in listed} | (extra - {it.name for it in listed})):
            return StageResult([self._explain(failure, listed)])
        self._install_editable(manifest)
        self._forget_bytecode()
        options = [f"-r {it.file}" if it.line else "-e ." for it in listed] + ["-e ."] * manifest.is_installable
        command = " ".join(dict.fromkeys(options))
        problems = self._undeclared(project, manifest)
        return StageResult(problems, command and f"pip install {command}") if command or problems else None

    def provide(self, wanted: set[str]) -> Outcome | None:
        """Make exactly these requirements installed. Returns the outcome of a failure."""
        key = frozenset(wanted)
        if (self._python is None or (self._installed and not key)) and (failure := self._create(self._python or "")):
            return failure
        if key == self._installed or key in self._refused:
            return self._refused.get(key)
        options = ["--exact", "--only-binary", ":all:", "--python", str(self.folder), "--no-python-downloads"]
        outcome = self._uv("pip", "install", *options, "--", *sorted(key))
        if outcome.ok:
            self._installed = key
            # The packages are read-only, so their bytecode is kept apart.
            self.scratch.env["PYTHONPYCACHEPREFIX"] = str(self.scratch.cache / "pycache")
            return None
        if _UNSATISFIABLE in outcome.stderr:
            self._refused[key] = outcome
        return outcome

    def _create(self, python: str) -> Outcome | None:
        """Returns the outcome of a failure."""
        remove(self.folder)
        self._python, self._installed, self._refused = None, frozenset(), {}
        if not python:
            venv.EnvBuilder(symlinks=True).create(self.folder)
            self.scratch.allow(Path(sys._base_executable))  # type: ignore[attr-defined]
        else:
            if found := find_installed(python):
                self.scratch.allow(Path(found))
            if not (outcome := self._uv("venv", "--no-project", "--python", found or python, str(self.folder))).ok:
                return outcome
            self.scratch.allow((self.folder / "bin/python").readlink())
        self.scratch.path += {self.folder / "bin"} - set(self.scratch.path)
        self._python = python
        return None

    def _uv(self, *arguments: str) -> Outcome:
        program, downloads = Path(uv.find_uv_bin()), self.scratch.downloads
        self.scratch.readable += {program} - set(self.scratch.readable)
        env = {"UV_CACHE_DIR": f"{downloads}/uv", "UV_PYTHON_INSTALL_DIR": f"{downloads}/python", "UV_NO_WRAP": "1"}
        # Away from any uv.toml of the project.
        return self.scratch.fetch([program, "--quiet", *arguments], cwd=self.scratch.packages, env=env)

    def _forget_bytecode(self) -> None:
        """Python judges it by a file's size and second, which a quick repair may leave the same."""
        folder = self.scratch.cache / "pycache"
        for part in self.scratch.root.parts[1:]:
            if folder.is_symlink() or not folder.is_dir():  # checked code can write here
                break
            folder /= part
        remove(folder)

    def _install_editable(self, manifest: Manifest) -> None:
        """What `pip install -e .` would do, without running the project's build."""
        while self._editable:
            self._editable.popitem()[0].unlink(missing_ok=True)
        if manifest.is_installable:  # the metadata is kept where uv does not look
            name, root = str(manifest.metadata.get("name", "project")), self.scratch.root
            information = f"Name: {name}\nVersion: {manifest.metadata.get('version', 0)}\n"
            self._editable[self.folder / f"{re.sub(r'[^a-z0-9]+', '_', name.lower())}.egg-info"] = information
            self._editable[self.site / "project.pth"] = f"{root / 'src'}\n{root}\n{self.folder}\n"
        for name, target in manifest.scripts.items():
            module, _, function = target.partition(":")
            if not (launcher := self.folder / "bin" / name).exists():
                call = f"import sys, {module} as it; sys.argv[0] = '{name}'; sys.exit(it.{function}())"
                self._editable[launcher] = f'#!/bin/sh\nexec python -P -c "{call}" "$@"\n'
        for file, text in self._editable.items():
            file.write_text(text)
            file.chmod(0o755)

    def _undeclared(self, project: Project, manifest: Manifest) -> list[Problem]:
        graph, installed = ImportGraph(project), {entry.name.partition(".")[0] for entry in self.site.iterdir()}
        problems: dict[str, Problem] = {}
        loose = {it for it in graph.files - graph.imported if not (graph.is_in_package(it) or is_test(it))}
        scripts = loose if manifest.is_installable else set()  # beside a package, such as its benchmark
        for path, it in [(file, it) for file in graph.uses for it in graph.external_imports(file)]:
            message = f"`{it.module}` is not a file of this project, the standard library or a declared package. "
            message += "Import what exists, or write that code here."
            if package := package_for(project.spec, it.top):
                message = f"`{it.top}` is imported, but {package} is not in the project's requirements."
            # In other people's code, an import inside a function is how a package is made optional.
            is_optional = (it.node.col_offset > 0 or path in scripts) and path not in project.plan.paths
            if it.top not in installed and "sys.path" not in project.texts[path]:
                problem = Problem(check="install", file=path, line=it.node.lineno, message=message)
                if is_optional:
                    problems.setdefault(f"optional {it.top}", problem.model_copy(update={"severity": "warning"}))
                else:
                    problems.setdefault(it.top, problem)
        return list(problems.values())

    def _explain(self, outcome: Outcome, listed: list[Dependency]) -> Problem:
        said = _said(outcome)
        if _UNSATISFIABLE not in said or _NO_ACCESS.search(said):
            return unverified("install", "The project", f"its packages could not be fetched ({excerpt(said)})")
        reason = said.partition("Because")[2].partition(", we can conclude")[0].partition(" and you require")[0].strip()
        words = {canonicalize_name(word) for word in re.findall(r"\w[\w.-]*", reason)}
        # A version that has no wheel may well build on its owner's machine.
        guilty = [it for it in listed if it.name in words and not _NO_WHEEL.search(reason)]
        self.unavailable |= {it.text for it in guilty}
        if not guilty:
            return unverified("install", "The project", f"a package cannot be installed ready-made ({excerpt(reason)})")
        message = f"`{guilty[0].text}` cannot be installed: {excerpt(reason)}."
        return Problem(check="install", file=guilty[0].file, line=guilty[0].line, message=message)


def _said(outcome: Outcome) -> str:
    """uv's complaint on one line, without addresses, which may hold credentials."""
    return re.sub(r"\w+://\S+", "the registry", " ".join(re.sub(r"[×╰─▶│├]", " ", outcome.stderr).split()))


def _unusable(it: Dependency) -> Problem | None:
    requirement = it.requirement
    is_archive = it.text.endswith((".whl", ".zip", ".gz"))
    if (requirement and requirement.url) or is_archive or re.match(r"-|[.~]*/|[\w+]+://|file:", it.text):
        reason = f"{it.file} asks for a URL, a path or an option, and only named packages are installed"
        return unverified("install", "The project", reason)
    if not requirement:
        message = f"`{it.text[:80]}` is not a requirement. Each must be a package's name, with or without a version."
    elif it.is_standard:
        message = f"{it.name} comes with Python, so it does not belong among the requirements."
    else:
        return None
    return Problem(check="install", file=it.file, line=it.line, message=message)
