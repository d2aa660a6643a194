"""Parts of a file, taken out and put back."""

import random
from textwrap import dedent

import pytest

from benchmark.case import load_suite
from codeteam.check import parts_of
from codeteam.stacks.parts import lines_of
from codeteam.team.assignment import Complaint
from codeteam.team.replies.parts import with_parts

METHODS = "".join(f"\n    def m{number}(self):\n        return {number}\n" for number in range(15))
PYTHON = f"import os\n\nLOW = 1\nHIGH = 9\n\n\nclass Box:\n    size = 1\n{METHODS}"
ROUTES = "".join(
    f"  router.get('/r{number}', (req, res) => {{\n    res.json({number});\n  }});\n\n" for number in range(12)
)
NODE = f"module.exports = function routes(router) {{\n{ROUTES}  return router;\n}};\n"
GO = "package main\n\nfunc a() int {\n\treturn 1\n}\n\n// b is two.\nfunc b() int {\n\treturn 2\n}\n"
CSS = "a {\n  color: red;\n}\n\nb {\n  color: red;\n}\n"


def edited(path, source, label, reply):
    return with_parts(path, source, next(it for it in parts_of(path, source) if it.label == label), reply)


@pytest.mark.parametrize(
    ("path", "source", "label", "reply", "old", "new"),
    [
        ("a.py", PYTHON, "Box.m3", "def m3(self):\n    return 33\n", "return 3\n", "return 33\n"),
        ("a.py", PYTHON, "Box.m3", "class Box:\n    def m3(self):\n        return 33\n", "return 3\n", "return 33\n"),
        ("a.py", PYTHON, "Box.m3", PYTHON.replace("return 7", "return 77"), "return 7", "return 77"),
        ("a.py", PYTHON, "LOW = 1", "HIGH = 10\n", "HIGH = 9", "HIGH = 10"),
        ("a.py", PYTHON, "Box.m3", "import re\nimport os\n", "import os\n", "import os\nimport re\n"),
        ("a.py", PYTHON, "Box.m3", "def n(self):\n    pass\n", "n 3\n", "n 3\n\n    def n(self):\n        pass\n"),
        (
            "a.js",
            NODE,
            "router.get('/r2'",
            'router.get("/r2", () => {});',
            ROUTES.split("\n\n")[2],
            '  router.get("/r2", () => {});',
        ),
        ("a.go", GO, "b", "func b() int {\n\treturn 3\n}\n", "return 2", "return 3"),
        ("a.css", CSS, "b {", "b {\n  color: blue;\n}\n", "b {\n  color: red", "b {\n  color: blue"),
    ],
    ids=range(9),
)
def test_only_the_part_changes(path, source, label, reply, old, new):
    assert edited(path, source, label, reply) == source.replace(old, new)


def test_any_part_that_comes_back_as_it_was_leaves_its_file_as_it_was():
    files = {(case.project.name, *it) for case in load_suite("changes") for it in case.start.items()}
    parts = [(path, source, part) for _, path, source in sorted(files) for part in parts_of(path, source)]
    for path, source, part in random.Random(1).sample(parts, 200):
        assert with_parts(path, source, part, dedent(part.text(lines_of(source))) + "\n") == source, part.label


def test_a_method_of_another_class_is_left_alone():
    source = "".join(
        f"class {it}:\n    def a(self):\n        pass\n\n    def b(self):\n        pass\n\n\n" for it in "AB"
    )
    result = edited("a.py", source, "A.b", "def a(self):\n    return 1\n\ndef b(self):\n    return 2\n")
    assert result.endswith(source[source.index("class B") :]) and "return 1" in result


def test_what_fits_nowhere_is_refused():
    with pytest.raises(Complaint):
        edited("a.yaml", "a:\n  b: 1\n  c: 2\n  d: 3\n\ne: 4\n", "a:", "c: 5\n")


def test_a_first_import_goes_under_the_header():
    source = '#!/usr/bin/env python\n"""Doc."""\n\n\ndef a():\n    pass\n'
    assert edited("a.py", source, "a", "import os\n") == source.replace("def a", "import os\n\ndef a")
