"""A manifest that the description names is the coder's, who is offered ours."""

import pytest

from tests.check.helpers import checker_for, plan_of, spec_of, workspace_with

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
