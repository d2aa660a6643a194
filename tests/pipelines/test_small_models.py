"""What makes up for a weak model: skeletons, crossing versions, and the architect's own examples."""

import json

import pytest
from codeteam.spec.functions import functions_of

from codeteam.store.journal import Called, Planned
from tests.scripted_ollama import fenced
from tests.scripts import DESCRIPTION, MAIN, MATHS, WRONG_MATHS

TWICE = "twice.py takes a number as its argument, and prints it doubled."
RIGHT = "import sys\n\nprint(2 * int(sys.argv[1]))\n"
WRONG = RIGHT.replace("2 *", "3 *")


@pytest.fixture
def small(team, ollama):
    ollama.models["tiny"] = {"template": "{{ $last }}", "model_info": {"general.parameter_count": 10**9}}
    return lambda *arguments, **options: team(*arguments, "--model", "tiny", "-o", "out", **options)


def proposing(ollama, versions, pairs):
    ollama.project({"twice.py": versions})
    examples = [{"arguments": [given], "output_lines": [printed]} for given, printed in pairs]
    ollama.script["plan"] = json.dumps({"files": {"twice.py": {}}, "examples": examples})


@pytest.mark.parametrize("script", ["langgraph", "crewia"])
def test_a_rival_that_bears_out_the_proposed_examples_wins(small, ollama, tmp_path, script):
    proposing(ollama, [WRONG, RIGHT], [("1", "2"), ("4", "8"), ("5", "11")])
    result = small(TWICE, script=script)
    assert result.json["status"] == "unverified" and (tmp_path / "out/twice.py").read_text() == RIGHT
    assert "the model's own example: $ python twice.py 4" in result.stderr
    assert all("twice.py 4" not in prompt for prompt in ollama.prompts("twice.py"))


@pytest.mark.parametrize(
    "pairs",
    [[("1", "3")], [("1", "3"), ("4", "8"), ("5", "15")], [("1", "3"), ("4", "9"), ("'; touch x", "?")]],
    ids=["a single one", "one holds", "the rival meets only one"],
)
def test_wrong_proposals_neither_fail_nor_damage_a_right_program(small, ollama, tmp_path, pairs):
    proposing(ollama, [RIGHT, WRONG], pairs)
    result = small(TWICE)
    assert result.json["status"] == "unverified" and (tmp_path / "out/twice.py").read_text() == RIGHT
    assert [problem["severity"] for problem in result.json["problems"]] == ["unverified", "warning"]
    assert ollama.asked["twice.py"] <= 4


@pytest.mark.parametrize(
    ("description", "example", "reading"),
    [
        ("reads stdin", {"input_lines": ["a", "b's"]}, "sys.stdin"),
        ("takes the path of a text file", {"file_lines": ["a", "b's"]}, "open(sys.argv[1])"),
    ],
)
def test_proposed_input_reaches_the_program(small, ollama, description, example, reading):
    ollama.project({"show.py": f"import sys\n\nprint({reading}.read().split())\n"})
    examples = [example | {"output_lines": ["['a', \"b's\"]"]}]
    ollama.script["plan"] = json.dumps({"files": ["show.py"], "examples": examples})
    assert "1 of the model's own 1 examples" in small(f"show.py {description}, and prints its words.").stderr
    assert next(iter(example)) in json.dumps(ollama.requests[0]["format"])


def test_a_sound_file_that_was_replaced_is_found_again_without_the_model(team, ollama, tmp_path):
    wrong_main = MAIN.replace("[1]))", "[1])) + 1")
    ollama.project({"maths.py": [MATHS, WRONG_MATHS], "main.py": [wrong_main, MAIN]})
    assert team(DESCRIPTION, "-o", "out").code == 0
    assert (ollama.asked["maths.py"], ollama.asked["main.py"]) == (2, 2)
    assert (tmp_path / "out/maths.py").read_text() == MATHS


def test_go_is_stopped_before_it_declares_a_siblings_function_again(small, ollama):
    body = "\n\tfmt.Println(double(len(args[0])))\n}\n\nfunc double(n int) int {\n\treturn 0\n}\n```\n"
    ollama.script["plan"] = json.dumps({"files": {"maths.go": {"exports": ["double"]}, "main.go": {}}})
    ollama.script |= {"maths.go": "n int) int {\n\treturn 2 * n\n}\n```\n", "main.go": body}
    result = small("In Go: maths.go and main.go.\n\n$ go run . abc\n6", "--max-iterations", 0)
    assert result.code == 0, result.stderr


def test_a_plain_server_is_started_for_the_model(small, ollama):
    body = "\n  res.end(pathname === '/hi' ? searchParams.get('to') : '');\n});\nserver.listen(4100);\n```\n"
    ollama.script |= {"plan": json.dumps({"files": ["app.js"]}), "app.js": body}
    result = small("A Node server, app.js, with GET /hi?to=you")
    assert result.code == 0 and "createServer" in result.journal.all(Called)[1].messages[-1]["content"]


def test_the_descriptions_name_for_a_function_beats_the_architects(small, ollama):
    ollama.script["plan"] = json.dumps({"files": {"maths.py": {"exports": ["twice(x)", "half(x)"]}, "main.py": {}}})
    ollama.script |= {"maths.py": fenced(MATHS), "main.py": fenced(MAIN)}
    assert small(DESCRIPTION).journal.last(Planned).plan.files[0].exports == ["double(n)", "half(x)"]


@pytest.mark.parametrize(
    ("text", "functions"),
    [
        ("- a.py: la función sumar_todo\n- b.py: usa leer_todo", ["sumar_todo"]),
        ("a.py has add(x, y) and neg(x); b.py has show()", ["add(x, y)", "neg(x)"]),
        ("`a.py` has the functions `add` and `toText`, and b.py calls them", ["add", "toText"]),
        ("a.py has the model, with user_id and createdAt", []),
        ("a.py holds the function. It reads data_file.csv with the argument(s) given", []),
    ],
)
def test_functions_that_a_description_names(text, functions):
    assert functions_of(text, "a.py", ["a.py", "b.py"]) == functions


@pytest.mark.parametrize(("example", "may_override"), [("4 thrice", False), ("5", True)])
def test_a_change_offers_a_small_architect_only_what_the_request_concerns(small, team, ollama, example, may_override):
    ollama.project({"maths.py": MATHS, "main.py": MAIN})
    assert team(DESCRIPTION, "-o", "out").code == 0
    ollama.requests.clear()
    small("--change", "--max-iterations", 0, f"Triple it instead.\n\n$ python main.py {example}\n12")
    schema = json.dumps(next(it["format"] for it in ollama.requests if ollama.subject_of(it) == "plan"))
    assert "main.py" in schema and "README.md" not in schema and ".gitignore" not in schema
    assert ("python main.py 4" in schema) == may_override
