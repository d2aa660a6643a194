"""Node projects, really installed and run. They share Checkers, and so installs."""

import json
from pathlib import Path

import pytest

from codeteam.spec import Spec
from tests.check.helpers import assert_blames, assert_verified, checker_for, workspace_with

pytestmark = pytest.mark.xdist_group("node")

API = Path(__file__).parents[1] / "projects/ts-api"
DESCRIPTION = API.with_suffix(".txt").read_text()
APP = "src/app.ts"


@pytest.fixture(scope="module")
def shared():
    with checker_for() as checker:
        yield checker


@pytest.fixture
def checker(shared):
    shared.spec = Spec.parse(DESCRIPTION)
    return shared


def api(folder, path=APP, *replacements):
    text = (API / path).read_text()
    for old, new in zip(replacements[::2], replacements[1::2], strict=True):
        assert old in text
        text = text.replace(old, new)
    return workspace_with(folder, {path: text}, base=API)


def test_the_sound_api_passes_and_needs_no_mend(checker, tmp_path):
    workspace = api(tmp_path)
    assert checker.mend(workspace) == []
    report = checker.check(workspace)
    assert report.problems == []
    assert report.commands == {"install": "npm install", "build": "npm run build", "start": "npm start"}


def test_manifests_left_out(checker, tmp_path):
    workspace = workspace_with(tmp_path, {"package.json": None, "tsconfig.json": None}, base=API)
    assert {problem.file for problem in checker.check(workspace).errors} == {"package.json", "tsconfig.json"}
    checker.mend(workspace, scaffold=True)
    assert_verified(checker.check(workspace))


@pytest.mark.parametrize(("old", "new"), [("{ usersRouter }", "usersRouter"), ("./middleware/", "../middleware/")])
def test_wrong_imports_are_caught_and_mended(checker, tmp_path, old, new):
    workspace = api(tmp_path, APP, old, new)
    assert assert_blames(checker.check(workspace), APP).line
    checker.mend(workspace)
    assert workspace.read(APP) == (API / APP).read_text()


def test_middleware_never_mounted_and_a_moved_route(checker, tmp_path):
    """Three faults that different stages find, in one build."""
    faults = ("app.use(logger);", "", "app.use(errorHandler);", "", "'/users'", "'/api/users'")
    errors = checker.check(api(tmp_path, APP, *faults)).errors
    assert {problem.file for problem in errors} == {APP}
    for words in ("logger.ts is never used", "errorHandler.ts is never mounted", "/users"):
        assert any(words in problem.message for problem in errors), errors


def test_a_type_error_names_its_line(checker, tmp_path):
    path = "src/models/user.ts"
    problem = assert_blames(checker.check(api(tmp_path, path, "user.id", "user.key")), path, "key")
    assert problem.line == 13


def test_a_crash_is_traced_to_the_typescript_source(checker, tmp_path):
    path = "src/models/post.ts"
    problem = assert_blames(
        checker.check(api(tmp_path, path, "= [];", "= JSON.parse('null').rows;")), path, "TypeError"
    )
    assert problem.line == 8


def test_unasked_packages_are_declared_and_warned_of(checker, tmp_path):
    added = "import cors from 'cors';\nimport helmet from 'helmet';\nconst app = express().use(cors()).use(helmet());"
    workspace = api(tmp_path, APP, "const app = express();", added)
    assert_blames(checker.check(workspace), "package.json", "cors")
    checker.mend(workspace)
    report = checker.check(workspace)
    assert_verified(report)
    assert [(problem.severity, problem.file) for problem in report.problems] == [("warning", "package.json")] * 2


def test_a_version_that_does_not_exist(checker, tmp_path):
    workspace = api(tmp_path, "package.json", "^4.21.2", "^44.0.0")
    assert_blames(checker.check(workspace), "package.json", "^44.0.0", "express")
    checker.mend(workspace)
    assert json.loads(workspace.read("package.json")) == json.loads((API / "package.json").read_text())


@pytest.mark.parametrize("system", ["", "Use ES modules."])
def test_loosely_typed_handlers_pass_under_the_scaffold(checker, tmp_path, system):
    checker.spec = Spec.parse(f"A TypeScript Express server with GET /health. {system}")
    files = {
        "server.ts": "const express = require('express');\nimport { health } from './health';\n"
        "express().get('/health', health).listen(3000);",
        "health.ts": "function health(req, res) { try { return res.json({}); } catch (e) { res.send(e.message); } }",
    }
    workspace = workspace_with(tmp_path, files)
    checker.mend(workspace, scaffold=True)
    assert_verified(checker.check(workspace))


@pytest.fixture
def check(checker_told, tmp_path):
    return lambda files, description="": checker_told(description).check(workspace_with(tmp_path, files))


SUMS = "function add(a, b) {\n  return a + b;\n}\nmodule.exports = { add };\n"
CLI = "const { add } = require('./sums');\nconsole.log(add(...process.argv.slice(2).map(Number)));\n"
EXAMPLE = "Adds numbers.\n\n$ node cli.js 1 2\n3"
OWN_TEST = """
    const test = require('node:test');
    const assert = require('node:assert');
    const { add } = require('../sums');
    test('adds', () => assert.strictEqual(add(1, 2), 3));
"""
SOUND = {
    "a command": ({"cli.js": CLI, "sums.js": SUMS, "test/sums.test.js": OWN_TEST}, EXAMPLE),
    "a library": ({"index.js": SUMS}, "A library."),
    "ES modules": (
        {
            "package.json": '{"type": "module", "scripts": {"start": "node bin/sum.js"}}',
            "bin/sum.js": "import { add } from '../lib/index.js';\nconsole.log(await add(1, 2));",
            "lib/index.js": "export * from './sums.mjs';",
            "lib/sums.mjs": "export const add = async (a, b) => a + b;",
        },
        "",
    ),
    "a server in a folder, with a page": (
        {
            "api/package.json": '{"scripts": {"start": "node server"}}',
            "api/server.js": "require('http').createServer((q, s) => s.end(`${q.url === '/health'}`)).listen(4000);",
            "api/public/page.js": "document.title = 'x';",
        },
        "A server with GET /health.",
    ),
}


@pytest.mark.parametrize("layout", SOUND)
def test_sound_javascript(check, layout):
    assert check(*SOUND[layout]).problems == []


@pytest.mark.parametrize(
    ("files", "blamed", "words"),
    [
        ({"sums.js": SUMS.replace("return", "if (a > 99) return total;\n  return")}, "sums.js", "total is not defined"),
        ({"sums.js": SUMS.replace("module.exports = { add };", "")}, "sums.js", "does not export"),
        ({"sums.js": SUMS.replace("a + b", "a.plus(b)")}, "sums.js", "not a function"),
        ({"sums.js": f"{SUMS}let add;"}, "sums.js", "already been declared"),
        ({"cli.js": f"function main() {{\n{CLI}}}"}, "cli.js", "never called"),
        ({"cli.js": f"require('sum-o-matic');\n{CLI}"}, "cli.js", "sum-o-matic"),
        ({"package.json": '{"type": "module"}'}, "cli.js", "ES module"),
        ({"package.json": '{"scripts": {"start": "node app.js"}}'}, "package.json", "app.js"),
        ({"package.json": '{"dependencies": {"sums": "file:../sums"}}'}, "package.json", "refused"),
        ({"package.json": '{"dependencies": {"sum-o-matic-404": "1"}}'}, "package.json", "no package sum-o-matic-404"),
        ({"sums.js": SUMS.replace("+", "*"), "test/a.test.js": OWN_TEST}, "sums.js", '"adds" fails'),
        ({"test/a.test.js": OWN_TEST + "    add.twice();"}, "test/a.test.js", "not a function"),
    ],
)
def test_faults_in_javascript(check, files, blamed, words):
    assert_blames(check({"cli.js": CLI, "sums.js": SUMS} | files, EXAMPLE), blamed, words)


def test_a_package_in_a_folder_is_tested_there_and_blamed_by_its_full_path(check):
    files = {"lib/package.json": '{"scripts": {"test": "node --test"}}', "lib/test/sums.test.js": OWN_TEST}
    problem = assert_blames(check(files | {"lib/sums.js": SUMS.replace("+", "*")}), "lib/sums.js", '"adds" fails')
    assert problem.suspects == ["lib/test/sums.test.js"]
    assert check(files | {"lib/sums.js": SUMS}).commands["test"] == "(cd lib && npm test)"


def test_jest_is_scaffolded_for_tests_that_use_it(checker_told, tmp_path):
    test = "test('adds', () => {\n  expect(add(1, 2)).toBe(3);\n});\n"
    workspace = workspace_with(tmp_path, {"sums.js": SUMS.replace("+", "*"), "tests/sums.js": test})
    checker = checker_told("A library, with tests.")
    checker.mend(workspace, scaffold=True)
    problem = assert_blames(checker.check(workspace), "sums.js", "Expected: 3", "Received: 2")
    assert problem.suspects == ["tests/sums.js"]
    workspace.write("sums.js", SUMS)
    assert_verified(checker.check(workspace))
