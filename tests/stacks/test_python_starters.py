"""The coder copies the starters, so each must have the habits that we want."""

import socket
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import psutil
import pytest
from tenacity import retry, stop_after_delay, wait_fixed

from codeteam.scenario import Action, Scenario
from codeteam.spec import Example, Spec
from codeteam.spec.acceptance import Acceptance
from codeteam.stacks import starter
from tests.check.helpers import assert_verified, checker_for, workspace_with

pytestmark = pytest.mark.xdist_group("python")

STARTERS = starter.FOLDER / "python"
HIVE = {"name": "North", "weight": 31.5}
COMMANDS = (Example("python main.py add North 10", "Added North"), Example("python main.py list", "North: 10 frames"))
BAD_BODIES = ["{", "[]", "{}", '{"name": "", "weight": 1}']
BAD_BODIES += [f'{{"name": "a", "weight": {it}}}' for it in ("1e999", "NaN", '"heavy"', "9" * 400)]


@pytest.fixture(scope="module")
def checker():
    with checker_for(Spec()) as shared:
        yield shared


def verified(checker, folder, name, **asked):
    whole, files = name.partition(".")[0], starter.texts_of(STARTERS / name)
    checker.spec = Spec(language="python", framework=whole.removesuffix("-sqlite"), wants_tests=True, **asked)
    workspace = workspace_with(folder, files)
    checker.mend(workspace, scaffold=True)
    assert files.items() <= workspace.texts().items()
    assert all(">=" in line for line in workspace.read("requirements.txt").splitlines())
    assert_verified(checker.check(workspace))
    return checker._scratch.packages / "venv/bin"


@contextmanager
def serving(command, folder):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    server = subprocess.Popen([str(it).format(port=port) for it in command], cwd=folder, env={"PORT": str(port)})
    try:
        with httpx.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, timeout=60) as client:
            retry(stop=stop_after_delay(60), wait=wait_fixed(0.1))(client.get)("/hives")
            listening = [it.laddr for it in psutil.Process(server.pid).net_connections() if it.status == "LISTEN"]
            assert listening == [("127.0.0.1", port)]
            yield client
    finally:
        server.kill()
        server.wait()


@pytest.mark.parametrize(
    "name", ["http", "flask", "flask-sqlite", "flask-sqlite.2", "fastapi", "fastapi-sqlite", "fastapi-sqlite.2"]
)
def test_an_api_starter(checker, tmp_path, name):
    programs = verified(checker, tmp_path, name, kind="api")
    with serving([programs / "python", "app.py" if "flask" in name else "main.py"], tmp_path) as client:
        for body in BAD_BODIES:
            refusal = client.post("/hives", content=body, headers={"Content-Type": "application/json"})
            assert (refusal.status_code, list(refusal.json())) == (422 if "fastapi" in name else 400, ["error"]), body
        with ThreadPoolExecutor(8) as clients:
            created = list(clients.map(lambda _: client.post("/hives", json=HIVE).json(), range(80)))
        assert client.get("/hives").json() == sorted(created, key=lambda it: it["id"])
        assert client.put("/hives/80", json=HIVE | {"weight": 2}).status_code == 200
        assert client.get("/hives/80").json() == created[0] | {"id": 80, "weight": 2}
        if "sealed" in created[0]:
            assert client.post("/hives/80/seal").json()["sealed"] is True
            assert client.post("/hives/80/seal").status_code == 409
        assert client.delete("/hives/80").status_code == 204
        for method in ("GET", "PUT", "DELETE"):
            absent = client.request(method, "/hives/80", json=HIVE)
            assert (absent.status_code, list(absent.json())) == (404, ["error"])
        assert client.get(f"/hives/{10**30}").is_client_error
        assert client.post("/hives", json=HIVE).json()["id"] == 81
    if name == "fastapi-sqlite":
        with serving([programs / "uvicorn", "main:app", "--port", "{port}"], tmp_path) as client:
            assert len(client.get("/hives").json()) == 80


def test_the_watcher_starter(checker, tmp_path):
    steps = [
        Action(start="python main.py scale", files={"scale": "30"}, lacks=["weighs"]),
        Action(files={"scale": "heavy"}, lacks=["weighs"]),
        Action(files={"scale": "31.5"}, contains=["The hive now weighs 31.5 kg"]),
    ]
    acceptance = Acceptance(scenarios=[Scenario(name="a change", checks=steps)])
    verified(checker, tmp_path, "watcher", kind="watcher", acceptance=acceptance)


def test_the_command_starter_with_sqlite(checker, tmp_path):
    verified(checker, tmp_path, "command-sqlite", kind="command", examples=COMMANDS)


def test_the_command_starter(checker, tmp_path):
    programs = verified(checker, tmp_path, "command", kind="command", examples=COMMANDS)
    assert subprocess.run([programs / "pytest", "-q"], cwd=tmp_path, env={}).returncode == 0
    (tmp_path / "hives.json").write_text("{")
    run = subprocess.run([programs / "python", "main.py", "add", "A", "1"], cwd=tmp_path, capture_output=True)
    assert (run.returncode, run.stdout, run.stderr[:6]) == (1, b"", b"error:")
    assert (tmp_path / "hives.json").read_text() == "{"
