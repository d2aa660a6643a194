"""Where the tester's scenario and the code disagree, and what the reviewer finds that no scenario could try."""

import pytest

from codeteam.spec.acceptance import read_acceptance
from codeteam.store.events import Settled
from tests.scripted_ollama import Say, reading, siding_with
from tests.terminal import answer, exit_code

FEES = "Write fee.py, which prints the fee for a number of days. A day costs 7. A negative number prints Refused."
RIGHT = "import sys\n\ndays = int(sys.argv[1])\nprint('Refused' if days < 0 else 7 * days)\n"
WRONG = RIGHT.replace("7 *", "8 *")


def fee(days, printed):
    return [{"program": str(days), "prints": [str(printed)]}]


REFUSAL = {"03": fee(-1, "Refused")}


@pytest.fixture
def fees(team, ollama):
    """`days` are the tester's scenarios for the cost of a day, one for each time that it is asked."""

    def script(versions, *days, reviewer=None):
        ollama.project({"fee.py": versions})
        ollama.script["spec"] = reading(2, 3, files=["fee.py"])
        ollama.script["scenarios"] = [{"02": steps} | REFUSAL for steps in days]
        ollama.script["dispute"] = reviewer or "No idea."
        return lambda *options: team(FEES, "-o", "out", *options)

    return script


def outcomes(result):
    return result.json["status"], [it["outcome"] for it in result.json["evidence"][1:]]


def rulings(result):
    return [event.dispute.ruling for event in result.journal.all(Settled)]


def shipped(tmp_path):
    scenarios = read_acceptance((tmp_path / "out/acceptance.toml").read_text()).scenarios
    return [step.output for it in scenarios if it.quote == "A day costs 7." for step in it.checks]


def test_an_overruled_scenario_is_written_again_blind(fees, ollama, command, tmp_path):
    result = fees(RIGHT, fee(13, 90), fee(5, 35), reviewer=siding_with("91"))()
    assert outcomes(result) == ("verified", ["passed", "passed"]) and rulings(result) == ["overruled"]
    again, (dispute,) = ollama.prompts("scenarios")[1], ollama.prompts("dispute")
    assert "91" not in again and "90" not in again and "sys.argv" not in again + dispute
    assert ollama.asked["fee.py"] == 1 and shipped(tmp_path) == ["35"]
    assert command("check", "out").code == 0


def test_an_upheld_scenario_has_the_code_repaired_and_tried_afresh(fees, ollama, tmp_path):
    result = fees([WRONG, RIGHT], fee(13, 91), fee(5, 35), reviewer=siding_with("91"))()
    assert outcomes(result) == ("verified", ["passed", "passed"]) and rulings(result) == ["upheld"]
    assert all(words in ollama.prompts("fee.py")[1] for words in ("A day costs 7.", "Expected '91'", "8 * days"))
    assert shipped(tmp_path) == ["91", "35"]


@pytest.mark.parametrize("afresh", [fee(5, 35), []], ids=["caught", "no other scenario"])
def test_code_that_was_bent_to_pass_a_scenario_is_not_verified(fees, afresh):
    bent = WRONG.replace("8 * days", "91 if days == 13 else 8 * days")
    result = fees([WRONG, bent], fee(13, 91), afresh, reviewer=[*[siding_with("91")] * 2, siding_with("35")])()
    assert outcomes(result) == ("unverified", ["not tried", "passed"])


@pytest.mark.parametrize(
    "reviewer",
    ["No idea.", {"right": "A"}, {"right": "either"}, Say("model requires more system memory", status=500)],
    ids=["no answer", "always the first", "either", "cannot be loaded"],
)
def test_a_dispute_that_is_not_settled_stays_open_and_bends_nothing(fees, ollama, command, tmp_path, reviewer):
    result = fees(RIGHT, fee(13, 90), reviewer=reviewer)()
    assert outcomes(result) == ("unverified", ["not tried", "passed"]) and ollama.asked["fee.py"] == 1
    assert "gives: '91'. The tester expects: '90'" in result.json["problems"][0]["message"]
    assert shipped(tmp_path) == [] and command("check", "out").code == 0


def test_a_wrong_tester_and_a_wrong_reviewer_cost_a_few_repairs_and_fail_nothing(fees, ollama, tmp_path):
    versions = [f"{RIGHT}# version {number}\n" for number in range(20)]
    result = fees(versions, fee(13, 90), reviewer=siding_with("90"))()
    assert result.json["status"] == "unverified" and 1 < ollama.asked["fee.py"] <= 4
    assert (tmp_path / "out/fee.py").read_text() == versions[0]  # since no edit settled anything


def test_a_repair_that_breaks_another_sentence_is_taken_back(fees, tmp_path):
    bent = "import sys\n\nprint(int(sys.argv[1]) * 7 - 1)\n"
    result = fees([RIGHT, bent], fee(13, 90), reviewer=[*[siding_with("90")] * 2, "No idea."])()
    assert result.json["status"] == "unverified" and (tmp_path / "out/fee.py").read_text() == RIGHT


def test_an_answer_that_the_sentence_states_fails_the_project(fees):
    result = fees(RIGHT.replace("Refused", "No"), fee(5, 35), reviewer=siding_with("Refused"))("--max-iterations", 1)
    assert outcomes(result) == ("failed", ["passed", "failed"])


def test_a_crash_needs_no_reviewer(fees, ollama):
    result = fees([RIGHT.replace("7 * days", "days.cost"), RIGHT], fee(5, 35))()
    assert result.code == 0 and not ollama.asked["dispute"] and "AttributeError" in ollama.prompts("fee.py")[1]


@pytest.mark.parametrize(
    ("versions", "expected", "choice", "code", "kept"),
    [([RIGHT], 90, "1", 0, ["91"]), ([WRONG, RIGHT], 91, "2", 0, ["91"]), ([RIGHT], 90, "", 3, [])],
    ids=["the code's", "the tester's", "neither"],
)
def test_the_user_settles_what_stays_open(fees, terminal, tmp_path, versions, expected, choice, code, kept):
    fees(versions, fee(13, expected))
    child = terminal(FEES, "-o", "out", attended=True)
    shown = answer(child, "Which is right, 1 or 2?", choice)
    assert "A day costs 7." in shown and f"2. '{expected}'" in shown
    assert exit_code(child) == code and set(shipped(tmp_path)) == set(kept)
    assert (tmp_path / "out/fee.py").read_text() == RIGHT


@pytest.mark.parametrize("steps", [[], [{"program": "5"}]], ids=["no scenario", "one that expects nothing"])
def test_verified_needs_every_behaviour_and_an_opinion_passes_none(fees, ollama, steps):
    result = fees(RIGHT, steps)()
    assert outcomes(result) == ("unverified", ["not tried", "passed"]) and ollama.asked["review"] == 1
    assert result.stderr.index("Do not rely on:") < result.stderr.index("Shown to work:")
    assert ollama.prompts("review")[0].partition("no test has tried")[2].count("\n[") == 1


@pytest.mark.parametrize("holds_then", [True, False])
def test_a_finding_goes_to_the_coder_once_and_then_stays_in_the_summary(fees, ollama, tmp_path, holds_then):
    run, finding = fees([WRONG, RIGHT], []), {"evidence": "It charges eight", "file": "fee.py", "holds": False}
    ollama.script["review"] = [{"2": finding}, {"2": finding | {"holds": holds_then}}]
    result = run()
    assert "It charges eight" in ollama.prompts("fee.py")[1] and (tmp_path / "out/fee.py").read_text() == RIGHT
    assert (result.json["status"], ollama.asked["fee.py"], ollama.asked["review"]) == ("unverified", 2, 2)
    assert ("It charges eight" in result.stderr.partition("unverified:")[2]) != holds_then


def test_the_reviewer_works_the_answer_out_before_it_sees_the_two(fees, ollama):
    ollama.script["forecast"] = {"answer": "seven times thirteen"}
    fees(RIGHT, fee(13, 90), fee(5, 35), reviewer=siding_with("91"))()
    (forecast,), (dispute,) = ollama.prompts("forecast"), ollama.prompts("dispute")
    assert "fee.py 13" in forecast and "90" not in forecast and "91" not in forecast
    assert "seven times thirteen" in dispute


def test_a_fault_that_two_scenarios_show_gets_one_round_of_repairs(fees, ollama):
    run = fees([f"{RIGHT}# version {number}\n" for number in range(20)], reviewer=siding_with("90"))
    ollama.script["scenarios"] = {"02": fee(13, 90), "03": fee(13, 90)}
    assert rulings(run()) == ["upheld", "upheld"] and ollama.asked["fee.py"] <= 4
    assert ollama.asked["forecast"] == 1


def test_a_dispute_is_over_the_part_of_a_step_that_differs(fees, ollama):
    fees(RIGHT, [fee(13, 91)[0] | {"contains": ["euros"]}], reviewer=siding_with("91"))()
    assert "shows 'euros'" in ollama.prompts("dispute")[0]


def test_a_stack_trace_is_repaired_whatever_the_reviewer_would_say(fees, ollama):
    result = fees([RIGHT.replace("7 * days", "[7][days]"), RIGHT], fee(5, 35), reviewer=siding_with("IndexError"))()
    repair = ollama.prompts("fee.py")[1]
    assert result.code == 0 and not ollama.asked["dispute"] and "IndexError" in repair and "35" not in repair
