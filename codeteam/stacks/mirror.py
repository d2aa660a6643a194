"""Keeps a folder equal to a project, however checked code has treated it. No link in it is ever followed."""

import os
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from codeteam.store.temporary import remove
from codeteam.store.workspace import Workspace

_Signature = tuple[int, int, int]


class Mirror:
    def __init__(self, root: Path) -> None:
        self.root = root
        self._contents: dict[str, tuple[bytes, int]] = {}
        self._written: dict[str, _Signature] = {}
        self._built: set[str] = set()
        self._installed: dict[str, Path] = {}  # each path in an installed folder, with its original
        self._copied: dict[str, _Signature] = {}

    def sync(self, workspace: Workspace, paths: list[str], links: Mapping[str, str] = {}) -> None:
        """Unchanged files are not written again, so that incremental compilers keep their work."""
        before = self._contents
        self._contents = {
            path: (workspace.read_bytes(real), stat.S_IMODE((workspace.root / real).stat().st_mode) | 0o600)
            for path in paths
            for real in [links.get(path, path)]
        }
        self._written = {path: s for path, s in self._written.items() if before[path] == self._contents.get(path)}
        self._built = set()
        self.reset()

    def install(self, folder: str, original: Path | None) -> None:
        """Keeps `folder` equal to one that checked code cannot write to, such as a fetched node_modules."""
        remove(self.root / folder)
        self._installed = {path: it for path, it in self._installed.items() if not f"{path}/".startswith(f"{folder}/")}
        if original and original.is_dir():
            self._installed[folder] = original
            for parent, folders, files in os.walk(original):
                inner = folder + parent.removeprefix(str(original))
                self._installed |= {f"{inner}/{name}": Path(parent, name) for name in (*folders, *files)}
        self._copy(path for path in self._installed if f"{path}/".startswith(f"{folder}/"))

    def mark(self) -> None:
        """What has been built so far survives `reset`, until the next sync."""
        found = {path: status for path, status in self._walk("") if path not in self._installed}
        self._built = found.keys() - self._contents.keys()
        for path in found.keys() - self._built:
            status, was_binary = found[path], b"\0" in self._contents[path][0]
            # What the user compiled earlier must not come back in place of what the sources give now.
            if was_binary and stat.S_ISREG(status.st_mode) and self._written.get(path) != _signature(status):
                (self.root / path).chmod(mode := stat.S_IMODE(status.st_mode) & 0o777 | 0o600)
                self._contents[path] = ((self.root / path).read_bytes(), mode)

    @property
    def built(self) -> set[str]:
        return self._built

    def discard(self, path: str) -> None:
        """Of what was built."""
        self._built.discard(path)
        self.reset()

    def reset(self) -> None:
        outermost = {path for path in self._installed if path.rpartition("/")[0] not in self._installed}
        wanted = self._contents.keys() | self._built | outermost
        folders = {path[:end] for path in wanted for end, letter in enumerate(path) if letter == "/"}
        intact = set()
        for path, status in list(self._walk("")):
            if stat.S_ISDIR(status.st_mode) if path in folders else path in self._built:
                intact.add(path)
                continue
            if (self._copied if path in self._installed else self._written).get(path) == _signature(status):
                intact.add(path)
            else:
                remove(self.root / path)
        self._copy(path for path in self._installed if path not in intact)
        for path in self._contents.keys() - intact:
            data, mode = self._contents[path]
            self.write(path, data, mode)
            self._written[path] = _signature((self.root / path).lstat())

    def write(self, path: str, data: bytes, mode: int = 0o644) -> None:
        target = self.root
        for part in path.split("/")[:-1]:
            target /= part
            if target.is_symlink() or not target.is_dir():
                remove(target)
                target.mkdir()
        target = self.root / path
        remove(target)
        target.write_bytes(data)
        target.chmod(mode)

    def _copy(self, paths: Iterable[str]) -> None:
        """A folder comes before what it holds."""
        for path in paths:
            original, target = self._installed[path], self.root / path
            if original.is_dir() and not original.is_symlink():
                target.mkdir(parents=True, exist_ok=True)
            else:
                shutil.copy(original, target, follow_symlinks=False)
            self._copied[path] = _signature(target.lstat())

    def _walk(self, folder: str) -> Iterator[tuple[str, os.stat_result]]:
        """A folder comes after what it holds."""
        (self.root / folder).chmod(0o755)
        for entry in list(os.scandir(self.root / folder)):
            if entry.is_dir(follow_symlinks=False):
                yield from self._walk(f"{folder}{entry.name}/")
            yield folder + entry.name, entry.stat(follow_symlinks=False)


def _signature(status: os.stat_result) -> _Signature:
    """A folder's is the same whatever it holds."""
    return (0, 0, 0) if stat.S_ISDIR(status.st_mode) else (status.st_ino, status.st_size, status.st_ctime_ns)
