import pytest
from fastapi.testclient import TestClient
from main import app

client = TestClient(app)


@pytest.fixture(autouse=True)
def no_data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_created_hive_is_listed():
    response = client.post("/hives", json={"name": "North", "weight": 31.5})
    assert response.status_code == 201
    assert client.get("/hives").json() == [response.json()]


def test_a_deleted_hive_is_gone():
    hive = client.post("/hives", json={"name": "North", "weight": 31.5}).json()
    assert client.delete(f"/hives/{hive['id']}").status_code == 204
    assert client.get(f"/hives/{hive['id']}").status_code == 404


def test_a_hive_needs_a_name():
    assert client.post("/hives", json={"weight": 31.5}).status_code == 422
