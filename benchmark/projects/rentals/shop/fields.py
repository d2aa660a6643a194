"""Reads the fields of a request. Whatever is wrong becomes a 400."""

import re
from datetime import date

from flask import request

from .errors import Invalid

EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.[^@\s]+")
MAX_INTEGER = 1_000_000_000


def body():
    """The request's JSON object. No body at all counts as an empty one."""
    if not request.get_data():
        return {}
    data = request.get_json(silent=True)
    if not isinstance(data, dict):
        raise Invalid("the body must be a JSON object")
    return data


def text(data, name):
    value = data.get(name)
    if not isinstance(value, str) or not value.strip():
        raise Invalid(f"{name} is required")
    return value.strip()


def email(data, name):
    value = text(data, name).lower()
    if not EMAIL.fullmatch(value):
        raise Invalid(f"{name} is not an email address")
    return value


def positive_int(data, name):
    value = data.get(name)
    # In Python, True is an int too.
    if isinstance(value, bool) or not isinstance(value, int) or not 0 < value <= MAX_INTEGER:
        raise Invalid(f"{name} must be a positive whole number")
    return value


def flag(data, name):
    value = data.get(name, False)
    if not isinstance(value, bool):
        raise Invalid(f"{name} must be true or false")
    return value


def day(data, name):
    try:
        return date.fromisoformat(text(data, name))
    except ValueError:
        raise Invalid(f"{name} must be a date like 2030-06-01") from None
