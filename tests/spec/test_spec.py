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


def test_a_named_file_may_live_in_a_folder():
    assert find_named("app.ts", ["src/myapp.ts", "src/app.ts"]) == "src/app.ts"
    assert find_named("app.ts", ["src/myapp.ts"]) is None
