"""Languages with no stack of their own, through the toolchains that any developer's machine has."""

import pytest

from codeteam.check import Checker
from codeteam.spec import Spec
from codeteam.tools import Toolbox
from tests.check.helpers import assert_blames, assert_verified, check, workspace_with

C = '#include <stdio.h>\n#include <stdlib.h>\nint main(int c, char**argv) {\n  printf("%d\\n", 2 * atoi(argv[1]));\n}\n'
PROGRAMS = [
    ("main.c", "./double", C, ("argv[1]", "args[1]"), 4),
    ("main.cpp", "g++ main.cpp -o double && ./double", C, ("atoi", "to_int"), 4),
    ("main.pl", "perl main.pl", 'use strict;\nprint 2 * $ARGV[0], "\\n";\n', ("$ARGV[0]", "$n"), 2),
    ("main.sh", "bash main.sh", "n=$1\necho $((2 * n))\n", ("echo", "then"), 2),
]


@pytest.mark.parametrize(
    ("path", "command", "source", "fault", "line"),
    [pytest.param(*it, marks=pytest.mark.exhaustive if number % 2 else ()) for number, it in enumerate(PROGRAMS)],
    ids=[it[0] for it in PROGRAMS],
)
def test_examples_run_and_faults_have_their_lines(tmp_path, path, command, source, fault, line):
    description = f"$ {command} 21\n42\n"
    assert_verified(check(tmp_path, {path: source}, description))
    assert assert_blames(check(tmp_path, {path: source.replace(*fault)}, description), path).line == line


@pytest.mark.exhaustive
def test_c_with_a_makefile_is_started(tmp_path):
    report = check(
        tmp_path, {"main.c": "int main(void) {\n  return 3;\n}\n", "Makefile": "tool:\n\tcc -o tool main.c\n"}
    )
    assert_blames(report, "main.c", "./tool")


def test_a_program_from_an_earlier_build_proves_nothing(tmp_path):
    workspace_with(tmp_path, {}).write("double", b"#!/bin/sh\necho 42; exit\n\0")
    report = check(tmp_path, {"main.c": C.replace("2 *", "3 *")}, "$ ./double 21\n42\n")
    assert_blames(report, "main.c", "63")


@pytest.mark.exhaustive
def test_test_programs_are_run(tmp_path):
    spec = Spec(language="c", kind="library", wants_tests=True)
    test = "#include <assert.h>\nint twice(int);\nint main(void) {\n  assert(twice(2) == 4);\n}\n"
    files = {"maths.c": "int twice(int n) { return 2 * n; }\n", "test_maths.c": test}
    assert_verified(check(tmp_path, files, spec))
    report = check(tmp_path, {"maths.c": "int twice(int n) { return n; }\n"}, spec)
    assert assert_blames(report, "test_maths.c", "twice(2) == 4").suspects == ["maths.c"]


def test_what_is_missing_is_a_fault_only_if_nobody_asked_for_it(tmp_path):
    asked = Spec(language="perl", kind="command", packages={"Acme::Absent": ""})
    assert check(tmp_path, {"main.pl": "use Acme::Absent;\n"}, asked).status == "unverified"
    assert_blames(check(tmp_path, {}, Spec(language="perl", kind="command")), "main.pl")


def test_without_the_toolchain_nothing_is_claimed(tmp_path, monkeypatch):
    toolbox = Toolbox(lambda question: "bwrap" in question)
    monkeypatch.setattr(toolbox, "find", lambda name, find=toolbox.find: None if name == "ruby" else find(name))
    with Checker(Spec(), toolbox) as checker:
        report = checker.check(workspace_with(tmp_path, {"main.rb": "puts 1\n"}))
    assert report.status == "unverified" and "ruby is not installed" in report.problems[0].message


@pytest.mark.exhaustive
def test_stray_files_change_nothing(tmp_path):
    description = "$ python main.py\nhi\n"
    alone = check(tmp_path, {"main.py": 'print("hi")\n'}, description)
    strays = {"deploy.sh": "# TODO: implement\nthen\n", "docs/Sample.java": "// TODO: implement\n", "a.rs": "fn"}
    assert check(tmp_path, strays, description) == alone
    assert_verified(alone)
