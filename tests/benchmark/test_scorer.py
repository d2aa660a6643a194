"""The counts rest on the names of the checker's checks, so each is tried on the real checker."""

import pytest

from benchmark.mutants import write_project
from benchmark.scorer import count_defects, find_problems

SERVER = """require("http").createServer((request, response) => {
  response.writeHead({ "/api/users": 200, "/posts": 500 }[request.url] ?? 404).end();
}).listen(0);
"""


@pytest.mark.parametrize(
    ("description", "files", "defects"),
    [
        ("Write main.py.", {"main.py": "def main():\n    pass\n\n\nmain()\n"}, {"stubs": 1}),
        ("Write main.js.", {"main.js": "// ... the rest\nconsole.log(1);\n"}, {"stubs": 1}),
        (
            "Write main.py and helper.py.",
            {"main.py": "print(1)\n", "helper.py": "def two():\n    return 2\n"},
            {"unwired modules": 1},
        ),
        (
            "Write main.py and helper.py.",
            {"main.py": "from helper import one\nprint(one())\n", "helper.py": "def two():\n    return 2\n"},
            {"import mismatches": 1},
        ),
        ("Write main.js.", {"main.js": 'console.log(require("../helper"));\n'}, {"import mismatches": 1}),
        ("A Node server.js with GET /users and GET /posts.", {"server.js": SERVER}, {"moved endpoints": 1}),
    ],
)
def test_defects(description, files, defects, rig, tmp_path):
    (tmp_path / "description.txt").write_text(description)
    project = write_project(tmp_path / "project", files)
    problems = find_problems(tmp_path / "description.txt", project, rig.toolbox, no_sandbox=False)
    assert count_defects(problems) == defects, problems
