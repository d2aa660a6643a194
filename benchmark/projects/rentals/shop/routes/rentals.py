"""Booking a tool, handing it over and taking it back."""

from datetime import date

from flask import Blueprint, jsonify, request

from .. import db, fields, rules
from ..errors import Conflict, Invalid

bp = Blueprint("rentals", __name__, url_prefix="/rentals")

FILTERS = ("status", "tool_id", "customer_id")


def present(rental):
    return {**rental, "total_cents": rental["price_cents"] + rental["late_fee_cents"]}


def is_taken(tool_id, start, end):
    """Whether another rental holds the tool on any day from start to end."""
    clashes = db.scalar(
        """
        SELECT COUNT(*) FROM rentals
        WHERE tool_id = ? AND status != 'returned' AND start_date <= ? AND end_date >= ?
        """,
        tool_id,
        end.isoformat(),
        start.isoformat(),
    )
    return clashes > 0


def open_rentals(customer_id):
    return db.scalar("SELECT COUNT(*) FROM rentals WHERE customer_id = ? AND status IN ('booked', 'out')", customer_id)


@bp.get("")
def list_rentals():
    wanted = {name: request.args[name] for name in FILTERS if name in request.args}
    if "status" in wanted and wanted["status"] not in rules.NEXT_STATUSES:
        raise Invalid(f"status must be one of {', '.join(rules.NEXT_STATUSES)}")
    sql = "SELECT * FROM rentals"
    if wanted:
        sql += " WHERE " + " AND ".join(f"{name} = ?" for name in wanted)
    rentals = db.query(sql + " ORDER BY start_date, id", *wanted.values())
    return jsonify([present(rental) for rental in rentals])


@bp.post("")
def book():
    data = fields.body()
    start = fields.day(data, "start_date")
    end = fields.day(data, "end_date")
    days = rules.rental_days(start, end)
    tool = db.get("tools", fields.positive_int(data, "tool_id"))
    customer = db.get("customers", fields.positive_int(data, "customer_id"))

    if tool["retired"]:
        raise Conflict("the tool is retired")
    if is_taken(tool["id"], start, end):
        raise Conflict("the tool is not available on those dates")
    rules.check_open_rentals(open_rentals(customer["id"]))

    rental = db.insert(
        "rentals",
        tool_id=tool["id"],
        customer_id=customer["id"],
        start_date=start.isoformat(),
        end_date=end.isoformat(),
        daily_cents=tool["daily_cents"],
        price_cents=rules.price(tool["daily_cents"], days, customer["member"]),
    )
    return jsonify(present(rental)), 201


@bp.get("/<int:rental_id>")
def show_rental(rental_id):
    return jsonify(present(db.get("rentals", rental_id)))


@bp.post("/<int:rental_id>/pickup")
def pick_up(rental_id):
    rental = db.get("rentals", rental_id)
    rules.check_move(rental["status"], "out")
    return jsonify(present(db.update("rentals", rental_id, status="out")))


@bp.post("/<int:rental_id>/return")
def take_back(rental_id):
    rental = db.get("rentals", rental_id)
    rules.check_move(rental["status"], "returned")

    # Tools left in the drop box are entered later, with the day they came back.
    data = fields.body()
    returned_on = fields.day(data, "returned_on") if "returned_on" in data else date.today()
    if returned_on < date.fromisoformat(rental["start_date"]):
        raise Invalid("returned_on is before the rental began")

    late = rules.days_late(date.fromisoformat(rental["end_date"]), returned_on)
    rental = db.update(
        "rentals",
        rental_id,
        status="returned",
        returned_on=returned_on.isoformat(),
        days_late=late,
        late_fee_cents=rules.late_fee(rental["daily_cents"], late),
    )
    return jsonify(present(rental))


@bp.post("/<int:rental_id>/cancel")
def cancel(rental_id):
    rental = db.get("rentals", rental_id)
    rules.check_move(rental["status"], "cancelled")
    return jsonify(present(db.update("rentals", rental_id, status="cancelled")))
