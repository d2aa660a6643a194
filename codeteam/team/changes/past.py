"""The project as it was before the change, and how the copy differs from it."""

from codeteam.report import Report
from codeteam.run import Run
from codeteam.spec import Spec
from codeteam.spec.acceptance import FILE, read_acceptance
from codeteam.store.temporary import temporary_folder
from codeteam.store.workspace import Workspace, changed_paths
from codeteam.team.changes.folder import file_diff, original_text
from codeteam.team.changes.outline import within
from codeteam.team.prompting import count_tokens
from codeteam.team.team import digest_of


class Past:
    def __init__(self, run: Run) -> None:
        self._run = run
        self._reports: dict[str, Report] = {}

    @property
    def acceptance(self) -> str:
        return original_text(self._run, FILE)

    def texts(self) -> dict[str, str]:
        texts = self._run.workspace.texts() | {path: original_text(self._run, path) for path in self.changed()}
        return {path: text for path, text in texts.items() if path in self._run.original}

    def readme(self, room: int) -> str:
        path = next((it for it in sorted(self._run.original) if it.lower().partition(".")[0] == "readme"), "")
        paragraphs = original_text(self._run, path).replace("\r\n", "\n").split("\n\n")
        return "\n\n".join(within(paragraphs, [count_tokens(it) for it in paragraphs], room))

    def changed(self) -> list[str]:
        return changed_paths(self._run.original, self._run.workspace.snapshot())

    def diff(self, room: int) -> str:
        """Of as many files as fit."""
        run = self._run
        files = run.workspace.snapshot(run.journal.store)
        diffs = ["".join(file_diff(run.journal, path, run.original, files, context=1)) for path in self.changed()]
        return "".join(within(diffs, [count_tokens(it) for it in diffs], room))

    def known(self) -> Report:
        """Its check without the request."""
        return self.held_to(Spec(kind=self._run.spec.kind).accepting(read_acceptance(self.acceptance)))

    def held_to(self, spec: Spec) -> Report:
        run, key = self._run, digest_of(spec) + digest_of(self._run.original)
        if key not in self._reports:
            run.show_activity("checking the project as it was")
            with temporary_folder() as root:
                (workspace := Workspace(root)).restore(run.original, run.journal.store)
                workspace.link(run.workspace.links())
                run.checker.spec = spec
                try:
                    self._reports[key] = run.checker.check(workspace)
                finally:
                    run.checker.spec = run.spec
        return self._reports[key]
