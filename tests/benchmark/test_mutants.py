import json

import pytest

from benchmark.cli import main
from benchmark.faults import faults_in
from codeteam.check import syntax_problem
from tests.in_process import run_main


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.py", "def f(año):\n    if año < 5 and True:\n        print('a < b')\n"),
        ("a.js", "function f(año) {\n  if (año < 5 && true) {\n    log('a < b');\n  }\n}\n"),
        ("a.go", 'package a\n\nfunc f(año int) {\n\tif año < 5 && true {\n\t\tlog("a < b")\n\t}\n}\n'),
    ],
)
def test_each_fault_is_one_change_that_still_parses(path, text):
    faults = list(faults_in({path: text, "test_a.py": "assert 1 < 2"}))
    assert len({fault.text for fault in faults} - {text}) == len(faults) == 6
    assert not any(syntax_problem(path, fault.text) for fault in faults)


def test_the_share_that_is_caught_is_reported(tmp_path, capsys):
    result = run_main(main, ["mutants", "--case", "temperature", "--mutants", 2, "--yes", "-o", tmp_path], capsys)
    score = json.loads((tmp_path / "mutants.jsonl").read_text())
    assert (score["sound"], [it["status"] for it in score["mutants"]]) == ("verified", ["failed"] * 2)
    assert "2 of 2 faults caught (100%)" in result.stdout
