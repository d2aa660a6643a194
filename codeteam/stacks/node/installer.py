"""Installs packages away from the project, so that npm, while online, reads nothing that checked code wrote."""

import json
import re
import shutil
from pathlib import Path

from codeteam.report import Problem
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.mirror import remove
from codeteam.stacks.node.addons import Addon, NotBuilt, addons_in, read_json, supply
from codeteam.stacks.node.package import MANIFEST, Json, Package, parse_json, table
from codeteam.stacks.node.runtime import Runtime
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
# Their install scripts download what they need.
_NEED_SCRIPTS = {"puppeteer", "prisma", "@prisma/client", "electron", "playwright"}


class Installer:
    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.absent: set[tuple[str, str]] = set()
        self._staged: dict[str, dict[str, str] | None] = {}
        self._copied: dict[str, dict[str, str] | None] = {}
        self._stages: dict[str, Path] = {}
        self._runtime = Runtime(scratch)
        self._unbuilt: dict[Addon, str] = {}

    def prepare(self) -> None:
        """Make node and npm usable in the sandbox."""
        for program in () if self._runtime.private else self._runtime.programs:
            self.scratch.allow(program)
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

    def fetch(self, package: Package) -> Problem | None:
        if "workspaces" in package.manifest:
            return unverified("install", "The project", "npm workspaces are not supported")
        return self.stage(package.folder, package.dependencies)

    def choose_node(self, packages: list[Package]) -> Problem | None:
        """By what the description, the manifests and the fetched packages ask for."""
        own = {it.manifest_path: wanted for it in packages if (wanted := _engine(it.manifest))}
        if (oldest := packages[0].spec.node.oldest_node) and not packages[0].is_sam:  # there it names Lambda's
            own["the description"] = f">={oldest}"
        manifests = {name: self.modules_of(it.folder) / name / MANIFEST for it in packages for name in it.dependencies}
        others = {name: wanted for name, file in manifests.items() if (wanted := _engine(read_json(file)))}
        before = self._runtime.private
        problem = self._runtime.choose(own, others)
        if self._runtime.private != before:  # npm picks optional packages to suit Node, and add-ons are built for one
            for stage in self._stages.values():
                remove(stage)
            self._staged, self._copied, self._unbuilt = {}, dict.fromkeys(self._copied), {}
        return problem

    def install(self, package: Package) -> Problem | None:
        folder, packages = package.folder, package.dependencies
        if problem := self.fetch(package):
            return problem
        target = self.scratch.root / folder / "node_modules"
        if self._copied.get(folder, {}) != packages or (packages and not target.is_dir()):
            with self.scratch.waiting():
                self._supply_addons(folder)
                remove(target)
                if (source := self.modules_of(folder)).is_dir():
                    shutil.copytree(source, target, symlinks=True, copy_function=shutil.copy)
            self._copied[folder] = packages
        return None

    def modules_of(self, folder: str) -> Path:
        stage = self._stages.setdefault(folder, self.scratch.packages / f"npm-{id(self):x}-{len(self._stages)}")
        return stage / "node_modules"

    def unbuilt(self, package: Package) -> Problem | None:
        """A package that is installed, and yet cannot run."""
        reasons = [
            f"{name} needs its install script, which needs the network"
            for name in table(package.manifest, "dependencies")
            if name in _NEED_SCRIPTS
        ]
        reasons += [
            f"{addon.name} {addon.version} must be compiled, and {self._unbuilt[addon]}"
            for addon in (addons_in(self.modules_of(package.folder)) if self._unbuilt and package.dependencies else ())
            if addon in self._unbuilt and addon.name not in table(package.manifest, "devDependencies")
        ]
        return unverified("build", "The running program", reasons[0]) if reasons else None

    def _supply_addons(self, folder: str) -> None:
        for addon in (it for it in addons_in(self.modules_of(folder)) if it not in self._unbuilt):
            try:
                supply(addon, self._runtime, self._fetch_alone)
            except NotBuilt as reason:
                self._unbuilt[addon] = str(reason)

    def _fetch_alone(self, addon: Addon) -> Path:
        label = f"{addon.name}@{addon.version}"  # no folder's name, as those end in a slash
        if self.stage(label, {addon.name: addon.version}):
            raise NotBuilt("npm could not get its sources")
        return self.modules_of(label)

    def _npm_install(self, folder: str, packages: dict[str, str]) -> Json:
        """npm's account of its error; empty where there was none."""
        stage = self.modules_of(folder).parent
        stage.mkdir(exist_ok=True)
        (stage / MANIFEST).write_text(json.dumps({"private": True, "dependencies": packages}))
        env = {"NPM_CONFIG_CACHE": str(self.scratch.downloads / "npm"), "NPM_CONFIG_OFFLINE": "false"}
        env |= {"NPM_CONFIG_FETCH_RETRIES": "1", "NPM_CONFIG_FETCH_RETRY_MINTIMEOUT": "1000"}
        env["NODE_DISABLE_COMPILE_CACHE"] = "1"  # checked code can write to it
        outcome = self.scratch.fetch(["npm", "install", *_FLAGS], cwd=stage, env=env)
        if "ETARGET" in outcome.stdout:  # what the cache knows of the registry may be out of date
            outcome = self.scratch.fetch(["npm", "install", *_FLAGS, "--no-prefer-offline"], cwd=stage, env=env)
        self._staged[folder] = packages if outcome.ok else None
        return {} if outcome.ok else table(parse_json(outcome.stdout) or {}, "error") or {"code": "no answer"}


def _engine(manifest: Json) -> str:
    return str(table(manifest, "engines").get("node", ""))
