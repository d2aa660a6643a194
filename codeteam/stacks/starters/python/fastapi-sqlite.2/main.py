import os

import store
import uvicorn
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, FiniteFloat
from starlette.exceptions import HTTPException

app = FastAPI()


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


@app.exception_handler(OverflowError)
def refuse_huge_number(request, error):
    return JSONResponse({"error": "a number is too large"}, 422)


def found(hive):
    if hive is None:
        raise HTTPException(404, "hive not found")
    return hive


@app.post("/hives", status_code=201)
def create_hive(body: HiveInput):
    return store.add_hive(body.name, body.weight)


@app.get("/hives")
def list_hives():
    return store.all_hives()


@app.get("/hives/{hive_id}")
def get_hive(hive_id: int):
    return found(store.find_hive(hive_id))


@app.put("/hives/{hive_id}")
def update_hive(hive_id: int, body: HiveInput):
    return found(store.change_hive(hive_id, body.name, body.weight))


@app.delete("/hives/{hive_id}", status_code=204)
def delete_hive(hive_id: int):
    found(store.remove_hive(hive_id))


if __name__ == "__main__":
    uvicorn.run(app, host="127.0.0.1", port=int(os.environ.get("PORT", "8000")))
