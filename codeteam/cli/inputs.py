"""Where a run's description and output folder come from."""

import hashlib
import itertools
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock, Timeout

from codeteam.cli.job import Job
from codeteam.cli.terminal import is_interactive, notify, say
from codeteam.errors import SetupError
from codeteam.settings import data_home
from codeteam.spec.text import read_description, validated
from codeteam.store.workspace import Workspace
from codeteam.team.changes.folder import refuse_unchangeable


def get_description(job: Job) -> str:
    if job.file is not None and job.description is not None:
        raise SetupError("Give the description either with -f or as an argument, not both.")
    if job.description is not None and job.description != "-":
        if re.fullmatch(r"\S+\.(?:txt|md)", job.description):
            name = shlex.quote(job.description)
            raise SetupError(f"{name} looks like a file's name. To read it, use -f {name}.")
        return validated(os.fsencode(job.description).decode(errors="surrogateescape"), "the argument")
    if job.file is None and is_interactive():
        return validated(edit_text("Describe the project."), "the prompt")
    return read_description("-" if job.file is None else job.file)


def edit_text(instruction: str, text: str = "") -> str:
    from prompt_toolkit import PromptSession
    from prompt_toolkit.key_binding import KeyBindings
    from prompt_toolkit.output import create_output

    keys = KeyBindings()
    keys.add("c-d")(lambda event: event.current_buffer.validate_and_handle())
    say(f"{instruction} Finish with Ctrl-D.", "bold")
    session: PromptSession[str] = PromptSession(
        multiline=True, key_bindings=keys, output=create_output(always_prefer_tty=True)
    )
    return session.prompt("> ", default=text)


def claim_output(job: Job, stack: ExitStack) -> Path:
    """The folder is ours until `stack` closes."""
    if job.output == "":
        raise SetupError("-o needs the name of a folder.")
    wanted = Path(job.output or job.pipeline.default_output).expanduser()
    if job.change:
        refuse_unchangeable(wanted)
    elif job.output is None:
        free = next(name for name in free_names(wanted) if try_lock(name, stack))
        if free != wanted:
            notify(f"{wanted} is taken, so the project goes to {free}")
        wanted = free
    elif is_occupied(wanted):
        change = ", or pass --change to change the project in it" * Workspace(wanted, foreign=True).has_files()
        raise SetupError(f"{wanted} is not empty. Choose another -o{change}.")
    folder = wanted.resolve()
    nearest = next(path for path in (folder, *folder.parents) if path.exists())
    if not nearest.is_dir() or not os.access(nearest, os.W_OK):
        raise SetupError(f"Cannot write to {wanted}: {nearest} is not a folder that you can write to.")
    if (job.change or job.output) and not try_lock(folder, stack):
        raise SetupError(f"Another run is working on {wanted}. Wait for it, or choose another -o.")
    return folder


def free_names(wanted: Path) -> Iterator[Path]:
    names = itertools.chain([wanted], (Path(f"{wanted}-{number}") for number in itertools.count(2)))
    return itertools.filterfalse(is_occupied, names)


def is_occupied(folder: Path) -> bool:
    if not folder.is_dir():
        return os.path.lexists(folder)
    return any(entry.name not in (".DS_Store", ".checkpoints") for entry in folder.iterdir())


def try_lock(folder: Path, stack: ExitStack) -> bool:
    """The lock is the kernel's, so it never outlives its process."""
    name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:24]
    try:
        stack.enter_context(FileLock(data_home() / "locks" / name, timeout=0))
    except Timeout:
        return False
    return True
