import random

import pytest

from codeteam.errors import SetupError
from codeteam.store.workspace import Workspace, is_safe_path
from tests.in_process import everything_in, write_files


@pytest.mark.parametrize("path", ["a.py", ".gitignore", "src/[id]/(shop)/page.tsx", "año nuevo.py"])
def test_ordinary_paths_are_safe(path):
    assert is_safe_path(path)


@pytest.mark.parametrize("path", ["", "/a", "a//b", "../a", "a/.", ".Git/x", "-a", "a\n", "a;b", "a ", "x" * 200])
def test_other_paths_are_not(path):
    assert not is_safe_path(path)


@pytest.mark.parametrize("path", ["../outside/kept.txt", "folder/kept.txt", "file"])
def test_nothing_is_written_through_a_link_or_outside(path, tmp_path):
    outside = write_files(tmp_path / "outside", {"kept.txt": "kept"})
    root = write_files(tmp_path / "project", {"own.txt": ""})
    (root / "folder").symlink_to(outside)
    (root / "file").symlink_to(outside / "kept.txt")
    with pytest.raises(SetupError, match="left alone"):
        Workspace(root).write(path, "lost")
    assert (outside / "kept.txt").read_text() == "kept"
    assert Workspace(root).files() == ["own.txt"]


def test_modes_line_ends_and_binaries(tmp_path):
    workspace = Workspace(write_files(tmp_path, {"logo.png": b"\x89PNG\0", "private.txt": "a"}))
    (tmp_path / "private.txt").chmod(0o600)
    workspace.write("private.txt", "b\r\n")
    workspace.write("bin/run", "#!/bin/sh\n")
    assert workspace.texts() == {"bin/run": "#!/bin/sh\n", "private.txt": "b\r\n"}
    assert [workspace.state(path).mode for path in ("bin/run", "private.txt")] == [0o755, 0o600]


def test_a_foreign_project_hides_what_is_ignored_or_secret(tmp_path):
    seen = {".gitignore": "*.log\n/out/\n!\nodd\\\n", "a/.gitignore": "!keep.log\n", "a/keep.log": "", "a/out/x": ""}
    seen |= {".env.example": ""}
    hidden = ["x.log", "out/x", ".env", "a/.env.local", "node_modules/x.js", "env/pyvenv.cfg", "env/x.py", "notes.txt"]
    write_files(tmp_path, seen | dict.fromkeys(hidden, "") | {".git/info/exclude": "notes.txt\n"})
    assert Workspace(tmp_path, foreign=True).files() == sorted(seen)


def test_a_snapshot_restores_every_byte_and_mode(tmp_path):
    dice = random.Random(5)
    root, store = write_files(tmp_path / "project", {"anchor": ""}), tmp_path / "store"
    workspace = Workspace(root)
    states = []
    for _ in range(20):
        for path in workspace.files():
            workspace.delete(path)
        # A name is now a file, now a folder.
        for path in (dice.choice(["a", "a/b", "a/b/c"]), dice.choice(["d", "e/f"])):
            workspace.write(path, dice.randbytes(dice.randrange(3)), dice.choice([0o644, 0o755, 0o400]))
        states.append((workspace.snapshot(store), everything_in(root)))
    for snapshot, expected in states:
        workspace.restore(snapshot, store)
        assert everything_in(root) == expected
