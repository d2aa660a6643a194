"""Each skeleton, with sound units, passes its own scenarios and its own tests under the real toolchain."""

import pytest

from codeteam.stacks.skeleton import build_skeleton, dialect_of
from codeteam.stacks.skeleton.units import extract, fill
from codeteam.store.workspace import Workspace
from tests.applications.samples import (
    LAMPS,
    LAMPS_FORMS,
    NURSERY,
    NURSERY_FORMS,
    NURSERY_UNITS,
    SCORES,
    SCORES_FORMS,
    SCORES_UNITS,
    STACKS,
    spec_of,
)


@pytest.fixture
def check(checker_told, tmp_path):
    def checked(spec, units, edit=lambda text: text):
        skeleton, dialect, workspace = build_skeleton(spec), dialect_of(spec.language), Workspace(tmp_path)
        files = dict(skeleton.files)
        for unit in (unit for unit in skeleton.plan.units if unit.name in units):
            code = extract(dialect, units[unit.name], unit.name, {"ApiError"})
            files[unit.path] = fill(dialect, files[unit.path], unit.name, code)
        for path, text in files.items():
            workspace.write(path, edit(text))
        checker = checker_told()
        checker.spec = spec
        checker.mend(workspace, skeleton.plan, scaffold=True)
        return checker.check(workspace, skeleton.plan, needs_proof=True)

    return checked


@pytest.mark.parametrize("stack", STACKS)
def test_an_api_passes_its_scenarios_and_its_tests(check, stack):
    report = check(spec_of(NURSERY + STACKS[stack], NURSERY_FORMS), NURSERY_UNITS[stack])
    assert report.status == "verified", report.problems
    assert {"scenarios", "tests"} <= {it.name for it in report.checks if it.outcome == "passed"}
    assert report.problems == []
    assert [it.outcome for it in report.evidence if "more than the stock" in it.quote] == ["not tried"]


@pytest.mark.parametrize("language", SCORES_UNITS)
def test_a_command_runs_but_is_not_called_verified(check, language):
    report = check(spec_of(SCORES.format(language=language), SCORES_FORMS), SCORES_UNITS[language])
    assert [it.check for it in report.problems] == ["answers"], report.problems
    assert report.status == "unverified"


def test_a_broken_rule_fails_with_the_words_that_state_it(check):
    spec = spec_of(LAMPS, LAMPS_FORMS)
    report = check(spec, {}, lambda text: text.replace("raise ApiError(400", "raise ApiError(418"))
    assert {it.check for it in report.errors} == {"placeholders", "scenarios"}
    assert any("got 418" in it.message and "which is required" in it.message for it in report.errors)


def test_a_named_file_with_nothing_to_hold_rules_the_skeleton_out():
    assert build_skeleton(spec_of(LAMPS, LAMPS_FORMS))
    assert not build_skeleton(spec_of(f"{LAMPS} Put the logging in logger.py.", LAMPS_FORMS))


@pytest.mark.parametrize("shape", ["Use SQLAlchemy.", "Ids are UUIDs.", "Enable CORS."])
def test_another_shape_is_left_to_whole_files_and_keeps_its_scenarios(shape):
    spec = spec_of(f"{LAMPS} {shape}", LAMPS_FORMS)
    assert spec.application and not build_skeleton(spec)


@pytest.mark.parametrize("stack", STACKS)
def test_words_from_users_and_models_stay_text(stack):
    hostile = '{{ 7 * 7 }} `${x}` \\ %s """'
    forms = NURSERY_FORMS | {"POST /plants/{id}/notes": {"sent": {"text": hostile, "a b; DROP": 1}}}
    skeleton = build_skeleton(spec_of(NURSERY.replace('"shade"', '"{7*7} \\ \'"') + STACKS[stack], forms))
    code = "".join(skeleton.files.values())
    assert "{7*7}" in code and "DROP" not in code
