"""`codeteam check`, `doctor`, `runs`, `show` and `prune`."""

import pytest

from codeteam.cli.doctor.models import judge_memory
from codeteam.sandbox import Sandbox, SandboxUnavailable
from tests.in_process import assert_refused, everything_in, write_files
from tests.scripts import DESCRIPTION, MAIN, MATHS, PROJECT


def test_check_leaves_the_folder_alone_unless_told_to_fix(command, tmp_path):
    folder = write_files(tmp_path / "mine", PROJECT | {"main.py": MAIN.replace("import sys\n", "")})
    write_files(tmp_path, {"prompt.txt": DESCRIPTION})
    before = everything_in(folder)
    result = command("check", folder, "-f", tmp_path / "prompt.txt", "--json", "--yes")
    assert result.code == 1 and everything_in(folder) == before
    (problem,) = result.json["problems"]
    assert list(problem) == ["check", "severity", "file", "line", "message"]
    assert (problem["file"], problem["line"]) == ("main.py", 4)
    fixed = command("check", folder, "-f", tmp_path / "prompt.txt", "--fix", "--yes")
    assert fixed.code == 0 and "1 of 1 examples" in fixed.stdout
    assert "import sys" in (folder / "main.py").read_text()
    assert_refused(command("check", tmp_path / "absent"), "no folder")


def test_without_a_sandbox_nothing_runs_unless_that_is_allowed(command, tmp_path, monkeypatch):
    def only_unconfined(toolbox, disabled=False):
        if not disabled:
            raise SandboxUnavailable("None here; pass --no-sandbox.")
        return Sandbox("unconfined")

    monkeypatch.setattr(Sandbox, "open", only_unconfined)
    folder = write_files(tmp_path / "mine", {"main.py": f"open({str(tmp_path / 'ran')!r}, 'w').close()\n"})
    assert command("check", folder).code == 3 and not (tmp_path / "ran").exists()
    assert command("check", folder, "--no-sandbox").code == 0 and (tmp_path / "ran").exists()


def test_a_run_is_listed_shown_and_pruned(team, command, ollama, tmp_path):
    ollama.project(PROJECT | {"maths.py": f"# \x1b[2J[bold]\n{MATHS}"})
    run_id = team(DESCRIPTION, "-o", "out").json["run_id"]
    assert [(run["run_id"], run["status"]) for run in command("runs", "--json").json] == [(run_id, "verified")]
    assert all(word in command("show", run_id).stdout for word in ("maths.py", "call 3", "the spec", "Time:"))
    call = command("show", run_id, "--call", 3).stdout
    assert DESCRIPTION.strip() in call and r"# \x1b[2J[bold]" in call
    assert command("show", run_id, "--json").json["events"][-1]["status"] == "verified"
    assert_refused(command("show", run_id, "--call", 9), "no call 9")
    assert command("prune").stdout.strip().endswith(" 0")
    assert command("prune", "--older-than", 0).code == 0
    assert command("runs", "--json").json == [] and (tmp_path / "out/main.py").exists()


def test_doctor_gives_its_object_when_a_setting_is_bad(command):
    result = command("doctor", "--profile", "absent", "--json")
    assert (result.code, result.json) == (2, {"status": "error", "findings": []})


def test_doctor_proves_the_sandbox_and_names_each_remedy(command, ollama):
    result = command("doctor", "--ollama-base", ollama.url, "--model", "absent", "--profile", "tiny", "--json")
    findings = result.json["findings"]
    assert result.code == 1 and [it["subject"] for it in findings if it["outcome"] == "failed"] == ["absent"]
    assert all("`" in it["remedy"] for it in findings if it["outcome"] != "passed")
    assert {"Ollama", "memory", "node", "go", "aider"} < {it["subject"] for it in findings}
    assert sum(it["subject"].startswith("sandbox") for it in findings) > 2
    assert {"python works in it", "node works in it", "make works in it"} < {it["detail"] for it in findings}
    assert not [it for it in findings if "does not work in it" in it["detail"]]


@pytest.mark.parametrize(
    ("gigabytes", "outcome", "advice"), [(8, "failed", "small"), (15.3, "passed", ""), (32, "passed", "large")]
)
def test_doctor_recommends_a_profile(gigabytes, outcome, advice):
    finding = judge_memory("default", gigabytes)
    assert finding.outcome == outcome and advice in finding.remedy
