"""The book: accounts, entries, budgets and schedules, and the rules that hold between them.

Amounts are whole cents, negative when money leaves an account. Nothing here prints or opens a file.
"""

import calendar
import csv
import re
from collections import Counter, defaultdict
from dataclasses import asdict, dataclass
from datetime import date, timedelta

from .values import LedgerError, format_amount, parse_amount, parse_date

FORMAT_VERSION = 1

ACCOUNT_KINDS = ("checking", "savings", "cash", "credit")
FREQUENCIES = ("week", "month")

DEFAULT_CATEGORY = "other"
TRANSFER_CATEGORY = "transfer"

# A budget is "close" once this much of it is spent.
WARNING_PERCENT = 80

CSV_COLUMNS = ("date", "account", "payee", "amount", "category", "note")
REQUIRED_CSV_COLUMNS = ("date", "payee", "amount")

NAME = re.compile(r"\w[\w-]*")


# Calendar


def days_in_month(year, month):
    return calendar.monthrange(year, month)[1]


def month_bounds(month):
    """The first and the last day of the month that a date lies in."""
    return month.replace(day=1), month.replace(day=days_in_month(month.year, month.month))


def add_months(day, count):
    """The same day some months later, or the last day of that month if it is too short."""
    year, index = divmod(day.year * 12 + day.month - 1 + count, 12)
    month = index + 1
    return date(year, month, min(day.day, days_in_month(year, month)))


# Input


def clean_name(text, what):
    """Accounts and categories are single words, kept in lower case."""
    name = text.strip().lower()
    if not NAME.fullmatch(name):
        raise LedgerError(f"{text!r} is not a valid {what} name: use letters, digits and hyphens")
    return name


def clean_category(text):
    """The category of an ordinary entry."""
    category = clean_name(text or DEFAULT_CATEGORY, "category")
    if category == TRANSFER_CATEGORY:
        raise LedgerError(f"the category {TRANSFER_CATEGORY!r} is kept for transfers")
    return category


def clean_payee(text):
    payee = " ".join(text.split())
    if not payee:
        raise LedgerError("the payee is empty")
    return payee


def require_positive(amount):
    if amount <= 0:
        raise LedgerError("the amount must be above zero")
    return amount


# Records


@dataclass
class Account:
    name: str
    kind: str = "checking"
    opening: int = 0
    closed: bool = False

    def to_dict(self):
        return asdict(self)

    @classmethod
    def from_dict(cls, data):
        return cls(**data)


@dataclass
class Entry:
    """One movement of money in one account."""

    id: int
    day: date
    account: str
    amount: int
    payee: str
    category: str = DEFAULT_CATEGORY
    note: str = ""
    # For half of a transfer, the id of the other half.
    twin: int | None = None
    reconciled: bool = False

    @property
    def is_transfer(self):
        return self.twin is not None

    @property
    def is_spending(self):
        return self.amount < 0 and not self.is_transfer

    @property
    def is_income(self):
        return self.amount > 0 and not self.is_transfer

    @property
    def fingerprint(self):
        """What a bank's export and our own record of the same payment have in common."""
        return self.day, self.amount, self.payee.casefold()

    def to_dict(self):
        return {**asdict(self), "day": self.day.isoformat()}

    @classmethod
    def from_dict(cls, data):
        return cls(**{**data, "day": date.fromisoformat(data["day"])})


@dataclass
class Schedule:
    """A payment or an income that repeats."""

    id: int
    account: str
    amount: int
    payee: str
    category: str
    every: str
    start: date
    next_due: date
    posted: int = 0  # how many entries it has made so far

    def advance(self):
        """Moves on to the following due date."""
        self.posted += 1
        if self.every == "week":
            self.next_due += timedelta(weeks=1)
        else:
            self.next_due = add_months(self.next_due, 1)

    def to_dict(self):
        return {**asdict(self), "start": self.start.isoformat(), "next_due": self.next_due.isoformat()}

    @classmethod
    def from_dict(cls, data):
        dates = {key: date.fromisoformat(data[key]) for key in ("start", "next_due")}
        return cls(**{**data, **dates})


# Results, which are worked out on demand and never stored


@dataclass(frozen=True)
class BudgetLine:
    """How one category's budget stands in one month."""

    category: str
    limit: int
    spent: int

    @property
    def left(self):
        return self.limit - self.spent

    @property
    def state(self):
        if self.spent > self.limit:
            return "over"
        if self.spent * 100 >= self.limit * WARNING_PERCENT:
            return "close"
        return "ok"


@dataclass(frozen=True)
class MonthSummary:
    """A month's income and spending, both as positive amounts."""

    month: date
    income: int
    by_category: list[tuple[str, int]]  # largest first

    @property
    def spending(self):
        return sum(amount for _, amount in self.by_category)

    @property
    def net(self):
        return self.income - self.spending


@dataclass(frozen=True)
class Statement:
    """A month of one account. Each line is an entry and the balance after it."""

    opening: int
    lines: list[tuple[Entry, int]]

    @property
    def closing(self):
        return self.lines[-1][1] if self.lines else self.opening


@dataclass(frozen=True)
class PayeeTotal:
    payee: str
    count: int
    spent: int


@dataclass(frozen=True)
class ImportResult:
    added: int
    skipped: int


class Book:
    """Everything in one ledger file.

    A method that refuses raises LedgerError before it has changed anything.
    """

    def __init__(self):
        self.accounts = {}  # by name
        self.entries = {}  # by id
        self.budgets = {}  # monthly limits, by category
        self.schedules = {}  # by id
        # Ids are never used again, even after a deletion.
        self.last_entry_id = 0
        self.last_schedule_id = 0

    # Saving and loading

    def to_dict(self):
        return {
            "version": FORMAT_VERSION,
            "last_entry_id": self.last_entry_id,
            "last_schedule_id": self.last_schedule_id,
            "accounts": [account.to_dict() for account in self.accounts.values()],
            "entries": [entry.to_dict() for entry in self.entries.values()],
            "budgets": dict(self.budgets),
            "schedules": [schedule.to_dict() for schedule in self.schedules.values()],
        }

    @classmethod
    def from_dict(cls, data):
        if data["version"] > FORMAT_VERSION:
            raise LedgerError("this file was written by a newer version of ledger")
        book = cls()
        book.last_entry_id = data["last_entry_id"]
        book.last_schedule_id = data["last_schedule_id"]
        book.accounts = {it["name"]: Account.from_dict(it) for it in data["accounts"]}
        book.entries = {it["id"]: Entry.from_dict(it) for it in data["entries"]}
        book.budgets = dict(data["budgets"])
        book.schedules = {it["id"]: Schedule.from_dict(it) for it in data["schedules"]}
        return book

    # Accounts

    def account(self, name):
        """The account with this name, open or closed."""
        try:
            return self.accounts[name.strip().lower()]
        except KeyError:
            raise LedgerError(f"there is no account named {name!r}") from None

    def active_account(self, name):
        """The account with this name, which must still take entries."""
        account = self.account(name)
        if account.closed:
            raise LedgerError(f"the account {account.name!r} is closed")
        return account

    def _unused_account_name(self, text):
        name = clean_name(text, "account")
        if name in self.accounts:
            raise LedgerError(f"there is already an account named {name!r}")
        return name

    def open_account(self, name, kind="checking", opening=0):
        name = self._unused_account_name(name)
        if kind not in ACCOUNT_KINDS:
            raise LedgerError(f"the kind must be one of {', '.join(ACCOUNT_KINDS)}")
        self.accounts[name] = Account(name, kind, opening)
        return self.accounts[name]

    def close_account(self, name):
        """Its entries stay in the book, so old reports do not change."""
        account = self.active_account(name)
        if balance := self.balance(account.name):
            raise LedgerError(f"the account {account.name!r} still has a balance of {format_amount(balance)}")
        if any(schedule.account == account.name for schedule in self.schedules.values()):
            raise LedgerError(f"stop the schedules of {account.name!r} first")
        account.closed = True
        return account

    def rename_account(self, old, new):
        account = self.account(old)
        new = self._unused_account_name(new)
        for record in [*self.entries.values(), *self.schedules.values()]:
            if record.account == account.name:
                record.account = new
        # The payee of half a transfer is the account at the other end.
        for entry in self.entries.values():
            if entry.is_transfer and entry.payee == account.name:
                entry.payee = new
        del self.accounts[account.name]
        account.name = new
        self.accounts[new] = account
        return account

    def balance(self, name, on=None):
        """What an account holds at the end of a day, or after all of its entries if no day is given."""
        account = self.account(name)
        return account.opening + sum(entry.amount for entry in self.find(account=account.name, end=on))

    def balances(self, on=None):
        """Each open account with its balance, by name."""
        return [
            (account, self.balance(name, on)) for name, account in sorted(self.accounts.items()) if not account.closed
        ]

    # Entries

    def entry(self, entry_id):
        try:
            return self.entries[entry_id]
        except KeyError:
            raise LedgerError(f"there is no entry #{entry_id}") from None

    def _add_entry(self, day, account, amount, payee, category, note=""):
        """Stores an entry whose fields have already been checked."""
        self.last_entry_id += 1
        entry = Entry(self.last_entry_id, day, account, amount, payee, category, note.strip())
        self.entries[entry.id] = entry
        return entry

    def spend(self, account, amount, payee, day, category=None, note=""):
        """Records money going out. The amount is given as a positive number."""
        return self._add_entry(
            day,
            self.active_account(account).name,
            -require_positive(amount),
            clean_payee(payee),
            clean_category(category),
            note,
        )

    def earn(self, account, amount, payee, day, category=None, note=""):
        """Records money coming in."""
        return self._add_entry(
            day,
            self.active_account(account).name,
            require_positive(amount),
            clean_payee(payee),
            clean_category(category),
            note,
        )

    def transfer(self, source, target, amount, day, note=""):
        """Moves money between two accounts, as a pair of entries that point at each other."""
        source = self.active_account(source)
        target = self.active_account(target)
        require_positive(amount)
        if source is target:
            raise LedgerError("a transfer needs two different accounts")
        outgoing = self._add_entry(day, source.name, -amount, target.name, TRANSFER_CATEGORY, note)
        incoming = self._add_entry(day, target.name, amount, source.name, TRANSFER_CATEGORY, note)
        outgoing.twin, incoming.twin = incoming.id, outgoing.id
        return outgoing, incoming

    def _changeable(self, entry_id):
        """An entry and, for a transfer, its other half. Neither may be locked."""
        entry = self.entry(entry_id)
        halves = [entry, self.entry(entry.twin)] if entry.is_transfer else [entry]
        for half in halves:
            self.active_account(half.account)
            if half.reconciled:
                raise LedgerError(f"entry #{half.id} is reconciled and cannot be changed")
        return halves

    def edit(self, entry_id, amount=None, day=None, payee=None, category=None, note=None):
        """Changes the fields that are given. An amount is positive, and keeps the entry's direction."""
        halves = self._changeable(entry_id)
        entry = halves[0]
        if entry.is_transfer and (payee is not None or category is not None):
            raise LedgerError("a transfer has no payee or category to change")

        changes = {}
        if day is not None:
            changes["day"] = day
        if payee is not None:
            changes["payee"] = clean_payee(payee)
        if category is not None:
            changes["category"] = clean_category(category)
        if note is not None:
            changes["note"] = note.strip()
        if amount is not None:
            require_positive(amount)
        elif not changes:
            raise LedgerError("there is nothing to change")

        for half in halves:
            for field, value in changes.items():
                setattr(half, field, value)
            if amount is not None:
                half.amount = amount if half.amount > 0 else -amount
        return entry

    def delete(self, entry_id):
        """Removes an entry, or both halves of a transfer, and returns what was removed."""
        halves = self._changeable(entry_id)
        for half in halves:
            del self.entries[half.id]
        return halves

    def find(self, account=None, category=None, start=None, end=None):
        """The entries that fit every filter given, oldest first. Both dates are included."""
        found = list(self.entries.values())
        if account is not None:
            name = self.account(account).name
            found = [entry for entry in found if entry.account == name]
        if category is not None:
            wanted = clean_name(category, "category")
            found = [entry for entry in found if entry.category == wanted]
        if start is not None:
            found = [entry for entry in found if entry.day >= start]
        if end is not None:
            found = [entry for entry in found if entry.day <= end]
        return sorted(found, key=lambda entry: (entry.day, entry.id))

    # Statements

    def statement(self, name, month):
        start, end = month_bounds(month)
        opening = running = self.balance(name, on=start - timedelta(days=1))
        lines = []
        for entry in self.find(account=name, start=start, end=end):
            running += entry.amount
            lines.append((entry, running))
        return Statement(opening, lines)

    def reconcile(self, name, bank_balance, day):
        """Locks an account's entries up to a day, if the bank agrees with us. Returns those newly locked."""
        account = self.active_account(name)
        ours = self.balance(account.name, on=day)
        if ours != bank_balance:
            raise LedgerError(
                f"the book has {format_amount(ours)} on {day}, "
                f"which is {format_amount(abs(ours - bank_balance))} away from the bank's balance"
            )
        pending = [entry for entry in self.find(account=account.name, end=day) if not entry.reconciled]
        for entry in pending:
            entry.reconciled = True
        return pending

    # Categories and budgets

    def categories(self):
        """Every category in use, sorted."""
        names = {entry.category for entry in self.entries.values() if not entry.is_transfer}
        names.update(schedule.category for schedule in self.schedules.values())
        names.update(self.budgets)
        return sorted(names)

    def recategorize(self, old, new):
        """Renames a category. If the new one exists the two merge, and their budgets add up.

        Reconciled entries move too, since no balance depends on a category. Returns how many entries moved.
        """
        old, new = clean_category(old), clean_category(new)
        if old not in self.categories():
            raise LedgerError(f"there is no category named {old!r}")
        if old == new:
            raise LedgerError("the two categories are the same")
        moved = self.find(category=old)
        for entry in moved:
            entry.category = new
        for schedule in self.schedules.values():
            if schedule.category == old:
                schedule.category = new
        if old in self.budgets:
            self.budgets[new] = self.budgets.get(new, 0) + self.budgets.pop(old)
        return len(moved)

    def set_budget(self, category, limit):
        """Sets a category's monthly limit. Zero removes it."""
        category = clean_category(category)
        if limit < 0:
            raise LedgerError("a budget cannot be negative")
        if limit:
            self.budgets[category] = limit
        elif self.budgets.pop(category, None) is None:
            raise LedgerError(f"there is no budget for {category!r}")
        return category

    def budget_line(self, category, month):
        """How a category stands in a month, or None if it has no budget."""
        if category not in self.budgets:
            return None
        start, end = month_bounds(month)
        entries = self.find(category=category, start=start, end=end)
        spent = -sum(entry.amount for entry in entries if entry.is_spending)
        return BudgetLine(category, self.budgets[category], spent)

    def budget_lines(self, month):
        return [self.budget_line(category, month) for category in sorted(self.budgets)]

    # Schedules

    def add_schedule(self, account, amount, payee, every, start, category=None, income=False):
        """Nothing is recorded until post_due reaches the start."""
        account = self.active_account(account)
        require_positive(amount)
        if every not in FREQUENCIES:
            raise LedgerError(f"a schedule repeats every {' or '.join(FREQUENCIES)}")
        schedule = Schedule(
            id=self.last_schedule_id + 1,
            account=account.name,
            amount=amount if income else -amount,
            payee=clean_payee(payee),
            category=clean_category(category),
            every=every,
            start=start,
            next_due=start,
        )
        self.last_schedule_id = schedule.id
        self.schedules[schedule.id] = schedule
        return schedule

    def stop_schedule(self, schedule_id):
        """The entries that it has already made stay."""
        try:
            return self.schedules.pop(schedule_id)
        except KeyError:
            raise LedgerError(f"there is no schedule #{schedule_id}") from None

    def upcoming(self):
        """The schedules, the one due soonest first."""
        return sorted(self.schedules.values(), key=lambda schedule: (schedule.next_due, schedule.id))

    def post_due(self, until):
        """Records all that the schedules owe up to and including a day. A second run adds nothing."""
        posted = []
        # One at a time, so that the ids follow the dates across schedules.
        while self.schedules:
            schedule = self.upcoming()[0]
            if schedule.next_due > until:
                break
            entry = self._add_entry(
                schedule.next_due,
                schedule.account,
                schedule.amount,
                schedule.payee,
                schedule.category,
            )
            posted.append(entry)
            schedule.advance()
        return posted

    # Reports. Transfers are left out of all of them.

    def month_summary(self, month):
        start, end = month_bounds(month)
        income = 0
        spent = defaultdict(int)
        for entry in self.find(start=start, end=end):
            if entry.is_income:
                income += entry.amount
            elif entry.is_spending:
                spent[entry.category] -= entry.amount
        by_category = sorted(spent.items(), key=lambda pair: (-pair[1], pair[0]))
        return MonthSummary(start, income, by_category)

    def year_summary(self, year):
        """The months of a year in which anything was earned or spent."""
        if not date.min.year <= year <= date.max.year:
            raise LedgerError(f"{year} is not a year")
        january = date(year, 1, 1)
        months = (self.month_summary(add_months(january, count)) for count in range(12))
        return [summary for summary in months if summary.income or summary.spending]

    def payee_totals(self, start=None, end=None):
        """Spending by payee, largest first. Spellings that differ only in case count as one."""
        groups = defaultdict(list)
        for entry in self.find(start=start, end=end):
            if entry.is_spending:
                groups[entry.payee.casefold()].append(entry)
        totals = [
            PayeeTotal(entries[0].payee, len(entries), -sum(entry.amount for entry in entries))
            for entries in groups.values()
        ]
        return sorted(totals, key=lambda total: (-total.spent, total.payee.casefold()))

    # CSV

    def export_csv(self, stream, account=None):
        writer = csv.writer(stream, lineterminator="\n")
        writer.writerow(CSV_COLUMNS)
        for entry in self.find(account=account):
            writer.writerow(
                [
                    entry.day.isoformat(),
                    entry.account,
                    entry.payee,
                    format_amount(entry.amount),
                    entry.category,
                    entry.note,
                ]
            )

    def import_csv(self, stream, account):
        """Adds a bank's export to an account. One bad row refuses the whole file.

        Exports often overlap, so rows that the account already has are skipped. They are counted off one by one:
        two equal coffees on one day are both real.
        """
        account = self.active_account(account)
        drafts = self._read_csv(stream, account.name)
        known = Counter(entry.fingerprint for entry in self.find(account=account.name))
        added = 0
        for draft in drafts:
            if known[draft.fingerprint]:
                known[draft.fingerprint] -= 1
                continue
            self._add_entry(draft.day, draft.account, draft.amount, draft.payee, draft.category, draft.note)
            added += 1
        return ImportResult(added, skipped=len(drafts) - added)

    def _read_csv(self, stream, account):
        """The rows of a file, as entries that are not in the book yet."""
        reader = csv.DictReader(stream, restval="")
        reader.fieldnames = [name.strip().lower() for name in reader.fieldnames or []]
        if missing := [name for name in REQUIRED_CSV_COLUMNS if name not in reader.fieldnames]:
            raise LedgerError(f"the file has no column {missing[0]!r}")
        drafts = []
        for row in reader:
            try:
                drafts.append(self._read_row(row, account))
            except LedgerError as error:
                raise LedgerError(f"line {reader.line_num}: {error}") from None
        return drafts

    def _read_row(self, row, account):
        amount = parse_amount(row["amount"])
        if not amount:
            raise LedgerError("the amount is zero")
        payee = clean_payee(row["payee"])
        category = row.get("category", "").strip() or self.usual_category(payee)
        return Entry(
            id=0,
            day=parse_date(row["date"]),
            account=account,
            amount=amount,
            payee=payee,
            category=clean_category(category),
            note=row.get("note", ""),
        )

    def usual_category(self, payee):
        """The category most often given to a payee so far, or None for a new one."""
        counts = Counter(
            entry.category
            for entry in self.entries.values()
            if entry.payee.casefold() == payee.casefold() and not entry.is_transfer
        )
        return counts.most_common(1)[0][0] if counts else None

    # Consistency

    def problems(self):
        """What is wrong with the book, in words. Only editing the file by hand should cause any of it."""
        return [
            *self._account_problems(),
            *self._entry_problems(),
            *self._transfer_problems(),
            *self._schedule_problems(),
        ]

    def _account_problems(self):
        for account in self.accounts.values():
            if account.kind not in ACCOUNT_KINDS:
                yield f"the account {account.name!r} has the unknown kind {account.kind!r}"
            if account.closed and self.balance(account.name):
                yield f"the account {account.name!r} is closed but not empty"

    def _entry_problems(self):
        for entry in self.entries.values():
            if entry.account not in self.accounts:
                yield f"entry #{entry.id} is in the unknown account {entry.account!r}"
            if not entry.amount:
                yield f"entry #{entry.id} has no amount"
            if entry.id > self.last_entry_id:
                yield f"entry #{entry.id} has an id that will be given out again"

    def _transfer_problems(self):
        for entry in self.entries.values():
            if not entry.is_transfer:
                continue
            twin = self.entries.get(entry.twin)
            if twin is None or twin.twin != entry.id:
                yield f"entry #{entry.id} is a transfer without its other half"
            # Each pair is met twice, and reported once.
            elif entry.id < twin.id and (entry.amount + twin.amount or entry.day != twin.day):
                yield f"entries #{entry.id} and #{twin.id} are one transfer but do not agree"

    def _schedule_problems(self):
        for schedule in self.schedules.values():
            account = self.accounts.get(schedule.account)
            if account is None or account.closed:
                yield f"schedule #{schedule.id} needs an open account named {schedule.account!r}"
            if schedule.every not in FREQUENCIES:
                yield f"schedule #{schedule.id} repeats every {schedule.every!r}, which is unknown"
            if schedule.next_due < schedule.start:
                yield f"schedule #{schedule.id} is due before it starts"
