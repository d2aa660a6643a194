"""Edits to parts of long files, and what shows that a change works."""

import json

import pytest

from tests.in_process import write_files
from tests.scripted_ollama import fenced

FILLER = "".join(f"\n\ndef step_{number}(n):\n    return n + {number}\n" for number in range(500))
FEES = f'"""Fees."""\n{FILLER}\n\ndef late_fee(days):\n    # In cents.\n    return 50 * days\n'
NEW_FEE = "def late_fee(days):\n    # In cents.\n    return 80 * days\n"
TESTS = "import unittest\n\nfrom fees import late_fee\n\n\nclass Fees(unittest.TestCase):\n{}"
NOTHING = "    def test_on_time(self):\n        self.assertEqual(late_fee(0), 0)\n"
TWO_DAYS = "def test_two_days(self):\n    self.assertEqual(late_fee(2), {})\n"
CHANGE = ("--change", "-o", "mine", "--max-iterations", 2)
REQUEST = "A late day costs 80 cents instead of 50."


@pytest.fixture
def mine(tmp_path, ollama):
    plan = {"files": [{"path": "fees.py", "part": "late_fee", "purpose": "Raise it"}]}
    ollama.script |= {"request": '{"kind": "rule", "summary": "A fee"}', "plan": json.dumps(plan)}
    ollama.script["fees.py"] = fenced(NEW_FEE)
    return write_files(tmp_path / "mine", {"fees.py": FEES, "test_fees.py": TESTS.format(NOTHING)})


@pytest.mark.parametrize("script", ["langgraph", "crewia", "aider"])
def test_one_line_of_a_long_file_costs_one_function_and_is_proved_by_a_test(team, ollama, mine, script):
    ollama.script["test"] = fenced(TWO_DAYS.format(160))
    result = team(*CHANGE, REQUEST, script=script)
    assert result.json["status"] == "verified", result.stderr
    assert (mine / "fees.py").read_text() == FEES.replace("50 * days", "80 * days")
    assert (mine / "test_fees.py").read_text() == TESTS.format(NOTHING)
    assert "step_400" not in str(ollama.requests) and "80 * days" not in ollama.prompts("test")[0]


@pytest.mark.parametrize(
    ("test", "reason"),
    [(TWO_DAYS.format(999), "may be wrong"), (TWO_DAYS.replace("2), {}", "0), 0"), "nothing that was run")],
)
def test_a_test_that_shows_nothing_leaves_the_change_unverified(team, ollama, mine, test, reason):
    ollama.script["test"] = fenced(test)
    result = team(*CHANGE, REQUEST)
    assert result.code == 3 and reason in result.json["problems"][0]["message"]
    assert "80 * days" in (mine / "fees.py").read_text()
    assert [it["outcome"] for it in result.json["evidence"]] == ["not tried"]


@pytest.mark.parametrize(("days", "output", "code"), [(2, 160, 0), (0, 0, 3)])
def test_an_example_is_proof_only_if_it_failed_before(team, mine, days, output, code):
    example = f'$ python -c "import fees; print(fees.late_fee({days}))"\n{output}'
    assert team(*CHANGE, f"{REQUEST}\n\n{example}").code == code


def test_a_change_that_keeps_behaviour_needs_a_real_edit(team, ollama, mine):
    ollama.script["request"] = '{"kind": "refactor"}'
    ollama.script["fees.py"] = fenced(NEW_FEE.replace("80", "50"))
    assert team(*CHANGE, "Tidy late_fee").code == 1
    ollama.script["fees.py"] = fenced(NEW_FEE.replace("80 * days", "days * 50"))
    assert team(*CHANGE, "Tidy late_fee").code == 0


def test_a_test_of_the_old_rule_gets_new_values_and_nothing_else(team, ollama, mine):
    old = "    " + TWO_DAYS.format(100).replace("\n ", "\n     ")
    write_files(mine, {"test_fees.py": TESTS.format(old)})
    ollama.script["test_fees.py"] = [fenced("def test_two_days(self):\n    pass\n"), fenced(TWO_DAYS.format(160))]
    result = team(*CHANGE, REQUEST)
    assert result.code == 3 and "expected the old behaviour" in str(result.json["problems"]), result.stderr
    assert (mine / "test_fees.py").read_text() == TESTS.format(old.replace("100", "160"))


def test_a_linked_module_is_there_for_the_check(team, ollama, mine):
    (mine / "charges.py").symlink_to("fees.py")
    example = '$ python -c "import charges; print(charges.late_fee(2))"\n160'
    result = team(*CHANGE, f"{REQUEST}\n\n{example}")
    assert result.code == 0, result.json["problems"]
    assert (mine / "charges.py").is_symlink()


def test_a_small_model_only_picks_the_place_and_agreeing_versions_outvote_the_first(team, ollama, mine):
    ollama.models["small"] = {"model_info": {"general.parameter_count": 2 * 10**9}}
    ollama.script |= {"plan": "Part 1", "test": fenced(TWO_DAYS.format(999))}
    ollama.script["fees.py"] = [
        fenced(NEW_FEE.replace("80 * days", it)) for it in ("8 * days", "days * 80", "80 * days")
    ]
    assert team(*CHANGE, "--model", "small", "The late fee is 80 cents a day instead of 50.").code == 3
    assert (mine / "fees.py").read_text() == FEES.replace("50 * days", "80 * days")


def test_no_crew_asks_for_a_place_that_the_request_names(team, ollama, mine):
    ollama.models["small"] = {"model_info": {"general.parameter_count": 2 * 10**9}}
    team(*CHANGE, "--model", "small", "The late fee is 80 cents a day instead of 50.", script="crewia")
    assert "plan" not in ollama.asked and "80 * days" in (mine / "fees.py").read_text()


def test_a_number_that_the_model_leaves_in_an_old_test_is_the_one_that_its_versions_agree_on(team, ollama, mine):
    old = "    def test_two_days(self):\n        fee_cents = late_fee(2)\n        self.assertEqual(fee_cents, 100)\n"
    write_files(mine, {"test_fees.py": TESTS.format(old)})
    ollama.script |= {"test": fenced(TWO_DAYS.format(999)), "test_fees.py": fenced(old)}
    ollama.script["fees.py"] = [fenced(NEW_FEE), fenced(NEW_FEE.replace("80 * days", "days * 80"))]
    result = team(*CHANGE, f"{REQUEST} That goes for fee_cents.")
    assert result.code == 3 and "expected the old behaviour" in str(result.json["problems"]), result.stderr
    assert (mine / "test_fees.py").read_text() == TESTS.format(old.replace("100", "160"))
