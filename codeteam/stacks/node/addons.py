"""Compiles native add-ons, such as older SQLite drivers, and keeps them between runs.

An install script runs with no network, in a folder that holds only its own package and what that depends on. It sees
nothing of the project, so no project can change what another will get. The cache itself is in no sandbox.
"""

import hashlib
import platform
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from codeteam.sandbox import Policy
from codeteam.settings import data_home
from codeteam.stacks.failures import excerpt
from codeteam.stacks.node.package import MANIFEST, Json, parse_json, table
from codeteam.stacks.node.runtime import Runtime, describe
from codeteam.store.temporary import remove, temporary_folder


class NotBuilt(Exception):
    """Says why."""


@dataclass(frozen=True)
class Addon:
    name: str
    version: str
    integrity: str
    script: str
    folder: Path


def read_json(file: Path) -> Json:
    return (parse_json(file.read_text(errors="replace")) if file.is_file() else None) or {}


def addons_in(modules: Path) -> list[Addon]:
    """The installed packages that bring sources and no binary. One that is optional can be done without."""
    found = []
    for path, entry in table(read_json(modules / ".package-lock.json"), "packages").items():
        folder = modules.parent / path
        if (folder / "binding.gyp").exists() and not (folder / "prebuilds").exists() and not entry.get("optional"):
            name = entry.get("name") or path.rpartition("node_modules/")[2]
            script = table(read_json(folder / MANIFEST), "scripts").get("install", "node-gyp rebuild")
            found.append(Addon(name, entry.get("version", ""), entry.get("integrity", ""), str(script), folder))
    return found


def supply(addon: Addon, runtime: Runtime, fetch_alone: Callable[[Addon], Path]) -> None:
    """Puts the binaries in the add-on's folder. `fetch_alone` gives a node_modules with nothing else in it."""
    node = describe(runtime.programs[0])
    key = ascii([addon.name, addon.version, addon.integrity, node, platform.machine()])
    kept = data_home() / "tools" / "node-addons" / hashlib.sha256(key.encode()).hexdigest()[:32]
    if not kept.exists():
        if not node.can_compile:
            raise NotBuilt("that needs make, a C++ compiler and Node's headers")
        kept.parent.mkdir(parents=True, exist_ok=True)
        with runtime.scratch.waiting(), FileLock(kept.with_suffix(".lock")):
            if not kept.exists():  # or else another run has just built it
                with temporary_folder() as work:
                    _build(addon, runtime, fetch_alone(addon), kept, work)
    shutil.copytree(kept, addon.folder, dirs_exist_ok=True)


def _build(addon: Addon, runtime: Runtime, modules: Path, kept: Path, work: Path) -> None:
    scratch = runtime.scratch
    folder, python = work / "node_modules" / addon.name, Path(sys._base_executable)  # type: ignore[attr-defined]
    env = {
        "npm_config_nodedir": str(describe(runtime.programs[0]).prefix),
        "npm_config_build_from_source": "true",
        "npm_config_offline": "true",
        "NODE_GYP_FORCE_PYTHON": str(python),
        "JOBS": "max",
        # Optimising SQLite takes several times as long as compiling it, and a check does not need the speed.
        **dict.fromkeys(("CFLAGS", "CXXFLAGS"), "-O0"),
    }
    compilers = [Path(found) for found in map(shutil.which, ("c++", "make")) if found]
    policy = Policy(phase="execute", writable=[work], env=env, tools=[*runtime.programs, python, *compilers])
    # npm's own node-gyp takes the place of an old one, which may not run on this Python.
    shutil.copytree(modules, work / "node_modules", symlinks=True, ignore=shutil.ignore_patterns("node-gyp"))
    command = ["npm", "exec", "--call", addon.script]
    outcome = scratch.cleaned(scratch.sandbox.run(command, policy, cwd=folder, timeout=scratch.within(600)))
    binaries = [it for it in folder.rglob("*.node") if it.is_file() and it.resolve() == it]  # never through a link
    if not (outcome.ok and binaries):
        faults = "\n".join(line for line in outcome.output.splitlines() if "error" in line.lower())
        raise NotBuilt(f"its install script {outcome.breach or 'failed'} ({excerpt(faults, 2, head=True)})")
    remove(partial := kept.with_suffix(".partial"))
    for binary in binaries:
        (target := partial / binary.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(binary, target)
    partial.rename(kept)
