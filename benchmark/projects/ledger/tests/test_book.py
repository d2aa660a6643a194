import io
import unittest
from datetime import date

from ledger.book import Book
from ledger.values import LedgerError, format_amount, parse_amount

DAY = date(2030, 3, 10)


class AmountTest(unittest.TestCase):
    def test_round_trip(self):
        for typed, shown in [("12.5", "12.50"), ("7", "7.00"), ("-0.05", "-0.05")]:
            self.assertEqual(format_amount(parse_amount(typed)), shown)

    def test_fractions_of_a_cent_are_refused(self):
        with self.assertRaises(LedgerError):
            parse_amount("1.005")


class BookTest(unittest.TestCase):
    def setUp(self):
        self.book = Book()
        self.book.open_account("bank", opening=50000)
        self.book.open_account("wallet", "cash")

    def test_balance_on_a_day(self):
        self.book.spend("bank", 1250, "Bakery", DAY)
        self.book.earn("bank", 10000, "Salary", date(2030, 3, 25))
        self.assertEqual(self.book.balance("bank", on=DAY), 48750)
        self.assertEqual(self.book.balance("bank"), 58750)

    def test_only_an_empty_account_closes(self):
        with self.assertRaises(LedgerError):
            self.book.close_account("bank")
        self.book.close_account("wallet")
        with self.assertRaises(LedgerError):
            self.book.spend("wallet", 100, "Kiosk", DAY)

    def test_the_halves_of_a_transfer_stay_in_step(self):
        outgoing, incoming = self.book.transfer("bank", "wallet", 2000, DAY)
        self.book.edit(incoming.id, amount=3000)
        self.assertEqual((self.book.balance("bank"), self.book.balance("wallet")), (47000, 3000))
        self.book.delete(outgoing.id)
        self.assertEqual(self.book.find(), [])

    def test_reports_leave_transfers_out(self):
        self.book.transfer("bank", "wallet", 2000, DAY)
        self.book.spend("wallet", 500, "Bakery", date(2030, 3, 31), "food")
        summary = self.book.month_summary(DAY)
        self.assertEqual((summary.income, summary.by_category), (0, [("food", 500)]))

    def test_reconciled_entries_are_locked(self):
        entry = self.book.spend("bank", 1000, "Bakery", DAY)
        self.book.reconcile("bank", 49000, DAY)
        with self.assertRaises(LedgerError):
            self.book.delete(entry.id)

    def test_budget_states(self):
        self.book.set_budget("food", 10000)
        for amount, state in [(7999, "ok"), (1, "close"), (2001, "over")]:
            self.book.spend("bank", amount, "Market", DAY, "food")
            self.assertEqual(self.book.budget_line("food", DAY).state, state)

    def test_schedules_post_once(self):
        self.book.add_schedule("bank", 900, "Phone", "month", date(2030, 11, 15))
        posted = self.book.post_due(date(2031, 1, 15))
        self.assertEqual([str(entry.day) for entry in posted], ["2030-11-15", "2030-12-15", "2031-01-15"])
        self.assertEqual(self.book.post_due(date(2031, 1, 15)), [])

    def test_import_skips_known_rows_and_guesses_categories(self):
        self.book.spend("bank", 300, "Bakery", DAY, "food")
        text = "Date,Payee,Amount\n2030-03-10,BAKERY,-3.00\n2030-03-10,BAKERY,-3.00\n"
        result = self.book.import_csv(io.StringIO(text), "bank")
        self.assertEqual((result.added, result.skipped), (1, 1))
        self.assertEqual(len(self.book.find(category="food")), 2)

    def test_a_saved_book_loads_the_same(self):
        self.book.transfer("bank", "wallet", 2000, DAY)
        self.book.add_schedule("bank", 900, "Veg box", "week", DAY)
        self.book.rename_account("bank", "current")
        loaded = Book.from_dict(self.book.to_dict())
        self.assertEqual(loaded.to_dict(), self.book.to_dict())
        self.assertEqual(loaded.problems(), [])
