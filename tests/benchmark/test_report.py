import json
import random
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from typer.testing import CliRunner

from benchmark.cli import app
from benchmark.results import append, load, scrub
from benchmark.summary import Rate, read_sections
from codeteam.errors import SetupError

VERSION_1 = Path(__file__).parent / "fixtures" / "version-1"


def report(*arguments):
    result = CliRunner().invoke(app, ["report", *map(str, arguments)], catch_exceptions=False)
    assert result.exit_code == 0
    return result.stdout


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(VERSION_1, tmp_path / "results")


def test_version_1_opens_and_adds_up():
    [section] = read_sections([VERSION_1])
    assert [standing.name for standing in section.standings] == ["langgraph", "stock-aider"]
    hidden = section.table["Hidden checks"]
    assert hidden["Projects that work"] == ["2/3 (67%)", "0/2 (0%)"]  # the harness error is in neither number
    assert hidden["Harness errors"] == ["0", "1"]
    assert hidden["Untuned cases alone"] == ["0/1 (0%)", "0/1 (0%)"]
    assert hidden["At first draft"][0] == "0/3 (0%)"
    assert hidden["After mechanical mends"][0] == "1/3 (33%)"
    assert hidden["Wrongly verified"] == ["1/3 (33%)", "0/2 (0%)"]
    assert section.table["Mean of a run"]["Own overhead"][0] == "10 s (10%)"
    assert section.table["Files and defects"]["Stubs"] == ["0", "2"]
    assert "Prompt tokens spared by cache" not in section.table["All runs"]
    assert section.is_uneven


def test_the_comparison_has_a_row_for_each_contender(tmp_path):
    first = load(VERSION_1)[0]
    first.usage.cached_tokens = 900
    append(tmp_path, first)
    append(tmp_path, first.model_copy(update={"contender": "one-go", "error": "The server is down"}))
    assert "langgraph 2/2 2/2 1/1 verified 100 s 1,200 800" in " ".join(report(tmp_path).split())
    markdown = (tmp_path / "report.md").read_text()
    assert "| langgraph | 2/2 | 2/2 | 1/1 | verified | 100 s | 1,200 | 800 |" in markdown
    assert "| one-go | – | – | – | harness error | – | – | – |" in markdown
    assert "| Prompt tokens spared by cache | 75% | – |" in markdown
    assert "| Checks and own work | 15% | – |" in markdown

    failed = {"case": "other", "status": "failed", "hidden": dict.fromkeys(first.hidden, first.hidden["draft"])}
    append(tmp_path, first.model_copy(update=failed))
    row = read_sections([tmp_path])[0].standings[0].row()
    assert row == ["langgraph", "4/4", "3/4", "1/2", "1 verified, 1 failed", "100 s", "1,200", "800"]


def test_a_setting_that_only_another_release_has_keeps_its_runs_apart(tmp_path):
    first = load(VERSION_1)[0].model_dump()
    lines = [first, *(first | {"setup": first["setup"] | {"native": value}} for value in (None, True))]
    (tmp_path / "results.jsonl").write_text("\n".join(map(json.dumps, lines)))
    usual, other = read_sections([tmp_path])
    assert other.conditions == f"{usual.conditions}; native = true"


def test_a_later_version_and_a_foreign_line_are_refused(tmp_path):
    for line, message in [({"version": 2}, "later release"), ({"version": 1}, "Line 1"), ([], "Line 1")]:
        (tmp_path / "results.jsonl").write_text(json.dumps(line))
        with pytest.raises(SetupError, match=message):
            load(tmp_path)
    with pytest.raises(SetupError, match="no results"):
        read_sections([tmp_path / "absent"])


def test_a_torn_line_costs_nothing_else(folder):
    results = load(folder)
    with (folder / "results.jsonl").open("a") as file:
        file.write('{"suite": "sm')
    append(folder, results[0])
    assert load(folder) == [*results, results[0]]


def test_a_run_made_again_replaces_the_first(folder):
    failed = next(result for result in load(folder) if result.error)
    append(folder, failed.model_copy(update={"error": "", "hidden": load(folder)[0].hidden}))
    assert read_sections([folder])[0].table["Hidden checks"]["Projects that work"][1] == "1/3 (33%)"


def test_folders_are_pooled_only_where_machine_models_and_limits_agree(folder, tmp_path):
    first = load(folder)[0]
    append(tmp_path, first)
    append(tmp_path, first.model_copy(update={"machine": first.machine.model_copy(update={"cores": 64})}))
    append(tmp_path, first.model_copy(update={"setup": first.setup.model_copy(update={"time_limit": 5})}))
    assert [len(section.results) for section in read_sections([folder, folder, tmp_path])] == [7, 1, 1]
    assert report(folder, tmp_path, "--out", tmp_path / "all").count("Projects that work") == 3
    assert {path.name for path in (tmp_path / "all").iterdir()} == {"report.html", "report.md", "pass-rate.svg"}


def test_text_stays_text(folder):
    text = '<script>x</script> [red]|"\x1b[2J'
    result = load(folder)[0]
    result.suite = result.case = result.contender = result.status = text
    result.manifest.extra = result.problems = result.hidden["final"].failures = [text]
    append(folder, result)
    terminal = report(folder)
    assert "[red]" in terminal
    assert "\x1b" not in terminal
    page = (folder / "report.html").read_text()
    assert "<script" not in page
    assert "&lt;script&gt;" in page
    assert r"\<script\>x\</script\> \[red\]\|" in (folder / "report.md").read_text()
    assert "<script>x</script>" in "".join(ElementTree.parse(folder / "pass-rate.svg").getroot().itertext())


def test_intervals():
    assert Rate(8, 10).interval == pytest.approx((0.490, 0.943), abs=0.001)
    chance = random.Random(1)
    for total in range(1, 60):
        rate = Rate(chance.randint(0, total), total)
        low, high = rate.interval
        assert 0 <= low <= rate.share + 1e-9 <= high + 2e-9 <= 1 + 2e-9


@pytest.mark.parametrize(
    ("text", "scrubbed"),
    [
        ('File "/Users/ana/x/lib/json.py", line 3', 'File "…/json.py", line 3'),
        ("at file:///srv/bench/runs/a.js:3", "at file://…/a.js:3"),
        ("in /home/ana.ruiz and /home/ana/work", "in …/ and …/"),
        ("dial tcp: lookup modules.example on 192.0.2.1:53: no such host", "dial tcp: lookup …: no such host"),
        ("getaddrinfo ENOTFOUND packages.example, lookup failed", "getaddrinfo ENOTFOUND … lookup failed"),
        ("dial tcp 192.0.2.1:443 and dial tcp 127.0.0.1:80", "dial tcp … and dial tcp 127.0.0.1:80"),
        ("GET /users/1 and src/tmp/a.py", "GET /users/1 and src/tmp/a.py"),
        ("https://me:key@packages.example/x, http://localhost:80/y", "…/x, http://localhost:80/y"),
    ],
)
def test_scrubbing(text, scrubbed):
    assert scrub(text, Path("/srv/bench")) == scrubbed
