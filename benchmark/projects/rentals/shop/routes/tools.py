"""The catalogue."""

from flask import Blueprint, jsonify, request

from .. import db, fields
from ..errors import Conflict

bp = Blueprint("tools", __name__, url_prefix="/tools")


def present(tool):
    return {**tool, "retired": bool(tool["retired"])}


@bp.get("")
def list_tools():
    sql = "SELECT * FROM tools WHERE NOT retired"
    params = []
    if category := request.args.get("category"):
        sql += " AND category = ?"
        params.append(category.lower())
    tools = db.query(sql + " ORDER BY name COLLATE NOCASE, id", *params)
    return jsonify([present(tool) for tool in tools])


@bp.post("")
def add_tool():
    data = fields.body()
    tool = db.insert(
        "tools",
        name=fields.text(data, "name"),
        category=fields.text(data, "category").lower(),
        daily_cents=fields.positive_int(data, "daily_cents"),
    )
    return jsonify(present(tool)), 201


@bp.get("/<int:tool_id>")
def show_tool(tool_id):
    return jsonify(present(db.get("tools", tool_id)))


@bp.patch("/<int:tool_id>")
def change_tool(tool_id):
    db.get("tools", tool_id)
    data = fields.body()
    changes = {}
    if "name" in data:
        changes["name"] = fields.text(data, "name")
    if "category" in data:
        changes["category"] = fields.text(data, "category").lower()
    if "daily_cents" in data:
        changes["daily_cents"] = fields.positive_int(data, "daily_cents")
    return jsonify(present(db.update("tools", tool_id, **changes)))


@bp.delete("/<int:tool_id>")
def retire_tool(tool_id):
    """The row stays, because old rentals point at it."""
    db.get("tools", tool_id)
    if db.scalar("SELECT COUNT(*) FROM rentals WHERE tool_id = ? AND status IN ('booked', 'out')", tool_id):
        raise Conflict("the tool has open rentals")
    db.update("tools", tool_id, retired=True)
    return "", 204
