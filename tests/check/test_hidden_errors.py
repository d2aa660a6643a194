"""A programming error that a handler catches is shown as the cause of the wrong answer."""

import pytest

from codeteam.spec.acceptance import read_acceptance
from tests.check.helpers import assert_blames, assert_verified, check, spec_of

SERVER = """
    const store = require('./store');

    require('node:http').createServer(async (request, response) => {
      try {
        response.end(await store.tides());
      } catch {
        response.writeHead(404).end();
      }
    }).listen(process.env.PORT || 3000, '127.0.0.1');
"""
STORE = "const data = {};\nexports.tides = %s () => {\n  %s;\n};\n"


def checked(folder, store, status):
    scenario = f'checks = [{{ request = "GET /", status = {status} }}]'
    spec = spec_of("A server in server.js.", kind="api", set_up=[1]).accepting(read_acceptance(scenario))
    return check(folder, {"server.js": SERVER, "store.js": store}, spec)


@pytest.mark.parametrize("prefix", ["", "async"])
def test_the_file_and_line_that_threw_are_blamed(tmp_path, prefix):
    report = checked(tmp_path, STORE % (prefix, "return data.tides.join()"), 200)
    assert assert_blames(report, "store.js", "got 404", "TypeError", "'join'").line == 3


@pytest.mark.parametrize("statement", ["throw new Error('none')", "new URL('none')"])
def test_an_error_that_is_meant_is_no_cause(tmp_path, statement):
    assert "Error" not in assert_blames(checked(tmp_path, STORE % ("", statement), 200), "server.js").message


def test_it_fails_nothing_where_the_answer_is_right(tmp_path):
    assert_verified(checked(tmp_path, STORE % ("", "return data.tides.join()"), 404))
