import os

import store
from flask import Flask, abort, jsonify, request
from werkzeug.exceptions import HTTPException

app = Flask(__name__)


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


def found(hive):
    return hive or abort(404, "hive not found")


@app.post("/hives")
def create_hive():
    name, weight = read_hive()
    return jsonify(store.add_hive(name, weight)), 201


@app.get("/hives")
def list_hives():
    return jsonify(store.all_hives())


@app.get("/hives/<int:hive_id>")
def get_hive(hive_id):
    return jsonify(found(store.find_hive(hive_id)))


@app.put("/hives/<int:hive_id>")
def update_hive(hive_id):
    name, weight = read_hive()
    return jsonify(found(store.change_hive(hive_id, name, weight)))


@app.post("/hives/<int:hive_id>/seal")
def seal_hive(hive_id):
    if found(store.find_hive(hive_id))["sealed"]:
        abort(409, "the hive is already sealed")
    return jsonify(store.set_sealed(hive_id, True))


@app.delete("/hives/<int:hive_id>")
def delete_hive(hive_id):
    found(store.remove_hive(hive_id))
    return "", 204


if __name__ == "__main__":
    app.run(host="127.0.0.1", port=int(os.environ.get("PORT", "8000")))
