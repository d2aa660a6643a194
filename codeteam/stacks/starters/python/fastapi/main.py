import itertools
import os

import uvicorn
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, FiniteFloat
from starlette.exceptions import HTTPException

app = FastAPI()
hives = {}  # the routes are async and never wait, so they need no lock
ids = itertools.count(1)


class HiveInput(BaseModel):
    name: str = Field(min_length=1)
    weight: FiniteFloat


@app.exception_handler(HTTPException)
def send_error(request, error):
    return JSONResponse({"error": error.detail}, error.status_code)


@app.exception_handler(RequestValidationError)
def send_invalid(request, error):
    first = error.errors()[0]
    return JSONResponse({"error": f"{first['loc'][-1]}: {first['msg']}"}, 422)


def find_hive(hive_id: int):
    if hive_id not in hives:
        raise HTTPException(404, "hive not found")
    return hives[hive_id]


@app.post("/hives", status_code=201)
async def create_hive(body: HiveInput):
    hive = {"id": next(ids), **body.model_dump()}
    hives[hive["id"]] = hive
    return hive


@app.get("/hives")
async def list_hives():
    return list(hives.values())


@app.get("/hives/{hive_id}")
async def get_hive(hive_id: int):
    return find_hive(hive_id)


@app.put("/hives/{hive_id}")
async def update_hive(hive_id: int, body: HiveInput):
    hive = find_hive(hive_id)
    hive.update(body.model_dump())
    return hive


@app.delete("/hives/{hive_id}", status_code=204)
async def delete_hive(hive_id: int):
    find_hive(hive_id)
    del hives[hive_id]


if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ.get("PORT", "8000")))
