import pytest
from main import ApiError, hives, route


@pytest.fixture(autouse=True)
def empty_store():
    hives.clear()


def test_a_created_hive_is_listed():
    status, hive = route("POST", "/hives", '{"name": "North", "weight": 31.5}')
    assert status == 201
    assert route("GET", "/hives", "") == (200, [hive])


def test_a_hive_needs_a_name():
    with pytest.raises(ApiError) as caught:
        route("POST", "/hives", '{"weight": 31.5}')
    assert caught.value.status == 400
