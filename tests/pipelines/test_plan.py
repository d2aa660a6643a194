"""Which files get written, where the description names none."""

import pytest

from tests.scripted_ollama import fenced, reading

MAIN = "const { twice } = require('./lib/maths');\n\nconsole.log(twice(Number(process.argv[2])));\n"
MATHS = "exports.twice = (n) => 2 * n;\n"
ASKED = "A Node script that doubles a number."


@pytest.mark.parametrize("script", ["langgraph", "crewia"])
def test_a_module_that_is_imported_and_was_not_planned_is_written(script, team, ollama, tmp_path):
    ollama.project({"main.js": MAIN})
    ollama.script |= {"spec": reading(language="javascript"), "lib/maths.js": fenced(MATHS)}
    result = team(ASKED, "-o", "out", script=script)
    assert result.code == 3 and (tmp_path / "out/lib/maths.js").read_text() == MATHS, result.stderr
    assert MAIN in ollama.prompts("lib/maths.js")[0] and ollama.asked["main.js"] == 1


@pytest.mark.parametrize(("folder", "files"), [("..", []), ("./lib", ["main.js"])], ids=["outside", "files are named"])
def test_no_module_is_added_where_it_may_not_be(team, ollama, folder, files):
    ollama.project({"main.js": MAIN.replace("./lib", folder)})
    ollama.script["spec"] = reading(language="javascript", files=files)
    assert team(f"{ASKED} {' '.join(files)}", "-o", "out", "--max-iterations", "0").code == 1
    assert not any("maths" in subject for subject in ollama.asked)


def test_each_kind_of_record_is_offered_a_file_where_the_starter_has_one(team, ollama):
    routes = [{"method": "POST", "path": it, "does": "create"} for it in ("/shelves", "/shelves/{id}/jars")]
    ollama.script |= {"spec": reading(kind="api", language="typescript"), "interface": {"interface": routes}}
    ollama.script["plan"] = {"files": {"src/jars.ts": {"purpose": "Connects to Mongo"}, "src/server.ts": {}}}
    team("A pantry API in TypeScript.", "-o", "out", "--max-iterations", "0")
    asked = ollama.prompts("src/jars.ts")[0]
    assert "The jars, with all of POST /shelves/{id}/jars" in asked and "in memory" in asked and "Mongo" not in asked
    assert '"files" has src/shelves.ts, src/jars.ts, src/server.ts.' in ollama.prompts("plan")[0]
