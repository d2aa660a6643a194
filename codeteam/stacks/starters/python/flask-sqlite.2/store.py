import sqlite3
from contextlib import closing

DATABASE = "hives.db"
SCHEMA = """
CREATE TABLE IF NOT EXISTS hives (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    weight REAL NOT NULL,
    sealed BOOLEAN NOT NULL DEFAULT 0
);
"""


def query(sql, values=()):
    sqlite3.register_converter("BOOLEAN", lambda digit: bool(int(digit)))
    with closing(sqlite3.connect(DATABASE, timeout=30, detect_types=sqlite3.PARSE_DECLTYPES)) as db:
        db.row_factory = sqlite3.Row
        db.executescript(SCHEMA)
        rows = [dict(row) for row in db.execute(sql, values)]
        db.commit()
        return rows


def query_one(sql, values=()):
    rows = query(sql, values)
    return rows[0] if rows else None


def add_hive(name, weight):
    return query_one("INSERT INTO hives (name, weight) VALUES (?, ?) RETURNING *", [name, weight])


def all_hives():
    return query("SELECT * FROM hives ORDER BY id")


def find_hive(hive_id):
    return query_one("SELECT * FROM hives WHERE id = ?", [hive_id])


def change_hive(hive_id, name, weight):
    return query_one("UPDATE hives SET name = ?, weight = ? WHERE id = ? RETURNING *", [name, weight, hive_id])


def set_sealed(hive_id, sealed):
    return query_one("UPDATE hives SET sealed = ? WHERE id = ? RETURNING *", [sealed, hive_id])


def remove_hive(hive_id):
    return query_one("DELETE FROM hives WHERE id = ? RETURNING *", [hive_id])
