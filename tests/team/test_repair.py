from codeteam.report import Problem, Report
from codeteam.spec import Spec
from codeteam.team.architect import complete_plan
from codeteam.team.repair import next_repair
from tests.check.helpers import plan_of

PLAN = complete_plan(plan_of("cats.py", "dogs.py", "main.py", "test_main.py"), Spec())
ASSERTION = Problem(check="tests", file="main.py", message="assert 3 == 2", suspects=["test_main.py"])


def repair_for(*problems, tries=()):
    return next_repair(PLAN, Report(problems=list(problems)), tries, [])


def test_a_new_test_that_disagrees_with_the_code_is_suspected_first():
    first = repair_for(ASSERTION)
    assert (first.path, first.alternatives) == ("test_main.py", ("main.py",))
    assert repair_for(ASSERTION, tries=[first]).path == "main.py"


def test_a_crash_under_a_test_is_the_codes():
    assert repair_for(ASSERTION.model_copy(update={"line": 3})).path == "main.py"


def test_the_code_is_not_shown_a_doubtful_test_beside_a_sure_fault():
    lost = Problem(check="scenarios", file="main.py", message="GET /a/1: got 404")
    assert repair_for(ASSERTION, lost).problems == (lost,)


def test_a_test_is_not_offered_in_place_of_code_that_also_crashes_without_it():
    under_test = ASSERTION.model_copy(update={"line": 3})
    assert repair_for(under_test, Problem(check="endpoints", file="main.py", message="500")).alternatives == ()


def test_each_file_is_shown_its_own_faults_where_both_have_some():
    crash = Problem(check="scenarios", file="cats.py", line=3, message="TypeError", suspects=["main.py"])
    wrong = Problem(check="scenarios", file="main.py", message="POST /cats: got 200", suspects=["cats.py"])
    first = repair_for(crash, wrong)
    second = repair_for(crash, wrong, tries=[first])
    assert [(it.problems, it.alternatives) for it in (first, second)] == [((crash,), ()), ((wrong,), ())]


def test_a_file_that_is_no_neighbour_is_offered_only_from_the_second_try():
    wrong = Problem(check="scenarios", file="cats.py", message="GET /cats: got 404", suspects=["main.py", "dogs.py"])
    first = repair_for(wrong)
    assert (first.alternatives, repair_for(wrong, tries=[first]).alternatives) == (("main.py",), ("main.py", "dogs.py"))


def test_suspects_get_their_turns_in_order():
    wrong = Problem(check="scenarios", file="main.py", message="GET /dogs: got []", suspects=["dogs.py", "cats.py"])
    assert repair_for(wrong, tries=[repair_for(wrong)] * 2).path == "dogs.py"


def test_a_repair_that_stops_the_check_earlier_is_no_gain():
    crashing = Report(problems=[Problem(check="server", message="TypeError")], progress=5, was_run=True)
    no_node = Problem(check="install", severity="unverified", message="No Node 14")
    unchecked = Report(problems=[no_node], progress=2, was_run=False)
    assert unchecked.rank < crashing.rank < Report(progress=5, was_run=True).rank
