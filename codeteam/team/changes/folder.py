"""The user's folder around a change. The team works on a copy, which is applied only when it has passed."""

import difflib
from collections.abc import Iterator
from pathlib import Path

from codeteam.errors import SetupError
from codeteam.store.journal import Finished, Journal, Undone
from codeteam.store.workspace import Snapshot, Workspace, changed_paths

MAX_FILES = 5000
MAX_MEGABYTES = 200


def refuse_unchangeable(folder: Path) -> None:
    if not Workspace(folder, foreign=True).files():
        remedy = "Give its folder with -o. For a new project, leave out --change and give an empty one."
        raise SetupError(f"There is no project in {folder} to change. {remedy}")
    refuse_too_large(folder)


def refuse_too_large(folder: Path) -> None:
    files = Workspace(folder, foreign=True).files()
    if len(files) > MAX_FILES or sum((folder / path).stat().st_size for path in files) > MAX_MEGABYTES * 2**20:
        raise SetupError(
            f"{folder} is over the limit of {MAX_FILES} files or {MAX_MEGABYTES} MB. "
            "List its data and build output in .gitignore, or give a subfolder."
        )


def is_half_applied(journal: Journal) -> bool:
    """Whether a kill has left some of a change's files as they were before it, and some as after."""
    if not (journal.started.change and journal.saved("after")) or journal.last(Undone):
        return False
    if isinstance(journal.events[-1], Finished):
        return False
    before, after = _files(journal, "before"), _files(journal, "after")
    target, paths = Workspace(Path(journal.started.output), foreign=True), changed_paths(before, after)
    is_done = all(target.state(path) == after.get(path) for path in paths)
    return not is_done and not _edited(target, paths, before, after)


def undo(journal: Journal) -> list[str]:
    """Takes back what a run did to its folder, and returns the paths."""
    run_id = journal.started.run_id
    if journal.saved("after") is None:
        raise SetupError(f"Run {run_id} delivered nothing, so there is nothing to undo.")
    if journal.last(Undone):
        raise SetupError(f"Run {run_id} has already been undone.")
    before, after = _files(journal, "before"), _files(journal, "after")
    target = Workspace(Path(journal.started.output), foreign=True)
    paths = changed_paths(after, before)
    if edited := _edited(target, paths, before, after):
        raise SetupError(
            f"Nothing was undone, since it would overwrite later edits to: {', '.join(edited)}. "
            "Undo later runs first, or take those edits back."
        )
    target.restore(before, journal.store, paths)
    journal.record(Undone())
    return paths


def diff(journal: Journal) -> str:
    """Of the change that was applied, else of its best attempt so far."""
    if not journal.started.change:
        return ""
    before = _files(journal, "before")
    after = _files(journal, "after") or _files(journal, "best") or before
    return "".join(
        line for path in sorted(changed_paths(before, after)) for line in _diff(journal, path, before, after)
    )


def _diff(journal: Journal, path: str, before: Snapshot, after: Snapshot) -> Iterator[str]:
    old, new = (
        (journal.store / files[path].digest).read_text("utf-8", "replace").splitlines() if path in files else []
        for files in (before, after)
    )
    names = (f"a/{path}" if path in before else "/dev/null", f"b/{path}" if path in after else "/dev/null")
    return (f"{line}\n" for line in difflib.unified_diff(old, new, *names, lineterm=""))


def _files(journal: Journal, label: str) -> Snapshot:
    saved = journal.saved(label)
    return saved.files if saved else {}


def _edited(target: Workspace, paths: list[str], before: Snapshot, after: Snapshot) -> list[str]:
    return [path for path in paths if target.state(path) not in (before.get(path), after.get(path))]
