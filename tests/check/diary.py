"""An API with accounts, its description, and what a tester says of it. It needs no package."""

DESCRIPTION = """\
A diary API in Python, in server.py. Entries must survive a restart.

People sign up with a username and a password at POST /signup, 201, or 409 if the username is taken. POST /login gives
a token, or 401. Passwords are hashed. POST /logout revokes the token.

All the other routes need the token as a bearer, or answer 401. POST /entries adds an entry with a title and a mood,
201. The mood goes from 1 to 5, or it is a 400. GET /entries lists them, sorted by title. GET /entries/{id} gives one,
and DELETE /entries/{id} removes it. An unknown id is a 404. Nobody can see or delete another user's entries.
"""
FORMS = {
    "POST /signup": {"sent": {"username": "ada", "password": "x"}},
    "POST /entries": {"sent": {"title": "Monday", "mood": 3}, "answer": {"id": 1, "title": "Monday", "mood": 3}},
}
# It takes the liberties that the description leaves: a wrapper round the list, `entry_id`, 200 for a deletion.
SERVER = """\
import json
import os
from http.server import BaseHTTPRequestHandler, HTTPServer

SECRET = os.environ["SIGNING_SECRET"]
data = json.load(open("data.json")) if os.path.exists("data.json") else {"users": {}, "entries": [], "last": 0}


def answer(method, path, body, token):
    if path == "/signup":
        if body["username"] in data["users"]:
            return 409, {}
        data["users"][body["username"]] = body["password"]
        return 201, {}
    if path == "/login":
        if data["users"].get(body["username"]) != body["password"]:
            return 401, {}
        return 200, {"accessToken": f"{SECRET}.{body['username']}"}
    if not token.startswith(f"Bearer {SECRET}."):
        return 401, {}
    if token in data.setdefault("revoked", []):
        return 401, {}
    if path == "/logout":
        data["revoked"].append(token)
        return 200, {}
    own = [it for it in data["entries"] if it["owner"] == token]
    if (method, path) == ("POST", "/entries"):
        if not 1 <= body["mood"] <= 5:
            return 400, {}
        data["last"] += 1
        data["entries"].append(body | {"entry_id": data["last"], "owner": token})
        return 201, {"entry_id": data["last"]}
    if path == "/entries":
        return 200, {"entries": sorted(own, key=lambda it: it["title"])}
    for entry in own:
        if path == f"/entries/{entry['entry_id']}":
            if method == "DELETE":
                data["entries"].remove(entry)
            return 200, entry
    return 404, {}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        try:
            status, result = answer(self.command, self.path, body, self.headers.get("Authorization", ""))
        except KeyError:
            status, result = 400, {}
        with open("data.json", "w") as file:
            json.dump(data, file)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(result).encode())

    do_POST = do_DELETE = do_GET


HTTPServer(("127.0.0.1", 8000), Handler).serve_forever()
"""
