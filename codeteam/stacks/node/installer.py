"""Installs packages away from the project, so that npm, while online, reads nothing that checked code wrote."""

import json
import re
import shutil
from functools import cached_property
from pathlib import Path

from codeteam.report import Problem
from codeteam.stacks.failures import excerpt, unverified
from codeteam.stacks.node.addons import Addon, NotBuilt, addons_in, read_json, supply
from codeteam.stacks.node.lock_files import Locked, locked
from codeteam.stacks.node.package import MANIFEST, Json, Package, parse_json, table
from codeteam.stacks.node.runtime import Runtime
from codeteam.stacks.node.versions import VERSIONS
from codeteam.stacks.scratch import Scratch
from codeteam.store.temporary import remove

_NAME = re.compile(r"(?:@\w[\w.-]*/)?\w[\w.-]*")
_RANGE = re.compile(rf"(?:npm:{_NAME.pattern}@)?(?!\.|.*\.t(?:gz|ar))[\w.^~<>=|*+ -]*")
_FLAGS = "--ignore-scripts --no-audit --no-fund --prefer-offline --json --loglevel=error --include=dev"
# Their install scripts download what they need.
_NEED_SCRIPTS = {"puppeteer", "prisma", "@prisma/client", "electron", "playwright"}


class Installer:
    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self.absent: set[tuple[str, str]] = set()
        self._staged: dict[str, Json | None] = {}  # the manifest that each folder's packages were fetched by
        self._copied: dict[str, Json] = {}
        self._stages: dict[str, Path] = {}
        self._runtime = Runtime(scratch)
        self._unbuilt: dict[Addon, str] = {}

    @cached_property
    def _preload(self) -> Path:
        return Path(shutil.copy(Path(__file__).with_name("caught_errors.cjs"), self.scratch.packages))

    def prepare(self) -> None:
        """Make node and npm usable in the sandbox."""
        for program in () if self._runtime.private else self._runtime.programs:
            self.scratch.allow(program)
        self.scratch.env |= {
            "NODE_OPTIONS": f'--enable-source-maps --require "{self._preload}"',
            "NODE_NO_WARNINGS": "1",
            "NODE_COMPILE_CACHE": str(self.scratch.cache / "node"),
            "NPM_CONFIG_UPDATE_NOTIFIER": "false",
            "NPM_CONFIG_LOGLEVEL": "silent",  # else `npm start` adds two lines to what an example prints
            "NPM_CONFIG_OFFLINE": "true",
        }

    def stage(self, folder: str, packages: dict[str, str], lock: Locked | None = None) -> Problem | None:
        """Bring the private copy of a folder's packages up to date."""
        for name in (it for it in packages if not (_NAME.fullmatch(it) and _RANGE.fullmatch(packages[it]))):
            message = f"{name} must be a version from the npm registry. URL, git and path dependencies are refused."
            return Problem(check="install", file=folder + MANIFEST, message=message)
        manifest = (lock or Locked()).manifest(packages) if packages else {}
        if self._staged.get(folder, {}) == manifest:
            return None
        error = {} if self.absent & packages.items() else self._npm_install(folder, manifest)
        code, said = error.get("code"), f"{error.get('summary', '')}\n{error.get('detail', '')}"
        for name, wanted in packages.items() if code in ("E404", "ETARGET", "EINVALIDTAGNAME") else ():
            if wanted != manifest["dependencies"][name]:  # the lock file's version is what is lacking
                continue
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
        return self.stage(package.folder, package.dependencies, locked(package))

    def choose_node(self, packages: list[Package]) -> Problem | None:
        """By what the manifests and the fetched packages ask for."""
        own = {it.manifest_path: wanted for it in packages if (wanted := _engine(it.manifest))}
        manifests = {name: self.modules_of(it.folder) / name / MANIFEST for it in packages for name in it.dependencies}
        others = {name: wanted for name, file in manifests.items() if (wanted := _engine(read_json(file)))}
        before = self._runtime.private
        problem = self._runtime.choose(own, others)
        if self._runtime.private != before:  # npm picks optional packages to suit Node, and add-ons are built for one
            for folder, stage in self._stages.items():
                self._uninstall(folder)
                remove(stage)
            self._staged, self._unbuilt = {}, {}
        return problem

    def install(self, package: Package) -> Problem | None:
        folder = package.folder
        if problem := self.fetch(package):
            return problem
        if self._copied.get(folder, {}) != self._staged.get(folder, {}):
            with self.scratch.waiting():
                self._supply_addons(folder)
                self.scratch.mirror.install(f"{folder}node_modules", self.modules_of(folder))
            self._copied[folder] = self._staged.get(folder) or {}
        return None

    def installed(self, folder: str, name: str) -> str:
        """The version, or nothing."""
        return str(read_json(self.modules_of(folder) / name / MANIFEST).get("version", ""))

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

    def _uninstall(self, folder: str) -> None:
        """Before the originals change, since a reset copies from them."""
        if self._copied.pop(folder, None) is not None:
            self.scratch.mirror.install(f"{folder}node_modules", None)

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

    def _npm_install(self, folder: str, manifest: Json) -> Json:
        """npm's account of its error; empty where there was none."""
        self._uninstall(folder)
        stage = self.modules_of(folder).parent
        if (self._staged.get(folder) or {}).get("overrides") != manifest.get("overrides"):
            remove(stage)  # npm would keep what it has
        stage.mkdir(exist_ok=True)
        (stage / MANIFEST).write_text(json.dumps(manifest))
        env = {"NPM_CONFIG_CACHE": str(self.scratch.downloads / "npm"), "NPM_CONFIG_OFFLINE": "false"}
        env |= {"NPM_CONFIG_FETCH_RETRIES": "1", "NPM_CONFIG_FETCH_RETRY_MINTIMEOUT": "1000"}
        env["NODE_DISABLE_COMPILE_CACHE"] = "1"  # checked code can write to it
        command = ["npm", "install", *_FLAGS.split()]
        outcome = self.scratch.fetch(command, cwd=stage, env=env)
        if "ETARGET" in outcome.stdout:  # what the cache knows of the registry may be out of date
            outcome = self.scratch.fetch([*command, "--no-prefer-offline"], cwd=stage, env=env)
        self._staged[folder] = manifest if outcome.ok else None
        return {} if outcome.ok else table(parse_json(outcome.stdout) or {}, "error") or {"code": "no answer"}


def _engine(manifest: Json) -> str:
    return str(table(manifest, "engines").get("node", ""))
