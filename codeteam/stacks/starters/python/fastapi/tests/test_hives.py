import pytest
from fastapi.testclient import TestClient
from main import app, hives


@pytest.fixture
def client():
    hives.clear()
    return TestClient(app)


def test_a_created_hive_is_listed(client):
    response = client.post("/hives", json={"name": "North", "weight": 31.5})
    assert response.status_code == 201
    assert client.get("/hives").json() == [response.json()]


def test_a_deleted_hive_is_gone(client):
    hive = client.post("/hives", json={"name": "North", "weight": 31.5}).json()
    assert client.delete(f"/hives/{hive['id']}").status_code == 204
    assert client.get(f"/hives/{hive['id']}").status_code == 404


def test_a_hive_needs_a_name(client):
    assert client.post("/hives", json={"weight": 31.5}).status_code == 422
