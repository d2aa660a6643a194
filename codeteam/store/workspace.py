"""The only writer of a project: confined paths, atomic writes, snapshots."""

import hashlib
import os
import re
import stat
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from codeteam.errors import SetupError

# Never part of a project's own files, whatever its ignore rules say.
NOT_PROJECT = frozenset(
    {".git", ".hg", ".svn", ".checkpoints", "node_modules", "__pycache__", ".venv", "venv", ".tox", ".aws-sam"}
    | {".pytest_cache", ".mypy_cache", ".ruff_cache", ".DS_Store"}
)
# A folder with one of these is a tool's, whatever its name: a virtual environment, cargo's target, CMake's build.
_GENERATED_MARKS = ("pyvenv.cfg", "CACHEDIR.TAG", "CMakeCache.txt")
_PARTIAL_SUFFIX = ".codeteam-partial"
_SAFE_PART = re.compile(r"[\w.@+\[(][\w.@+\[\]() -]{0,119}")


class FileState(NamedTuple):
    digest: str
    mode: int


Snapshot = dict[str, FileState]


def is_safe_path(path: str) -> bool:
    """Whether a model may name this path: inside the project, and nothing that git or we would obey."""
    reserved = {name.lower() for name in NOT_PROJECT} | {".", "..", "codeteam.toml"}
    return len(path) <= 400 and all(
        _SAFE_PART.fullmatch(part) and part == part.strip() and part.lower() not in reserved for part in path.split("/")
    )


def same_file_key(path: str) -> str:
    """Equal for two names that a Mac's disk takes for one file."""
    return unicodedata.normalize("NFC", path).casefold()


def is_secret(path: str) -> bool:
    name = PurePosixPath(path).name
    return bool(re.fullmatch(r"\.env(\..+|rc)?", name)) and not name.endswith((".example", ".sample", ".template"))


class Workspace:
    """A project folder. In a `foreign` one, ignored files and `.env` files are not ours to see."""

    def __init__(self, root: Path, *, foreign: bool = False) -> None:
        self.root = root.resolve()
        self.foreign = foreign

    def files(self) -> list[str]:
        """Every regular file, as sorted relative paths. Links are never followed."""
        return sorted(path for path, is_link in self._walk("", []) if not is_link) if self.root.is_dir() else []

    def has_files(self) -> bool:
        return self.root.is_dir() and not all(is_link for _, is_link in self._walk("", []))

    def links(self) -> dict[str, str]:
        """Those that lead to a place inside the project, each with that place."""
        paths = [path for path, is_link in self._walk("", []) if is_link] if self.root.is_dir() else []
        targets = {path: Path(os.path.realpath(self.root / path)) for path in paths}
        return {path: str(it.relative_to(self.root)) for path, it in targets.items() if self.root in it.parents}

    def link(self, links: dict[str, str]) -> None:
        for path, target in links.items():
            if not os.path.lexists(link := self.root / path):
                link.parent.mkdir(parents=True, exist_ok=True)
                link.symlink_to(os.path.relpath(self.root / target, link.parent))

    def texts(self) -> dict[str, str]:
        """The content of every UTF-8 text file."""
        return {path: text for path in self.files() if (text := self.read(path)) is not None}

    def exists(self, path: str) -> bool:
        return self._locate(path).is_file()

    def read(self, path: str) -> str | None:
        """The text with its own line ends, or None for a file that is absent or not text."""
        try:
            text = self.read_bytes(path).decode("utf-8")
        except (FileNotFoundError, NotADirectoryError, IsADirectoryError, UnicodeDecodeError):
            return None
        return None if "\0" in text else text

    def read_bytes(self, path: str) -> bytes:
        return self._locate(path).read_bytes()

    def write(self, path: str, content: str | bytes, mode: int | None = None) -> None:
        """Without `mode`, a file keeps its own, and a new script is made executable."""
        data = content.encode("utf-8", "replace") if isinstance(content, str) else content
        target = self._locate(path)
        if mode is None and target.exists():
            mode = stat.S_IMODE(target.stat().st_mode)
        write_atomically(target, data, 0o755 if mode is None and data.startswith(b"#!") else mode)

    def is_torn(self, path: str) -> bool:
        """Whether a kill came while the file was written in place."""
        partial = _partial_of(self._locate(path))
        return partial.is_file() and self.exists(path) and partial.read_bytes().startswith(self.read_bytes(path))

    def folders_of(self, paths: Iterable[str]) -> list[str]:
        """Those on the way to these paths that exist."""
        folders = {str(folder) for path in paths for folder in PurePosixPath(path).parents[:-1]}
        return sorted(it for it in folders if (self.root / it).is_dir())

    def delete(self, path: str, kept: Collection[str] = ()) -> None:
        """Folders that this leaves empty go too, unless they are `kept`."""
        target = self._locate(path)
        target.unlink(missing_ok=True)
        _partial_of(target).unlink(missing_ok=True)
        for folder in target.parents:
            if folder == self.root or not folder.is_dir() or any(folder.iterdir()):
                break
            if str(folder.relative_to(self.root)) in kept:
                break
            folder.rmdir()

    def state(self, path: str) -> FileState | None:
        target = self._locate(path)
        if not target.is_file():
            return None
        return FileState(hashlib.sha256(target.read_bytes()).hexdigest(), stat.S_IMODE(target.stat().st_mode))

    def snapshot(self, store: Path | None = None) -> Snapshot:
        """The state of every file. With a `store`, the contents are kept there, to be restored later."""
        snapshot = {path: state for path in self.files() if (state := self.state(path))}
        for path, state in snapshot.items():
            if store and not (store / state.digest).exists():
                write_atomically(store / state.digest, self.read_bytes(path), 0o600)
        return snapshot

    def restore(
        self, snapshot: Snapshot, store: Path, paths: list[str] | None = None, kept: Collection[str] = ()
    ) -> None:
        """Make the files, or only `paths`, what they were in the snapshot: all of them, or else none."""
        paths = changed_paths(self.snapshot(), snapshot) if paths is None else paths
        wanted = {
            path: (_stored(store, path, snapshot[path]), snapshot[path].mode) for path in paths if path in snapshot
        }
        done: list[tuple[str, tuple[bytes, int] | None]] = []
        folders = self.folders_of(paths)
        try:
            for path in paths:
                failing = path
                state = self.state(path)
                done.append((path, (self.read_bytes(path), state.mode) if state else None))
                self._put(path, wanted.get(path), kept)
        except BaseException as error:
            for path, previous in reversed(done):
                with suppress(OSError):  # the file that could not be written is still as it was
                    self._put(path, previous, folders)
            if isinstance(error, OSError):
                raise SetupError(f"Cannot write {failing}: {error.strerror}. No file was changed.") from None
            raise

    def _put(self, path: str, content: tuple[bytes, int] | None, kept: Collection[str]) -> None:
        if content:
            self.write(path, *content)
        else:
            self.delete(path, kept)

    def _locate(self, path: str) -> Path:
        target = self.root / path
        if target.resolve() != target or not target.is_relative_to(self.root):
            raise SetupError(f"{path} is a link or lies outside {self.root}, so it is left alone.")
        return target

    def _walk(self, folder: str, rules: list[tuple[str, GitIgnoreSpec]]) -> Iterator[tuple[str, bool]]:
        for ignore_file in (self.root / folder / name for name in (".git/info/exclude", ".gitignore")):
            if self.foreign and ignore_file.is_file():
                lines = ignore_file.read_text(encoding="utf-8-sig", errors="replace").splitlines()
                rules = [(folder, GitIgnoreSpec.from_lines(filter(_is_pattern, lines))), *rules]
        for entry in list(os.scandir(self.root / folder)):
            is_folder = entry.is_dir(follow_symlinks=False)
            path = folder + entry.name + ("/" if is_folder else "")
            if entry.name in NOT_PROJECT or entry.name.endswith(_PARTIAL_SUFFIX):
                continue
            if self.foreign and (is_secret(path) or _is_ignored(path, rules)):
                continue
            if is_folder and not any(os.path.lexists(Path(entry.path, mark)) for mark in _GENERATED_MARKS):
                yield from self._walk(path, rules)
            elif entry.is_file(follow_symlinks=False) or entry.is_symlink():
                yield path, entry.is_symlink()


def changed_paths(before: Snapshot, after: Snapshot) -> list[str]:
    """Deleted paths come first, so that a file can take the name of a folder that went."""
    changed = [path for path in before.keys() | after.keys() if before.get(path) != after.get(path)]
    return sorted(changed, key=lambda path: (path in after, path))


def write_atomically(target: Path, data: bytes, mode: int | None = None) -> None:
    """A file that would lose its owner or its other names by being replaced is written in place."""
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = _partial_of(target)
    try:
        partial.unlink(missing_ok=True)
        partial.write_bytes(data)
        if mode is not None:
            partial.chmod(mode)
        old, new = (it.stat() for it in (target if target.is_file() else partial, partial))
        if (old.st_uid, old.st_gid, old.st_nlink) == (new.st_uid, new.st_gid, 1):
            partial.replace(target)
            return
        target.write_bytes(data)
        if mode not in (None, stat.S_IMODE(old.st_mode)):
            target.chmod(stat.S_IMODE(new.st_mode))
    finally:
        partial.unlink(missing_ok=True)


def _partial_of(target: Path) -> Path:
    """A fixed name, so that what a killed run leaves is taken over by the next write."""
    return target.with_name(f".{target.name}{_PARTIAL_SUFFIX}")


def _stored(store: Path, path: str, state: FileState) -> bytes:
    with suppress(FileNotFoundError):
        if hashlib.sha256(data := (store / state.digest).read_bytes()).hexdigest() == state.digest:
            return data
    raise SetupError(f"The stored copy of {path} is missing or damaged, in {store}. No file was changed.")


def _is_pattern(line: str) -> bool:
    """Git skips a line that makes no sense."""
    try:
        GitIgnoreSpec.from_lines([line])
    except ValueError:
        return False
    return True


def _is_ignored(path: str, rules: list[tuple[str, GitIgnoreSpec]]) -> bool:
    verdicts = (spec.check_file(path.removeprefix(folder)).include for folder, spec in rules)
    return next((verdict for verdict in verdicts if verdict is not None), False)
