"""The starters in JavaScript and TypeScript, which a model copies."""

import json

import pytest

from codeteam.scenario import Example
from codeteam.spec import Spec
from codeteam.stacks.starter import FOLDER, texts_of
from tests.check.helpers import assert_verified, checker_for, workspace_with

pytestmark = pytest.mark.xdist_group("node starters")

# It runs in the sandbox, beside the server.
CLIENTS = """
const server = require('child_process').spawn('node', [process.argv[1]], { env: { ...process.env, PORT: 38117 } });
const send = (method, path, body) =>
  fetch(`http://127.0.0.1:38117/buoys${path}`, { method, body, headers: { 'Content-Type': 'application/json' } });
const add = async () => (await (await send('POST', '', '{"name": "N", "depth": 1}')).json()).id;
const refusal = async (...request) => send(...request).then(async (it) => [it.status, Object.keys(await it.json())]);
server.stdout.once('data', async () => {
  const client = async () => { const ids = []; while (ids.length < 25) ids.push(await add()); return ids; };
  const ids = (await Promise.all(Array.from({ length: 8 }, client))).flat();
  const bodies = ['{"name": "N", "depth": 1e999}', '{"name": "N", "depth": NaN}', '{', 'null', '[]', undefined];
  const refused = await Promise.all(bodies.map((body) => refusal('POST', '', body)));
  const listed = (await (await send('GET', '')).json()).map((it) => it.id);
  const changed = await (await send('PUT', '/1', '{"depth": 2, "id": 9}')).json();
  const deleted = (await send('DELETE', '/200')).status;
  const [gone, next] = [await refusal('GET', '/200'), await add()];
  console.log(JSON.stringify({ ids, refused, listed, changed, deleted, gone, next }));
  server.kill();
});
"""


@pytest.fixture(scope="module")
def checker():
    with checker_for() as checker:
        yield checker


def verify(checker, folder, starter, kind, **fields):
    language, name = starter.partition(".")[0].split("/")
    checker.spec = Spec(language=language, kind=kind, framework=name.partition("-")[0], wants_tests=True, **fields)
    workspace = workspace_with(folder, texts_of(FOLDER / starter))
    sources = workspace.texts()
    checker.mend(workspace, scaffold=True)
    assert sources.items() <= workspace.texts().items()
    report = checker.check(workspace)
    assert_verified(report)
    assert report.commands["test"] == "npm test"
    return sources


@pytest.mark.parametrize(
    "starter",
    [
        "javascript/http",
        "javascript/express",
        "javascript/express.2",
        "javascript/express.3",
        "javascript/express-file",
        pytest.param("javascript/express-sqlite", marks=pytest.mark.exhaustive),
        "typescript/express-sqlite",
        "typescript/express",
        "typescript/express.4",
    ],
)
def test_an_api(checker, tmp_path, starter):
    entry = "dist/server.js" if starter.startswith("typescript") else "server.js"
    sources = verify(checker, tmp_path, starter, "api")
    assert any("listen(port, '127.0.0.1'," in source for source in sources.values())
    checker._scratch.reset()
    outcome = checker._scratch.run(["node", "-e", CLIENTS, entry])
    assert outcome.ok, outcome.output
    seen = json.loads(outcome.stdout)
    assert sorted(seen.pop("ids")) == seen.pop("listed") == list(range(1, 201))
    assert seen == {
        "refused": [[400, ["error"]]] * 6,
        "changed": {"id": 1, "name": "N", "depth": 2},
        "deleted": 204,
        "gone": [404, ["error"]],
        "next": 201,
    }


def test_the_command(checker, tmp_path):
    examples = (Example("node cli.js add East 3", "Added East"), Example("node cli.js list", "East: 3.0 m"))
    verify(checker, tmp_path, "javascript/command", "command", examples=examples)


@pytest.mark.parametrize("name", ["page", "react"])
def test_a_page(checker, tmp_path, name):
    verify(checker, tmp_path, f"javascript/{name}", "page")
