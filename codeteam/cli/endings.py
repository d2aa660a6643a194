"""The status and the message of work that an exception has ended."""

import errno
import shutil
import tempfile
import traceback
from pathlib import Path

from codeteam.errors import SetupError
from codeteam.report import Problem, Report, Status
from codeteam.settings import data_home


def ending_of(error: BaseException, folder: Path | None = None) -> tuple[Status, Report]:
    """The traceback of what was not foreseen is kept in `folder`, or else in CODETEAM_HOME."""
    if isinstance(error, KeyboardInterrupt):
        return "interrupted", Report()
    message = explained(error) if isinstance(error, SetupError | OSError) else _unforeseen(error, folder or data_home())
    return "error", Report(problems=[Problem(check="setup", message=message)])


def explained(error: SetupError | OSError) -> str:
    if not isinstance(error, OSError) or error.errno not in (errno.ENOSPC, errno.EDQUOT):
        return str(error)
    # A write that fails does not name its file.
    places = [it for it in (data_home(), Path(tempfile.gettempdir()), Path.cwd()) if it.is_dir()]
    place = Path(error.filename or min(places, key=lambda it: shutil.disk_usage(it).free))
    if not place.is_relative_to(data_home()):
        return f"There is no room at {place} ({error.strerror}). Free some space on that disk."
    return (
        f"There is no room in {data_home()} ({error.strerror}). Free some space on that disk, "
        "or move that folder to another and name it in CODETEAM_HOME. `codeteam prune` forgets old runs."
    )


def _unforeseen(error: BaseException, folder: Path) -> str:
    traceback.clear_frames(error.__traceback__)  # they may hold the memory that ran out
    cause = " ".join(f"{type(error).__name__}: {error}".split()).removesuffix(":")[:300]
    if isinstance(error, MemoryError) or "can't start new thread" in cause:
        message = f"Memory or threads ran out ({cause}). Close other programs, or raise the limits in `ulimit -a`."
    else:
        message = f"Something unexpected went wrong ({cause})."
    file = folder / "traceback.txt"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        file.write_text("".join(traceback.format_exception(error)), encoding="utf-8", errors="replace")
    except (OSError, MemoryError):
        return message
    return f"{message} The traceback is in {file}."
