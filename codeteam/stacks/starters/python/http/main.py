import itertools
import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlparse

hives = {}
ids = itertools.count(1)
lock = threading.Lock()


class ApiError(Exception):
    def __init__(self, status, message):
        self.status, self.message = status, message


def read_hive(body):
    try:
        data = json.loads(body)
    except ValueError:
        data = None
    if not isinstance(data, dict):
        raise ApiError(400, "the body must be a JSON object")
    name, weight = data.get("name"), data.get("weight")
    if not isinstance(name, str) or not name.strip():
        raise ApiError(400, "name is required")
    if type(weight) not in (int, float) or not abs(weight) < 1e15:
        raise ApiError(400, "weight must be a number")
    return {"name": name, "weight": weight}


def route(method, path, body):
    if path == "/hives" and method == "GET":
        return 200, list(hives.values())
    if path == "/hives" and method == "POST":
        hive = {**read_hive(body), "id": next(ids)}
        hives[hive["id"]] = hive
        return 201, hive
    if match := re.fullmatch(r"/hives/(\d{1,18})", path):
        hive_id = int(match[1])
        if hive_id not in hives:
            raise ApiError(404, "hive not found")
        if method == "GET":
            return 200, hives[hive_id]
        if method == "PUT":
            hives[hive_id] = {**read_hive(body), "id": hive_id}
            return 200, hives[hive_id]
        if method == "DELETE":
            del hives[hive_id]
            return 204, None
    raise ApiError(404, "no such route")


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        try:
            with lock:
                status, result = route(self.command, urlparse(self.path).path, body)
        except ApiError as error:
            status, result = error.status, {"error": error.message}
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        if result is not None:
            self.wfile.write(json.dumps(result).encode())

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = answer


if __name__ == "__main__":
    ThreadingHTTPServer.request_queue_size = 128
    ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", "8000"))), Handler).serve_forever()
