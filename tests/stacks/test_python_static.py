"""What the Python stack finds and mends by reading alone, with nothing installed or started."""

import pytest

from codeteam.check import interface
from codeteam.plan import Plan
from codeteam.spec import Spec
from codeteam.stacks.project import Project
from codeteam.stacks.python.entries import find_entries
from codeteam.stacks.python.import_graph import ImportGraph
from codeteam.stacks.python.lint import lint
from tests.check.helpers import mend

MATHS = "def scale(n, by=2, *, exact=False):\n    return n * by\n"
FLASK = "from flask import Flask\n\napp = Flask(__name__)\n"


def graph_of(files, description=""):
    return ImportGraph(Project(Spec.parse(description), Plan(), list(files), files))


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("from maths import scale\nscale(1, 2, exact=True)", None),
        ("import maths\nmaths.scale(n=1).bit_length()", None),
        ("import maths\nmaths.scale(*[1])", None),
        ("from maths import scale\nfor scale in [print]: scale()", None),
        ("from maths import scale\nscale()", "does not fit"),
        ("from maths import scale as grow\ngrow(1, 2, 3)", "does not fit"),
        ("import maths\nmaths.scale(1, n=1)", "does not fit"),
        ("import maths\nmaths.grow(1)", "It has: scale"),
        ("from maths import grow", "It has: scale"),
        ("from .absent import grow", "no module"),
        ("import main", "imports itself"),
    ],
)
def test_imports_and_calls_must_fit(code, words):
    messages = [problem.message for problem in lint(graph_of({"maths.py": MATHS, "main.py": code}))]
    assert [words in message for message in messages] == [True] if words else not messages, messages


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"app.py": FLASK}, "flask --app app:app run"),
        ({"app.py": FLASK + "app.run()"}, "python app.py"),
        ({"api.py": "def make():\n    return FastAPI()"}, "uvicorn api:make --factory"),
        ({"a.py": "def make():\n    return FastAPI()", "b.py": "from a import make\napp = make()"}, "uvicorn b:app"),
        ({"src/web/__init__.py": "", "src/web/__main__.py": "print(1)"}, "PYTHONPATH=src python -m web"),
    ],
)
def test_how_a_project_starts(files, command):
    assert find_entries(graph_of(files))[0].command == command


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("print(json.dumps(Path()))\n", "import json\nfrom pathlib import Path\n\nprint(json.dumps(Path()))\n"),
        ('"""Doc."""\r\nprint(scale(1))\r\n', '"""Doc."""\r\nfrom maths import scale\r\nprint(scale(1))\r\n'),
        ("import os, sys\nimport maths\nprint(sys.argv)\n", "import sys\nprint(sys.argv)\n"),
        ("from lib.maths import scale\nprint(scale(1))\n", "from maths import scale\nprint(scale(1))\n"),
        ("def main():\n    print(1)\n", 'def main():\n    print(1)\n\n\nif __name__ == "__main__":\n    main()\n'),
        ("print(json.parse(field))\n", None),
    ],
)
def test_a_slip_is_undone(tmp_path, before, after):
    assert mend(tmp_path, {"maths.py": MATHS, "main.py": before}, scaffold=True)["main.py"] == (after or before)


def test_an_unused_import_stays_where_it_may_matter(tmp_path):
    files = {
        "web.py": FLASK,
        "routes.py": "from web import app\nfrom json import dumps\n\n@app.get('/')\ndef home():\n    return ''\n",
        "main.py": "import routes  # noqa: E402\nfrom routes import dumps\n\nprint(dumps(1))\n",
    }
    assert files.items() <= mend(tmp_path / "ours", files, scaffold=True).items()
    assert mend(tmp_path / "theirs", {"main.py": "import os\nprint(1)\n"})["main.py"] == "import os\nprint(1)\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", 'dependencies = ["pyyaml"]\n'),
        ("dependencies = []\n", 'dependencies = ["pyyaml"]\n'),
        ('dependencies = [\n  "rich",\n]\n', 'dependencies = ["pyyaml",\n  "rich",\n]\n'),
        ('dependencies = ["json", "yaml"]\n', 'dependencies = ["pyyaml"]\n'),
    ],
)
def test_pyproject_follows_the_imports(tmp_path, before, after):
    files = {"main.py": "import yaml\n", "pyproject.toml": f"[project]\n{before}name = 'a'\n"}
    assert mend(tmp_path, files)["pyproject.toml"] == f"[project]\n{after}name = 'a'\n"


def test_the_interface_has_no_bodies():
    source = "LIMIT = 3\n_seen = []\nclass A:\n def __init__(self):\n  self.n = 0\n  print()\n def f(self): return 1"
    expected = "LIMIT = 3\nclass A:\n\n    def __init__(self):\n        self.n = 0\n\n    def f(self):\n        ..."
    assert interface("a.py", source) == expected
