import pytest

from codeteam.spec import Example, Spec, find_named


@pytest.mark.parametrize(
    ("text", "files"),
    [
        ("Put the sums in `lib/sums.py`, and the rest in main.py.", ["lib/sums.py", "main.py"]),
        ("Archivos: go.mod, main.go y un Makefile.", ["go.mod", "main.go", "Makefile"]),
        ("A Node.js tool, cli.js, that reads data.json, e.g. from example.com/a.js", ["cli.js"]),
        ("All in app.py, with no setup.py or README.md.", ["app.py"]),
        ("Todo en app.py, sin requirements.txt", ["app.py"]),
        ("- src/app.ts: starts it\n- data/seed.json\n\napp.ts builds to dist/app.js", ["src/app.ts", "data/seed.json"]),
        ("1. **a.py** (sums)\n2. **b.py** (prints)", ["a.py", "b.py"]),
        ("shop/\n├── src/\n│   ├── a.ts\n│   └── db/\n│       └── b.ts\n└── c.ts", ["src/a.ts", "src/db/b.ts", "c.ts"]),
        ("```\nshop/\n  __init__.py\n  cart.py   # sums\n```", ["shop/__init__.py", "shop/cart.py"]),
        ("Greets.\n\n$ python hello.py names.txt\nHi", ["hello.py"]),
        ("Write ../up.py and /srv/abs.py", []),
        ("Un script, año.py", ["año.py"]),
    ],
)
def test_named_files(text, files):
    assert list(Spec.parse(text).files) == files


@pytest.mark.parametrize(
    ("text", "endpoints"),
    [
        ("GET /cars, POST /cars and DELETE /cars/:id.", ["GET /cars", "POST /cars", "DELETE /cars/{id}"]),
        ("GET y POST en `/coches`", ["GET /coches", "POST /coches"]),
        ("| GET | /cars/<int:key> | one car |", ["GET /cars/{key}"]),
        ("GET http://localhost:8000/ping?loud=1", ["GET /ping"]),
        ("An API with the routes /cars and /vans. GET /cars lists them.", ["/vans", "GET /cars"]),
        ("CRUD de /a", ["POST /a", "GET /a", "GET /a/{id}", "PUT or PATCH /a/{id}", "DELETE /a/{id}"]),
        ("A server with GET /, but no DELETE /cars. It logs to /var/log/cars.", ["GET /"]),
        ("| /cars | GET, POST |\n| /cars/{id} | DELETE |", ["GET /cars", "POST /cars", "DELETE /cars/{id}"]),
        ("- /cars (GET)\n- `/vans`: POST", ["GET /cars", "POST /vans"]),
        ("An API with /cars, GET /vans", ["/cars", "GET /vans"]),
        ('A server. There is a POST request at the path "/cars".', ["POST /cars"]),
        ("Base URL: http://localhost:80/api/v1\n\nGET /cars", ["GET /api/v1/cars"]),
        ("Todas las rutas van bajo /api. GET /coches", ["GET /api/coches"]),
        ("The API has the prefix /api: GET /api/cars. Also GET /health.", ["GET /api/cars", "GET /health"]),
        ("An API. GET /cars. Any other path, such as /nope, is a 404.", ["GET /cars"]),
        ("An API. `GET /cars` gives [a list](/docs/cars.md).", ["GET /cars"]),
        ("GET /a\n\n## Non-goals\n\nDELETE /a\n\n### Why\n\nPUT /a\n\n## Also\n\nGET /b", ["GET /a", "GET /b"]),
        ("GET /a\n\nMás adelante:\n- DELETE /a\n\nTambién GET /b.", ["GET /a", "GET /b"]),
        ("GET /a lists them. We will add DELETE /a later. POST /a adds.", ["GET /a", "POST /a"]),
        ("POST /a adds one, so that I can see it later at GET /a.", ["POST /a", "GET /a"]),
        (
            "```yaml\nopenapi: 3.0.0\nservers:\n- url: https://a.example/v2\n"
            "paths:\n  /cars:\n    get: {}\n    post: {}\n```",
            ["GET /v2/cars", "POST /v2/cars"],
        ),
        ('This: {"openapi": "3.1.0", "paths": {"/cars/{id}": {"put": {}, "parameters": []}}}', ["PUT /cars/{id}"]),
        ("An API.\nopenapi: 3\npaths: [\nGET /cars", ["GET /cars"]),
        ("GET /a\n\nPara la fase 2 (NO hacer ahora):\n  - PUT /a", ["GET /a"]),
        ("## Not in this version\n- PUT /a\n\n## Must have\n- GET /a", ["GET /a"]),
        ("GET /a. The app also calls a vendor's GET /weather.", ["GET /a"]),
        ("An API with /a. A GET lists them, and a POST adds one. No DELETE.", ["GET /a", "POST /a"]),
        ("Every route of the API must start with /v2. GET /v2/a", ["GET /v2/a"]),
        ("Prints km/h and/or m/s from /data/speeds.", []),
    ],
)
def test_endpoints(text, endpoints):
    assert list(map(str, Spec.parse(text).endpoints)) == endpoints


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
        ("Run\n\n```\npython a.py\n```\n\nyou should get one line:\n\n```\n1\n```", [("python a.py", "1")]),
        ("\x1b[1;32m$\x1b[0m a\n8", [("a", "8")]),
        ("$ a\nOutput: 8", [("a", "8")]),
        ("$ a\nResult: 8", [("a", "Result: 8")]),
        ("$ a\n# => 8", [("a", "8")]),
        ("$ a\n# twice as much\n8", [("a", "8")]),
        ("$ a\n\n8\n\nThat is all there is.", [("a", "8")]),
        ("$ a\n\nNotes\n\nIt is short.", [("a", "")]),
        ("$ a\nSalida esperada:\n\nHola mundo", [("a", "Hola mundo")]),
        ("```sh\n$ a\n```\n\nIt prints:\n\n```\nx\n\ny\n```\nProse.", [("a", "x\n\ny")]),
        ("```sh\n$ a\n```\n```text\nx\n```", [("a", "x")]),
        ("```sh\n$ a\n```\n```python\nx = 1\n```", [("a", "")]),
        ("```sh\npython a.py 4\n```\n**Output:**\n```\n8\n```", [("python a.py 4", "8")]),
        ("```\n# one\n$ a\n1\n\n# Two\n$ b\n2\n```", [("a", "1"), ("b", "2")]),
        ("$ a hola\n«hola»…", [("a hola", "«hola»…")]),
        ("$ a hi\n“hi”", [("a hi", "“hi”")]),
        ("It’s JSON.\n$ a “b c”\n{“b”: “c”}", [('a "b c"', '{"b": "c"}')]),
        ("$ a <number> [--loud]\n$ a '<b>' < in.txt", [("a '<b>' < in.txt", "")]),
    ],
)
def test_examples(text, examples):
    assert Spec.parse(text).examples == tuple(Example(*example) for example in examples)


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("An API in Node.js with Express and TypeScript", "typescript"),
        ("Un servidor en Go", "go"),
        ("Go through the lines in Python", "python"),
        ("Use JavaScript instead of TypeScript", "javascript"),
        ("Like a Python script, in main.rs", "rust"),
        ("Adds up.\n$ echo 1 | node .\n1", "javascript"),
        ("A swift tool to express a sum", None),
    ],
)
def test_language(text, language):
    assert Spec.parse(text).language == language


def test_tests_services_and_port():
    asked = Spec.parse("An AWS SAM service con pruebas, Redis y una API key, en el puerto 8123. No cors.")
    assert (asked.sam, asked.wants_tests, asked.services, asked.port) == (True, True, ("Redis", "a secret key"), 8123)
    assert asked.mentions("redis") and not asked.mentions("cors")
    plain = Spec.parse("Sam tests whether a number is prime, without Redis. No unit tests. Port 99999.")
    assert (plain.sam, plain.wants_tests, plain.services, plain.port) == (False, False, (), None)


@pytest.mark.parametrize(
    ("text", "files", "guessed"),
    [
        ("A Python tool, main.py, for my old bot.py.", ["main.py"], ["bot.py"]),
        ("A Python tool, main.py. It replaces double.sh.", ["main.py"], ["double.sh"]),
        ("A Python tool, main.py, started by the script run.sh.", ["main.py", "run.sh"], []),
        ("A Python tool, main.py, that takes a name (e.g., other.py).", ["main.py"], ["other.py"]),
        ("main.py prints what shapes.py computes.", ["main.py", "shapes.py"], ["shapes.py"]),
        ("In main.py.\n\nOut of scope: auth.py", ["main.py"], []),
    ],
)
def test_a_file_in_passing_is_a_guess(text, files, guessed):
    spec = Spec.parse(text)
    assert (list(spec.files), list(spec.guessed_files)) == (files, guessed)


@pytest.mark.parametrize(
    ("text", "port"),
    [
        ("Our front end on localhost:3000 calls it. It listens on port 8000.", 8000),
        ("The client runs on port 3000, and this on port 4000.", 4000),
        ("PostgreSQL is on port 5432.\n$ curl localhost:81/a", 81),
        ("Vite takes port 5173. The service, server.py, goes on 8080.", 8080),
        ("Grafana has port 3000, and Vite port 5173.", None),
        ("Allow the origin http://localhost:5173.", None),
    ],
)
def test_the_port_is_the_projects_own(text, port):
    assert Spec.parse(text).port == port


def test_tests_as_a_subject_are_not_asked_for():
    assert not Spec.parse("It averages the marks of students' tests, and of blood tests.").wants_tests
    assert not Spec.parse("It logs how long the tests take.").wants_tests
    assert Spec.parse("The tests go in a folder of their own.").wants_tests
    assert Spec.parse("An adder, with a few tests.").wants_tests


def test_an_example_that_cannot_be_run_is_kept_to_report():
    assert Spec.parse("$ a <n>\n8\n\nInput: 4\nOutput: 8").unread_examples == ("a <n>", "Input: 4 Output: 8")


def test_a_named_file_may_live_in_a_folder():
    assert find_named("app.ts", ["src/myapp.ts", "src/app.ts"]) == "src/app.ts"
    assert find_named("app.ts", ["src/myapp.ts"]) is None
