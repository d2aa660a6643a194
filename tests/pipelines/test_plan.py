"""Which files get written, where the description names none."""

import pytest

from tests.scripted_ollama import fenced, reading

MAIN = "const { twice } = require('./lib/maths');\n\nconsole.log(twice(Number(process.argv[2])));\n"
MATHS = "exports.twice = (n) => 2 * n;\n"
ASKED = "It doubles a number.\n\n$ node main.js 4\n8\n\n$ node main.js 5\n10"


@pytest.mark.parametrize("script", ["langgraph", "crewia"])
def test_a_module_that_is_imported_and_was_not_planned_is_written(script, team, ollama, tmp_path):
    ollama.project({"main.js": MAIN})
    ollama.script["lib/maths.js"] = fenced(MATHS)
    result = team(ASKED, "-o", "out", script=script)
    assert result.code == 0 and (tmp_path / "out/lib/maths.js").read_text() == MATHS, result.stderr
    assert MAIN in ollama.prompts("lib/maths.js")[0] and ollama.asked["main.js"] == 1


def test_nothing_is_written_outside_the_project_for_an_import(team, ollama, tmp_path):
    ollama.project({"main.js": MAIN.replace("./lib", "..")})
    assert team(ASKED, "-o", "out", "--max-iterations", "0").code == 1 and "../maths.js" not in ollama.asked


def test_each_kind_of_record_is_offered_a_file_where_the_starter_has_one(team, ollama):
    routes = [{"method": "POST", "path": it, "does": "create"} for it in ("/shelves", "/shelves/{id}/jars")]
    ollama.script |= {"spec": reading(kind="api", language="typescript"), "interface": {"interface": routes}}
    team("A pantry API in TypeScript.", "-o", "out")
    assert '"files" has src/shelves.ts, src/jars.ts, src/server.ts.' in ollama.prompts("plan")[0]
