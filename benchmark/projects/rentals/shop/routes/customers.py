"""The people and firms that hire from us."""

import sqlite3

from flask import Blueprint, jsonify

from .. import db, fields
from ..errors import Conflict

bp = Blueprint("customers", __name__, url_prefix="/customers")


def present(customer):
    return {**customer, "member": bool(customer["member"])}


@bp.get("")
def list_customers():
    customers = db.query("SELECT * FROM customers ORDER BY name COLLATE NOCASE, id")
    return jsonify([present(customer) for customer in customers])


@bp.post("")
def add_customer():
    data = fields.body()
    try:
        customer = db.insert(
            "customers",
            name=fields.text(data, "name"),
            email=fields.email(data, "email"),
            member=fields.flag(data, "member"),
        )
    except sqlite3.IntegrityError:
        raise Conflict("that email is already registered") from None
    return jsonify(present(customer)), 201


@bp.get("/<int:customer_id>")
def show_customer(customer_id):
    return jsonify(present(db.get("customers", customer_id)))


@bp.patch("/<int:customer_id>")
def change_customer(customer_id):
    db.get("customers", customer_id)
    data = fields.body()
    changes = {}
    if "name" in data:
        changes["name"] = fields.text(data, "name")
    if "member" in data:
        changes["member"] = fields.flag(data, "member")
    return jsonify(present(db.update("customers", customer_id, **changes)))
