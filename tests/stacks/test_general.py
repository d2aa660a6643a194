"""Languages with no stack of their own, through the toolchains that any developer's machine has."""

import pytest

from codeteam.check import Checker
from codeteam.spec import Spec
from codeteam.team.architect import complete_plan
from codeteam.tools import Toolbox
from tests.check.helpers import assert_blames, assert_verified, check, plan_of, workspace_with

C = '#include <stdio.h>\n#include <stdlib.h>\nint main(int c, char**argv) {\n  printf("%d\\n", 2 * atoi(argv[1]));\n}\n'
PROGRAMS = [
    ("main.c", "./double", C, ("argv[1]", "args[1]"), 4),
    ("main.cpp", "g++ main.cpp -o double && ./double", C, ("atoi", "to_int"), 4),
    ("main.pl", "perl main.pl", 'use strict;\nprint 2 * $ARGV[0], "\\n";\n', ("$ARGV[0]", "$n"), 2),
    ("main.sh", "bash main.sh", "n=$1\necho $((2 * n))\n", ("echo", "then"), 2),
]


@pytest.mark.parametrize(("path", "command", "source", "fault", "line"), PROGRAMS, ids=[it[0] for it in PROGRAMS])
def test_examples_run_and_faults_have_their_lines(tmp_path, path, command, source, fault, line):
    description = f"Doubles a number, in {path}.\n$ {command} 21\n42\n"
    assert_verified(check(tmp_path, {path: source}, description))
    assert assert_blames(check(tmp_path, {path: source.replace(*fault)}, description), path).line == line


def test_c_with_a_makefile_is_started(tmp_path):
    report = check(
        tmp_path, {"main.c": "int main(void) {\n  return 3;\n}\n", "Makefile": "tool:\n\tcc -o tool main.c\n"}
    )
    assert_blames(report, "main.c", "`./tool` ended with exit code 3")


def test_a_program_from_an_earlier_build_proves_nothing(tmp_path):
    workspace_with(tmp_path, {}).write("double", b"#!/bin/sh\necho 42; exit\n\0")
    report = check(tmp_path, {"main.c": C.replace("2 *", "3 *")}, "In C.\n$ ./double 21\n42\n")
    assert_blames(report, "main.c", "printed `63`")


def test_test_programs_are_run(tmp_path):
    test = "#include <assert.h>\nint twice(int);\nint main(void) {\n  assert(twice(2) == 4);\n}\n"
    files = {"maths.c": "int twice(int n) { return 2 * n; }\n", "test_maths.c": test}
    assert_verified(check(tmp_path, files, "A library in C, with tests."))
    report = check(tmp_path, {"maths.c": "int twice(int n) { return n; }\n"}, "A library in C, with tests.")
    assert assert_blames(report, "test_maths.c", "twice(2) == 4").suspects == ["maths.c"]


@pytest.mark.parametrize(
    ("path", "source", "asked"),
    [("main.pl", "use Acme::Absent;\n", "Perl, with Acme::Absent"), ("main.sh", "absent -r\n", "Bash, with absent")],
)
def test_what_is_missing_is_a_fault_only_if_nobody_asked_for_it(tmp_path, path, source, asked):
    assert check(tmp_path, {path: source}, f"A program in {asked}.").status == "unverified"
    assert_blames(check(tmp_path, {}, f"A program in {asked.partition(',')[0]}."), path)


def test_without_the_toolchain_nothing_is_claimed(tmp_path, monkeypatch):
    toolbox = Toolbox(lambda question: "bwrap" in question)
    monkeypatch.setattr(toolbox, "find", lambda name, find=toolbox.find: None if name == "ruby" else find(name))
    with Checker(Spec(), toolbox) as checker:
        report = checker.check(workspace_with(tmp_path, {"main.rb": "puts 1\n"}))
    assert report.status == "unverified" and "ruby is not installed" in report.problems[0].message


def test_stray_files_change_nothing(tmp_path):
    description = "A Python program.\n$ python main.py\nhi\n"
    alone = check(tmp_path, {"main.py": 'print("hi")\n'}, description)
    strays = {"deploy.sh": "# TODO: implement\nthen\n", "docs/Sample.java": "// TODO: implement\n", "a.rs": "fn"}
    assert check(tmp_path, strays, description) == alone
    assert_verified(alone)


@pytest.mark.parametrize(
    ("description", "planned", "paths"),
    [
        ("A Rust program", ["main.rs", "maths.rs"], {"src/main.rs", "src/maths.rs"}),
        ("A Rust program\n$ rustc sum.rs\n", ["src/main.rs"], {"sum.rs"}),
        ("A Java program\n$ java -cp out Sum 1\n1", ["Main.java", "Maths.java"], {"Sum.java", "Maths.java"}),
        ("A Java program\n$ java Sum 1\n1", ["src/Sum.java"], {"src/Sum.java"}),
    ],
)
def test_sources_are_planned_where_the_toolchain_looks(description, planned, paths):
    assert set(complete_plan(plan_of(*planned), Spec.parse(description)).paths) == paths
