"""Temporary folders that do not outlast a kill. Beside each is a file that its process keeps locked."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_LOCK = ".codeteam-lock"


@contextmanager
def temporary_folder(prefix: str = "codeteam-") -> Iterator[Path]:
    descriptor, name = tempfile.mkstemp(_LOCK, prefix)
    lock = Path(name).resolve()
    with os.fdopen(descriptor) as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        folder = lock.with_suffix("")
        folder.mkdir(0o700)  # only now, or it would pass for abandoned
        try:
            yield folder
        finally:
            with suppress(OSError):  # a later run tries again
                remove(folder)
                lock.unlink()


def remove_abandoned() -> None:
    for lock in Path(tempfile.gettempdir()).glob(f"?*{_LOCK}"):
        folder = lock.with_suffix("")
        with suppress(OSError):  # such as a lock that is held
            if lock.lstat().st_uid == folder.lstat().st_uid == os.getuid():
                with lock.open() as file:
                    fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                    remove(folder)
                    lock.unlink()


def remove(path: Path) -> None:
    """Whatever is there, even a folder that was made read-only."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    path.chmod(0o700)
    for folder, names, _ in os.walk(path):
        for child in (Path(folder, name) for name in names):
            if not child.is_symlink():
                child.chmod(0o700)
    shutil.rmtree(path)
