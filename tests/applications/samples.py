"""Applications for the tests, with what a tester and a coder would answer. None is a benchmark case."""

import json
from dataclasses import replace

from codeteam.spec import Spec
from codeteam.spec.reading import read_application
from tests.scripted_ollama import fenced

STACKS = {
    "flask": "Use Flask and SQLite, with app.py, db.py, models.py and routes.py. Start it with python app.py.",
    "fastapi": "Use FastAPI, and keep the data in a file shop.json. Files: main.py, schemas.py, storage.py.",
    "express": "Use Express, and keep the data in a file shop.json. Files: server.js, store.js, routes/plants.js, "
    "routes/orders.js.",
    "typescript": "Use Express and TypeScript, strict, in memory.",
    "go": "Write it in Go with net/http, and keep the data in a file shop.json. Files: main.go, store.go, handlers.go.",
}
NURSERY = """\
An API for a plant nursery.

A plant has a name, a sku, a price, a stock, a light and tags. name and sku are required. The name has at most 40
characters. The sku must be unique, or it is a 409. The price must be greater than 0. The stock is a whole number and
cannot be negative. light is "sun" or "shade", "sun" by default. A plant's featured starts as false.
Invalid data is a 400.

- POST /plants adds a plant, 201.
- GET /plants lists them, sorted by price, highest first. ?light=shade gives only those.
- GET /plants/{id} gives one, and PATCH /plants/{id} changes its name, price or stock.
- DELETE /plants/{id} removes it, 204.
- POST /plants/{id}/feature sets featured to true, or answers 409 if it is already featured.
- POST /plants/{id}/notes adds a note with a text, 201. GET /plants/{id}/notes lists them.
- GET /plants/{id}/summary gives how many notes it has.
- POST /orders takes plantId, quantity and pickup (a date, YYYY-MM-DD), 201. An unknown plantId is a 404.
  An order for more than the stock gets a 422. Its total is calculated as price times quantity.
- GET /orders lists the orders.
- GET /pots?litres=2 answers with the diameter, which is 12 times the litres.

An id that does not exist is a 404. Include tests.
"""
PLANT = {"name": "Fern", "sku": "F-10", "price": 7.5, "stock": 20, "light": "shade", "tags": ["green"]}
ORDER = {"plantId": 1, "quantity": 2, "pickup": "2031-04-01"}
NURSERY_FORMS = {
    "POST /plants": {"sent": PLANT, "answer": {"id": 1, **PLANT, "featured": False, "colour": "green"}},
    "POST /plants/{id}/notes": {"sent": {"text": "Water weekly"}, "answer": {"id": 1, "text": "Water weekly"}},
    "POST /orders": {"sent": ORDER, "answer": {"id": 1, **ORDER, "total": 15.0}},
    "GET /pots": {"query": {"litres": "2"}, "answer": {"diameter": 24}},
}
_PYTHON = {
    "prepare_order": """\
def prepare_order(order, plant, other_orders):
    if order["quantity"] > plant["stock"]:
        raise ApiError(422, "not enough")
    order["total"] = plant["price"] * order["quantity"]
    return order
""",
    "apply_summary_plant": 'def apply_summary_plant(plant, notes):\n    return {"notes": len(notes)}\n',
    "compute_pots": """\
import math
FACTOR = 12
def compute_pots(plants, notes, orders, data):
    return {"diameter": math.ceil(data["litres"] * FACTOR)}
print(compute_pots([], [], [], {"litres": 1}))
""",
}
_TYPESCRIPT = {
    "prepareOrder": """\
function prepareOrder(order: Omit<Order, "id">, plant: Plant, otherOrders: Order[]) {
  if (Number(order.quantity) > plant.stock) throw new ApiError(422, "not enough");
  return { ...order, total: plant.price * Number(order.quantity) };
}
""",
    "applySummaryPlant": "function applySummaryPlant(plant: Plant, notes: Note[]) {\n  return [notes.length];\n}\n",
    "computePots": """\
export function computePots(plants: Plant[], notes: Note[], orders: Order[], data: GetPotsInput) {
  return { diameter: data.litres * 12 };
}
""",
}
_JAVASCRIPT = {
    "prepareOrder": """\
function prepareOrder(order, plant) {
  if (order.quantity > plant.stock) throw new ApiError(422, "not enough");
  return { ...order, total: plant.price * order.quantity };
}
""",
    "applySummaryPlant": "function applySummaryPlant(plant, notes) {\n  return [notes.length];\n}\n",
    "computePots": "const computePots = (plants, notes, orders, data) => ({ diameter: data.litres * 12 });\n",
}
_GO = {
    "prepareOrder": """\
func prepareOrder(order *Order, plant *Plant, otherOrders []Order) error {
	if order.Quantity > float64(plant.Stock) {
		return &APIError{Status: 422, Message: "not enough"}
	}
	order.Total = plant.Price * order.Quantity
	return nil
}
""",
    "applySummaryPlant": "func applySummaryPlant(plant *Plant, notes []Note) (any, error) { return len(notes), nil }\n",
    "computePots": """\
package main

func computePots(plants []Plant, notes []Note, orders []Order, data GetPotsInput) (any, error) {
	return map[string]any{"diameter": math.Ceil(data.Litres * 12)}, nil
}
""",
}
NURSERY_UNITS = {"flask": _PYTHON, "fastapi": _PYTHON, "express": _JAVASCRIPT, "typescript": _TYPESCRIPT, "go": _GO}

LAMPS = """\
A Flask API for lamps, in app.py and store.py, kept in memory. A lamp has a room, which is required (400 otherwise),
and lit, which starts as false.

POST /lamps adds one, 201. GET /lamps/<id> gives one, or 404. POST /lamps/<id>/light sets lit to true, if
there is a room to light.
"""
LAMPS_FORMS = {"POST /lamps": {"sent": {"room": "hall"}, "answer": {"id": 1, "room": "hall", "lit": False}}}
LIGHT = 'def apply_light(lamp):\n    lamp["lit"] = True\n    return lamp\n'

SCORES = """\
A command-line tool in {language} for game scores, kept in scores.json. It has two commands. The command add takes a
player and points, and prints "Saved". The command top prints each score in the form "player = points", and with
--least N only those of N or more, 0 by default.
"""
SCORES_FORMS = {
    "the program": {"options": {"least": "5"}},
    "add": {"uses": ["./scores add Ada 7"]},
    "top": {"uses": ["./scores top --least 5"]},
    "a stored item": {"record": {"player": "Ada", "points": 7}},
}
SCORES_UNITS = {
    "Python": {
        "run_add": 'def run_add(records, player, points):\n    records.append({"player": player, "points": points})\n'
        '    print("Saved")\n',
        "run_top": 'def run_top(records, least):\n    for it in records:\n        if it["points"] >= least:\n'
        '            print(it["player"], "=", it["points"])\n',
    },
    "JavaScript": {
        "runAdd": "function runAdd(records, player, points) {\n  records.push({ player, points });\n"
        '  console.log("Saved");\n}\n',
        "runTop": "function runTop(records, least) {\n"
        "  for (const it of records) if (it.points >= least) console.log(`${it.player} = ${it.points}`);\n}\n",
    },
    "Go": {
        "runAdd": 'func runAdd(records []Record, player string, points int) []Record {\n\tfmt.Println("Saved")\n'
        "\treturn append(records, Record{player, points})\n}\n",
        "runTop": "func runTop(records []Record, least int) []Record {\n\tfor _, it := range records {\n"
        '\t\tif it.Points >= least {\n\t\t\tfmt.Println(it.Player, "=", it.Points)\n\t\t}\n\t}\n\treturn records\n}\n',
    },
}


def spec_of(description, forms):
    spec = Spec.parse(description)
    return replace(spec, application=read_application(spec, forms))


def script(ollama, forms, units):
    """Each unit is answered with its code, or with each of a list of versions in turn."""
    for subject, answer in forms.items():
        ollama.script[subject] = answer["uses"][0] if list(answer) == ["uses"] else json.dumps(answer)
    for name, versions in units.items():
        ollama.script[name] = [fenced(version) for version in (versions if isinstance(versions, list) else [versions])]
