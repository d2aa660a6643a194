"""The shop's rules on periods, prices and fees. Nothing here touches the database."""

from .errors import Conflict, Invalid

MAX_DAYS = 28
MAX_OPEN_RENTALS = 3
PAID_DAYS_PER_WEEK = 5
MEMBER_DISCOUNT_PERCENT = 10
LATE_RATE_PERCENT = 150

NEXT_STATUSES = {
    "booked": ("out", "cancelled"),
    "out": ("returned",),
    "returned": (),
    "cancelled": (),
}


def rental_days(start, end):
    """The length of a rental, counting both ends."""
    days = (end - start).days + 1
    if days < 1:
        raise Invalid("end_date is before start_date")
    if days > MAX_DAYS:
        raise Invalid(f"a rental lasts {MAX_DAYS} days at most")
    return days


def price(daily_cents, days, member):
    """In cents, rounded down."""
    weeks, rest = divmod(days, 7)
    # Six days must not cost more than seven.
    paid_days = weeks * PAID_DAYS_PER_WEEK + min(rest, PAID_DAYS_PER_WEEK)
    cents = paid_days * daily_cents
    if member:
        cents = cents * (100 - MEMBER_DISCOUNT_PERCENT) // 100
    return cents


def days_late(end, returned_on):
    return max(0, (returned_on - end).days)


def late_fee(daily_cents, days):
    """In cents, rounded down. Members pay it in full."""
    return days * daily_cents * LATE_RATE_PERCENT // 100


def check_open_rentals(count):
    if count >= MAX_OPEN_RENTALS:
        raise Conflict(f"a customer may have {MAX_OPEN_RENTALS} open rentals at most")


def check_move(current, wanted):
    if wanted not in NEXT_STATUSES[current]:
        raise Conflict(f"a rental that is {current} cannot become {wanted}")
