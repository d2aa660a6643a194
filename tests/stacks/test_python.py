"""Faults planted in sound Python projects: each is caught, and the right file blamed."""

import sys

import pytest

from codeteam.spec import Example, Spec
from codeteam.stacks.python.interpreter import find_installed
from tests.check.helpers import SOUND, assert_blames, assert_runs, assert_verified, check, checker_for, workspace_with

pytestmark = pytest.mark.xdist_group("python")

PACKAGE, SCRIPTS = "a package given as a tree", "scripts in src, and tests that alter the path"
FLASK = "Flask with a factory and a blueprint"
CORE, CLI, TEST = "wordcount/core.py", "wordcount/cli.py", "tests/test_core.py"
SPECS = {
    PACKAGE: Spec(language="python", kind="command", wants_tests=True),
    SCRIPTS: Spec(language="python", kind="command", wants_tests=True),
    FLASK: Spec(language="python", kind="api", framework="flask"),
}
NEWER = f"3.{sys.version_info.minor + 1}"
NEW_SYNTAX = "import sys\n\ntype Word = str\n\nprint(sys.argv[1][::-1], sys.version_info >= (3, 12))\n"


@pytest.fixture(scope="module")
def planted():
    with checker_for(SPECS[PACKAGE]) as plain, checker_for(SPECS[SCRIPTS]) as bare, checker_for(SPECS[FLASK]) as web:

        def plant(folder, name, path, old, new):
            files = SOUND[name]["files"]
            assert old in files[path]
            checker = {PACKAGE: plain, SCRIPTS: bare, FLASK: web}[name]
            return checker, workspace_with(folder, files | {path: files[path].replace(old, new)})

        yield plant


FAULTS = {
    "syntax": (PACKAGE, CORE, "(text):", "(text:", CORE, "never closed"),
    "return outside a function": (PACKAGE, CORE, "def count", "return\ndef count", CORE, "outside function"),
    "stub": (PACKAGE, CORE, "return Counter(text.split())", "pass", CORE, "no body"),
    "undefined name": (PACKAGE, CORE, "text.split", "txt.split", CORE, "txt"),
    "wrong call": (PACKAGE, CLI, "read())", "read(), 2)", CLI, "count()"),
    "wrong value": (PACKAGE, CORE, "text.split()", "text", CORE, "assert 2 == 1"),
    "failing unittest": (SCRIPTS, "src/shapes.py", "**2", "*2", "src/shapes.py", "6 != 9"),
    "test that cannot load": (PACKAGE, TEST, "import pytest", "import pytest\n1 / 0", TEST, "ZeroDivision"),
    "server does not start": (FLASK, "notes/routes.py", "notes = {}", "notes = 1 / 0", "notes/routes.py", "Zero"),
    "invented package": (PACKAGE, CORE, "from collections", "from superb_counters", CORE, "superb_counters"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught(planted, tmp_path, fault):
    *planting, blamed, words = FAULTS[fault]
    checker, workspace = planted(tmp_path, *planting)
    assert_blames(checker.check(workspace), blamed, words)


MENDABLE = {
    "standard import": (PACKAGE, CORE, "from collections import Counter\n", ""),
    "sibling import": (SCRIPTS, "src/main.py", "from shapes import Square\n", ""),
    "framework import": (FLASK, "notes/routes.py", "Blueprint, request", "Blueprint"),
    "wrong path": (FLASK, "notes/__init__.py", "from .routes", "from .views.routes"),
    "standard module as a requirement": (FLASK, "requirements.txt", ">=3", ">=3\nsqlite3"),
    "version that does not exist": (FLASK, "requirements.txt", ">=3", "==99.1"),
    "undeclared package": (FLASK, "requirements.txt", "Flask>=3", ""),
}


@pytest.mark.parametrize("fault", MENDABLE)
def test_a_fault_is_mended_without_a_model(planted, tmp_path, fault):
    checker, workspace = planted(tmp_path, *MENDABLE[fault])
    assert checker.check(workspace).errors
    assert checker.mend(workspace) and not checker.mend(workspace)
    assert_runs(checker.check(workspace))


def test_a_users_version_that_has_no_wheel_is_kept_and_fails_nothing(planted, tmp_path):
    checker, workspace = planted(tmp_path, FLASK, "requirements.txt", ">=3", ">=3\npyyaml==3.13")
    assert checker.check(workspace).status == "unverified"
    assert not checker.mend(workspace)


def test_a_package_that_only_one_function_imports_may_be_optional(tmp_path):
    source = "def zone(name):\n    import pytz\n\n    return pytz.timezone(name)\n\n\nprint(1)\n"
    report = check(tmp_path, {"main.py": source}, Spec(examples=(Example("python main.py", "1"),)))
    assert report.status == "verified" and ["pytz" in it.message for it in report.problems] == [True]


def test_a_script_beside_a_package_may_need_more_than_the_package_does(tmp_path):
    files = {"pyproject.toml": "[project]\nname = 'sums'\nversion = '1'\n", "sums/__init__.py": "TWO = 2\n"}
    report = check(tmp_path, files | {"benchmark.py": "import rival\nimport sums\n\nprint(rival, sums)\n"})
    assert not [it for it in report.errors if it.check == "install"] and "rival" in str(report.problems)


def test_the_program_of_a_command_is_there_though_no_manifest_lists_it(tmp_path):
    spec = Spec(start="waitress-serve main:app", examples=(Example("python main.py", "True"),))
    files = {"main.py": "import shutil\n\nprint('venv' in shutil.which('waitress-serve'))\n"}
    assert_verified(check(tmp_path, files, spec))


@pytest.mark.parametrize(
    "declared", [{"pyproject.toml": "[project]\nname = 'a'\nrequires-python = '>=3.99'"}, {".python-version": "3.99\n"}]
)
def test_a_python_that_cannot_be_had_fails_nothing(tmp_path, declared):
    report = check(tmp_path, {"main.py": NEW_SYNTAX, **declared}, Spec())
    assert report.status == "unverified" and "needs Python >=3.99" in report.problems[0].message


def test_a_newer_python_is_used_where_the_project_asks_for_it(tmp_path):
    if not find_installed(f">={NEWER}"):
        pytest.skip("no newer Python is installed")
    spec = Spec(examples=(Example("python main.py abc", "cba True"),))
    assert_verified(check(tmp_path, {"main.py": NEW_SYNTAX, ".python-version": NEWER}, spec))


@pytest.mark.skipif(sys.version_info >= (3, 12), reason="this Python knows the syntax")
def test_newer_syntax_is_a_fault_where_no_newer_python_is_asked_for(tmp_path):
    assert_blames(check(tmp_path, {"main.py": NEW_SYNTAX}, Spec()), "main.py", "SyntaxError")
