import pytest
from shop import rules


@pytest.mark.parametrize(("days", "cents"), [(1, 1000), (6, 5000), (7, 5000), (9, 7000)])
def test_a_week_costs_five_days(days, cents):
    assert rules.price(1000, days, member=False) == cents


def test_members_pay_less():
    assert rules.price(1000, 2, member=True) == 1800


def test_booking_counts_both_ends(book):
    response = book()
    assert response.status_code == 201
    assert (response.json["status"], response.json["price_cents"]) == ("booked", 3000)


def test_the_period_must_make_sense(book):
    assert book("2030-06-05", "2030-06-03").status_code == 400
    assert book("2030-06-01", "2030-06-29").status_code == 400


def test_a_tool_is_not_booked_twice(book):
    book()
    assert book("2030-06-05", "2030-06-07").status_code == 409
    assert book("2030-06-06", "2030-06-07").status_code == 201


def test_three_open_rentals_at_most(book):
    statuses = [book(f"2030-06-0{day}", f"2030-06-0{day}").status_code for day in range(1, 5)]
    assert statuses == [201, 201, 201, 409]


def test_a_return_on_time_has_no_fee(client, book):
    url = f"/rentals/{book().json['id']}"
    client.post(f"{url}/pickup")
    rental = client.post(f"{url}/return", json={"returned_on": "2030-06-05"}).json
    assert (rental["status"], rental["total_cents"]) == ("returned", 3000)


def test_a_late_return_is_charged(client, book):
    url = f"/rentals/{book().json['id']}"
    client.post(f"{url}/pickup")
    rental = client.post(f"{url}/return", json={"returned_on": "2030-06-07"}).json
    assert rental["days_late"] == 2
    assert rental["late_fee_cents"] == 3000


def test_a_cancelled_rental_cannot_be_picked_up(client, book):
    url = f"/rentals/{book().json['id']}"
    assert client.post(f"{url}/cancel").json["status"] == "cancelled"
    assert client.post(f"{url}/pickup").status_code == 409
