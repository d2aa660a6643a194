"""What is known of a source without running it."""

import random
from pathlib import Path

import pytest

from codeteam.check import interface, syntax_problem
from codeteam.stacks.node.modules import analyse
from tests.check.helpers import mend

API = Path(__file__).parents[1] / "projects/ts-api"


@pytest.mark.parametrize(
    "source",
    [
        "const unique = [1];\nfor (let i = 0; i < unique.length; i++) {}",
        "export type * from './a';",
        "let rows: import('./a').Row[];",
        "interface Box<in out T> { value: T }",
        "\ufefflet pair: [symbol: string, any: number];",
    ],
)
def test_sound_typescript_that_the_grammar_trips_on(source):
    assert syntax_problem("a.ts", source) is None


@pytest.mark.parametrize(
    ("path", "source", "line", "words"),
    [
        ("a.js", "const a = 1;\nfunction f(n: number) {}\n", 2, "TypeScript"),
        ("a.ts", "const a = 1;\nconst b = (2;\n", 2, "missing"),
        ("package.json", '{\n"a": 1\n"b": 2}', 3, "JSON"),
    ],
)
def test_syntax_errors(path, source, line, words):
    problem = syntax_problem(path, source)
    assert problem.line == line and words in problem.message


def test_free_names_are_those_that_nothing_binds():
    source = """
        import a, { b as c } from 'x';
        export { d } from 'y';
        function f({ g, h: [i, ...j] = [], k = one }, l) { { var m; } return [a, c, g, i, j, k, l, m, f, { two }]; }
        try { const three = 1; } catch (error) { error; three; }
        for (const [n] of []) n;
        class P { q = 1; r(s) { return s.t + P; } }
        export { f as renamed };
        four = (u) => u;
    """
    assert list(analyse("a.js", source).free) == ["one", "two", "four"]


def test_an_interface_has_signatures_and_routes_but_no_bodies():
    source = """
import { Router } from 'express';
export interface User { id: number }
const hidden = 1;
export class Store { private rows = []; add(user: User): void { secret(); } }
export const find = async (id: number): Promise<User> => { return secret(); };
const router = Router();
router.get('/:id', (req, res) => secret());
export default router;
"""
    assert interface("a.ts", source).splitlines() == [
        "export interface User { id: number }",
        "export class Store {  add(user: User): void; }",
        "export const find = async (id: number): Promise<User> => {};",
        "const router = Router();",
        "// router handles GET /:id",
        "export default router;",
    ]
    commonjs = "function add(a, b) { return a + b; }\nfunction own() {}\nmodule.exports = { add };"
    assert interface("a.js", commonjs) == "function add(a, b);\nmodule.exports = { add };"


@pytest.mark.parametrize("seed", range(10))
def test_damaged_sources_are_read_and_mended_to_a_fixed_point(tmp_path, seed):
    chance = random.Random(seed)
    files = {str(path.relative_to(API)): path.read_text() for path in sorted(API.rglob("*.*"))}
    for path in chance.sample(sorted(files), 4):
        pieces = files[path].split(chance.choice(["\n", "\n", " ", "export "]))
        del pieces[chance.randrange(len(pieces))]
        files[path] = chance.choice(["\n", " "]).join(pieces)
    parsed = [path for path, text in files.items() if not syntax_problem(path, text)]
    texts = mend(tmp_path, files, scaffold=seed % 2 == 0)
    assert [path for path in parsed if syntax_problem(path, texts[path])] == []
    assert all(isinstance(interface(path, text), str) for path, text in texts.items())
