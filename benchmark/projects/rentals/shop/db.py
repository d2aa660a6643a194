"""The SQLite connection, one for each request, and a few helpers round it."""

import sqlite3

from flask import current_app, g

from .errors import NotFound

SCHEMA = """
CREATE TABLE IF NOT EXISTS tools (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    category TEXT NOT NULL,
    daily_cents INTEGER NOT NULL,
    retired INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE IF NOT EXISTS customers (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    email TEXT NOT NULL UNIQUE,
    member INTEGER NOT NULL DEFAULT 0
);

CREATE TABLE IF NOT EXISTS rentals (
    id INTEGER PRIMARY KEY,
    tool_id INTEGER NOT NULL REFERENCES tools (id),
    customer_id INTEGER NOT NULL REFERENCES customers (id),
    start_date TEXT NOT NULL,
    end_date TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'booked',
    -- Copied from the tool, so that a later change of price leaves the rental alone.
    daily_cents INTEGER NOT NULL,
    price_cents INTEGER NOT NULL,
    returned_on TEXT,
    days_late INTEGER NOT NULL DEFAULT 0,
    late_fee_cents INTEGER NOT NULL DEFAULT 0
);

CREATE INDEX IF NOT EXISTS rentals_by_tool ON rentals (tool_id, start_date);
"""


def init_app(app):
    app.teardown_appcontext(_close)
    with app.app_context():
        connection().executescript(SCHEMA)


def connection():
    if "db" not in g:
        g.db = sqlite3.connect(current_app.config["DATABASE"])
        g.db.row_factory = sqlite3.Row
        g.db.execute("PRAGMA foreign_keys = ON")
    return g.db


def _close(_error):
    if "db" in g:
        g.pop("db").close()


def query(sql, *params):
    """All the rows, as dicts."""
    return [dict(row) for row in connection().execute(sql, params)]


def scalar(sql, *params):
    """The first column of the first row."""
    return connection().execute(sql, params).fetchone()[0]


# Below, table and column names always come from our own code, never from a request.


def get(table, row_id):
    """The row with this id, or a 404."""
    rows = query(f"SELECT * FROM {table} WHERE id = ?", row_id)
    if not rows:
        raise NotFound(f"{table.removesuffix('s')} {row_id} not found")
    return rows[0]


def insert(table, **values):
    """Adds a row and returns it."""
    columns = ", ".join(values)
    marks = ", ".join("?" for _ in values)
    with connection() as db:
        cursor = db.execute(f"INSERT INTO {table} ({columns}) VALUES ({marks})", tuple(values.values()))
    return get(table, cursor.lastrowid)


def update(table, row_id, **values):
    """Changes a row and returns it."""
    if values:
        assignments = ", ".join(f"{column} = ?" for column in values)
        with connection() as db:
            db.execute(f"UPDATE {table} SET {assignments} WHERE id = ?", (*values.values(), row_id))
    return get(table, row_id)
