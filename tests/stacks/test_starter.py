import pytest

from codeteam.spec import Operation, Spec
from codeteam.stacks.files import sources
from codeteam.stacks.starter import frameworks, starter_for, starter_texts
from tests.check.helpers import plan_of


@pytest.mark.parametrize(
    ("planned", "shown"),
    [
        (["index.js", "index.test.js", "package.json"], ["server.js"]),
        (["data.js", "index.js"], ["store.js", "server.js"]),
        (["a.js", "b.js", "c.js", "index.js"], ["routes/buoys.js", "store.js", "server.js"]),
    ],
)
def test_a_starter_has_no_more_source_files_than_the_plan(planned, shown):
    spec = Spec(kind="api", language="javascript", framework="express")
    assert list(starter_for(spec, plan_of(*planned), "index.js")) == shown


@pytest.mark.parametrize(("language", "shown"), [("python", ["main.py", "store.py"]), ("javascript", [])])
def test_a_command_with_a_database_is_shown_no_starter_that_keeps_a_file(language, shown):
    spec = Spec(kind="command", language=language, storage="sqlite", interface=(Operation(name="add"),) * 2)
    assert sources(list(starter_texts(spec))) == shown


def test_a_split_starter_is_no_framework():
    assert not [name for name in frameworks() if "." in name]
