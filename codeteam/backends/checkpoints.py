"""LangGraph's threads, in SQLite under the directory where a run began."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock

from codeteam.errors import SetupError
from codeteam.store.events import Started

if TYPE_CHECKING:
    from langgraph.checkpoint.sqlite import SqliteSaver


def database_of(started: Started) -> Path:
    return Path(started.directory) / ".checkpoints" / "checkpoints.db"


@contextmanager
def open_saver(started: Started) -> Iterator["SqliteSaver"]:
    from langgraph.checkpoint.sqlite import SqliteSaver

    database = database_of(started)
    database.parent.mkdir(parents=True, exist_ok=True)
    (database.parent / ".gitignore").write_text("*\n")  # it may lie in the user's repository
    try:
        with closing(sqlite3.connect(database, check_same_thread=False, timeout=30)) as connection:
            saver = SqliteSaver(connection)
            with FileLock(database.with_suffix(".lock")):  # two first runs would collide creating the tables
                saver.setup()
            yield saver
    except sqlite3.DatabaseError as error:
        raise SetupError(f"Cannot use {database}: {error}. If it is damaged, move it away.") from None


def delete_thread(started: Started) -> None:
    if database_of(started).exists():
        with open_saver(started) as saver:
            saver.delete_thread(started.run_id)
            saver.conn.execute("VACUUM")
