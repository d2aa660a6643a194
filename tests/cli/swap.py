"""The replies for a change that swaps the factors in maths.py."""

from tests.scripted_ollama import fenced
from tests.scripts import MATHS

SWAP = {
    "request": {"asks": "change", "kind": "command", "sentences": {"1": "kept"}},
    "plan": {"edits": [{"place": "maths.py", "verb": "change", "what": "Swap the factors."}]},
    "maths.py": fenced(MATHS.replace("2 * n", "n * 2")),
}
