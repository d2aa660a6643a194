"""What the Python stack finds and mends by reading alone, with nothing installed or started."""

import tomllib

import pytest

from codeteam.plan import Plan
from codeteam.spec import Spec
from codeteam.stacks.project import Project
from codeteam.stacks.python import Python
from codeteam.stacks.python.entries import find_entries
from codeteam.stacks.python.import_graph import ImportGraph
from codeteam.stacks.python.lint import lint
from tests.check.helpers import mend, plan_of

MATHS = "def scale(n, by=2, *, exact=False):\n    return n * by\n"
FLASK = "from flask import Flask\n\napp = Flask(__name__)\n"


def graph_of(files, **asked):
    return ImportGraph(Project(Spec(**asked), Plan(), list(files), files))


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("from maths import scale\nscale(1, 2, exact=True)", None),
        ("import maths\nmaths.scale(n=1).bit_length()", None),
        ("def later():\n    pass\nlater()", "no body"),
        ("def ignore(number, frame):\n    pass\nprint(ignore)", None),
        ("from maths import grow", "It has: scale"),
        ("from .absent import grow", "no module"),
        ("import main", "imports itself"),
    ],
)
def test_what_reading_finds(code, words):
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
        ("import os, sys\nimport yaml\nprint(sys.argv)\n", "import sys\nprint(sys.argv)\n"),
        ("from lib.maths import scale\nprint(scale(1))\n", "from maths import scale\nprint(scale(1))\n"),
        ("def main():\n    print(1)\n", 'def main():\n    print(1)\n\n\nif __name__ == "__main__":\n    main()\n'),
        ("print(json.parse(field))\n", None),
        ("from maths import (\n    scale,\n    shift,\n)\nscale(1)\n", "from maths import scale\nscale(1)\n"),
        ("from maths import shift\nshift(1)\n", None),
        ("from urllib import urlparse\nurlparse('')\n", "from urllib.parse import urlparse\n\nurlparse('')\n"),
        (
            "from maths import scale\n@print\ndef scale(n):\n    return 'é', scale(scale(n))\n",
            "from maths import scale as maths_scale\n@print\ndef scale(n):\n"
            "    return 'é', maths_scale(maths_scale(n))\n",
        ),
        ("from maths import scale\ndef scale(n):\n    return n and scale(n - 1)\n", None),
    ],
)
def test_a_slip_is_undone(tmp_path, before, after):
    assert mend(tmp_path, {"maths.py": MATHS, "main.py": before}, scaffold=True)["main.py"] == (after or before)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("import store\nstore.scale(1)\n", "import maths as store\nstore.scale(1)\n"),
        ("from store import scale\nscale(1)\n", "from maths import scale\nscale(1)\n"),
        ("import store\nstore.scale(store.other)\n", None),
    ],
)
def test_a_module_that_the_coder_made_up_is_the_file_with_those_names(tmp_path, before, after):
    files = {"maths.py": MATHS, "main.py": before}
    assert mend(tmp_path / "ours", files, plan=plan_of(*files), scaffold=True)["main.py"] == (after or before)
    assert mend(tmp_path / "theirs", files)["main.py"] == before


@pytest.mark.parametrize(
    ("body", "is_imported"), [("return n * 2  # twice", True), ("return n * 3", False), ("return n * K", False)]
)
def test_a_copy_of_a_function_from_a_file_that_is_left_unused_becomes_an_import(tmp_path, body, is_imported):
    twice = f'K = 2\ndef twice(n):\n    """Doubles."""\n    return n * {"K" if "K" in body else 2}\n'
    files = {"maths.py": twice, "main.py": f"K = 5\ndef twice(n):\n    {body}\nprint(twice(K))\n"}
    plan = plan_of(*files)
    plan.files[1].depends_on = ["maths.py"]
    expected = "K = 5\nfrom maths import twice\nprint(twice(K))\n" if is_imported else files["main.py"]
    assert mend(tmp_path / "ours", files, plan=plan, scaffold=True)["main.py"] == expected
    assert mend(tmp_path / "theirs", files, plan=plan)["main.py"] == files["main.py"]


@pytest.mark.parametrize(("factor", "is_imported"), [(2, True), (3, False)])
def test_copies_that_call_each_other_become_imports_together_or_not_at_all(tmp_path, factor, is_imported):
    both = "import math\ndef twice(n):\n    return math.ceil(n * {})\ndef show(n):\n    print(twice(n))\n"
    files = {"maths.py": both.format(2), "main.py": both.format(factor) + "show(1)\n"}
    plan = plan_of(*files)
    plan.files[1].depends_on = ["maths.py"]
    expected = "from maths import twice, show\nshow(1)\n" if is_imported else files["main.py"]
    assert mend(tmp_path, files, plan=plan, scaffold=True)["main.py"] == expected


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
        ("", 'dependencies = ["pyyaml>=6"]\n'),
        ("dependencies = []\n", 'dependencies = ["pyyaml>=6"]\n'),
        ('dependencies = [\n  "rich",\n]\n', 'dependencies = [\n  "rich",\n  "pyyaml>=6",\n]\n'),
        ('dependencies = ["json", "yaml"]\n', 'dependencies = ["pyyaml>=6"]\n'),
    ],
)
def test_pyproject_follows_the_imports(tmp_path, before, after):
    files = {"main.py": "import yaml\n", "pyproject.toml": f"[project]\n{before}name = 'a'\n"}
    assert tomllib.loads(mend(tmp_path, files)["pyproject.toml"]) == tomllib.loads(f"[project]\n{after}name = 'a'\n")


@pytest.mark.parametrize(
    ("asked", "before", "after"),
    [
        ({}, "Flask==1.1.2\nsqlite3\nrich\n", "flask>=3,<4\n"),
        ({"packages": {"Flask": "3.0"}}, "flask\n", "flask==3.0.*\n"),
        ({"packages": {"flask": "latest"}}, "", "flask>=3,<4\n"),
        ({"start": "uv run gunicorn app:app"}, "", "flask>=3,<4\ngunicorn>=22\n"),
        ({"wants_tests": True}, "", "flask>=3,<4\npytest>=8\n"),
    ],
)
def test_a_new_projects_requirements_have_sound_versions(tmp_path, asked, before, after):
    files = {"app.py": FLASK, "requirements.txt": before}
    assert mend(tmp_path, files, Spec(**asked), scaffold=True)["requirements.txt"] == after


def test_a_package_that_is_not_well_known_is_listed_only_where_it_was_named(tmp_path):
    files = {"main.py": "import superb_counters\nimport telegram\n\nprint(superb_counters, telegram)\n"}
    spec = Spec(packages={"python-telegram-bot": "21.0.1"})
    assert mend(tmp_path, files, spec, scaffold=True)["requirements.txt"] == "python-telegram-bot==21.0.1\n"


def test_a_manifest_that_the_description_names_is_left_to_the_coder():
    plan = plan_of("app.py", "requirements.txt")
    assert Python.scaffold_paths(Spec(framework="flask", wants_tests=True), plan) == ["pytest.ini", "requirements.txt"]
    assert Python.scaffold_paths(Spec(framework="flask", files=("requirements.txt",)), plan) == []


def test_the_interface_has_what_a_sibling_needs_and_no_more():
    source = """
router = APIRouter(prefix="/hives")
_seen = []
class Hive:
    name: str
    def __init__(self):
        self.frames = 0
        print()
def load():
    print()
    return {"hives": _seen}
"""
    text = Python.interface("a.py", source)
    assert all(it in text for it in ("prefix='/hives'", "name: str", "self.frames", "return {'hives': _seen}"))
    assert "print" not in text and "_seen = " not in text
