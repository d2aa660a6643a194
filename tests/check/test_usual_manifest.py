"""A manifest that the description names is the coder's, who is offered ours."""

import pytest

from tests.check.helpers import checker_for, plan_of, spec_of, workspace_with
from tests.scripted_ollama import reading

SERVERS = {
    "app.py": "import flask\n\napp = flask.Flask(__name__)\n",
    "app.ts": "import express from 'express';\nexpress().listen(3000);\n",
    "main.go": "package main\nfunc main() {}\n",
}


@pytest.mark.parametrize(
    ("source", "path", "words"),
    [
        ("app.py", "requirements.txt", "flask>="),
        ("app.ts", "package.json", '"@types/express"'),
        ("app.ts", "package.json", "node dist/app.js"),
        ("app.ts", "tsconfig.json", '"strict": true'),
        pytest.param("main.go", "go.mod", "module ", marks=pytest.mark.xdist_group("go")),
        ("app.py", "Makefile", ""),
    ],
)
def test_it_suits_the_code_and_nothing_is_written(tmp_path, source, path, words):
    workspace = workspace_with(tmp_path, {source: SERVERS[source]})
    named = dict.fromkeys([source, path, *["tsconfig.json"] * source.endswith(".ts")])
    with checker_for(spec_of("A server.", kind="api", files=tuple(named))) as checker:
        usual = checker.usual_manifest(workspace, plan_of(*named), path)
    assert words in usual and bool(usual) == bool(words)
    assert workspace.texts() == {source: SERVERS[source]}


def test_it_replaces_one_that_the_coder_cannot_repair(team, ollama, tmp_path):
    files = {"package.json": '{"scripts": {"build": "exit 1"}}\n', "main.js": "console.log(2 * process.argv[2]);\n"}
    ollama.project(files)
    ollama.script["spec"] = reading(language="javascript", files=list(files))
    result = team("main.js doubles a number. It has a package.json.\n\n$ node main.js 4\n8", "-o", "out")
    assert "exit 1" not in (tmp_path / "out/package.json").read_text()
    assert result.code == 0 and ollama.asked["package.json"] == 3, result.stderr
