"""The command line: arguments in, text out. The rules are in book.py."""

import argparse
import os
import sys
from datetime import date
from pathlib import Path

from . import store
from .book import ACCOUNT_KINDS, FREQUENCIES, month_bounds
from .values import LedgerError, format_amount, parse_amount, parse_date, parse_month


def describe(entry):
    line = f"#{entry.id} {entry.day} {entry.account} {format_amount(entry.amount)} {entry.payee} [{entry.category}]"
    return f"{line} ({entry.note})" if entry.note else line


def print_entries(entries, if_none):
    print("\n".join(describe(entry) for entry in entries) or if_none)


def period(month):
    return month_bounds(month) if month else (None, None)


def run_open(book, args):
    print(f"Opened {book.open_account(args.name, args.kind, args.opening).name}")


def run_close(book, args):
    print(f"Closed {book.close_account(args.name).name}")


def run_rename(book, args):
    print(f"Renamed {args.old} to {book.rename_account(args.old, args.new).name}")


def run_balance(book, args):
    if args.account:
        print(format_amount(book.balance(args.account, args.on)))
        return
    balances = book.balances(args.on)
    for account, balance in balances:
        print(f"{account.name} ({account.kind}): {format_amount(balance)}")
    print(f"Total: {format_amount(sum(balance for _, balance in balances))}")


def run_spend(book, args):
    entry = book.spend(args.account, args.amount, args.payee, args.date, args.category, args.note)
    print(f"Recorded #{entry.id}")
    line = book.budget_line(entry.category, entry.day)
    if line and line.state == "over":
        print(f"Warning: {line.category} is {format_amount(-line.left)} over budget")


def run_earn(book, args):
    entry = book.earn(args.account, args.amount, args.payee, args.date, args.category, args.note)
    print(f"Recorded #{entry.id}")


def run_transfer(book, args):
    outgoing, incoming = book.transfer(args.source, args.target, args.amount, args.date, args.note)
    print(f"Moved {format_amount(incoming.amount)} from {outgoing.account} to {incoming.account}")


def run_edit(book, args):
    print(describe(book.edit(args.id, args.amount, args.date, args.payee, args.category, args.note)))


def run_delete(book, args):
    print("Deleted " + " and ".join(f"#{entry.id}" for entry in book.delete(args.id)))


def run_list(book, args):
    start, end = period(args.month)
    entries = book.find(account=args.account, category=args.category, start=start, end=end)
    if args.last is not None:
        if args.last < 1:
            raise LedgerError("--last must be at least 1")
        entries = entries[-args.last :]
    print_entries(entries, "No entries")


def run_statement(book, args):
    statement = book.statement(args.account, args.month)
    print(f"Opening: {format_amount(statement.opening)}")
    for entry, balance in statement.lines:
        print(f"{entry.day}  {entry.payee:<24} {format_amount(entry.amount):>10} {format_amount(balance):>10}")
    print(f"Closing: {format_amount(statement.closing)}")


def run_reconcile(book, args):
    print(f"Entries reconciled: {len(book.reconcile(args.account, args.balance, args.date))}")


def run_budget(book, args):
    category = book.set_budget(args.category, args.amount)
    print(f"Budget for {category}: {format_amount(args.amount) if args.amount else 'none'}")


def run_budgets(book, args):
    for line in book.budget_lines(args.month):
        print(f"{line.category}: {format_amount(line.spent)} of {format_amount(line.limit)} ({line.state})")


def run_recategorize(book, args):
    print(f"Entries moved: {book.recategorize(args.old, args.new)}")


def run_repeat(book, args):
    schedule = book.add_schedule(
        args.account, args.amount, args.payee, args.every, args.start, args.category, args.income
    )
    print(f"Scheduled #{schedule.id}")


def run_schedules(book, args):
    for it in book.upcoming():
        print(f"#{it.id} {it.account} {format_amount(it.amount)} {it.payee}, every {it.every}, next on {it.next_due}")


def run_stop(book, args):
    print(f"Stopped #{book.stop_schedule(args.id).id}")


def run_post(book, args):
    print_entries(book.post_due(args.until), "Nothing is due")


def run_report(book, args):
    summary = book.month_summary(args.month)
    print(f"Income: {format_amount(summary.income)}")
    print(f"Spending: {format_amount(summary.spending)}")
    for category, amount in summary.by_category:
        print(f"  {category}: {format_amount(amount)}")
    print(f"Net: {format_amount(summary.net)}")


def run_year(book, args):
    for summary in book.year_summary(args.year):
        print(f"{summary.month:%Y-%m}: in {format_amount(summary.income)}, out {format_amount(summary.spending)}")


def run_payees(book, args):
    for total in book.payee_totals(*period(args.month)):
        print(f"{total.payee}: {format_amount(total.spent)} ({total.count})")


def run_import(book, args):
    # Spreadsheets put a byte order mark at the start.
    with args.csv.open(encoding="utf-8-sig", newline="") as stream:
        result = book.import_csv(stream, args.account)
    print(f"Added {result.added}, skipped {result.skipped}")


def run_export(book, args):
    book.export_csv(sys.stdout, args.account)


def run_check(book, args):
    if problems := book.problems():
        raise LedgerError("; ".join(problems))
    print("No problems")


def build_parser():
    parser = argparse.ArgumentParser(prog="ledger", description="Household accounts.")
    parser.add_argument("--file", type=Path, default=os.environ.get("LEDGER_FILE", "ledger.json"))
    commands = parser.add_subparsers(dest="command", required=True)
    today = date.today()

    def command(name, run, summary, /, **positionals):
        """Adds a subcommand. Each keyword is a positional argument, with the function that parses it."""
        sub = commands.add_parser(name, help=summary, description=summary)
        sub.set_defaults(run=run)
        for argument, parse in positionals.items():
            sub.add_argument(argument, type=parse)
        return sub

    sub = command("open", run_open, "open an account", name=str)
    sub.add_argument("--kind", choices=ACCOUNT_KINDS, default="checking")
    sub.add_argument("--opening", type=parse_amount, default=0, help="the balance to start from")
    command("close", run_close, "close an empty account", name=str)
    command("rename", run_rename, "rename an account", old=str, new=str)

    sub = command("balance", run_balance, "show balances")
    sub.add_argument("account", nargs="?")
    sub.add_argument("--on", type=parse_date, help="at the end of this day")

    for name, run, summary in [("spend", run_spend, "record a payment"), ("earn", run_earn, "record an income")]:
        sub = command(name, run, summary, account=str, amount=parse_amount, payee=str)
        sub.add_argument("--date", type=parse_date, default=today)
        sub.add_argument("--category")
        sub.add_argument("--note", default="")

    sub = command("transfer", run_transfer, "move money between accounts", source=str, target=str, amount=parse_amount)
    sub.add_argument("--date", type=parse_date, default=today)
    sub.add_argument("--note", default="")

    sub = command("edit", run_edit, "change an entry", id=int)
    sub.add_argument("--amount", type=parse_amount)
    sub.add_argument("--date", type=parse_date)
    sub.add_argument("--payee")
    sub.add_argument("--category")
    sub.add_argument("--note")
    command("delete", run_delete, "remove an entry", id=int)

    sub = command("list", run_list, "list entries, oldest first")
    sub.add_argument("--account")
    sub.add_argument("--category")
    sub.add_argument("--month", type=parse_month)
    sub.add_argument("--last", type=int, metavar="N", help="only the newest N of those that match")

    command("statement", run_statement, "show a month of one account", account=str, month=parse_month)
    sub = command("reconcile", run_reconcile, "lock what the bank confirms", account=str, balance=parse_amount)
    sub.add_argument("--date", type=parse_date, default=today)

    command("budget", run_budget, "set a monthly limit", category=str, amount=parse_amount)
    command("budgets", run_budgets, "show how the budgets stand", month=parse_month)
    command("recategorize", run_recategorize, "rename or merge a category", old=str, new=str)

    sub = command("repeat", run_repeat, "schedule a payment", account=str, amount=parse_amount, payee=str)
    sub.add_argument("--every", choices=FREQUENCIES, default="month")
    sub.add_argument("--start", type=parse_date, default=today, help="the first due date")
    sub.add_argument("--category")
    sub.add_argument("--income", action="store_true", help="the money comes in")
    command("schedules", run_schedules, "list the schedules")
    command("stop", run_stop, "remove a schedule", id=int)
    sub = command("post", run_post, "record what the schedules owe")
    sub.add_argument("--until", type=parse_date, default=today)

    command("report", run_report, "sum up a month", month=parse_month)
    command("year", run_year, "sum up a year, month by month", year=int)
    sub = command("payees", run_payees, "show spending by payee")
    sub.add_argument("--month", type=parse_month)

    command("import", run_import, "read a bank's CSV file", account=str, csv=Path)
    sub = command("export", run_export, "print the entries as CSV")
    sub.add_argument("--account")
    command("check", run_check, "look for damage in the file")
    return parser


def main(argv=None):
    try:
        args = build_parser().parse_args(argv)
        book = store.load(args.file)
        before = book.to_dict()
        args.run(book, args)
        if book.to_dict() != before:
            store.save(book, args.file)
    except (LedgerError, OSError, UnicodeDecodeError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0
