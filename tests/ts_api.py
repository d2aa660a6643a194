"""An 11-file Express API in TypeScript, and the mistake that a model makes in it."""

from pathlib import Path

from codeteam.spec import Spec
from tests.scripted_ollama import reading

_PROJECT = Path(__file__).parent / "projects" / "ts-api"
# What a file needs comes before it.
_ORDER = [
    "package.json",
    "tsconfig.json",
    "src/models/user.ts",
    "src/models/post.ts",
    "src/middleware/logger.ts",
    "src/middleware/errorHandler.ts",
    "src/controllers/userController.ts",
    "src/controllers/postController.ts",
    "src/routes/users.ts",
    "src/routes/posts.ts",
    "src/app.ts",
]

DESCRIPTION = _PROJECT.with_suffix(".txt").read_text()
FILES = {path: (_PROJECT / path).read_text() for path in _ORDER}

# A type error, which no mechanical mend can put right.
FAULTY_PATH = "src/controllers/userController.ts"
FAULTY = FILES[FAULTY_PATH].replace("addUser(name, email)", "addUser({ name, email })")

_ROUTES = [
    ("GET", "/users", "list", None, 200),
    ("GET", "/users/:id", "read", None, 200),
    ("POST", "/users", "create", {"name": "Ada", "email": "ada@example.com"}, 201),
    ("DELETE", "/users/:id", "delete", None, 204),
    ("GET", "/posts", "list", None, 200),
    ("GET", "/posts/:id", "read", None, 200),
    ("POST", "/posts", "create", {"userId": 1, "title": "Notes", "body": "On the engine"}, 201),
]


def _step(method, path, body, status):
    if ":id" in path:
        return {"method": method, "path": path.replace(":id", "9"), "status": 404}
    return {"method": method, "path": path, "send": body, "status": status, "expect": body or []}


def script(ollama, mended=True):
    """The tester's reading, the faulty draft, and then the sound file if it is ever to be `mended`."""
    keys = ("method", "path", "does", "body", "status")
    ollama.script["spec"] = reading(kind="api", framework="express", storage="memory", files=_ORDER, port=3000)
    ollama.script["interface"] = {"interface": [dict(zip(keys, route, strict=True)) for route in _ROUTES]}
    ollama.script["scenarios"] = {
        str(Spec.parse(DESCRIPTION).number_of(f"{method} {path}")): [_step(method, path, body, status)]
        for method, path, _, body, status in _ROUTES
    }
    ollama.project(FILES | {FAULTY_PATH: [FAULTY, FILES[FAULTY_PATH]] if mended else [FAULTY]})
