"""Faults planted in sound Python projects: each is caught, and the right file blamed."""

import pytest

from tests.check.helpers import SOUND, assert_blames, assert_verified, mend, plan_of, workspace_with

pytestmark = pytest.mark.xdist_group("python")

PACKAGE, SCRIPTS = "a package given as a tree", "scripts in src, and tests that alter the path"
FASTAPI, FLASK = "FastAPI in a package", "Flask with a factory and a blueprint"
CORE, CLI, TEST = "wordcount/core.py", "wordcount/cli.py", "tests/test_core.py"
ITEMS = "app/routers/items.py"
# Only a request shows a fault in a route, so the project's own tests need not run before each.
ROUTES = "FastAPI without its tests"
PROJECTS = SOUND | {
    ROUTES: {
        "description": SOUND[FASTAPI]["description"].replace(", with tests", ""),
        "files": {path: text for path, text in SOUND[FASTAPI]["files"].items() if not path.startswith("tests/")},
    }
}


def planted(checker_told, folder, name, path, old, new):
    project = PROJECTS[name]
    assert old is None or old in project["files"][path]
    files = project["files"] | {path: new if old is None else project["files"][path].replace(old, new)}
    return checker_told(project["description"]), workspace_with(folder, files)


FAULTS = {
    "absent file": (PACKAGE, CLI, None, None, CLI, ""),
    "syntax": (PACKAGE, CORE, "(text):", "(text:", CORE, "never closed"),
    "stub": (PACKAGE, CORE, "return Counter(text.split())", "pass", CORE, "no body"),
    "elision": (PACKAGE, CLI, "def main", "# ... rest of the code\ndef main", CLI, ""),
    "placeholder": (PACKAGE, CLI, "def main", "# TODO: implement this\ndef main", CLI, ""),
    "undefined name": (PACKAGE, CORE, "text.split", "txt.split", CORE, "txt"),
    "wrong call": (PACKAGE, CLI, "read())", "read(), 2)", CLI, "count(text)"),
    "wrong value": (PACKAGE, CORE, "text.split()", "text", CORE, "assert 2 == 1"),
    "test without assertion": (PACKAGE, TEST, "assert len(count(text)) == size", "count(text)", TEST, "assert"),
    "failing unittest": (SCRIPTS, "src/shapes.py", "**2", "*2", "src/shapes.py", "6 != 9"),
    "test that cannot load": (PACKAGE, TEST, "import pytest", "import pytest\n1 / 0", TEST, "ZeroDivision"),
    "copy": (SCRIPTS, "src/main.py", None, SOUND[SCRIPTS]["files"]["src/shapes.py"], "src/main.py", "cop"),
    "moved route": (ROUTES, ITEMS, '"/items"', '"/api/items"', ITEMS, "/api"),
    "missing method": (ROUTES, ITEMS, "@router.delete", "@router.patch", ITEMS, "DELETE /items"),
    "500": (ROUTES, ITEMS, "items.values()", "items.value()", ITEMS, "500"),
    "router never mounted": (ROUTES, "app/main.py", "app.include_router(items.router)", "", "app/main.py", ""),
    "server does not start": (FLASK, "notes/routes.py", "notes = {}", "notes = 1 / 0", "notes/routes.py", "Zero"),
    "invented package": (PACKAGE, CORE, "from collections", "from superb_counters", CORE, "superb_counters"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_caught(checker_told, tmp_path, fault):
    *planting, blamed, words = FAULTS[fault]
    checker, workspace = planted(checker_told, tmp_path, *planting)
    assert_blames(checker.check(workspace), blamed, words)


@pytest.mark.parametrize(
    ("rule", "is_added"), [("Standard library only, and pytest", False), ("No dependencies but tabulate", True)]
)
def test_a_well_known_package_is_not_added_against_the_description(checker_told, tmp_path, rule, is_added):
    checker = checker_told(f"A Python program that prints a table. {rule}.")
    workspace = workspace_with(tmp_path, {"main.py": "import tabulate\n\nprint(tabulate.tabulate([[1]]))\n"})
    checker.mend(workspace, scaffold=True)
    assert ("tabulate" in (workspace.read("requirements.txt") or "")) == is_added


MENDABLE = {
    "standard import": (PACKAGE, CORE, "from collections import Counter\n", ""),
    "sibling import": (SCRIPTS, "src/main.py", "from shapes import Square\n", ""),
    "wrong path": (FLASK, "notes/__init__.py", "from .routes", "from .views.routes"),
    "stray fence": (PACKAGE, CORE, "from collections", "```python\nfrom collections"),
    "standard module as a requirement": (FLASK, "requirements.txt", ">=3", ">=3\nsqlite3"),
    "undeclared package": (FLASK, "requirements.txt", "Flask>=3", ""),
    "version that does not exist": (FLASK, "requirements.txt", ">=3", "==99.1"),
}


@pytest.mark.parametrize("fault", MENDABLE)
def test_a_fault_is_mended_without_a_model(checker_told, tmp_path, fault):
    checker, workspace = planted(checker_told, tmp_path, *MENDABLE[fault])
    assert checker.check(workspace).errors
    assert checker.mend(workspace) and not checker.mend(workspace)
    assert_verified(checker.check(workspace))


def test_requirements_follow_the_imports_but_never_a_strangers_name(tmp_path):
    files = {"main.py": "import json\nimport yaml\nimport superb_counters\n"}
    texts = mend(tmp_path, files, plan=plan_of("main.py"), scaffold=True)
    assert "yaml" in texts["requirements.txt"].lower() and "superb" not in texts["requirements.txt"]
    assert "__pycache__" in texts[".gitignore"]


def test_unchanged_dependencies_are_installed_once(checker_told, tmp_path, monkeypatch):
    checker, workspace = planted(checker_told, tmp_path, FLASK, "notes/routes.py", "notes = {}", "notes = dict()")
    checker.check(workspace)
    sandbox, phases = checker._scratch.sandbox, []
    run = sandbox.run
    monkeypatch.setattr(sandbox, "run", lambda *it, **options: phases.append(it[1].phase) or run(*it, **options))
    workspace.write("notes/routes.py", SOUND[FLASK]["files"]["notes/routes.py"])
    assert_verified(checker.check(workspace))
    assert "fetch" not in phases


def test_a_service_that_was_asked_for_is_no_cause_for_repair(checker_told, tmp_path):
    source = "import os\nimport socket\n\nsocket.getaddrinfo('weather.invalid', len(os.environ['WEATHER_API_KEY']))\n"
    report = checker_told("Show the weather, with the API key in WEATHER_API_KEY.").check(
        workspace_with(tmp_path, {"main.py": source})
    )
    assert report.status == "unverified"
