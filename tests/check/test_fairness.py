"""Faulty projects that are easy to pass, and sound ones that are easy to fail."""

import pytest

from codeteam.check import start
from tests.check.helpers import assert_blames, assert_verified, check, spec_of
from tests.in_process import assert_refused, write_files

AREA = "It prints the area of a square.\n\n```bash\n$ python main.py 3\n# Area: 9\n```"
SQUARE = "import sys\nprint('Area:', int(sys.argv[1]) ** 2)\n"
SHELF = """\
import sys
with open("shelf.txt", "a+") as file:
    if sys.argv[1] == "add":
        print(sys.argv[2], file=file)
    else:
        file.seek(0)
        print(file.read())
"""
LISTING = "It keeps titles.\n\n$ python main.py add Emma\n\nThe list is like this:\n\n$ python main.py list\nDracula"


def server(answer):
    """`answer` is an expression that gives a status and a body, from `method` and `path`."""
    return f"""
        from wsgiref.simple_server import make_server

        pastes = {{}}

        def application(request, begin):
            method, path = request["REQUEST_METHOD"], request["PATH_INFO"]
            status, body = {answer}
            begin(f"{{status}} Status", [])
            return [str(body).encode()]

        make_server("127.0.0.1", 8000, application).serve_forever()
    """


def test_output_that_is_written_as_a_comment_is_compared(tmp_path):
    wrong, spec = {"main.py": SQUARE.replace("** 2", "* 2")}, spec_of(AREA, kind="command", outputs={1: "exact"})
    assert_blames(check(tmp_path, wrong, spec), "main.py", "must print `Area: 9`")
    assert check(tmp_path, wrong, AREA).status == "unverified"
    assert_verified(check(tmp_path, {"main.py": SQUARE}, AREA))


def test_a_comment_that_is_a_remark_fails_nothing(tmp_path):
    assert not check(tmp_path, {"main.py": SQUARE}, AREA.replace("Area: 9", "three by three")).errors


def test_the_right_answer_is_no_excuse_for_a_failing_exit_code(tmp_path):
    report = check(tmp_path, {"main.py": f"{SQUARE}sys.exit(3)"}, "$ python main.py 3\nArea: 9")
    assert_blames(report, "main.py", "exit code 3")


def test_a_handler_that_throws_while_the_store_is_empty(tmp_path):
    code = server('(200, max(pastes)) if path == "/latest" else (404, "")')
    assert_blames(check(tmp_path, {"server.py": code}, "GET /latest"), "server.py", "ValueError")


def test_an_api_with_no_named_path_must_listen(tmp_path):
    spec = spec_of("An API for my plants.", kind="api")
    assert_blames(check(tmp_path, {"server.py": "print('ready')"}, spec), "server.py", "without listening")


def test_a_database_that_was_only_suggested_is_no_excuse(tmp_path, monkeypatch):
    monkeypatch.setattr(start, "START_SECONDS", 0.5)
    text, files = "GET /birds lists them. Use a file, or MySQL.", {"server.py": "import time\ntime.sleep(60)"}
    assert_blames(check(tmp_path, files, spec_of(text, kind="api")), "server.py", "does not listen")
    assert check(tmp_path, files, spec_of(text, kind="api", services=["MySQL"])).status == "unverified"


def test_a_language_that_was_only_suggested_is_not_demanded(tmp_path):
    files = {"server.py": server('(200, "[]") if path == "/colours" else (404, "")')}
    assert_verified(check(tmp_path, files, "GET /colours lists some. Use any language, such as Go or Node."))


def test_a_tool_may_be_called_by_its_name(tmp_path):
    assert_verified(check(tmp_path, {"main.py": SQUARE}, "$ square-area 3\nArea: 9"))


def test_a_sample_id_in_a_route_is_no_missing_route(tmp_path):
    files = {"server.py": server('(201, "a1") if (method, path) == ("POST", "/pastes") else (404, "")')}
    text = "POST /pastes stores a text. Read it with GET /pastes/k7x2."
    interface = [{"name": "POST /pastes"}, {"name": "GET /pastes/{code}"}]
    assert not check(tmp_path, files, text).errors
    assert not check(tmp_path, files, spec_of(text, kind="api", interface=interface)).errors


def test_an_illustration_fails_nothing_and_exact_output_does(tmp_path):
    illustrated, exact = (spec_of(LISTING, kind="command", outputs={2: it}) for it in ("illustration", "exact"))
    assert not check(tmp_path, {"main.py": SHELF}, LISTING).errors
    assert not check(tmp_path, {"main.py": SHELF}, illustrated).errors
    assert_blames(check(tmp_path, {"main.py": SHELF}, exact), "main.py", "Dracula")


def test_a_secret_that_the_code_never_reads_gets_no_warning(tmp_path):
    spec = spec_of("Its key is in API_KEY.\n\n$ python main.py 3\nArea: 9", variables={"API_KEY": "made-up"})
    assert check(tmp_path, {"main.py": SQUARE}, spec).problems == []


@pytest.mark.parametrize("shown", ['{"text": "hi"}', '{"id": ..., "text": "hi"}', '{"id": "<id>", "text": "hi"}'])
def test_an_example_may_leave_out_or_mask_a_generated_value(tmp_path, shown):
    code = "import json, os, sys\nprint(json.dumps({'id': os.getpid(), 'text': sys.argv[1]}))"
    assert_verified(check(tmp_path, {"main.py": code}, f"$ python main.py hi\n{shown}"))


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ('{run = "{{program}} 3", status = 404}', "`status` does not apply"),
        ('{run = "printf %060d! 0", matches = ["^(0|00)+$"]}', "takes too long"),
    ],
)
def test_a_step_that_cannot_be_judged_is_a_mistake(command, tmp_path, step, words):
    write_files(tmp_path, {"main.py": SQUARE, "acceptance.toml": f"[mine]\nchecks = [{step}]"})
    assert_refused(command("check", tmp_path, "--yes"), words)


def test_no_scenario_sees_what_another_wrote(command, tmp_path):
    step = '{run = "test ! -e mark -a ! -e ~/mark && touch mark ~/mark"}'
    write_files(tmp_path, {"main.py": SQUARE, "acceptance.toml": f"[a]\nchecks = [{step}]\n[b]\nchecks = [{step}]"})
    result = command("check", tmp_path, "--yes")
    assert result.code == 0 and "2 of 2" in result.stdout


def test_a_variable_lasts_from_one_example_to_the_next(tmp_path):
    text = "$ N=$(python main.py 4)\n$ python main.py $N\n16"
    assert_verified(check(tmp_path, {"main.py": "import sys\nprint(2 * int(sys.argv[1]))"}, text))


def test_a_script_that_is_one_match_statement_is_a_command(tmp_path):
    code = "import sys\nmatch sys.argv[1:]:\n    case [word]:\n        print(word)"
    assert not check(tmp_path, {"main.py": code}, spec_of("It repeats a word.", kind="command")).errors
