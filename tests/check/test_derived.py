"""The scenarios that follow from an interface: each catches its fault, and passes a sound project."""

import pytest

from codeteam.spec import Operation
from tests.check import diary
from tests.check.helpers import assert_blames, check, spec_of


def check_diary(folder, server, interface=diary.INTERFACE):
    spec = spec_of(diary.DESCRIPTION, kind="api", storage="sqlite", set_up=[1], interface=interface)
    return check(folder, {"server.py": server}, spec)


def test_a_sound_api_passes_them_all_and_they_show_no_sentence(tmp_path):
    report = check_diary(tmp_path, diary.SERVER)
    assert report.passed == [
        "a user signs up and logs in",
        "a wrong password is refused",
        "POST /entries makes a record that can be read",
        "GET /entries/{id} needs a token",
        "PUT /entries/{id} answers with the changed record, and keeps it",
        "records outlast a restart",
        "PUT /entries/{id} answers with the changed record, and keeps it, also after a restart",
        "DELETE /entries/{id} removes that record alone",
    ]
    assert report.status == "unverified" and [it.outcome for it in report.evidence] == ["passed"] + ["not tried"] * 5
    assert report.data_files == ["diary.db"] and "SIGNING_SECRET" in report.problems[-1].message


FAULTS = {
    "lost on restart": ('"diary.db"', '":memory:"', "records outlast a restart"),
    "a PUT that only echoes": ('save("update', 'print("update', "answers with the changed record, and keeps it"),
    "a PUT that never commits": ('save("update', 'db.execute("update', "also after a restart"),
    "the wrong one is deleted": ("delete from entries where id =", "delete from entries where id !=", "record alone"),
    "all are deleted": ("delete from entries where id =", "delete from entries where id <=", "record alone"),
    "any password": (" and password = :password", "", "a wrong password is refused"),
    "no token": ('token != f"Bearer {SECRET}"', 'token not in ("", f"Bearer {SECRET}")', "needs a token"),
    "another status than the stated one": ("return 201, find", "return 200, find", "makes a record"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_fails_the_scenario_that_is_for_it(tmp_path, fault):
    sound, faulty, scenario = FAULTS[fault]
    assert_blames(check_diary(tmp_path, diary.SERVER.replace(sound, faulty)), "server.py", scenario)


@pytest.mark.parametrize("is_leaked", [True, False])
def test_a_record_that_is_hidden_from_a_second_user_is_not_in_their_list(tmp_path, is_leaked):
    private = diary.SERVER.replace('"accessToken": SECRET', '"accessToken": SECRET + user["username"]')
    private = private.replace('token != f"Bearer {SECRET}"', 'not token.startswith(f"Bearer {SECRET}")')
    private = private.replace("    if not (entry :=", '    if not token.endswith("ada") or not (entry :=')
    sound = private.replace('order by title")]', 'order by title") if token.endswith("ada")]')
    report = check_diary(tmp_path, private if is_leaked else sound)
    if is_leaked:
        assert_blames(report, "server.py", "lists nothing that")
    else:
        assert not report.errors and "GET /entries lists nothing that GET /entries/{id} hides" in report.passed


def test_a_guard_is_tried_where_nothing_can_be_deleted(tmp_path):
    sound, faulty, scenario = FAULTS["no token"]
    report = check_diary(tmp_path, diary.SERVER.replace(sound, faulty), diary.INTERFACE[:4])
    assert_blames(report, "server.py", scenario)


@pytest.mark.parametrize(
    ("sound", "other"),
    [('body["mood"]', 'body["feeling"]'), ('if path == "/signup":', 'if path == "/signup" and body["invitation"]:')],
)
def test_a_wrong_guess_at_a_body_fails_nothing(tmp_path, sound, other):
    report = check_diary(tmp_path, diary.SERVER.replace(sound, other))
    assert report.status == "unverified" and "records outlast a restart" not in report.passed, report.problems


BIRDS = """\
import sys
from pathlib import Path

file = Path("birds.txt")
seen = file.read_text() if file.exists() else ""
if sys.argv[1] == "add":
    file.write_text(f"{seen}{sys.argv[2]}\\n")
else:
    print(seen.upper())
"""


@pytest.mark.parametrize(
    ("sound", "faulty", "words"),
    [("", "", ""), ("file.write_text(", "print(", "there the next time"), ("seen.upper()", "seen.size", "crashed")],
)
def test_a_command_must_remember_and_not_crash(tmp_path, sound, faulty, words):
    interface = [
        {"name": "add BIRD", "does": "create", "example": "{{program}} add heron"},
        {"name": "show", "does": "list", "example": "{{program}} show"},
    ]
    spec = spec_of("It notes birds.", kind="command", storage="file", interface=interface)
    report = check(tmp_path, {"birds.py": BIRDS.replace(sound, faulty)}, spec)
    if words:
        assert_blames(report, "birds.py", words)
    else:
        assert len(report.passed) == 3 and not report.errors


SHELVES = """
import json, os
from http.server import BaseHTTPRequestHandler, HTTPServer

class Shelves(BaseHTTPRequestHandler):
    def do_GET(self):
        is_known = self.path in ("/shelves", "/shelves/1", "/shelves/1/jars")
        self.send_response(200 if is_known else 404)
        self.end_headers()
        self.wfile.write(json.dumps({"id": 1, "name": "top"} if is_known else {}).encode())

    do_POST = do_GET

HTTPServer(("127.0.0.1", int(os.environ.get("PORT", 8000))), Shelves).serve_forever()
"""


@pytest.mark.parametrize("path", ["/shelves/1/jars", "/shelves/1/jars/1/jars"])
def test_a_nested_route_is_at_its_full_path(tmp_path, path):
    works = {"POST /shelves": "create", "GET /shelves/{id}": "read"}
    works |= {"POST /shelves/{id}/jars": "create", "GET /shelves/{id}/jars": "list"}
    interface = [Operation(name=name, does=does, example={"name": "top"}) for name, does in works.items()]
    spec = spec_of(f"server.py has {', '.join(works)}.", kind="api", interface=interface)
    report = check(tmp_path, {"server.py": SHELVES.replace("/shelves/1/jars", path)}, spec)
    if path == "/shelves/1/jars":
        assert not report.errors and "GET /shelves/{id}/jars is served at that full path" in report.passed
    else:
        assert_blames(report, "server.py", "at that full path")
