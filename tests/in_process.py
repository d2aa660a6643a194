"""The real commands inside the test's own process, which loads each framework once instead of once a run."""

import importlib.util
import io
import signal
import sys
from functools import cache

import pytest

from codeteam.errors import interrupted
from tests.scripts import ROOT, Result


@cache
def script_module(name):
    spec = importlib.util.spec_from_file_location(f"script_{name}", ROOT / f"team-building-{name}.py")
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def run_main(main, arguments, capsys, stdin=b""):
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)}
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as ending:
        patch.setattr(sys, "argv", ["command", *map(str, arguments)])
        patch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        try:
            main()
        finally:
            interrupted.clear()
            for number, handler in handlers.items():
                signal.signal(number, handler)
    return Result(ending.value.code or 0, *capsys.readouterr())


def assert_refused(result, *words):
    """Exit code 2 and one message, which holds these words."""
    messages = [line for line in result.stderr.splitlines() if line.startswith("Error: ")]
    assert result.code == 2 and len(messages) == 1, result.stderr
    assert all(word in messages[0] for word in words), messages[0]


def write_files(folder, files):
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def everything_in(folder):
    """Every byte and mode, hidden files included."""
    return {
        str(path.relative_to(folder)): (path.is_file() and path.read_bytes(), path.lstat().st_mode)
        for path in folder.rglob("*")
    }
