"""Installs packages away from the project, so that npm, while online, reads nothing that checked code wrote."""

import json
import re
import shutil
from pathlib import Path

from codeteam.report import Problem
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.mirror import remove
from codeteam.stacks.node.catalogue import VERSIONS
from codeteam.stacks.node.layout import MANIFEST, Json
from codeteam.stacks.scratch import Scratch

_NAME = re.compile(r"(?:@\w[\w.-]*/)?\w[\w.-]*")
_RANGE = re.compile(rf"(?:npm:{_NAME.pattern}@)?(?!\.|.*\.t(?:gz|ar))[\w.^~<>=|*+ -]*")
_NO_VERSION = re.compile(r"No matching version found for (@?[^@\s]+)@")
_NO_PACKAGE = re.compile(r"404 .*'(@?[^@'\s]+)@[^']*'|Invalid tag name .* of package \"(@?[^@\"]+)@")
_FLAGS = ("--ignore-scripts", "--no-audit", "--no-fund", "--prefer-offline", "--loglevel=error", "--include=dev")
# Without their install scripts these cannot run. Others are told by the binding.gyp that nothing has built.
_NEED_SCRIPTS = {"puppeteer", "prisma", "@prisma/client", "electron", "playwright"}


class Installer:
    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.absent: set[tuple[str, str]] = set()
        self._staged: dict[str, tuple[dict[str, str], str]] = {}
        self._copied: dict[str, tuple[dict[str, str], str]] = {}
        self._stages: dict[str, Path] = {}

    def prepare(self) -> None:
        """Make node and npm usable in the sandbox."""
        node = self.scratch.tool("node")
        beside = node.with_name("npm")
        self.scratch.allow(beside if beside.exists() else self.scratch.toolbox.require("npm", "nodejs"))
        self.scratch.env |= {
            "NODE_OPTIONS": "--enable-source-maps",
            "NODE_NO_WARNINGS": "1",
            "NODE_COMPILE_CACHE": str(self.scratch.cache / "node"),
            "NPM_CONFIG_UPDATE_NOTIFIER": "false",
            "NPM_CONFIG_LOGLEVEL": "silent",  # else `npm start` adds two lines to what an example prints
            "NPM_CONFIG_OFFLINE": "true",
        }

    def stage(self, folder: str, packages: dict[str, str], lock: str = "") -> list[Problem]:
        """Bring the private copy of a folder's packages up to date."""
        manifest = folder + MANIFEST
        if refused := [
            name for name, wanted in packages.items() if not (_NAME.fullmatch(name) and _RANGE.fullmatch(wanted))
        ]:
            message = (
                f"{refused[0]} must be a version from the npm registry. URL, git and path dependencies are refused."
            )
            return [Problem(check="install", file=manifest, message=message)]
        if self._staged.get(folder, ({}, "")) == (packages, lock):
            return []
        if not (missing := [name for name, wanted in packages.items() if (name, wanted) in self.absent]):
            stage = self.stage_folder(folder)
            stage.mkdir(exist_ok=True)
            (stage / MANIFEST).write_text(json.dumps({"private": True, "dependencies": packages}))
            if lock and self._staged.get(folder, ({}, ""))[1] != lock:
                (stage / "package-lock.json").write_text(json.dumps(_only_versions(lock)))
            env = {"NPM_CONFIG_CACHE": str(self.scratch.downloads / "npm"), "NPM_CONFIG_OFFLINE": "false"}
            env |= {"NPM_CONFIG_FETCH_RETRIES": "1", "NPM_CONFIG_FETCH_RETRY_MINTIMEOUT": "1000"}
            outcome = self.scratch.fetch(["npm", "install", *_FLAGS], cwd=stage, env=env)
            if _NO_VERSION.search(outcome.stderr):  # what the cache knows of the registry may be out of date
                outcome = self.scratch.fetch(["npm", "install", *_FLAGS, "--no-prefer-offline"], cwd=stage, env=env)
            if outcome.ok:
                self._staged[folder] = (packages, lock)
                return []
            self._staged[folder] = ({"": "failed"}, "")
            missing = self._note_absent(packages, outcome.stderr)
            if not missing:
                return [_failure(manifest, outcome.stderr)]
        name = missing[0]
        what = f"package {name}" if (name, "latest") in self.absent else f"version {packages[name]} of {name}"
        return [Problem(check="install", file=manifest, message=f"The npm registry has no {what}.")]

    def install(self, folder: str, packages: dict[str, str], lock: str = "") -> list[Problem]:
        lock = lock if packages else ""
        if problems := self.stage(folder, packages, lock):
            return problems
        target = self.scratch.root / folder / "node_modules"
        if self._copied.get(folder, ({}, "")) != (packages, lock) or (packages and not target.is_dir()):
            with self.scratch.waiting():
                remove(target)
                if (source := self.stage_folder(folder) / "node_modules").is_dir():
                    shutil.copytree(source, target, symlinks=True, copy_function=shutil.copy)
            self._copied[folder] = (packages, lock)
        return []

    def stage_folder(self, folder: str) -> Path:
        return self._stages.setdefault(folder, self.scratch.packages / f"npm-{id(self):x}-{len(self._stages)}")

    def unbuilt(self, folder: str, packages: dict[str, str]) -> list[str]:
        """The add-ons that would need their install scripts."""
        modules = self.stage_folder(folder) / "node_modules"
        return [
            name
            for name in packages
            if name in _NEED_SCRIPTS
            or ((modules / name / "binding.gyp").exists() and not (modules / name / "prebuilds").exists())
        ]

    def _note_absent(self, packages: dict[str, str], output: str) -> list[str]:
        match = _NO_VERSION.search(output) or _NO_PACKAGE.search(output)
        name = match[match.lastindex or 0] if match else ""
        is_unknown = "E404" in output
        # A registry that has never heard of Express is at fault itself.
        if name not in packages or (is_unknown and name in VERSIONS):
            return []
        self.absent |= {(name, packages[name]), *([(name, "latest")] if is_unknown else [])}
        return [name]


def _failure(manifest: str, output: str) -> Problem:
    output = re.sub(r"(?m)^npm (?:error|ERR!) ?|^.*(?:log of this run|Log files).*$", "", output)
    if re.search(r"ERESOLVE|EBADPLATFORM|EINVALID", output):
        return Problem(check="install", file=manifest, message=f"npm install failed:\n{excerpt(output, 8, head=True)}")
    code = re.search(r"^code (\w+)", output, re.M)
    return unverified("install", "The project", f"npm could not get its packages ({code[1] if code else 'no answer'})")


def _only_versions(lock: str) -> Json:
    """A lock file's versions are honoured. Its addresses are not, for they could lead anywhere."""
    try:
        entries = dict(json.loads(lock)["packages"])
    except (ValueError, KeyError, TypeError):
        entries = {}
    packages = {
        path: {key: value for key, value in entry.items() if key not in ("resolved", "link")}
        for path, entry in entries.items()
        if re.fullmatch(rf"(?:node_modules/{_NAME.pattern}/?)+", path)
        and isinstance(entry, dict)
        and re.fullmatch(r"\d[\w.+-]*", str(entry.get("version")))
        and not re.search(r'": "[^"]*[:/]', json.dumps([entry.get("dependencies"), entry.get("optionalDependencies")]))
    }
    return {"lockfileVersion": 3, "packages": packages}
