import pytest
from shop import create_app


@pytest.fixture
def client(tmp_path):
    return create_app(tmp_path / "test.db").test_client()


@pytest.fixture
def tool(client):
    return client.post("/tools", json={"name": "Hammer drill", "category": "Drills", "daily_cents": 1000}).json


@pytest.fixture
def customer(client):
    return client.post("/customers", json={"name": "Corner Cafe", "email": "cafe@example.com"}).json


@pytest.fixture
def book(client, tool, customer):
    def book(start="2030-06-03", end="2030-06-05"):
        ids = {"tool_id": tool["id"], "customer_id": customer["id"]}
        return client.post("/rentals", json={**ids, "start_date": start, "end_date": end})

    return book
