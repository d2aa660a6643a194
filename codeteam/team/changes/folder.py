"""The user's folder around a change. The team works on a copy, which is applied only when it has passed."""

import difflib
from collections.abc import Iterator
from pathlib import Path

from codeteam.errors import SetupError
from codeteam.run import Run
from codeteam.spec import find_named
from codeteam.store.events import Finished, Saved, Undone
from codeteam.store.journal import Journal, all_runs
from codeteam.store.workspace import Snapshot, Workspace, changed_paths

MAX_FILES = 5000
MAX_MEGABYTES = 200


class NotApplied(Exception):
    """Why the user's folder is left as it is."""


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


def open_copy(run: Run) -> None:
    """A resumed run goes on in the copy that it has."""
    journal, target = run.journal, Workspace(run.output, foreign=True)
    for earlier in filter(is_half_applied, all_runs(run.output)):
        undo(earlier)
        run.note(f"Run {earlier.started.run_id} was killed while it applied its change, so that is taken back")
    if journal.saved("before") and run.workspace.root.is_dir():
        return
    files = run.original or target.snapshot(journal.store)
    for name in run.spec.mentioned_files:
        if (path := find_named(name, list(files))) and target.read(path) is None:
            raise SetupError(f"{path} is not UTF-8 text, so it cannot be changed. Convert it first.")
    run.workspace.restore(files, journal.store)
    run.workspace.link(target.links())
    journal.record(Saved(label="before", files=files))


def original_text(run: Run, path: str) -> str:
    state = run.original.get(path)
    return (run.journal.store / state.digest).read_bytes().decode(errors="replace") if state else ""


def catch_up(run: Run) -> None:
    """Brings what the user has edited meanwhile into the copy, so that the two are checked together."""
    now = Workspace(run.output, foreign=True).snapshot(run.journal.store)
    if not (theirs := changed_paths(run.original, now)):
        return
    copy = run.workspace.snapshot()
    if both := [it for it in theirs if copy.get(it) not in (run.original.get(it), now.get(it))]:
        raise NotApplied(f"Nothing was applied, since this was edited during the run: {', '.join(both)}.")
    run.note(f"Checking again, since this was edited during the run: {', '.join(theirs[:5])}")
    run.workspace.restore(now, run.journal.store, theirs)
    run.journal.record(Saved(label="before", files=now))


def apply(run: Run, files: Snapshot) -> bool:
    """All of it or nothing. False where the folder is no longer the one that was checked."""
    journal, before, target = run.journal, run.original, Workspace(run.output, foreign=True)
    if target.snapshot() != before:
        return False
    paths = changed_paths(before, files)
    if hidden := [it for it in paths if target.state(it) != before.get(it)]:
        raise NotApplied(f"Nothing was applied, since it would overwrite the ignored file {hidden[0]}.")
    # Recorded first, so that what a kill leaves can be undone.
    journal.record(Saved(label="after", files=files, folders=(folders := target.folders_of(paths))))
    try:
        target.restore(files, journal.store, paths, folders)
    except SetupError as error:
        raise NotApplied(str(error)) from None
    finally:
        if all(target.state(it) == before.get(it) for it in paths):
            journal.record(Undone())
    return True


def is_half_applied(journal: Journal) -> bool:
    """Whether a kill has left some of a change's files as they were before it, and some as after."""
    if not journal.is_applied or isinstance(journal.events[-1], Finished):
        return False
    before, after = _files(journal, "before"), _files(journal, "after")
    target, paths = Workspace(Path(journal.started.output), foreign=True), changed_paths(before, after)
    is_done = all(target.state(path) == after.get(path) for path in paths)
    return not is_done and not _edited(target, paths, before, after)


def undo(journal: Journal) -> list[str]:
    """Takes back what a run did to its folder, and returns the paths."""
    run_id = journal.started.run_id
    if (delivered := journal.saved("after")) is None:
        raise SetupError(f"Run {run_id} delivered nothing, so there is nothing to undo.")
    if journal.is_undone:
        raise SetupError(f"Run {run_id} has already been undone.")
    before, after = _files(journal, "before"), _files(journal, "after")
    target = Workspace(Path(journal.started.output), foreign=True)
    paths = changed_paths(after, before)
    if edited := _edited(target, paths, before, after):
        raise SetupError(
            f"Nothing was undone, since it would overwrite later edits to: {', '.join(edited)}. "
            "Undo later runs first, or take those edits back."
        )
    target.restore(before, journal.store, paths, delivered.folders)
    journal.record(Undone())
    return paths


def diff(journal: Journal) -> str:
    """Of the change that was applied, else of its best attempt so far."""
    if not journal.started.change:
        return ""
    before = _files(journal, "before")
    after = _files(journal, "after") or _files(journal, "best") or before
    return "".join(
        line for path in sorted(changed_paths(before, after)) for line in file_diff(journal, path, before, after)
    )


def file_diff(journal: Journal, path: str, before: Snapshot, after: Snapshot, context: int = 3) -> Iterator[str]:
    old, new = (
        (journal.store / files[path].digest).read_text("utf-8", "replace").splitlines() if path in files else []
        for files in (before, after)
    )
    names = (f"a/{path}" if path in before else "/dev/null", f"b/{path}" if path in after else "/dev/null")
    return (f"{line}\n" for line in difflib.unified_diff(old, new, *names, n=context, lineterm=""))


def _files(journal: Journal, label: str) -> Snapshot:
    saved = journal.saved(label)
    return saved.files if saved else {}


def _edited(target: Workspace, paths: list[str], before: Snapshot, after: Snapshot) -> list[str]:
    others = [path for path in paths if target.state(path) not in (before.get(path), after.get(path))]
    return [path for path in others if not target.is_torn(path)]
