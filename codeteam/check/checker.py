"""Checks and mends the states of one project, and keeps what is installed from one to the next."""

import hashlib
import threading
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Self

from codeteam.check.browser import PYTHON
from codeteam.check.context import Context, Seen
from codeteam.check.mends import scaffold_gitignore, strip_fences
from codeteam.check.stages import Stages
from codeteam.errors import SetupError, TimeUp
from codeteam.plan import Plan
from codeteam.report import Mend, Problem, Report
from codeteam.sandbox import Server
from codeteam.sandbox.shortage import raise_if_full
from codeteam.spec import Spec
from codeteam.stacks import all_stacks
from codeteam.stacks.project import Mending, Project
from codeteam.stacks.scratch import Scratch
from codeteam.stacks.stack import Stack
from codeteam.store.temporary import temporary_folder
from codeteam.store.workspace import Workspace
from codeteam.tools import Toolbox

_LEFT_TO_THE_CHECK = (SetupError, TimeUp, OSError, KeyboardInterrupt)  # what may end a prefetch


class Checker:
    def __init__(self, spec: Spec, toolbox: Toolbox, no_sandbox: bool = False, deadline: float | None = None) -> None:
        """`deadline` is a value of time.monotonic(). Past it, `check` raises TimeUp."""
        self.spec = spec
        self.screenshots: Path | None = None  # the folder that keeps them
        self._scratch = Scratch(toolbox, no_sandbox=no_sandbox, deadline=deadline)
        self._stacks = [stack(self._scratch) for stack in all_stacks()]
        self._background: threading.Thread | None = None
        self._is_tried = False
        self._seen = Seen({})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._scratch.stop()
        if self._background:
            self._background.join(5)
        self._scratch.close()

    @property
    def toolchain_seconds(self) -> float:
        return self._scratch.seconds

    def extend(self, seconds: float) -> None:
        if self._scratch.deadline is not None:
            self._scratch.deadline += seconds

    def mend(
        self, workspace: Workspace, plan: Plan | None = None, scaffold: bool = False, only: Iterable[str] | None = None
    ) -> list[Mend]:
        project = Project.read(workspace, self.spec, plan)
        mending = Mending(project, workspace, scaffold, None if only is None else frozenset(only))
        strip_fences(mending)
        for stack in (stacks := self._applying(project)):
            stack.mend(mending)
        if scaffold:
            scaffold_gitignore(mending, stacks)
        return mending.mends

    def usual_manifest(self, workspace: Workspace, plan: Plan, path: str) -> str:
        """What the mends would write there, had the description named no manifest. Empty for most files."""
        written = tuple(it for it in self.spec.files if workspace.exists(it) and it != path)  # it may depend on another
        spec = self.spec.model_copy(update={"files": written})
        project = Project.read(workspace, spec, plan)
        if stack := next((it for it in self._applying(project) if path in it.scaffold_paths(spec, plan)), None):
            with temporary_folder() as folder:
                copy = Workspace(folder)
                for name, text in project.texts.items():
                    copy.write(name, text)
                copy.delete(path)
                stack.mend(Mending(Project.read(copy, spec, plan), copy, scaffold=True))
                return copy.read(path) or ""
        return ""

    def check(self, workspace: Workspace, plan: Plan | None = None) -> Report:
        stages = self._stages(workspace, plan)
        report = stages.run()
        if stages.screenshot and self.screenshots:
            file = self.screenshots / f"page-{hashlib.sha256(stages.screenshot).hexdigest()[:8]}.jpg"
            file.write_bytes(stages.screenshot)
            report.screenshot = str(file)
        return report

    def try_tests(self, workspace: Workspace) -> list[Problem]:
        """What keeps the project's tests from running, or from passing."""
        return self._stages(workspace, None).try_tests()

    def start(self, command: str) -> AbstractContextManager[Server]:
        """For the user to try the project, as the last check has built it. The first finds none of the check's data."""
        if not self._is_tried:
            self._scratch.reset()
            self._scratch.allow(PYTHON)  # which serves a plain page
            self._is_tried = True
        return self._scratch.serve(command, {"PYTHONUNBUFFERED": "1"})

    def prefetch(self, plan: Plan) -> None:
        """Installs in the background what the plan is likely to need."""
        self.await_prefetch()
        try:
            self._scratch.sandbox  # noqa: B018  opened in this thread, as it may ask for consent
        except SetupError:
            return  # the check will say why
        self._background = threading.Thread(target=self._prefetch, args=(plan,), name="prefetch", daemon=True)
        self._background.start()

    def await_prefetch(self) -> None:
        if self._background:
            with self._scratch.waiting():
                self._background.join()

    def _stages(self, workspace: Workspace, plan: Plan | None) -> Stages:
        self.await_prefetch()
        self._scratch.within(0)
        self._is_tried = False
        project = Project.read(workspace, self.spec, plan).with_links(workspace)
        try:
            self._scratch.mirror.sync(workspace, project.paths, project.links)
            self._scratch.reset()
        except OSError as error:
            raise_if_full([self._scratch.root], str(error))
            raise
        if (files := workspace.snapshot()) != self._seen.files:
            self._seen = Seen(files)
        return Stages(Context(project, self._scratch, self._applying(project), self._seen))

    def _prefetch(self, plan: Plan) -> None:
        project = Project(self.spec, plan, [], {})
        for stack in self._applying(project):
            with suppress(*_LEFT_TO_THE_CHECK):  # the check will try again, and report
                stack.prefetch(project)

    def _applying(self, project: Project) -> list[Stack]:
        return [stack for stack in self._stacks if stack.applies(project)]
