import io
import tempfile
import unittest
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from ledger.cli import main


class CliTest(unittest.TestCase):
    def setUp(self):
        self.file = Path(self.enterContext(tempfile.TemporaryDirectory())) / "ledger.json"
        self.ledger("open bank --opening 100")

    def ledger(self, line):
        """The exit code of a command, and all that it printed."""
        output = io.StringIO()
        with redirect_stdout(output), redirect_stderr(output):
            code = main(["--file", str(self.file), *line.split()])
        return code, output.getvalue()

    def test_entries_are_kept_between_runs(self):
        self.ledger("spend bank 12.50 Bakery --category food --date 2030-03-02 --note rolls")
        self.assertEqual(self.ledger("list"), (0, "#1 2030-03-02 bank -12.50 Bakery [food] (rolls)\n"))
        self.assertEqual(self.ledger("balance bank"), (0, "87.50\n"))

    def test_list_by_month(self):
        self.ledger("spend bank 1 Kiosk --date 2030-03-31")
        self.assertEqual(self.ledger("list --month 2030-04"), (0, "No entries\n"))

    def test_going_over_budget_warns(self):
        self.ledger("budget food 10")
        _, output = self.ledger("spend bank 12 Market --category food --date 2030-03-02")
        self.assertIn("food is 2.00 over budget", output)

    def test_a_refusal_changes_nothing(self):
        before = self.file.read_text()
        self.assertEqual(self.ledger("spend bank ten Bakery"), (1, "error: 'ten' is not an amount\n"))
        self.assertEqual(self.file.read_text(), before)

    def test_a_damaged_file_is_left_alone(self):
        self.file.write_text("{")
        self.assertEqual(self.ledger("open wallet")[0], 1)
        self.assertEqual(self.file.read_text(), "{")
