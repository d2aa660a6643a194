"""SQLite drivers and `engines`: which Node runs a project, and what is compiled for it."""

import json
from pathlib import Path

import pytest

from codeteam.check import Checker
from codeteam.scenario import Example
from codeteam.spec import Spec
from codeteam.stacks.node.runtime import Node
from codeteam.tools import Toolbox
from tests.check.helpers import assert_blames, assert_verified, checker_for, mend, workspace_with

pytestmark = pytest.mark.xdist_group("sqlite")

QUERY = "const db = require('better-sqlite3')();\nconsole.log(db.prepare('SELECT 1 + 2 AS sum').get().sum);\n"


@pytest.fixture(scope="module")
def checker():
    with checker_for() as checker:
        yield checker


def program(folder, source=QUERY, **manifest):
    return workspace_with(folder, {"main.js": source, "package.json": json.dumps(manifest)})


def printing(output):
    return Spec(examples=(Example("node main.js", output),))


@pytest.mark.parametrize(
    ("at_hand", "compiles", "asked", "driver"),
    [("20.1.0", True, "", 12), ("20.1.0", False, "", 13), ("24.1.0", True, "", 13), ("24.1.0", True, "18", 11)],
)
def test_the_driver_suits_the_node(tmp_path, monkeypatch, at_hand, compiles, asked, driver):
    monkeypatch.setattr(Node, "can_compile", compiles)
    monkeypatch.setattr("codeteam.stacks.node.mends.package_json.node_on_path", lambda: Node(at_hand, Path()))
    manifest = json.loads(
        mend(tmp_path, {"main.js": QUERY}, Spec(packages={"node": asked}), scaffold=True)["package.json"]
    )
    assert manifest["dependencies"]["better-sqlite3"].startswith(f"^{driver}.")
    assert manifest.get("engines") == ({"node": ">=18"} if asked else None)


def test_a_package_gets_the_node_that_it_asks_for(checker, tmp_path):
    checker.spec = printing("3")
    assert_verified(checker.check(program(tmp_path, dependencies={"better-sqlite3": "^13"})))
    wrong = program(tmp_path, QUERY.replace("1 + 2", "title"), dependencies={"better-sqlite3": "^13"})
    assert_blames(checker.check(wrong), "main.js", "no such column")


def test_an_add_on_is_compiled_and_kept_out_of_the_projects_sight(checker, tmp_path, home):
    """bcrypt 5 stands in for the older SQLite drivers, which take far longer."""
    checker.spec = printing("60 false")
    cache = (home / "tools/node-addons").resolve()
    source = f"console.log(require('bcrypt').hashSync('a', 4).length, require('fs').existsSync({str(cache)!r}));"
    assert_verified(checker.check(program(tmp_path, source, dependencies={"bcrypt": "^5"})))
    assert list(cache.rglob("bcrypt_lib.node"))


def test_with_no_compiler_an_older_driver_is_unverified(checker, tmp_path, monkeypatch):
    monkeypatch.setattr(Node, "can_compile", False)
    report = checker.check(program(tmp_path, dependencies={"better-sqlite3": "11.3.0"}))
    assert report.status == "unverified" and "C++ compiler" in report.problems[0].message


@pytest.mark.parametrize("wanted", [">=99", "<4 >5"])  # one is refused, and the other cannot exist
def test_an_unmet_engines_is_not_blamed_on_the_code(tmp_path, wanted):
    with Checker(Spec(), Toolbox(lambda question: "node" not in question)) as checker:
        report = checker.check(program(tmp_path, "Array.ofTheFuture();", engines={"node": wanted}))
    assert report.status == "unverified" and f"package.json asks for Node {wanted}" in report.problems[0].message
