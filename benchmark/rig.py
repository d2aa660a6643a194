"""Sets a project up for its hidden checks: toolchains and declared packages. It installs them in its own way."""

import json
import re
import shutil
import sys
import venv
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import uv
from filelock import FileLock
from packaging.requirements import InvalidRequirement, Requirement

from codeteam.check.browser import Browser
from codeteam.sandbox import Outcome, Policy, Sandbox
from codeteam.settings import data_home
from codeteam.store.workspace import Workspace
from codeteam.tools import Toolbox

from .case import Case

# Searched in a case's commands and expected files.
_TOOLS = {"node": r"\b(?:node|npm|npx)\b|\.[cm]?[jt]s\b", "go": r"\bgo\b", "make": r"\bmake\b"}
_NPM_REQUIREMENT = re.compile(r"(?:@[\w.-]+/)?\w[\w.-]*@(?!\.)[\w.*^~<>=|+ -]*")
_ARCHIVE = re.compile(r".*\.(?:tgz|tar|gz|bz2|xz|zip|whl)")


class Rig:
    def __init__(self, toolbox: Toolbox, no_sandbox: bool = False) -> None:
        self.toolbox = toolbox
        self.sandbox = Sandbox.open(toolbox, disabled=no_sandbox)
        # Kept between sweeps, so no project's code may ever write here.
        self._cache = data_home() / "downloads" / "benchmark"

    def tools(self, case: Case) -> dict[str, Path]:
        words = " ".join([case.serve, *case.files, *(check.run for check in case.checks)])
        tools = {name: self.toolbox.require(name) for name, pattern in _TOOLS.items() if re.search(pattern, words)}
        if "node" in tools:
            tools["npm"] = self.toolbox.find("npm") or tools["node"].with_name("npm")
        return tools

    def browser(self, case: Case) -> Browser | None:
        return Browser(self.toolbox) if any(check.is_on_a_page for check in case.checks) else None

    def prepare(self, case: Case, project: Workspace, base: Path) -> tuple[Policy, list[Outcome]]:
        """The policy to run the project under, and the installs that failed. `base` is an empty folder."""
        tools = self.tools(case)
        home, packages = base / "home", base / "packages"
        venv.create(packages / "venv", symlinks=True)
        python = packages / "venv/bin/python"
        go_modules = self._cache / "go-modules"
        policy = Policy(
            writable=[project.root],
            readable=[packages, go_modules, *(browser.readable if (browser := self.browser(case)) else [])],
            home=home,
            tools=[python, *tools.values()],
            env={"GOTOOLCHAIN": "local", "GOCACHE": str(home / "go-cache"), "GOMODCACHE": str(go_modules)},
        )
        fetching = replace(
            policy,
            phase="fetch",
            writable=[packages],
            readable=[Path(uv.find_uv_bin())],
            home=self._cache,
            # Named as a tool, the environment itself would be read-only.
            tools=[Path(sys.executable), *tools.values()],
        )

        def fetch(*argv: str | Path) -> Outcome:
            # Away from the project, whose settings and lock files could point an installer anywhere.
            return self.sandbox.run(argv, fetching, cwd=packages, timeout=600)

        outcomes = []
        if wanted := _python_requirements(project):
            outcomes.append(fetch(uv.find_uv_bin(), "pip", "install", "-qp", python, "--only-binary", ":all:", *wanted))
        if "npm" in tools and (declared := _node_requirements(project)):
            (packages / "package.json").write_text(json.dumps({"dependencies": declared}))
            outcomes.append(fetch(tools["npm"], "install", "--ignore-scripts", "--no-audit", "--prefer-offline"))
            if outcomes[-1].ok:
                (packages / "node_modules").rename(project.root / "node_modules")
        if "go" in tools:
            self._warm_go_cache(tools["go"], home / "go-cache")
            if project.exists("go.mod") and project.exists("go.sum"):
                for name in ("go.mod", "go.sum"):
                    shutil.copy(project.root / name, packages)
                outcomes.append(fetch(tools["go"], "mod", "download", "-modcacherw"))
        return policy, [outcome for outcome in outcomes if not outcome.ok]

    def _warm_go_cache(self, go: Path, target: Path) -> None:
        """Compiling the standard library takes longer than a check may, so each project gets a copy of it."""
        seed = self._cache / "go-cache"
        policy = Policy(home=self._cache, tools=[go], env={"GOCACHE": str(seed)})
        self._cache.mkdir(parents=True, exist_ok=True)
        # Two sweeps would each compile it, and one would copy what the other is still writing.
        with FileLock(self._cache / "go-cache.lock"):
            self.sandbox.run([go, "build", "net/http", "encoding/json"], policy, cwd=self._cache, timeout=600)
            shutil.copytree(seed, target)


def _python_requirements(project: Workspace) -> list[str]:
    """Options, paths and URLs are left out."""
    wanted = []
    for line in (project.read("requirements.txt") or "").splitlines():
        with suppress(InvalidRequirement):
            requirement = Requirement(line.partition(" #")[0].strip())
            if not requirement.url and not _ARCHIVE.fullmatch(requirement.name):
                wanted.append(str(requirement))
    return wanted


def _node_requirements(project: Workspace) -> dict[str, str]:
    """Git, path and URL dependencies are left out."""
    try:
        manifest = json.loads(project.read("package.json") or "{}")
        declared = {**manifest.get("devDependencies", {}), **manifest.get("dependencies", {})}
    except (ValueError, AttributeError, TypeError):
        return {}
    return {
        name: version
        for name, version in declared.items()
        if _NPM_REQUIREMENT.fullmatch(f"{name}@{version}") and not _ARCHIVE.fullmatch(str(version))
    }
