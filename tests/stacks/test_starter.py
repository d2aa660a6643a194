from pathlib import Path

import pytest

from codeteam.plan import Plan, PlannedFile
from codeteam.spec import Operation, Spec
from codeteam.spec.languages import language_of
from codeteam.stacks.files import sources
from codeteam.stacks.shown_starter import starter_for
from codeteam.stacks.starter import frameworks, starter_texts


@pytest.mark.parametrize(
    ("imports", "shown"),
    [
        ({"index.js": [], "index.test.js": ["index.js"]}, ["server.js"]),
        ({"one.js": [], "other.js": []}, ["store.js", "server.js"]),
        ({"a.js": [], "b.js": [], "index.js": ["a.js", "b.js"]}, ["store.js", "server.js"]),
        ({"a.js": [], "b.js": ["a.js"], "index.js": ["b.js"]}, ["buoys.js", "store.js", "server.js"]),
        ({**{f"{it}.ts": [] for it in "abcde"}, "index.ts": ["a.ts"]}, ["buoys.ts", "server.ts"]),
        (
            {"a.ts": [], "b.ts": ["a.ts"], "c.ts": ["b.ts"], "index.ts": ["c.ts"]},
            ["buoys.ts", "errors.ts", "buoy.ts", "buoys.ts", "server.ts"],
        ),
    ],
)
def test_a_starter_has_no_more_layers_than_the_plan(imports, shown):
    plan = Plan(files=[PlannedFile(path=path, depends_on=others) for path, others in imports.items()])
    spec = Spec(kind="api", language=language_of(plan.paths[0]), framework="express")
    assert [Path(it).name for it in starter_for(spec, plan, plan.paths[0])] == shown


@pytest.mark.parametrize(
    ("path", "shown"),
    [
        ("src/models/tide.ts", ["src/middleware/errors.ts", "src/models/buoy.ts"]),
        ("src/routes/tides.ts", ["src/middleware/errors.ts", "src/routes/buoys.ts"]),
        ("src/app.ts", ["src/middleware/errors.ts", "src/server.ts"]),
    ],
)
def test_a_file_is_not_shown_the_layers_that_other_folders_hold(path, shown):
    paths = ["src/models/tide.ts", "src/controllers/tides.ts", "src/routes/tides.ts", "src/app.ts"]
    plan = Plan(files=[PlannedFile(path=it, depends_on=paths[:place]) for place, it in enumerate(paths)])
    assert list(starter_for(Spec(kind="api", language="typescript", framework="express"), plan, path)) == shown


def test_a_store_beside_the_entry_is_shown_only_the_store():
    paths = ["data.js", "routes/tides.js", "server.js"]
    plan = Plan(files=[PlannedFile(path=it, depends_on=paths[:place]) for place, it in enumerate(paths)])
    spec = Spec(kind="api", language="javascript", framework="express")
    assert [list(starter_for(spec, plan, it)) for it in paths] == [["store.js"], ["routes/buoys.js"], ["server.js"]]


@pytest.mark.parametrize(("language", "shown"), [("python", ["main.py", "store.py"]), ("javascript", [])])
def test_a_command_with_a_database_is_shown_no_starter_that_keeps_a_file(language, shown):
    spec = Spec(kind="command", language=language, storage="sqlite", interface=(Operation(name="add"),) * 2)
    assert sources(list(starter_texts(spec))) == shown


def test_a_split_starter_is_no_framework():
    assert not [name for name in frameworks() if "." in name]
