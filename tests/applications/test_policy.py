"""The policy, as the pure function that it is."""

from dataclasses import replace

import pytest

from codeteam.plan import Plan, PlannedFile, Unit
from codeteam.report import Problem, Report
from codeteam.search.policy import next_step
from codeteam.search.sampling import MOST_SAMPLES, best_sample, is_in_doubt, to_repair
from codeteam.search.situation import Situation
from codeteam.search.state import Sample, State

UNIT = Unit(name="run", path="main.py", operation="", signature="def run():")
PLAN = Plan(files=[PlannedFile(path="maths.py"), PlannedFile(path="main.py")])
PLANNED = State(is_read=True, plan=PLAN, plan_accepted=True)
CHECKED = PLANNED.but(checked="now")
FAILED = CHECKED.but(report=Report(problems=[Problem(check="examples", file="main.py", message="wrong")]))
WRITTEN = Situation(fingerprint="now", files=PLAN.paths)
SOUND = Sample(code="a", runs=True, behaviour="one", seconds=20)
OTHER = Sample(code="b", runs=True, behaviour="two", seconds=20)
WRONG = Sample(code="c", runs=True, errors=["wrong"], seconds=20)
DOUBTED = Sample(code="d", runs=True, doubts=["odd"], behaviour="three", seconds=20)


@pytest.mark.parametrize(
    ("state", "facts", "kind"),
    [
        (State(), {}, "read"),
        (State(is_read=True), {}, "plan"),
        (PLANNED.but(plan_accepted=False), {}, "approve"),
        (PLANNED.but(comment="more"), {}, "plan"),
        (PLANNED, {"open_units": [UNIT], "undrafted": ["main.py"]}, "sample"),
        (PLANNED.but(given_up=["run"]), {"open_units": [UNIT], "undrafted": ["main.py"]}, "draft"),
        (PLANNED.but(is_read=False, version=1), {"undrafted": ["main.py"]}, "draft"),
        (PLANNED.but(given_up=["main.py"]), {"undrafted": ["main.py"]}, "check"),
        (FAILED, {}, "repair"),
        (FAILED, {"max_iterations": 0}, "end"),
        (FAILED, {"max_iterations": 0, "reviews_failures": True}, "review"),
        (CHECKED, {"asks_user": True}, "feedback"),
        (CHECKED, {}, "review"),
        (CHECKED, {"most_reviews": 0}, "end"),
        (CHECKED.but(reviewed="now"), {}, "end"),
        (CHECKED.but(reviewed="now"), {"fingerprint": "edited"}, "check"),
    ],
)
def test_the_next_step(state, facts, kind):
    assert next_step(state, replace(WRITTEN, **facts)).kind == kind


@pytest.mark.parametrize(
    ("samples", "facts", "kind"),
    [
        ([WRONG, WRONG], {}, "sample"),
        ([SOUND], {}, "sample"),
        ([SOUND, OTHER], {}, "sample"),
        ([SOUND, OTHER, SOUND], {}, "keep"),
        ([DOUBTED, DOUBTED], {}, "sample"),
        ([SOUND], {"seconds_left": 40}, "keep"),
        ([SOUND], {"max_iterations": 0}, "keep"),
        ([WRONG] * MOST_SAMPLES, {}, "keep"),
        ([Sample(), Sample()], {}, "keep"),
    ],
)
def test_when_a_unit_is_settled(samples, facts, kind):
    situation = replace(WRITTEN, open_units=[UNIT], **facts)
    assert next_step(PLANNED.but(samples={"run": samples}), situation).kind == kind


def test_the_sample_that_stays():
    assert best_sample([WRONG, DOUBTED, DOUBTED, OTHER, SOUND, SOUND]) is SOUND
    assert best_sample([Sample(code="e", errors=["no build"]), WRONG]) is WRONG
    assert best_sample([Sample()]) is None


def test_a_unit_is_in_doubt_unless_a_second_sample_bears_it_out():
    assert [is_in_doubt(it) for it in ([SOUND, OTHER], [WRONG, SOUND], [DOUBTED] * 4)] == [True] * 3
    assert not is_in_doubt([SOUND, OTHER, SOUND])


def test_a_faulty_sample_is_repaired_once_and_then_sampled_afresh():
    failed = WRONG.model_copy(update={"is_repair": True})
    histories = ([], [SOUND], [DOUBTED], [WRONG], [WRONG, failed])
    assert [to_repair({"run": samples}, "run") for samples in histories] == [None, None, None, WRONG, None]
    assert to_repair({"other": [WRONG, failed], "run": [WRONG]}, "run") is None


def course(state, situation, rounds):
    steps = []
    for _ in range(rounds):
        step = next_step(state, situation)
        steps.append(step.tasks[0].mode if step.tasks else step.kind)
        state = state.but(repairs=[*state.repairs, *step.tasks])
    return steps


def test_fruitless_repairs_give_way_to_fresh_samples_and_then_to_a_new_plan():
    steps = course(FAILED, WRITTEN, 11)
    assert steps[:3] == ["repair", "repair", "fresh"] and steps[-1] == "plan"
    assert "plan" not in course(FAILED, replace(WRITTEN, may_start_again=False), 11)


def test_a_skeletons_file_is_never_written_blind():
    state = FAILED.but(plan=PLAN.model_copy(update={"has_skeleton": True}))
    assert set(course(state, WRITTEN, 10)) == {"repair"}
