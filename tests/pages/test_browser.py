"""Pages in a real browser, with no model."""

from dataclasses import replace

import pytest

from codeteam.check import Checker
from codeteam.spec import Spec
from codeteam.spec.page import PageUse
from codeteam.tools import Toolbox
from tests.check.helpers import assert_blames, assert_verified, check, checker_for, workspace_with
from tests.pages.samples import PAINT, PAINT_HTML, PAINT_SCRIPT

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


@pytest.mark.parametrize(
    ("fields", "status"),
    [({"wall area": "30", "coats": "2"}, "failed"), ({"wall area": "31", "coats": "2"}, "verified")],
)
def test_only_the_descriptions_own_values_can_fail_a_page(tmp_path, fields, status):
    use = PageUse(sentence="An area of 30 with 2 coats shows 7.50.", fields=fields, buttons=["Work out"])
    with checker_for(PAINT) as checker:
        checker.spec = replace(checker.spec, page_uses=[use])
        report = checker.check(workspace_with(tmp_path, FILES | {"script.js": PAINT_SCRIPT.replace("/ 8", "/ 9")}))
    assert report.status == status and "Expected to see '7.50'" in report.problems[0].message


def test_with_no_browser_a_page_is_unverified(tmp_path, monkeypatch):
    monkeypatch.setattr("codeteam.check.browser._find", lambda: None)
    with Checker(Spec(), Toolbox(lambda question: False)) as checker:
        report = checker.check(workspace_with(tmp_path, FILES))
    assert report.status == "unverified" and "Install Chrome" in report.problems[0].message
