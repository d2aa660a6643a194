import itertools
import os
import threading

from flask import Flask, abort, jsonify, request
from werkzeug.exceptions import HTTPException

app = Flask(__name__)
hives = {}
ids = itertools.count(1)
lock = threading.Lock()


@app.errorhandler(HTTPException)
def send_error(error):
    return jsonify(error=error.description), error.code


def read_hive():
    data = request.get_json(silent=True)
    if not isinstance(data, dict):
        abort(400, "the body must be a JSON object")
    name, weight = data.get("name"), data.get("weight")
    if not isinstance(name, str) or not name.strip():
        abort(400, "name is required")
    if type(weight) not in (int, float) or not abs(weight) < 1e15:
        abort(400, "weight must be a number")
    return {"name": name, "weight": weight}


def find_hive(hive_id):
    return hives.get(hive_id) or abort(404, "hive not found")


@app.post("/hives")
def create_hive():
    fields = read_hive()
    with lock:
        hive = {"id": next(ids), **fields}
        hives[hive["id"]] = hive
    return jsonify(hive), 201


@app.get("/hives")
def list_hives():
    with lock:
        return jsonify(list(hives.values()))


@app.get("/hives/<int:hive_id>")
def get_hive(hive_id):
    return jsonify(find_hive(hive_id))


@app.put("/hives/<int:hive_id>")
def update_hive(hive_id):
    fields = read_hive()
    with lock:
        hive = find_hive(hive_id)
        hive.update(fields)
        return jsonify(hive)


@app.delete("/hives/<int:hive_id>")
def delete_hive(hive_id):
    with lock:
        find_hive(hive_id)
        del hives[hive_id]
    return "", 204


if __name__ == "__main__":
    app.run(host="127.0.0.1", port=int(os.environ.get("PORT", "8000")))
