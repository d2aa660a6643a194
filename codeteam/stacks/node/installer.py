"""Installs packages away from the project, so that npm, while online, reads nothing that checked code wrote."""

import json
import re
import shutil
from pathlib import Path

from codeteam.report import Problem
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.mirror import remove
from codeteam.stacks.node.package import MANIFEST, Json, Package, parse_json, table
from codeteam.stacks.node.versions import VERSIONS
from codeteam.stacks.scratch import Scratch

_NAME = re.compile(r"(?:@\w[\w.-]*/)?\w[\w.-]*")
_RANGE = re.compile(rf"(?:npm:{_NAME.pattern}@)?(?!\.|.*\.t(?:gz|ar))[\w.^~<>=|*+ -]*")
_FLAGS = (
    "--ignore-scripts",
    "--no-audit",
    "--no-fund",
    "--prefer-offline",
    "--json",
    "--loglevel=error",
    "--include=dev",
)
# Without their install scripts these cannot run. Others are told by the binding.gyp that nothing has built.
_NEED_SCRIPTS = {"puppeteer", "prisma", "@prisma/client", "electron", "playwright"}


class Installer:
    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.absent: set[tuple[str, str]] = set()
        self._staged: dict[str, dict[str, str] | None] = {}
        self._copied: dict[str, dict[str, str] | None] = {}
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

    def stage(self, folder: str, packages: dict[str, str]) -> Problem | None:
        """Bring the private copy of a folder's packages up to date."""
        refused = [
            name for name, wanted in packages.items() if not (_NAME.fullmatch(name) and _RANGE.fullmatch(wanted))
        ]
        if refused:
            message = (
                f"{refused[0]} must be a version from the npm registry. URL, git and path dependencies are refused."
            )
            return Problem(check="install", file=folder + MANIFEST, message=message)
        if self._staged.get(folder, {}) == packages:
            return None
        error = {} if self.absent & packages.items() else self._npm_install(folder, packages)
        code, said = error.get("code"), f"{error.get('summary', '')}\n{error.get('detail', '')}"
        for name, wanted in packages.items() if code in ("E404", "ETARGET", "EINVALIDTAGNAME") else ():
            # A registry that has never heard of Express is at fault itself.
            if re.search(rf"[\s'\"]{re.escape(name)}@", said) and not (code == "E404" and name in VERSIONS):
                self.absent |= {(name, wanted), (name, "latest" if code == "E404" else wanted)}
        if absent := sorted(self.absent & packages.items()):
            name, wanted = absent[0]
            what = f"package {name}" if (name, "latest") in self.absent else f"version {wanted} of {name}"
            return Problem(check="install", file=folder + MANIFEST, message=f"The npm registry has no {what}.")
        if str(code).startswith(("ERESOLVE", "EBADPLATFORM", "EINVALID")):
            message = f"npm install failed:\n{excerpt(said, 8, head=True)}"
            return Problem(check="install", file=folder + MANIFEST, message=message)
        return unverified("install", "The project", f"npm could not get its packages ({code})") if error else None

    def install(self, package: Package) -> Problem | None:
        folder, packages = package.folder, package.dependencies
        if "workspaces" in package.manifest:
            return unverified("install", "The project", "npm workspaces are not supported")
        if problem := self.stage(folder, packages):
            return problem
        target = self.scratch.root / folder / "node_modules"
        if self._copied.get(folder, {}) != packages or (packages and not target.is_dir()):
            with self.scratch.waiting():
                remove(target)
                if (source := self.modules_of(folder)).is_dir():
                    shutil.copytree(source, target, symlinks=True, copy_function=shutil.copy)
            self._copied[folder] = packages
        return None

    def modules_of(self, folder: str) -> Path:
        stage = self._stages.setdefault(folder, self.scratch.packages / f"npm-{id(self):x}-{len(self._stages)}")
        return stage / "node_modules"

    def unbuilt(self, package: Package) -> Problem | None:
        """An add-on that would need its install script."""
        for name in table(package.manifest, "dependencies"):
            folder = self.modules_of(package.folder) / name
            if name in _NEED_SCRIPTS or ((folder / "binding.gyp").exists() and not (folder / "prebuilds").exists()):
                reason = f"{name} needs its install script, which a check never runs"
                return unverified("build", "The running program", reason)
        return None

    def _npm_install(self, folder: str, packages: dict[str, str]) -> Json:
        """npm's account of its error; empty where there was none."""
        stage = self.modules_of(folder).parent
        stage.mkdir(exist_ok=True)
        (stage / MANIFEST).write_text(json.dumps({"private": True, "dependencies": packages}))
        env = {"NPM_CONFIG_CACHE": str(self.scratch.downloads / "npm"), "NPM_CONFIG_OFFLINE": "false"}
        env |= {"NPM_CONFIG_FETCH_RETRIES": "1", "NPM_CONFIG_FETCH_RETRY_MINTIMEOUT": "1000"}
        outcome = self.scratch.fetch(["npm", "install", *_FLAGS], cwd=stage, env=env)
        if "ETARGET" in outcome.stdout:  # what the cache knows of the registry may be out of date
            outcome = self.scratch.fetch(["npm", "install", *_FLAGS, "--no-prefer-offline"], cwd=stage, env=env)
        self._staged[folder] = packages if outcome.ok else None
        return {} if outcome.ok else table(parse_json(outcome.stdout) or {}, "error") or {"code": "no answer"}
