"""An 11-file Express API in TypeScript, and the mistake that a model makes in it."""

from pathlib import Path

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
FIRST_DRAFT = FILES | {FAULTY_PATH: FAULTY}


def versions(mended=True):
    """For `ScriptedOllama.project`: the faulty draft, and then the sound file if it is ever to be `mended`."""
    return FILES | {FAULTY_PATH: [FAULTY, FILES[FAULTY_PATH]] if mended else [FAULTY]}
