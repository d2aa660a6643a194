import sqlite3
from contextlib import closing

DATABASE = "hives.db"
SCHEMA = "CREATE TABLE IF NOT EXISTS hives (name TEXT PRIMARY KEY, frames INTEGER NOT NULL)"


def query(sql, values=()):
    with closing(sqlite3.connect(DATABASE, timeout=30)) as db:
        db.execute(SCHEMA)
        rows = db.execute(sql, values).fetchall()
        db.commit()
        return rows


def frames_of(name):
    rows = query("SELECT frames FROM hives WHERE name = ?", [name])
    return rows[0][0] if rows else None


def save_hive(name, frames):
    query("INSERT OR REPLACE INTO hives (name, frames) VALUES (?, ?)", [name, frames])


def all_hives():
    return query("SELECT name, frames FROM hives ORDER BY name")
