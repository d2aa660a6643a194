"""Pages in a real browser, with no model."""

import pytest

from codeteam.check import Checker
from codeteam.scenario import Proposal, Scenario
from codeteam.spec import Spec
from codeteam.tools import Toolbox
from tests.check.helpers import assert_blames, assert_verified, check, spec_of, workspace_with
from tests.pages.samples import (
    NOTES,
    NOTES_HTML,
    NOTES_SCRIPT,
    NOTES_SERVER,
    PAINT,
    PAINT_HTML,
    PAINT_SCRIPT,
    PAINT_STEPS,
)

FILES = {"index.html": PAINT_HTML, "script.js": PAINT_SCRIPT}


def test_a_sound_page_is_verified_without_a_description(tmp_path):
    report = check(tmp_path, FILES)
    assert_verified(report)
    assert report.commands["start"] == "python3 -m http.server 8000"


@pytest.mark.parametrize(
    ("edit", "file", "line", "words"),
    [
        (("script.js", "'litres'", "'total'"), "script.js", 3, "press Work out"),
        (("index.html", "<p ", '<img src="can.png"><p '), "index.html", 6, "/can.png, and there is no such file"),
        (("script.js", PAINT_SCRIPT, "document.body.innerHTML = '';"), "script.js", None, "is blank"),
    ],
)
def test_a_fault_is_blamed_on_its_line(tmp_path, edit, file, line, words):
    path, old, new = edit
    report = check(tmp_path, FILES | {path: FILES[path].replace(old, new)}, PAINT)
    assert assert_blames(report, file, words).line == line


def test_a_page_that_needs_the_internet_is_not_blamed(tmp_path):
    html = PAINT_HTML.replace(
        "<script", '<script src="https://library.invalid/a.js"></script><script>a()</script><script'
    )
    report = check(tmp_path, FILES | {"index.html": html})
    assert report.status == "unverified" and "cannot reach" in report.problems[0].message


def with_a_scenario(description, steps):
    """The tester's, for the last sentence. All before it are set-up."""
    spec = spec_of(description, kind="page", set_up=[1, 2])
    scenario = Scenario(name="last", quote=spec.sentences[-1], checks=[{"open": "/"}, *steps])
    return spec.model_copy(update={"proposals": (Proposal(scenario=scenario),)})


def test_an_answer_that_was_there_before_the_press_shows_nothing(tmp_path):
    html = PAINT_HTML.replace("<p ", "<p>Such as 7.50</p><p ")
    files = {"index.html": html, "script.js": PAINT_SCRIPT.replace("/ 8", "/ 9")}
    report = check(tmp_path, files, with_a_scenario(PAINT, PAINT_STEPS))
    assert (report.status, report.evidence[-1].outcome) == ("unverified", "not tried")
    assert "6.67" in report.disputes[0].given


def test_a_page_works_with_its_server_unless_that_always_refuses_it(tmp_path):
    files = {"server.py": NOTES_SERVER, "index.html": NOTES_HTML, "script.js": NOTES_SCRIPT}
    steps = [{"fill": "text", "text": "Hello"}, {"press": "Pin", "see": ["Hello"]}]
    assert_verified(check(tmp_path, files, with_a_scenario(NOTES, steps)))
    report = check(tmp_path, files | {"script.js": NOTES_SCRIPT.replace("{ text:", "{ words:")}, NOTES)
    assert report.status == "unverified" and report.faults[0].file == "script.js"
    assert "POST /notes" in report.faults[0].message and "400" in report.faults[0].message


def test_with_no_browser_a_page_is_unverified(tmp_path, monkeypatch):
    monkeypatch.setattr("codeteam.check.browser._find", lambda: None)
    with Checker(Spec(), Toolbox(lambda question: False)) as checker:
        report = checker.check(workspace_with(tmp_path, FILES))
    assert report.status == "unverified" and "Install Chrome" in report.problems[0].message


@pytest.mark.parametrize("step", [{"press": "checkbox", "beside": "Water ferns"}, {"press": "Water ferns"}])
def test_a_checkbox_with_no_label_is_known_by_its_row(tmp_path, step):
    row = "<li><input type=checkbox onchange=\"done.textContent = '{}'\"> {} <button>Drop</button></li>"
    html = f"<ul>{row.format('posted', 'Post letter')}{row.format('watered', 'Water ferns')}</ul><p id=done></p>"
    spec = with_a_scenario("A page. It is index.html. A task can be ticked.", [step | {"see": ["watered"]}])
    assert_verified(check(tmp_path, {"index.html": html}, spec))
