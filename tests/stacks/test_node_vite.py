"""Vite packages: scaffolded, mended and really built."""

import json

import pytest

from codeteam.plan import Plan
from codeteam.spec import Spec
from codeteam.stacks.node import NodeStack
from codeteam.stacks.node.build import build
from codeteam.stacks.node.entries import entry_of
from codeteam.stacks.node.package import Package
from codeteam.stacks.project import Project
from tests.check.helpers import checker_for, mend, plan_of, workspace_with

pytestmark = pytest.mark.xdist_group("vite")

SPEC = Spec(kind="page", framework="react")
APP = """
import './App.css';
import { step } from './step';

function Count({ value }) {
  return <p>{value}</p>;
}

function Counter() {
  const [count, setCount] = useState(0);
  return <button onClick={() => setCount(step(count))}><Count value={count} /></button>;
}
"""


def page(language="js"):
    return {
        "index.html": f'<div id="root"></div>\n<script type="module" src="/src/main.{language}x"></script>\n',
        f"vite.config.{language}": "import { defineConfig } from 'vite';\nimport react from '@vitejs/plugin-react';\n"
        "export default defineConfig({ plugins: [react()] });\n",
        f"src/main.{language}x": "import { createRoot } from 'react-dom/client';\nimport App from './App';\n"
        "import './index.css';\ncreateRoot(document.body).render(<App />);\n",
        "src/index.css": "p { margin: 0; }\n",
        f"src/App.{language}x": APP,
        f"src/step.{language}": "export const step = (count) => count + Number(localStorage.step ?? 1);\n",
        f"src/spare.{language}": "document.title = 'Spare';\n",
    }


@pytest.fixture(scope="module")
def checker():
    with checker_for(SPEC) as checker:
        yield checker


def faults(checker, workspace):
    """Up to the build: what a browser makes of the page is tested elsewhere."""
    report = checker.check(workspace)
    return [it for it in report.problems if it.check in ("imports", "install", "build", "unused", "dependencies")]


def test_the_manifest_is_whole_before_any_file_is_written(tmp_path):
    manifest = json.loads(mend(tmp_path, {}, SPEC, plan_of(*page()), scaffold=True)["package.json"])
    assert manifest["type"] == "module" and "main" not in manifest
    assert manifest["scripts"] == {"dev": "vite", "build": "vite build", "preview": "vite preview"}
    assert list(manifest["dependencies"]) == ["react", "react-dom"]
    assert list(manifest["devDependencies"]) == ["@vitejs/plugin-react", "vite"]


def test_boilerplate_is_listed_unless_it_is_planned():
    listed = ["package.json", "index.html", "src/main.jsx", "vite.config.js"]
    assert NodeStack.scaffold_paths(SPEC, plan_of("src/App.jsx")) == listed
    assert NodeStack.scaffold_paths(SPEC, plan_of("src/App.jsx", *listed[1:3])) == ["package.json", "vite.config.js"]


def test_a_server_among_the_sources_is_not_for_the_browser():
    files = page() | {"src/api.js": "import { db } from './db.js';\ndb.listen(1);", "src/db.js": "export let db;"}
    package = Package(Project(Spec(), Plan(), list(files), files))
    assert entry_of(package).file == "src/api.js"
    assert [package.is_for_browser(f"src/{name}.js") for name in ("db", "step")] == [False, True]


def test_a_careless_page_is_mended_and_builds(checker, tmp_path):
    typed = {"src/App.tsx": APP.replace("{ value })", "{ value }: { value: number })")}
    typed["src/step.ts"] = page("ts")["src/step.ts"].replace("(count)", "(count: number)")
    workspace = workspace_with(tmp_path, typed)
    checker.mend(workspace, scaffold=True)
    app = workspace.read("src/App.tsx")
    assert "import { useState } from 'react';" in app and "export default Counter;" in app and "css" not in app
    assert faults(checker, workspace) == []
    assert (checker._scratch.root / "dist/index.html").exists()


def test_build_errors_are_blamed_on_their_file_and_line(checker, tmp_path):
    workspace = workspace_with(tmp_path, page())
    checker.mend(workspace, scaffold=True)
    assert faults(checker, workspace) == []
    for path, added in {
        "src/App.jsx": "const step = 1, step = 2;",
        "src/step.js": "export const tag = <b />;",
        "src/main.jsx": "import 'react/nothing.css';",
        "index.html": '<script type="module" src="/src/gone.js"></script>',
    }.items():
        sound = workspace.read(path)
        checker._scratch.mirror.write(path, (sound + added).encode())
        project = Project.read(workspace, checker.spec, None)
        project.texts[path] = sound + added
        [problem] = build(checker._scratch, Package(project)).problems
        assert (problem.file, problem.line) == (path, sound.count("\n") + 1), problem.message
        checker._scratch.mirror.reset()
