"""The API of a tool hire shop."""

import os

from flask import Flask

from . import db, errors
from .routes import customers, rentals, tools


def create_app(database=None):
    app = Flask(__name__)
    app.config["DATABASE"] = database or os.environ.get("RENTALS_DB", "rentals.db")
    app.json.sort_keys = False

    db.init_app(app)
    errors.init_app(app)
    app.register_blueprint(tools.bp)
    app.register_blueprint(customers.bp)
    app.register_blueprint(rentals.bp)
    return app
