"""Errors that reach the client as JSON."""

from flask import jsonify
from werkzeug.exceptions import HTTPException


class ApiError(Exception):
    status = 500


class Invalid(ApiError):
    status = 400


class NotFound(ApiError):
    status = 404


class Conflict(ApiError):
    status = 409


def init_app(app):
    @app.errorhandler(ApiError)
    def api_error(error):
        return jsonify(error=str(error)), error.status

    # Flask's own errors, such as an unknown route, would otherwise be HTML.
    @app.errorhandler(HTTPException)
    def http_error(error):
        return jsonify(error=error.name.lower()), error.code
