def test_tools_are_listed_by_name_and_category(client, tool):
    client.post("/tools", json={"name": "Belt sander", "category": "sanders", "daily_cents": 800})
    assert [it["name"] for it in client.get("/tools").json] == ["Belt sander", "Hammer drill"]
    assert client.get("/tools?category=drills").json == [tool]


def test_a_tool_needs_a_positive_rate(client):
    response = client.post("/tools", json={"name": "Ladder", "category": "access", "daily_cents": 0})
    assert response.status_code == 400


def test_a_retired_tool_leaves_the_list(client, tool):
    assert client.delete(f"/tools/{tool['id']}").status_code == 204
    assert client.get("/tools").json == []


def test_a_booked_tool_cannot_be_retired(client, tool, book):
    book()
    assert client.delete(f"/tools/{tool['id']}").status_code == 409


def test_emails_are_unique_whatever_their_case(client, customer):
    assert client.post("/customers", json={"name": "Other", "email": "CAFE@example.com"}).status_code == 409


def test_an_unknown_id_is_a_json_404(client):
    response = client.get("/customers/7")
    assert (response.status_code, response.json) == (404, {"error": "customer 7 not found"})
