"""Amounts and dates, as people type and read them."""

import re
from datetime import date

AMOUNT = re.compile(r"(-?)(\d+)(?:\.(\d{1,2}))?")


class LedgerError(Exception):
    """A refusal, worded for the user."""


def parse_amount(text):
    """Turns "12.5" into 1250. No float is involved, so no cent is lost."""
    match = AMOUNT.fullmatch(text.strip())
    if not match:
        raise LedgerError(f"{text!r} is not an amount")
    sign, whole, fraction = match.groups("")
    cents = int(whole) * 100 + int(fraction.ljust(2, "0"))
    return -cents if sign else cents


def format_amount(cents):
    whole, fraction = divmod(abs(cents), 100)
    return f"{'-' if cents < 0 else ''}{whole}.{fraction:02}"


def parse_date(text):
    try:
        return date.fromisoformat(text.strip())
    except ValueError:
        raise LedgerError(f"{text!r} is not a date like 2030-03-15") from None


def parse_month(text):
    """The first day of the month."""
    try:
        return date.fromisoformat(f"{text.strip()}-01")
    except ValueError:
        raise LedgerError(f"{text!r} is not a month like 2030-03") from None
