import json

import pytest

from benchmark.case import load_suite
from benchmark.results import HarnessError
from tests.benchmark.projects import verdict_on


@pytest.fixture
def case_with(tmp_path):
    def make(fields):
        (tmp_path / "own.txt").write_text("Anything")
        (tmp_path / "own.toml").write_text(f'[own]\ndescription = "own.txt"\nfiles = []\n{fields}')
        return load_suite(str(tmp_path / "own.toml"))[0]

    return make


def test_the_right_output_with_a_crash_fails_and_names_no_folder(case_with, rig, tmp_path):
    case = case_with('checks = [{run = "python a.py", output = "1"}, {run = "true"}]')
    verdict = verdict_on(case, {"a.py": "import json\nprint(1)\njson.loads('')"}, rig, tmp_path)
    assert (verdict.passed, verdict.total) == (1, 2)
    assert 'File "a.py", line 3' in verdict.failures[0]
    assert '"/' not in verdict.failures[0]


def test_a_project_sees_none_of_our_packages_and_cannot_write_outside(case_with, rig, tmp_path):
    case = case_with(f'checks = [{{run = "python -c \'import rich\'"}}, {{run = "touch {tmp_path}/left"}}]')
    assert verdict_on(case, {}, rig, tmp_path).passed == 0
    assert not (tmp_path / "left").exists()


def test_a_program_that_hangs_is_not_waited_for_twice(case_with, rig, tmp_path, monkeypatch):
    monkeypatch.setattr("benchmark.hidden.COMMAND_SECONDS", 0.2)
    verdict = verdict_on(case_with('checks = [{run = "sleep 60"}, {run = "sleep 60"}]'), {}, rig, tmp_path)
    assert (verdict.passed, len(verdict.failures)) == (0, 1)
    assert "did not finish" in verdict.failures[0]


def test_a_server_that_dies_fails_with_its_output(case_with, rig, tmp_path):
    case = case_with('serve = "python a.py"\nchecks = [{request = "GET /"}]')
    assert "NameError" in verdict_on(case, {"a.py": "serve()"}, rig, tmp_path).failures[0]


def test_only_registry_packages_are_installed(case_with, rig, tmp_path):
    files = {
        "package.json": json.dumps({"dependencies": {"a": "file:../a", "b": "someone/b", "c": "..", "d": "d.tgz"}}),
        "requirements.txt": "-e .\n./local\nlocal @ file:///local\nlocal.tar.gz\n",
    }
    verdict = verdict_on(case_with('checks = [{run = "node -e 0 && false"}]'), files, rig, tmp_path)
    assert verdict.failures == ["$ node -e 0 && false\nExit code 1."]


def test_a_registry_that_is_down_is_a_harness_error(case_with, rig, tmp_path, monkeypatch, broken_registry):
    for name in ("UV_DEFAULT_INDEX", "UV_INDEX_URL"):
        monkeypatch.setenv(name, broken_registry)
    monkeypatch.setenv("UV_HTTP_RETRIES", "0")
    with pytest.raises(HarnessError, match="registry"):
        verdict_on(case_with('checks = [{run = "false"}]'), {"requirements.txt": "unheard-of"}, rig, tmp_path)
