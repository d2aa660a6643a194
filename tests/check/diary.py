"""An API with accounts, its description, and what a tester says of it. It needs no package."""

DESCRIPTION = """\
A diary API in Python, in server.py, kept in SQLite.

People sign up at POST /signup, and POST /login gives a token, which all other routes need.
POST /entries adds an entry with a title and a mood, 201.
The mood goes from 1 to 5, or it is a 400.
GET /entries lists them, sorted by title.
GET /entries/{id} gives one, PUT /entries/{id} changes it, and DELETE /entries/{id} removes it.
"""
ACCOUNT, ENTRY = {"username": "ada", "password": "plum-tree"}, {"title": "Monday", "mood": 3}
INTERFACE = [
    {"name": "POST /signup", "does": "sign up", "example": ACCOUNT},
    {"name": "POST /login", "does": "log in", "example": ACCOUNT},
    {"name": "POST /entries", "does": "create", "example": ENTRY, "status": 201, "needs_token": True},
    {"name": "GET /entries", "does": "list", "needs_token": True},
    {"name": "GET /entries/{id}", "does": "read", "needs_token": True},
    {"name": "PUT /entries/{id}", "does": "change", "example": ENTRY, "needs_token": True},
    {"name": "DELETE /entries/{id}", "does": "delete", "needs_token": True},
]
# It takes the liberties that the description leaves: a wrapper round the list, `accessToken`, 200 for a deletion.
SERVER = """\
import json
import os
import sqlite3
from http.server import BaseHTTPRequestHandler, HTTPServer

SECRET = os.environ["SIGNING_SECRET"]
db = sqlite3.connect("diary.db")
db.row_factory = sqlite3.Row
db.execute("create table if not exists users (username, password)")
db.execute("create table if not exists entries (id integer primary key autoincrement, title, mood)")


def save(statement, values):
    with db:
        return db.execute(statement, values).lastrowid


def find(number):
    return next(map(dict, db.execute("select * from entries where id = ?", [number])), None)


def answer(method, path, body, token):
    if path == "/signup":
        save("insert into users values (:username, :password)", body)
        return 201, {}
    if path == "/login":
        user = db.execute("select * from users where username = :username and password = :password", body).fetchone()
        return (200, {"accessToken": SECRET}) if user else (401, {})
    if not path.startswith("/entries"):
        return 404, {"error": "no such route"}
    if token != f"Bearer {SECRET}":
        return 401, {}
    if (method, path) == ("POST", "/entries"):
        if not 1 <= body["mood"] <= 5:
            return 400, {}
        return 201, find(save("insert into entries values (null, :title, :mood)", body))
    if path == "/entries":
        return 200, {"entries": [dict(row) for row in db.execute("select * from entries order by title")]}
    if not (entry := find(path.rpartition("/")[2])):
        return 404, {}
    if method == "PUT":
        entry |= body
        save("update entries set title = :title, mood = :mood where id = :id", entry)
    if method == "DELETE":
        save("delete from entries where id = :id", entry)
    return 200, entry


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        try:
            status, result = answer(self.command, self.path, body, self.headers.get("Authorization", ""))
        except (KeyError, sqlite3.ProgrammingError):
            status, result = 400, {}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(result).encode())

    do_POST = do_PUT = do_DELETE = do_GET


HTTPServer(("127.0.0.1", int(os.environ.get("PORT", 8000))), Handler).serve_forever()
"""
