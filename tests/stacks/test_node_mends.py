"""Mends and scaffolds. What they make of plain JavaScript is run, to show that it works."""

import json
import subprocess

import pytest

from codeteam.spec import Spec
from codeteam.stacks.node import NodeStack
from codeteam.tools import Toolbox
from tests.check.helpers import mend, plan_of

ADD = "function add(a, b) { return a + b; }\n"
SHOW = "console.log(add(1, 2));\n"
ESM = {"package.json": '{"type": "module"}'}
BROKEN = {
    "a constant that is assigned to": {"main.js": "const sum = 1;\nif (sum) { sum += 2; }\nconsole.log(sum);\n"},
    "forgotten module.exports": {"main.js": f"const {{ add }} = require('./sums');\n{SHOW}", "sums.js": ADD},
    "forgotten whole export": {"main.js": f"const add = require('./sums');\n{SHOW}", "sums.js": ADD},
    "forgotten members": {"main.js": "const sums = require('./sums');\nconsole.log(sums.add(1, 2));", "sums.js": ADD},
    "one export left out": {
        "main.js": f"const {{ add, zero }} = require('./sums');\n{SHOW}",
        "sums.js": f"{ADD}const zero = 0;\nmodule.exports = {{ zero }};\n",
    },
    "object required as a function": {
        "main.js": f"const add = require('./sums');\n{SHOW}",
        "sums.js": f"{ADD}module.exports = {{ add }};",
    },
    "function required as an object": {
        "main.js": f"const {{ add }} = require('./sums');\n{SHOW}",
        "sums.js": f"{ADD}module.exports = add;",
    },
    "no import and no export": {"main.js": f"#!/usr/bin/env node\n'use strict';\n{SHOW}", "lib/sums.js": ADD},
    "wrong folder": {
        "main.js": f"const add = require('../sums');\n{SHOW}",
        "lib/sums.js": f"{ADD}module.exports = add",
    },
    "sibling as a package": {
        "main.js": f"const add = require('sums');\n{SHOW}",
        "sums.js": f"{ADD}module.exports = add",
    },
    "standard library": {"main.js": "console.log(fs.existsSync(path.join(os.tmpdir(), '.')) ? 3 : 0);"},
    "both systems in one file": {
        "main.js": f"import {{ add }} from './sums';\nconst os = require('os');\n{SHOW}",
        "sums.js": f"export {ADD}module.exports = {{ add }};",
    },
    "default for named": ESM | {"main.js": f"import add from './sums.js';\n{SHOW}", "sums.js": f"export {ADD}"},
    "named for default": ESM
    | {"main.js": f"import {{ add }} from './sums.js';\n{SHOW}", "sums.js": f"export default {ADD}"},
    "no suffix and no export": ESM
    | {"main.js": f"import {{ add }} from './sums';\r\n{SHOW}", "sums.js": f"// é\n{ADD}"},
    "require in an ES module": ESM
    | {
        "main.js": "const sums = require('./sums');\nif (require.main === module) console.log(sums.add(1, 2));",
        "sums.js": f"{ADD}const here = () => require('path').join(__dirname);\nhere();\nmodule.exports = {{ add }};",
    },
    "import in CommonJS": {
        "package.json": '{"type": "commonjs"}',
        "main.js": f"import add, {{ zero }} from './sums';\n{SHOW}",
        "sums.js": f"export const zero = 0;\nexport default {ADD}",
    },
    "top-level await": {
        "package.json": '{"type": "module"}',
        "main.js": "const { add } = require('./sums');\nconsole.log(await add(1, 2));",
        "sums.js": "exports.add = async (a, b) => a + b;",
    },
}


@pytest.mark.parametrize("scaffold", [False, True])
@pytest.mark.parametrize("fault", BROKEN)
def test_a_mended_program_runs(tmp_path, fault, scaffold):
    texts = mend(tmp_path, BROKEN[fault], scaffold=scaffold)
    node = Toolbox(lambda question: True).require("node")
    result = subprocess.run([node, "main.js"], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "3\n", (result.stderr, texts)


@pytest.mark.parametrize(
    "files",
    [
        {"main.js": "const { sub } = require('./sums');\nsub(1, 2);", "sums.js": f"{ADD}module.exports = add;"},
        {"main.js": "const sums = require('./sums');\nsums.sub(1);", "sums.js": f"{ADD}module.exports = {{ add }};"},
        {"main.js": "require('./util');", "a/util.js": "exports.a = 1;", "b/util.js": "exports.b = 1;"},
        {"main.js": "console.log(path.split('/'));"},
        {"main.js": "const { add } = require('./sums');\nadd(", "sums.js": ADD},
        {"main.js": "const made = require('left-padder-pro');\nmade();"},
    ],
)
def test_what_is_in_doubt_is_left_alone(tmp_path, files):
    assert mend(tmp_path, files) == files


def test_a_planned_file_is_neither_a_package_nor_a_wrong_path(tmp_path):
    files = {"src/app.ts": "import { a } from './a/util';\nconsole.log(a);\n", "src/util.ts": "export const a = 1;\n"}
    texts = mend(tmp_path, files, plan=plan_of("src/app.ts", "src/util.ts", "src/a/util.ts"), scaffold=True)
    assert texts["src/app.ts"] == files["src/app.ts"]


@pytest.mark.parametrize(("member", "specifier"), [("add", "./sums"), ("sub", "./store")])
def test_a_file_that_the_coder_made_up_is_the_one_with_those_exports(tmp_path, member, specifier):
    files = {"main.js": f"const store = require('./store');\nstore.{member}(1, 2);\n"}
    files["sums.js"] = f"{ADD}module.exports = {{ add }};\n"
    assert f"require('{specifier}')" in mend(tmp_path, files, plan=plan_of(*files), scaffold=True)["main.js"]


def test_only_spares_other_sources_but_not_the_manifest(tmp_path):
    files = {
        "package.json": '{\n\t"dependencies": {"fs": "1", "zod": "3"}\n}',
        "new.js": "const { add } = require('./sums');\nconst cors = require('cors');\n",
        "sums.js": f"const helmet = require('helmet');\n{ADD}",
    }
    texts = mend(tmp_path, files, only=["new.js"])
    assert texts["sums.js"] == files["sums.js"]
    assert list(json.loads(texts["package.json"])["dependencies"]) == ["cors", "zod"]
    assert '\n\t"dependencies"' in texts["package.json"]


def test_typescript_imports(tmp_path):
    files = {
        "src/app.ts": "import * as express from 'express';\nimport { usersRouter } from './users.ts';\n"
        "express().use(usersRouter).listen(3000);\n",
        "src/users.ts": "const router = Router();\nconst users: User[] = [];\n"
        "router.get('/', (req: Request, res: Response) => res.json(users));\nmodule.exports = router;\n",
        "src/types.ts": "interface User { id: number }\n",
    }
    texts = mend(tmp_path, files, Spec(framework="express"), scaffold=True)
    assert texts["src/app.ts"].startswith("import express from 'express';\nimport usersRouter from './users';\n")
    assert texts["src/users.ts"].startswith(
        "import { Router, Request, Response } from 'express';\nimport { User } from './types';\n"
    )
    assert texts["src/types.ts"].startswith("export interface")


def manifest_of(folder, files, spec, plan=None):
    return json.loads(mend(folder, files, spec, plan, scaffold=True)["package.json"])


def test_scaffolds_honour_the_spec(tmp_path):
    spec = Spec(packages={"express": "5", "tiny-slug": "", "nodemon": ""}, wants_tests=True)
    plan = plan_of("src/index.ts", "tests/index.test.ts")
    files = {"src/index.ts": "import express from 'express';\nimport slug from 'tiny-slug';\nexpress().listen(slug());"}
    manifest = manifest_of(tmp_path, files, spec, plan)
    assert manifest["dependencies"] == {"express": "^5", "tiny-slug": "latest"}
    assert manifest["devDependencies"]["@types/express"] == "^5.0.0"
    assert manifest["scripts"]["start"] == "node dist/index.js"
    assert manifest["scripts"]["test"].startswith("tsx --test") and manifest["scripts"]["dev"].startswith("nodemon")
    assert {"nodemon", "tsx", "typescript"} <= manifest["devDependencies"].keys()
    assert NodeStack.scaffold_paths(spec, plan) == ["package.json", "tsconfig.json"]


def test_a_manifest_that_the_user_names_is_the_coders_and_is_repaired(tmp_path):
    spec, plan = Spec(files=("package.json",), wants_tests=True), plan_of("app.js", "package.json")
    files = {"app.js": "require('express')().use(require('cors')()).listen(3000);"}
    assert NodeStack.scaffold_paths(spec, plan) == []
    assert "package.json" not in mend(tmp_path, files, spec, plan, scaffold=True)
    scripts = {"start": "node index.js", "test": 'echo "Error: no test specified"', "lint": "true"}
    draft = {"name": "shop", "scripts": scripts, "dependencies": {"express": "^3.0.0", "zod": "^3.1.0", "fs": "1"}}
    manifest = manifest_of(tmp_path, {"package.json": json.dumps(draft)}, spec, plan)
    assert manifest["name"] == "shop"
    assert manifest["dependencies"] == {"cors": "^2.8.5", "express": "^4.21.2", "zod": "^3.1.0"}
    assert manifest["scripts"]["start"] == "node app.js" and manifest["scripts"]["lint"] == "true"
    assert manifest["scripts"]["test"].startswith("node --test")


def test_a_coders_manifest_loses_its_outdated_tools_and_node(tmp_path):
    spec, plan = Spec(files=("package.json",)), plan_of("app.js", "package.json")
    draft = {"engines": {"node": "14.x"}, "devDependencies": {"esbuild": "^0.12.15"}}
    manifest = manifest_of(tmp_path, {"app.js": "console.log(1);", "package.json": json.dumps(draft)}, spec, plan)
    assert (manifest.get("engines"), manifest["devDependencies"]) == (None, {"esbuild": "^0.25.0"})


def test_a_scaffold_follows_imports_and_never_a_stranger(tmp_path):
    source = "".join(f"require('{name}');\n" for name in ("cors", "users", "node:fs", "path"))
    assert list(manifest_of(tmp_path, {"app.js": source}, Spec())["dependencies"]) == ["cors"]
    assert "dependencies" not in manifest_of(tmp_path, {"app.js": "console.log(1);"}, Spec())


@pytest.mark.parametrize(
    ("html", "script", "address"),
    [("index.html", "app.js", "app.js"), ("templates/index.html", "static/app.js", "/static/app.js")],
)
def test_a_page_is_made_to_load_its_planned_script(tmp_path, html, script, address):
    files = {html: "<head></head><body></body>", script: "document.title = 'A';"}
    texts = mend(tmp_path, files, Spec(kind="page"), plan_of(*files), scaffold=True)
    assert f'<script src="{address}"></script>' in texts[html] and "package.json" not in texts


@pytest.mark.parametrize(("source", "build"), [("app.js", None), ("app.ts", "tsc -p .")])
def test_a_coders_script_compiles_only_where_there_is_typescript(tmp_path, source, build):
    spec, plan = Spec(files=("package.json",)), plan_of(source, "package.json")
    files = {source: "console.log(1);", "package.json": '{"scripts": {"build": "tsc -p ."}}'}
    assert manifest_of(tmp_path, files, spec, plan)["scripts"].get("build") == build


def test_a_files_import_of_itself_is_dropped(tmp_path):
    rest = "export interface Tide {}\nexport const tides: Tide[] = [];\n"
    texts = mend(tmp_path, {"src/tides.ts": "import { Tide } from './tides';\n" + rest}, Spec(), scaffold=True)
    assert texts["src/tides.ts"] == rest


@pytest.mark.parametrize("folder", ["./sums", "./sums/index.js"])
@pytest.mark.parametrize(("second", "is_mended"), [("sub", True), ("times", False)])
def test_names_from_a_folder_come_from_the_files_in_it(tmp_path, folder, second, is_mended):
    files = {"main.js": f"const {{ add, {second} }} = require('{folder}');\nadd({second}(1));\n"}
    files |= {f"sums/{it}.js": f"function {it}() {{}}\nmodule.exports = {{ {it} }};\n" for it in ("add", "sub")}
    apart = "const { add } = require('./sums/add');\nconst { sub } = require('./sums/sub');\nadd(sub(1));\n"
    texts = mend(tmp_path, files, plan=plan_of(*files), scaffold=True)
    assert texts["main.js"] == (apart if is_mended else files["main.js"])


@pytest.mark.parametrize(
    "opening",
    [
        "import { add } from './sums.js';\nexport const add = (a, b) => add(a, b);\n",
        "import { zero, add } from './sums.js';\nfunction add(a, b) { return add(a, b) + zero; }\n",
        "import { add, zero } from './sums.js';\nconst add = (a, b) => a + b + zero;\n",
        "import { add } from './empty.js';\nconst add = (a, b) => a + b;\n",
        "import { zero } from './sums.js';\nconst zero = () => zero;\nconst add = (a, b) => a + b + zero();\n",
        "const { add } = require('./sums.js');\nconst add = (a, b) => add(a, b);\n",
        "const add = require('./sums.js').add;\n",
    ],
)
def test_a_name_may_be_both_imported_and_declared(tmp_path, opening):
    files = ESM | {"main.js": opening + SHOW, "sums.js": f"export const zero = 0;\nexport {ADD}", "empty.js": "\n"}
    texts = mend(tmp_path, files, scaffold=True)
    node = Toolbox(lambda question: True).require("node")
    result = subprocess.run([node, "main.js"], cwd=tmp_path, capture_output=True, text=True)
    assert result.stdout == "3\n", texts["main.js"] + result.stderr


def test_another_files_own_helper_is_not_imported(tmp_path):
    posts = "function valid(it) { return it.title; }\nexports.add = (it) => valid(it);\n"
    files = {"posts.js": posts, "users.js": "exports.add = (it) => valid(it);\n"}
    assert files.items() <= mend(tmp_path, files, scaffold=True).items()


def test_a_value_may_have_the_name_of_an_imported_type(tmp_path):
    files = {"a.ts": "export interface Tide {}\n", "b.ts": "import { Tide } from './a';\nconst Tide: Tide = {};\n"}
    assert mend(tmp_path, files, scaffold=True)["b.ts"] == files["b.ts"]


@pytest.mark.parametrize(
    ("mount", "path", "mended"),
    [
        ("'/tides', ", "/tides/:name", "'/', "),
        ("'/api/tides', ", "/:id", "'/tides', "),
        ("", "/:id", "'/tides', "),
        ("", "/tides/:id", ""),
        ("'/tides/', ", "/:id", "'/tides/', "),
        ("'/admin', ", "/logs/all", "'/admin', "),
    ],
)
def test_a_router_is_mounted_where_its_routes_were_asked_for(tmp_path, mount, path, mended):
    server = "const router = require('./routes/tides');\nconst app = make();\napp.use({}router);\napp.listen(1);\n"
    router = f"const router = make();\nrouter.get('{path}', show);\nmodule.exports = router;\n"
    files, spec = {"server.js": server.format(mount), "routes/tides.js": router}, Spec.parse("GET /tides/{id}")
    assert mend(tmp_path, files, spec)["server.js"] == files["server.js"]
    assert mend(tmp_path, files, spec, scaffold=True)["server.js"] == server.format(mended)


@pytest.mark.parametrize("second", ["app.use(guard);", "app.use('/old/tides', router);"])
def test_middleware_and_a_second_mount_stay_where_they_are(tmp_path, second):
    server = f"const {{ router, guard }} = require('./tides');\napp.use('/tides', router);\n{second}\napp.listen(1);\n"
    tides = "const router = make();\nrouter.get('/', show);\nfunction guard() {}\nmodule.exports = { router, guard };\n"
    files = {"server.js": server, "tides.js": tides}
    assert mend(tmp_path, files, Spec.parse("GET /tides"), scaffold=True)["server.js"] == server
