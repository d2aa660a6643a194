import json

import pytest

from benchmark.listing import missing_manifests, read_listing


@pytest.mark.parametrize(
    "reply",
    [
        "src/a.js\n```js\nrun();\n```",
        "Here it is.\r\n\r\n### 1. **`./src/a.js`**:\r\n\r\n```js\r\nrun();\r\n```\r\nEnjoy!",
        "```src/a.js\nrun();\n```",
        "With Node.js:\n```js\n// src/a.js\nrun();\n```",
        "```\nsrc/a.js\nrun();\n```",
        "1. src/a.js\n   ```js\n   run();\n   ```",
        "src/a.js\n```js\nrun();\n",
        "src/a.js\n```js\nrun();\n```\nUse src/a.js so:\n```js\nother();\n```\n```\noutput\n```",
        "src/a.js\n```js\nrun();\n```\nThen install what package.json names:\n```bash\nnpm install\n```",
        "../b.js\n```js\nescape();\n```\nsrc/a.js\n```js\nrun();\n```",
    ],
)
def test_a_file_is_read_however_it_is_named(reply):
    assert read_listing(reply) == {"src/a.js": "run();\n"}


def test_a_manifest_is_added_only_where_there_is_none():
    python = {"main.py": "import os, db\nimport db\nfrom fastapi.responses import Response\n", "db.py": ""}
    assert missing_manifests(python) == {"requirements.txt": "fastapi\nuvicorn\n"}
    assert missing_manifests(python | {"requirements.txt": "wrong\n"}) == {}
    assert list(missing_manifests({"main.go": "package main\n"})) == ["go.mod"]
    assert missing_manifests({"a.js": "require('fs'); require('node:os'); require('./b')", "a.py": "import os"}) == {}
    added = missing_manifests({"index.js": "require('express')().listen(1);"})
    assert json.loads(added["package.json"]) == {
        "scripts": {"start": "node index.js"},
        "dependencies": {"express": "*"},
    }
