import os
import sqlite3
from contextlib import closing

from flask import Flask, abort, jsonify, request
from werkzeug.exceptions import HTTPException

DATABASE = "hives.db"
SCHEMA = """
CREATE TABLE IF NOT EXISTS hives (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, weight REAL NOT NULL);
"""
app = Flask(__name__)


def query(sql, values=()):
    with closing(sqlite3.connect(DATABASE, timeout=30)) as db:
        db.row_factory = sqlite3.Row
        db.executescript(SCHEMA)
        rows = [dict(row) for row in db.execute(sql, values)]
        db.commit()
        return rows


@app.errorhandler(HTTPException)
def send_error(error):
    return jsonify(error=error.description), error.code


@app.errorhandler(OverflowError)
def refuse_huge_number(error):
    return jsonify(error="a number is too large"), 400


def read_hive():
    data = request.get_json(silent=True)
    if not isinstance(data, dict):
        abort(400, "the body must be a JSON object")
    name, weight = data.get("name"), data.get("weight")
    if not isinstance(name, str) or not name.strip():
        abort(400, "name is required")
    if type(weight) not in (int, float) or not abs(weight) < 1e15:
        abort(400, "weight must be a number")
    return name, weight


def found(rows):
    return rows[0] if rows else abort(404, "hive not found")


@app.post("/hives")
def create_hive():
    name, weight = read_hive()
    rows = query("INSERT INTO hives (name, weight) VALUES (?, ?) RETURNING *", [name, weight])
    return jsonify(rows[0]), 201


@app.get("/hives")
def list_hives():
    return jsonify(query("SELECT * FROM hives ORDER BY id"))


@app.get("/hives/<int:hive_id>")
def get_hive(hive_id):
    return jsonify(found(query("SELECT * FROM hives WHERE id = ?", [hive_id])))


@app.put("/hives/<int:hive_id>")
def update_hive(hive_id):
    name, weight = read_hive()
    rows = query("UPDATE hives SET name = ?, weight = ? WHERE id = ? RETURNING *", [name, weight, hive_id])
    return jsonify(found(rows))


@app.delete("/hives/<int:hive_id>")
def delete_hive(hive_id):
    get_hive(hive_id)
    query("DELETE FROM hives WHERE id = ?", [hive_id])
    return "", 204


if __name__ == "__main__":
    app.run(host="127.0.0.1", port=int(os.environ.get("PORT", "8000")))
