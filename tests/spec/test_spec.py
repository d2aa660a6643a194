"""What Python reads in a description: its sentences, its examples and its routes."""

import random
import re

import pytest

from codeteam.spec import Example, Route, Spec, find_named
from tests.check.helpers import spec_of


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        (
            "It adds. It costs 1.5 a day, e.g. for tea. ¿Y qué? Ya.",
            ["It adds.", "It costs 1.5 a day, e.g. for tea.", "¿Y qué?", "Ya."],
        ),
        (
            'It says "Done. Thank you." and ends. See main.py. Then stop',
            ['It says "Done. Thank you." and ends.', "See main.py.", "Then stop"],
        ),
        ("# Title\n\nRules:\n- One\n2. Two,\n   which goes on", ["One", "Two, which goes on"]),
        ("## GET /a\nGET /b lists\nPOST /b adds", ["GET /a", "GET /b lists", "POST /b adds"]),
        ("Like this one:\n\n```json\n{\n\n  1. Two\n}\n```", ["Like this one:", "{ 1. Two }"]),
        ("It doubles.\n\n$ python a.py 4\nEight. Done.\n\nThat is all.", ["It doubles.", "That is all."]),
    ],
)
def test_sentences(text, sentences):
    assert list(Spec.parse(text).sentences) == sentences


def test_sentences_are_found_however_they_are_laid_out():
    dice = random.Random(1)
    words = ["main.py", "1.5", "e.g. this", "`a. B`", '"Stop. Now"', "año", "GET /a", "(or so)", "at most 1,000"]
    for _ in range(300):
        sentences = [f"It takes {' '.join(dice.choices(words, k=3))} today{dice.choice('.?!')}" for _ in range(5)]
        text = "".join(dice.choice([" ", "\n", "\n\n", "\n- ", "\n1. ", "\n\n## Title\n"]) + it for it in sentences)
        spec = Spec.parse(text)
        assert list(spec.sentences) == sentences, text
        assert all(f"[{number}] {it}" in spec.numbered for number, it in enumerate(sentences, 1))


def test_numbering_loses_no_word_of_any_text():
    dice = random.Random(2)
    pieces = ["$ ", "% python a.py ", "`", "```", "\n", "\n\n", "Output:", "<n>", '"', "GET /a", " /b | POST", "- "]
    pieces += ["paths:", "openapi: 3", "# Later", "\\", "{", "word. ", "Word", "  ", "$ cat f", "?", "“"]
    for _ in range(1500):
        spec = Spec.parse("".join(dice.choices(pieces, k=12)))
        numbers = re.findall(r"\[(\d+)\] ", spec.numbered)
        assert numbers == [str(number) for number in range(1, len(spec.sentences) + 1)]
        assert re.sub(r"\[\d+\] |\s", "", spec.numbered) == re.sub(r"\s", "", spec.text)


@pytest.mark.parametrize(
    ("text", "routes"),
    [
        ("GET /cars, POST /cars and DELETE /cars/:id.", ["GET /cars", "POST /cars", "DELETE /cars/{id}"]),
        ("GET http://localhost:8000/ping?loud=1", ["GET /ping"]),
        ("GET /a/{id} and GET /a/:key", ["GET /a/{id}"]),
        ("| /cars | GET, POST |\n| /cars/{id} | DELETE |", ["GET /cars", "POST /cars", "DELETE /cars/{id}"]),
        ("An API with /cars, GET /vans", ["GET /vans"]),
        ("An API. `GET /cars` gives [a list](/docs/cars.md).", ["GET /cars"]),
        (
            "```yaml\nopenapi: 3.0.0\nservers:\n- url: https://a.example/v2\n"
            "paths:\n  /cars:\n    get: {}\n    post: {}\n```",
            ["GET /v2/cars", "POST /v2/cars"],
        ),
        ('This: {"openapi": "3.1.0", "paths": {"/cars/{id}": {"put": {}, "parameters": []}}}', ["PUT /cars/{id}"]),
        ("An API.\nopenapi: 3\npaths: [\nGET /cars", ["GET /cars"]),
        ("Prints km/h and/or m/s from /data/speeds.", []),
    ],
)
def test_routes(text, routes):
    assert list(map(str, Spec.parse(text).routes)) == routes


def test_a_route_is_the_same_in_every_notation_and_serves_only_its_own_requests():
    dice = random.Random(3)
    forms = ["M P", "Call `M P`.", "- **M** `P`: it", "| M | P | it |", "| P | M |", "P (M)", "M http://localhost:81P"]
    for _ in range(500):
        method = dice.choice(["GET", "POST", "PUT", "PATCH", "DELETE"])
        path = "/" + "/".join(dice.choices(["cars", "v1", "años", "a-b", "a_b.json", "{id}"], k=dice.randint(1, 4)))
        written = path.replace("{id}", dice.choice(["{id}", ":id", "<id>", "<int:id>"])) + dice.choice(["", "/"])
        text = dice.choice(forms).replace("P", written).replace("M", method)
        (route,) = Spec.parse(text).routes
        assert route == Route(method, path), text
        target = path.replace("{id}", "k7")
        assert route.serves(f"{method} {target}?a=/b") and not route.serves(f"{method} {target}/more")


@pytest.mark.parametrize(
    ("text", "examples"),
    [
        ("$ a 1\n2\n3\n$ b\n\nMore prose.", [("a 1", "2\n3"), ("b", "")]),
        ("```console\n$ a\nfirst\n\n  third\n```\nProse.", [("a", "first\n\n  third")]),
        ("Like so:\n\n    $ a\n    x\n      y\nProse.", [("a", "x\n  y")]),
        ("Ejemplo: $ a\nx", [("a", "x")]),
        ("- `$ a b`", [("a b", "")]),
        ("$ a \\\n    --long\nx", [("a --long", "x")]),
        ("$ a “two words” –loud\nx", [('a "two words" --loud', "x")]),
        ("> $ a\n> x\n\nProse.", [("a", "x")]),
        ("$ cat f\nx\n\ny\n$ a f\n2", [("cat f", "x\n\ny"), ("a f", "2")]),
        ("$ cat f\nx\n\nThen:\n$ a f\n2", [("cat f", "x"), ("a f", "2")]),
        ("It costs $ 5, or $6.", []),
        ("$ a 5\n$ 5.00", [("a 5", "$ 5.00")]),
        *[
            (f"Doubles.\n\n{prompt}python a.py 4\n8", [("python a.py 4", "8")])
            for prompt in ("% ", "$", "> ", "❯ ", "(.venv) ana@mac app % ", "[ana@pc app]$ ", "PS C:\\app> ", "➜  app ")
        ],
        ("% python a.py\n1\n% tool b\n2", [("python a.py", "1"), ("tool b", "2")]),
        ("% of the total is shown.\n> Note that it rounds.", []),
        ("➜  app git:(main) ✗ node a.js\n1", [("node a.js", "1")]),
        ("PS C:\\a> python a.py\n1\nPS C:\\a>", [("python a.py", "1")]),
        ("\x1b[1;32m$\x1b[0m a\n8", [("a", "8")]),
        ("$ a\nResult: 8", [("a", "Result: 8")]),
        ("$ a\n# => 8", [("a", "8")]),
        ("$ a\n\nNotes\n\nIt is short.", [("a", "")]),
        ("```sh\n$ a\n```\n\nIt prints:\n\n```\nx\n\ny\n```\nProse.", [("a", "x\n\ny")]),
        ("```sh\n$ a\n```\n```text\nx\n```", [("a", "x")]),
        ("```sh\n$ a\n```\n```python\nx = 1\n```", [("a", "")]),
        ("```\n# one\n$ a\n1\n\n# Two\n$ b\n2\n```", [("a", "1"), ("b", "2")]),
        ("$ a hola\n«hola»…", [("a hola", "«hola»…")]),
        ("$ a hi\n“hi”", [("a hi", "“hi”")]),
        ("It’s JSON.\n$ a “b c”\n{“b”: “c”}", [('a "b c"', '{"b": "c"}')]),
        ("$ a <number> [--loud]\n$ a '<b>' < in.txt", [("a '<b>' < in.txt", "")]),
    ],
)
def test_examples(text, examples):
    assert Spec.parse(text).examples == tuple(Example(*example) for example in examples)


@pytest.mark.parametrize("under", ["Output: 8", "-> 8", "# twice as much\n8"])
def test_the_tester_says_whether_a_label_is_part_of_the_output(under):
    read = [spec_of(f"$ a\n{under}", outputs={1: it}).examples[0].output for it in ("exact", "with a label")]
    assert read == [under, "8"]


def test_a_session_at_a_terminal_is_read_back_in_every_layout():
    dice = random.Random(4)
    for _ in range(500):
        examples = [
            Example(
                "python a.py " + " ".join(dice.choices(["4", "-v", "'a b'", "año", "| sort", "< in.txt"], k=2)),
                "\n".join(dice.choices(["8", "-1.5", "Total: 3", '{"a": [1]}', "Done.", "$ 5", "a  b"], k=size)),
            )
            for size in dice.choices(range(4), k=3)
        ]
        prompt = dice.choice(["$", "%", "❯", "ana@mac app %", "(.venv) $", "PS C:\\app>"])
        lines = "\n".join(f"{prompt} {it.command}\n{it.output}".strip() for it in examples).split("\n")
        indent, fence = dice.choice([("", ""), ("    ", ""), ("> ", ""), ("", "```"), ("", "~~~")])
        text = "\n".join(["It counts.", fence, *(indent + line for line in lines), fence, "That is all."])
        spec = Spec.parse(text)
        assert (list(spec.examples), spec.sentences) == (examples, ("It counts.", "That is all.")), text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("$ python hello.py other.py\nHi", (("hello.py",), "python", None)),
        ("$ node dist/a.js\n$ python ../up.py\n$ curl localhost:81/a", ((), None, 81)),
        ("In Go, in main.go, on port 8000. Our page on localhost:3000 calls it.", ((), None, None)),
    ],
)
def test_files_language_and_port_come_from_examples_and_never_from_prose(text, shown):
    spec = Spec.parse(text)
    assert (spec.files, spec.language, spec.port) == shown


def test_a_named_file_may_live_in_a_folder():
    assert find_named("app.ts", ["src/myapp.ts", "src/app.ts"]) == "src/app.ts"
    assert find_named("app.ts", ["src/myapp.ts"]) is None
