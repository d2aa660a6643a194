import os
import sqlite3
from contextlib import closing

import uvicorn
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, FiniteFloat
from starlette.exceptions import HTTPException

DATABASE = "hives.db"
SCHEMA = """
CREATE TABLE IF NOT EXISTS hives (id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, weight REAL NOT NULL);
"""
app = FastAPI()


class HiveInput(BaseModel):
    name: str = Field(min_length=1)
    weight: FiniteFloat


def query(sql, values=()):
    with closing(sqlite3.connect(DATABASE, timeout=30)) as db:
        db.row_factory = sqlite3.Row
        db.executescript(SCHEMA)
        rows = [dict(row) for row in db.execute(sql, values)]
        db.commit()
        return rows


@app.exception_handler(HTTPException)
def send_error(request, error):
    return JSONResponse({"error": error.detail}, error.status_code)


@app.exception_handler(RequestValidationError)
def send_invalid(request, error):
    first = error.errors()[0]
    return JSONResponse({"error": f"{first['loc'][-1]}: {first['msg']}"}, 422)


@app.exception_handler(OverflowError)
def refuse_huge_number(request, error):
    return JSONResponse({"error": "a number is too large"}, 422)


def found(rows):
    if not rows:
        raise HTTPException(404, "hive not found")
    return rows[0]


@app.post("/hives", status_code=201)
def create_hive(body: HiveInput):
    return query("INSERT INTO hives (name, weight) VALUES (?, ?) RETURNING *", [body.name, body.weight])[0]


@app.get("/hives")
def list_hives():
    return query("SELECT * FROM hives ORDER BY id")


@app.get("/hives/{hive_id}")
def get_hive(hive_id: int):
    return found(query("SELECT * FROM hives WHERE id = ?", [hive_id]))


@app.put("/hives/{hive_id}")
def update_hive(hive_id: int, body: HiveInput):
    rows = query("UPDATE hives SET name = ?, weight = ? WHERE id = ? RETURNING *", [body.name, body.weight, hive_id])
    return found(rows)


@app.delete("/hives/{hive_id}", status_code=204)
def delete_hive(hive_id: int):
    get_hive(hive_id)
    query("DELETE FROM hives WHERE id = ?", [hive_id])


if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ.get("PORT", "8000")))
