"""Projects that nobody described to us, which set themselves up and test themselves in their own ways."""

import pytest

from codeteam.plan import Plan
from codeteam.spec import Spec
from codeteam.stacks.project import Project
from codeteam.stacks.python.manifest import Manifest
from tests.in_process import write_files

HELLO = {"hello.py": "print('hello')\n"}
NOTES = """\
import sqlite3, sys
from http.server import SimpleHTTPRequestHandler, HTTPServer
if sys.argv[1:]:
    sys.exit(sqlite3.connect("notes.db").execute("create table notes (text)") and 0)
sqlite3.connect("notes.db").execute("select * from notes")
HTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler).serve_forever()
"""
TWICE = 'const test = require("node:test");\ntest("a", () => require("node:assert").equal(require("..")(2), 4));\n'


@pytest.mark.parametrize(
    ("files", "status", "words"),
    [
        (HELLO | {"Makefile": "all:\ntest:\n\tpython hello.py | grep hello\n"}, "verified", "make test"),
        (HELLO | {"Makefile": "all:\ntest:\n\tpython hello.py | grep bye\n"}, "failed", "`make test` fails"),
        (HELLO | {"Makefile": "all:\ntest:\n\tnocram tests\n"}, "verified", "nocram is not installed"),
        (HELLO | {"tox.ini": "[testenv]\ncommands = python -c 'exit(1)' {posargs}\n"}, "failed", "exit(1)"),
        (HELLO | {"tests/hello.t": "  $ python hello.py\n  hello\n"}, "verified", "tests/hello.t could not be run"),
        (HELLO | {"old.py": b"# a\xf1o\n"}, "unverified", "not UTF-8"),
        ({"hello.py": "print('hello')\n# ... other greetings\n"}, "verified", "stands in for"),
        ({"app.py": NOTES, "README.md": "    python app.py init\n    python app.py\n"}, "verified", "app.py init"),
        (
            {
                "package.json": '{"main": "lib/t.js"}',
                "lib/t.js": "module.exports = (n) => 2 * n;\n",
                "test/a.js": TWICE,
            },
            "verified",
            "1 of 1 tests",
        ),
    ],
    ids=range(9),
)
def test_a_check_follows_the_project(command, tmp_path, files, status, words):
    result = command("check", write_files(tmp_path / "mine", files), "--json", "--yes")
    assert result.json["status"] == status and words in result.stdout, result.stdout


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("setup.cfg", "[options]\ninstall_requires =\n    six\n"),
        ("setup.py", "NEEDS = ['six']\nsetup(install_requires=NEEDS)\n"),
        ("tox.ini", "[testenv]\ndeps =\n    -r other.txt\n    six\n"),
        ("Pipfile", "[packages]\nsix = '*'\n"),
        ("pyproject.toml", "[tool.poetry.group.dev.dependencies]\nsix = '*'\n"),
    ],
)
def test_dependencies_are_read_wherever_they_are_declared(path, text):
    assert [it.name for it in Manifest(Project(Spec(), Plan(), [path], {path: text})).dependencies] == ["six"]
