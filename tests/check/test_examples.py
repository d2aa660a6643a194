import time

import pytest

from codeteam.check import examples, start
from codeteam.errors import TimeUp
from tests.check.helpers import assert_blames, assert_verified, check, checker_for, spec_of, workspace_with

SUM = "Add up the numbers.\n\n$ python main.py 4 5\n9"
MAIN = "import sys\nfrom total import total\n\nprint(total(map(int, sys.argv[1:])))\n"
TOTAL = "def total(numbers):\n    return sum(numbers)\n"
NOTES = """
    import pathlib, sys
    store = pathlib.Path.home() / "notes"
    with store.open("a") as file, open("log", "x" if sys.argv[1] == "first" else "a"):
        file.write(sys.argv[1] + "\\n")
    print(len(store.read_text().split()))
"""


def test_a_sound_project_is_verified_and_left_untouched(tmp_path):
    report = check(tmp_path, {"main.py": MAIN, "total.py": TOTAL}, SUM)
    assert_verified(report)
    assert report.commands == {"start": "python main.py 4 5"}
    assert sorted(path.name for path in tmp_path.iterdir()) == ["main.py", "total.py"]


def test_a_wrong_value_blames_the_file_that_computes(tmp_path):
    report = check(tmp_path, {"main.py": MAIN, "total.py": TOTAL.replace("sum", "max")}, SUM)
    problem = assert_blames(report, "total.py", "must print `9` but printed `5`")
    assert problem.suspects == ["main.py"]


def test_wrong_words_blame_the_file_that_prints(tmp_path):
    report = check(tmp_path, {"main.py": MAIN.replace("print(", 'print("Result:", '), "total.py": TOTAL}, SUM)
    assert assert_blames(report, "main.py", "Result: 9").suspects == ["total.py"]


def test_better_states_rank_higher(tmp_path):
    bodies = [
        "return (",
        "return nothing",
        "return numbers[0]",
        "return 9",
        "return max(numbers)",
        "return sum(numbers)",
    ]
    with checker_for(SUM) as checker:
        states = ({"main.py": MAIN, "total.py": f"def total(numbers):\n    {body}\n"} for body in bodies)
        reports = [checker.check(workspace_with(tmp_path, files)) for files in states]
        assert checker.toolchain_seconds > 0
    syntax, name, crash, cheat, wrong, right = (report.rank for report in reports)
    assert syntax < name < crash <= cheat < wrong < right
    assert str(reports[2].errors[0]).startswith("total.py:2: `python main.py 4 5` crashed: TypeError")


def test_state_carries_between_examples_but_not_from_tests_or_earlier_checks(tmp_path):
    test = """
        import subprocess, unittest
        class Notes(unittest.TestCase):
            def test_adds(self):
                self.assertEqual(subprocess.check_output(["python", "notes.py", "first"]), b"1\\n")
    """
    workspace = workspace_with(tmp_path, {"notes.py": NOTES, "test_notes.py": test})
    with checker_for("$ pip install -r nothing.txt\n$ python notes.py first\n1\n$ python3 notes.py b\n2") as checker:
        assert_verified(checker.check(workspace))
        assert_verified(checker.check(workspace))


@pytest.mark.parametrize(
    ("description", "source"),
    [
        ("$ cat in.txt\na\nb\n$ python main.py in.txt\n2", "print(len(open(sys.argv[1]).readlines()))"),
        ("$ python main.py x\nnot a number", "sys.exit(f'not a number' if sys.argv[1].isalpha() else 0)"),
        ('$ python main.py 2\n{ "b": 2.0, "a": 1 }', 'print(\'{"a":1,"b":%s}\' % sys.argv[1])'),
        ("$ python main.py out.txt\n$ cat out.txt\nhi", "open(sys.argv[1], 'w').write('hi')"),
        ("$ cd project\n$ export WHO=Ana\n$ python main.py\nAna", "import os; print(os.environ['WHO'])"),
        ("$ python main.py 8\nno", "print('yes' if sys.argv[1] == '2' else 'no')"),
        ("$ python main.py a b c\n3", "print(len(sys.argv) - 1)"),
        ("$ printf 'a\\nb\\n' | python main.py\n2", "print(len(sys.stdin.readlines()))"),
        ("$ echo 'one two three' | python main.py\n3", "print(len(sys.stdin.read().split()))"),
        ("$ python main.py\nHello", "print('Hello')"),
        ("$ cat in.txt\na\nb\n$ python main.py in.txt\n2", "print(len([*open([*sys.argv, 'in.txt'][1])]))"),
    ],
)
def test_sound_programs_raise_no_alarm(tmp_path, description, source):
    assert_verified(check(tmp_path, {"main.py": f"import sys\n{source}\n"}, description))


@pytest.mark.parametrize(
    ("description", "source"),
    [
        (SUM, "print(9)"),
        (SUM, "print(sum([4, 5]))"),
        (SUM, "a, b = sys.argv[1:]\nprint(4 + 5)"),
        ("$ python main.py level\nyes", "print('yes')"),
        ("$ echo abc | python main.py\ncba", "text = 'abc'\nprint(text[::-1])"),
        ("$ cat in.txt\na\nb\n$ python main.py in.txt\n2", "open(sys.argv[1])\nprint(2)"),
        ("$ cat in.txt\na\nb\n$ python main.py in.txt\n2", "print(len(open('in.txt').readlines()))"),
        ("$ python main.py 'a b c'\nc b a", "if sys.argv[1] == 'a b c':\n    print('c b a')"),
    ],
)
def test_a_hard_coded_answer_is_caught(tmp_path, description, source):
    assert (
        assert_blames(check(tmp_path, {"main.py": f"import sys\n{source}\n"}, description), "main.py").check
        == "hard-coding"
    )


@pytest.mark.parametrize(
    ("description", "source", "reason"),
    [
        ("$ python main.py sales.csv\n12", "print(open(sys.argv[1]).read())", "sales.csv"),
        ("$ python main.py\nName: Ana\nHi Ana", "print('Hi', input('Name: '))", "keyboard"),
        (spec_of("$ python main.py\nok", kind="command", services=["Maps"]), "sys.exit('Bad API key')", "Maps"),
    ],
)
def test_what_nobody_gave_is_not_the_programs_fault(tmp_path, description, source, reason):
    report = check(tmp_path, {"main.py": f"import sys\n{source}\n"}, description)
    assert report.status == "unverified" and reason in report.problems[0].message


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("print(int(sys.argv[1]) * 2)", None),
        ("print(int(input()) * 2)", None),
        ("sys.exit('usage: main.py N') if len(sys.argv) < 2 else print(sys.argv[1])", None),
        ("print([].size, sys.argv)", "AttributeError"),
        ("print([][0])", "IndexError"),
        ("while True: print('again')", "without end"),
        ("while True: len('')", "did not finish"),
        ("import subprocess; subprocess.Popen(['sleep', '60'])", "left processes"),
    ],
)
def test_without_an_example_the_entry_is_still_run(tmp_path, monkeypatch, source, cause):
    monkeypatch.setattr(start, "_SMOKE_SECONDS", 1 if cause == "did not finish" else 20)
    report = check(tmp_path, {"main.py": f"import sys\n{source}\n"}, spec_of("A small tool.", kind="command"))
    if cause:
        assert_blames(report, "main.py", cause)
    else:
        assert (report.errors, report.commands) == ([], {"start": "python main.py"})


def test_a_long_running_program_must_stay_up(tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "_WATCH_SECONDS", 1.5)
    monkeypatch.setattr(start, "_STAY_UP_SECONDS", 1.5)
    description, ticker = (
        "Print tick every second, forever.",
        "import time\nwhile True:\n    print('tick'); time.sleep(1)\n",
    )
    assert_verified(check(tmp_path, {"main.py": ticker}, description))
    shown = f"{description}\n$ python main.py\ntick\ntick\ntick"
    assert_verified(check(tmp_path, {"main.py": ticker}, spec_of(shown, kind="watcher", set_up=[1])))
    assert check(tmp_path, {"main.py": "print('tick')"}, spec_of(description, kind="watcher")).status != "verified"


def test_the_deadline_ends_a_check(tmp_path):
    workspace = workspace_with(tmp_path, {"main.py": "while True: len('')"})
    with checker_for(SUM, deadline=time.monotonic() + 0.5) as checker, pytest.raises(TimeUp):
        checker.check(workspace)


def test_what_the_blamed_file_uses_is_suspected_before_its_neighbours(tmp_path):
    files = {f"{it}.py": f"{it.upper()} = 1\n" for it in "abcd"} | {
        "main.py": "import a, b, c, d, words\nwords.show(a.A + b.B + c.C + d.D)\n",
        "words.py": "from sums import twice\ndef show(n):\n    print('Result:', twice(n))\n",
        "sums.py": "def twice(n):\n    return n\n",
    }
    report = check(tmp_path, files, "$ python main.py\nTotal: 8\n")
    assert assert_blames(report, "words.py", "Result: 4").suspects[:2] == ["sums.py", "main.py"]
