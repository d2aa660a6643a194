"""The Go starters, really built and served."""

import json
import shutil
import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import httpx
import psutil
import pytest

from codeteam.scenario import Example
from codeteam.spec import Spec
from codeteam.stacks import starter
from codeteam.stacks.go.toolchain import Toolchain
from codeteam.stacks.scratch import Scratch
from codeteam.tools import Toolbox
from tests.check.helpers import assert_verified, checker_for, workspace_with

pytestmark = pytest.mark.xdist_group("go")
STARTERS = starter.FOLDER / "go"


@pytest.mark.parametrize(
    ("name", "fields"),
    [("http", {"kind": "api"}), ("command", {"kind": "command", "examples": (Example("go run . cone 6", "1222"),)})],
)
def test_it_needs_only_a_manifest_to_be_verified(tmp_path, name, fields):
    workspace = workspace_with(tmp_path, {}, STARTERS / name)
    with checker_for(Spec(language="go", wants_tests=True, **fields)) as checker:
        assert {mend.file for mend in checker.mend(workspace, scaffold=True)} == {"go.mod", ".gitignore"}
        assert_verified(checker.check(workspace))


@pytest.fixture(params=["http", "http.2"])
def program(request):
    """Built from the shared cache, since Go's own may be empty."""
    with closing(Scratch(Toolbox(lambda question: True))) as scratch:
        shutil.copytree(STARTERS / request.param, scratch.root, dirs_exist_ok=True)
        (scratch.root / "go.mod").write_text("module app\n\ngo 1.22\n")
        Toolchain(scratch).prepare({"net/http", "encoding/json"}, [])
        assert scratch.run(["go", "build", "-o", "server"], timeout=600).ok
        yield scratch.root / "server"


def test_the_server_is_private_and_loses_nothing(program):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    client = httpx.Client(base_url=f"http://127.0.0.1:{port}", transport=httpx.HTTPTransport(retries=5))
    with client, subprocess.Popen([program], env={"PORT": str(port)}) as server:
        try:
            assert client.get("/kilns").json() == []
            listening = [it.laddr for it in psutil.Process(server.pid).net_connections() if it.status == "LISTEN"]
            assert listening == [("127.0.0.1", port)]
            bodies = [json.dumps({"label": f"k{number}", "shelves": 1}) for number in range(200)]
            with ThreadPoolExecutor(8) as pool:
                made = list(pool.map(lambda body: client.post("/kilns", content=body).json(), bodies))
            for body in ("{", "null", '{"label": "a", "shelves": 1e999}', '{"label": "a", "shelves": NaN}'):
                refusal = client.post("/kilns", content=body)
                assert refusal.status_code == 400 and refusal.json()["error"]
            assert client.get("/kilns").json() == sorted(made, key=lambda kiln: kiln["id"])
            assert client.put("/kilns/1", content=bodies[7]).json() == {"id": 1, "label": "k7", "shelves": 1}
            assert [client.delete("/kilns/200").status_code for _ in range(2)] == [204, 404]
            assert client.post("/kilns", content=bodies[0]).json()["id"] == 201
        finally:
            server.kill()
