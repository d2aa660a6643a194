"""Projects that we did not write, held to what their descriptions say."""

from dataclasses import replace

import pytest

from codeteam.spec.reading import read_application
from tests.check import diary
from tests.check.helpers import assert_verified, workspace_with


@pytest.fixture
def check(checker_told, tmp_path):
    def checked(description, files, forms=None, **options):
        checker = checker_told(description)
        if forms:
            checker.spec = replace(checker.spec, application=read_application(checker.spec, forms, is_foreign=True))
        return checker.check(workspace_with(tmp_path, files), **options)

    return checked


def outcome_of(report, words):
    (outcome,) = [it.outcome for it in report.evidence if words in it.quote]
    return outcome


def test_every_fair_answer_passes_and_a_remark_is_not_tried(check):
    report = check(diary.DESCRIPTION, {"server.py": diary.SERVER}, diary.FORMS)
    assert_verified(report)
    assert [it.quote for it in report.evidence if it.outcome != "passed"] == ["Passwords are hashed."]
    assert any("SIGNING_SECRET" in problem.message for problem in report.problems)


@pytest.mark.parametrize(
    ("sound", "faulty", "words"),
    [
        ('data["entries"].remove(entry)', "pass", "removes it"),
        ("json.dump(data, file)", 'json.dump(data | {"entries": []}, file)', "survive a restart"),
        (' if it["owner"] == token', "", "another user's"),
        ('not token.startswith(f"Bearer {SECRET}.")', "not token", "need the token"),
        ('.get(body["username"]) != body["password"]', '.get(body["username"]) is None', "POST /login"),
        ('data["revoked"].append(token)', "pass", "revokes"),
        ("<= 5", "<= 6", "from 1 to 5"),
        ('it["title"])', 'it["entry_id"])', "sorted by title"),
    ],
)
def test_a_fault_fails_the_sentence_that_it_breaks(check, sound, faulty, words):
    assert sound in diary.SERVER
    report = check(diary.DESCRIPTION, {"server.py": diary.SERVER.replace(sound, faulty)}, diary.FORMS)
    assert (report.status, outcome_of(report, words)) == ("failed", "failed")


def test_a_wrong_guess_at_a_body_fails_nothing(check):
    server = diary.SERVER.replace('body["mood"]', 'body["feeling"]')
    report = check(diary.DESCRIPTION, {"server.py": server}, diary.FORMS)
    assert not report.errors and outcome_of(report, "from 1 to 5") == "not tried"


def test_a_server_that_turns_everybody_away_is_not_verified(check):
    server = diary.SERVER.replace(
        '    if path == "/signup":', '    if path:\n        return 401, {}\n    if path == "/signup":'
    )
    assert check(diary.DESCRIPTION, {"server.py": server}).status == "unverified"


KEYED = """\
import os
from http.server import BaseHTTPRequestHandler, HTTPServer

class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        is_stranger = self.headers.get("X-API-Key") != os.environ["API_KEY"]
        self.send_response(404 if self.path != "/ping" else 401 if is_stranger else 200)
        self.end_headers()
        self.wfile.write(b'{"ok": true}')

HTTPServer(("127.0.0.1", 8000), Handler).serve_forever()
"""


def test_a_key_is_supplied_and_its_lock_is_tried(check):
    text = "A server. GET /ping needs the API_KEY variable in the X-API-Key header, or it is a 401."
    assert_verified(check(text, {"server.py": KEYED}, {"": {}}))
    assert check(text, {"server.py": KEYED.replace("401 if", "200 if")}, {"": {}}).status == "failed"


TALLY = """\
import sys
from pathlib import Path

file = Path("birds.json")
seen = file.read_text() if file.exists() else ""
if sys.argv[1] == "add":
    file.write_text(f"{seen}{sys.argv[2]}\\n")
else:
    print(seen.upper())
"""
BIRDS = (
    "`python birds.py add heron` notes a bird, and `python birds.py show` lists all of them. Keep them in birds.json."
)


@pytest.mark.parametrize(
    ("sound", "faulty", "status"),
    [
        ("", "", "verified"),
        (' if file.exists() else ""', "", "failed"),
        ("file.write_text(", "print(", "failed"),
        ("seen.upper()", "len(seen)", "failed"),
    ],
)
def test_commands_in_backticks_are_run_and_must_remember(check, sound, faulty, status):
    assert check(BIRDS, {"birds.py": TALLY.replace(sound, faulty)}).status == status


def test_a_script_that_is_one_match_statement_is_a_command(check):
    code = "import sys\nmatch sys.argv[1:]:\n    case [word]:\n        print(word)"
    assert_verified(check("A command-line tool that repeats a word.", {"main.py": code}))


def test_a_commands_stated_refusal_is_tried(check):
    text = (
        "A command-line tool in Python, birds.py, kept in birds.json. The command add takes a bird. The command drop "
        'takes a bird. If it does not exist, drop prints "Never seen" and exits with code 3.'
    )
    forms = {"the program": {"uses": ["add heron", "drop heron"]}, "a stored item": {"record": {"bird": "heron"}}}
    code = TALLY.replace("else:", 'elif sys.argv[2] not in seen:\n    print("Never seen")\n    sys.exit(3)\nelse:')
    assert outcome_of(check(text, {"birds.py": code}, forms), "Never seen") == "passed"
    assert outcome_of(check(text, {"birds.py": code.replace("exit(3)", "exit(0)")}, forms), "Never seen") == "failed"


def test_a_placeholder_is_filled_and_only_a_programming_error_counts(check):
    text = "A program.\n\n$ python main.py <word> [--loud]"
    assert_verified(check(text, {"main.py": "import sys\nif sys.argv[1:]:\n    print(int(sys.argv[1]))"}))
    assert check(text, {"main.py": "import sys\nif sys.argv[1:]:\n    print(sys.argv[1] + 1)"}).status == "failed"


def test_a_variable_lasts_from_one_example_to_the_next(check):
    text = "$ N=$(python main.py 4)\n$ python main.py $N\n16"
    assert_verified(check(text, {"main.py": "import sys\nprint(2 * int(sys.argv[1]))"}))


@pytest.mark.parametrize(
    ("file", "code"),
    [("sums.py", "def add(a, b):\n    return a + b\n"), ("sums.js", "exports.add = (a, b) => a + b;\n")],
)
def test_a_librarys_functions_are_called(check, file, code):
    text = f"A library, {file}, with add(a, b).\n\nadd(2, 3) returns 5."
    assert outcome_of(check(text, {file: code}, needs_proof=True), "returns 5") == "passed"
    assert outcome_of(check(text, {file: code.replace("+", "*")}), "returns 5") == "failed"


def test_a_method_is_not_called_as_a_function_and_a_float_may_be_inexact(check):
    code = "class Pile:\n    def is_empty(self):\n        return True\n\ndef add(a, b):\n    return a + b\n"
    report = check(
        "A library, pile.py. On a new Pile, is_empty() returns True. add(0.1, 0.2) is 0.3.", {"pile.py": code}
    )
    assert [outcome_of(report, words) for words in ("is_empty", "0.3")] == ["not tried", "passed"]


WATCHER = """\
import os, sys, time
seen = set(os.listdir(sys.argv[1])) if sys.argv[1:] else sys.exit("usage: watch.py FOLDER")
while True:
    for name in set(os.listdir(sys.argv[1])) - seen:
        seen.add(name)
        print(name)
    time.sleep(0.2)
"""


def test_a_watcher_is_given_a_file(check):
    text = "`python watch.py FOLDER` watches a folder, and prints the name of each new file straight away."
    assert outcome_of(check(text, {"watch.py": WATCHER}), "watches") == "passed"
    assert check(text, {"watch.py": WATCHER.replace("print(name)", "print(name + 1)")}).status == "failed"
