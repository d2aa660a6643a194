"""Node projects, really installed and run. They share Checkers, and so installs."""

import json
from pathlib import Path

import pytest

from codeteam.scenario import Example
from codeteam.spec import Spec
from tests.check.helpers import assert_blames, assert_runs, assert_verified, checker_for, workspace_with

pytestmark = pytest.mark.xdist_group("node")

API = Path(__file__).parents[1] / "projects/ts-api"
SPEC = Spec(language="typescript", kind="api", framework="express")
APP = "src/app.ts"


@pytest.fixture(scope="module")
def shared():
    with checker_for() as checker:
        yield checker


@pytest.fixture
def checker(shared):
    shared.spec = SPEC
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
    assert_runs(report)
    assert report.commands == {"install": "npm install", "build": "npm run build", "start": "npm start"}


def test_manifests_left_out(checker, tmp_path):
    workspace = workspace_with(tmp_path, {"package.json": None, "tsconfig.json": None}, base=API)
    assert {problem.file for problem in checker.check(workspace).errors} == {"package.json", "tsconfig.json"}
    checker.mend(workspace, scaffold=True)
    assert_runs(checker.check(workspace))


@pytest.mark.parametrize(("old", "new"), [("{ usersRouter }", "usersRouter"), ("./middleware/", "../middleware/")])
def test_wrong_imports_are_caught_and_mended(checker, tmp_path, old, new):
    workspace = api(tmp_path, APP, old, new)
    assert assert_blames(checker.check(workspace), APP).line
    checker.mend(workspace)
    assert workspace.read(APP) == (API / APP).read_text()


def test_a_type_error_names_its_line(checker, tmp_path):
    path = "src/models/user.ts"
    problem = assert_blames(checker.check(api(tmp_path, path, "user.id", "user.key")), path, "key")
    assert problem.line == 13


def test_a_name_that_a_package_lacks_is_dropped_if_it_is_global_or_unused(checker, tmp_path):
    imports = "import { Error } from 'http';\nimport { Idle, Needed, Request } from 'express';\n"
    code = "export const report = (error: Error, req: Request, needed: Needed) => error.message;\n"
    workspace = workspace_with(tmp_path, {"src/report.ts": imports + code}, base=API)
    assert_blames(checker.check(workspace), "src/report.ts", "no exported member")
    assert checker.mend(workspace) == []  # in the user's own project
    checker.mend(workspace, scaffold=True)
    assert workspace.read("src/report.ts") == "import { Needed, Request } from 'express';\n" + code


def test_a_package_with_no_known_types_is_the_fault_of_its_import(tmp_path):
    files = {
        "package.json": '{"dependencies": {"is-number": "7.0.0"}, "devDependencies": {"typescript": "^5.6.3"}}',
        "tsconfig.json": '{"compilerOptions": {"strict": true, "esModuleInterop": true, "outDir": "dist"}}',
        "main.ts": "import isNumber from 'is-number';\nconsole.log(isNumber(1));\n",
    }
    with checker_for() as own:
        report = own.check(workspace_with(tmp_path, files))
    problem = assert_blames(report, "main.ts", "has no types", "@types/is-number")
    assert (problem.line, problem.suspects) == (1, ["package.json"])


def test_a_crash_is_traced_to_the_typescript_source(checker, tmp_path):
    path = "src/models/post.ts"
    problem = assert_blames(
        checker.check(api(tmp_path, path, "= [];", "= JSON.parse('null').rows;")), path, "TypeError"
    )
    assert problem.line == 8


def test_a_start_script_that_runs_what_the_build_did_not_make_is_the_manifests_fault(checker, tmp_path):
    workspace = api(tmp_path, "package.json", "node dist/app.js", "node src/app.js")
    assert_blames(checker.check(workspace), "package.json", "src/app.js", '"start" script')


def test_well_known_packages_are_declared(checker, tmp_path):
    added = "import cors from 'cors';\nimport helmet from 'helmet';\nconst app = express().use(cors()).use(helmet());"
    workspace = api(tmp_path, APP, "const app = express();", added)
    assert_blames(checker.check(workspace), "package.json", "cors")
    checker.mend(workspace)
    assert_runs(checker.check(workspace))


def test_a_version_that_does_not_exist(checker, tmp_path):
    workspace = api(tmp_path, "package.json", "^4.21.2", "^44.0.0")
    assert_blames(checker.check(workspace), "package.json", "^44.0.0", "express")
    checker.mend(workspace)
    assert json.loads(workspace.read("package.json")) == json.loads((API / "package.json").read_text())


def test_the_scaffold_is_strict(checker, tmp_path):
    files = {
        "server.ts": "import express from 'express';\nimport { health } from './health';\n"
        "express().get('/health', health).listen(3000);",
        "health.ts": "function health(req, res) { res.json({}); }",
    }
    workspace = workspace_with(tmp_path, files)
    checker.mend(workspace, scaffold=True)
    assert_blames(checker.check(workspace), "health.ts", "implicitly has an 'any' type")


@pytest.fixture
def check(checker, tmp_path):
    def check(files, spec=None):
        checker.spec = spec or Spec()
        return checker.check(workspace_with(tmp_path, files))

    return check


SUMS = "function add(a, b) {\n  return a + b;\n}\nmodule.exports = { add };\n"
CLI = "const { add } = require('./sums');\nconsole.log(add(...process.argv.slice(2).map(Number)));\n"
EXAMPLE = Spec(kind="command", examples=(Example("node cli.js 1 2", "3"),))
OWN_TEST = """
    const test = require('node:test');
    const assert = require('node:assert');
    const { add } = require('../sums');
    test('adds', () => assert.strictEqual(add(1, 2), 3));
"""
SOUND = {
    "a command": ({"cli.js": CLI, "sums.js": SUMS, "test/sums.test.js": OWN_TEST}, EXAMPLE),
    "a library": ({"index.js": SUMS}, Spec(kind="library")),
    "names that exist without a declaration": (
        {
            "cli.js": f"global.base = 0;\n{CLI}",
            "sums.js": "/** @param {Amount} a */\nfunction add(a, b) {\n  sum = a + b + base;\n"
            "  return typeof Deno === 'undefined' ? structuredClone(sum) : Buffer.from(__dirname);\n}\n"
            "Object.assign(exports, { add });",
        },
        EXAMPLE,
    ),
    "ES modules": (
        {
            "package.json": '{"type": "module", "scripts": {"start": "node bin/sum.js"}}',
            "bin/sum.js": "import { add } from '../lib/index.js';\nconsole.log(await add(1, 2));",
            "lib/index.js": "export * from './sums.mjs';",
            "lib/sums.mjs": "export const add = async (a, b) => a + b;",
        },
        None,
    ),
    "a server in a folder, with a page": (
        {
            "api/package.json": '{"scripts": {"start": "node server"}}',
            "api/server.js": "require('http').createServer((q, s) => s.end(`${q.url === '/health'}`)).listen(4000);",
            "api/public/page.js": "document.title = 'x';",
        },
        Spec(kind="api"),
    ),
}


@pytest.mark.parametrize("layout", SOUND)
def test_sound_javascript(check, layout):
    assert_runs(check(*SOUND[layout]))


@pytest.mark.parametrize(
    ("files", "blamed", "words"),
    [
        ({"sums.js": SUMS.replace("return", "if (a > 99) return total;\n  return")}, "sums.js", "total is not defined"),
        ({"sums.js": SUMS.replace("module.exports = { add };", "")}, "sums.js", "does not export"),
        ({"sums.js": SUMS.replace("a + b", "a.plus(b)")}, "sums.js", "not a function"),
        ({"sums.js": f"{SUMS}let add;"}, "sums.js", "already been declared"),
        (
            {"sums.js": f"{SUMS}function never() {{ {{ const a = 1; }} return {{ a }}; }}"},
            "sums.js",
            "a is not defined",
        ),
        ({"cli.js": f"{CLI}if (!add) vm.runInThisContext('');"}, "cli.js", "vm is not defined"),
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


def test_jest_is_scaffolded_for_tests_that_use_it(checker, tmp_path):
    test = "test('adds', () => {\n  expect(add(1, 2)).toBe(3);\n});\n"
    workspace = workspace_with(tmp_path, {"sums.js": SUMS.replace("+", "*"), "tests/sums.js": test})
    checker.spec = Spec(kind="library", wants_tests=True)
    checker.mend(workspace, scaffold=True)
    problem = assert_blames(checker.check(workspace), "sums.js", "Expected: 3", "Received: 2")
    assert problem.suspects == ["tests/sums.js"]
    workspace.write("sums.js", SUMS)
    assert_verified(checker.check(workspace))
