import random

import pytest

from codeteam.check import interface, syntax_problem
from codeteam.stacks.go.toolchain import gofmt
from codeteam.tools import Toolbox
from tests.check.helpers import mend, plan_of
from tests.stacks.go_projects import API, LIBRARY, MOD, TOOL, planted

MAIN = "cmd/api/main.go"


@pytest.mark.parametrize("files", [TOOL, API, LIBRARY])
def test_a_sound_project_is_left_alone(tmp_path, files):
    assert mend(tmp_path, files) == files


@pytest.mark.parametrize(
    ("files", "path", "old", "new"),
    [
        (TOOL, "main.go", '\t"os"\n', ""),
        (TOOL, "main.go", '\t"os"\n', '\t"os"\n\t"time" // for later\n\t"os"\n'),
        (TOOL, "main.go", 'import (\n\t"fmt"\n\t"os"\n\t"strconv"\n)\n\n', ""),
        (TOOL, "main.go", "package main", "package app"),
        (TOOL, "double.go", "package main", "package utils"),
        (TOOL, "double.go", "package main\n\n", ""),
        (TOOL, "double.go", "package main\n\n", 'package main\n\nimport "fmt"\n\n'),
        (TOOL, "double_test.go", 'import "testing"\n\n', ""),
        (API, MAIN, '\t"log"\n', ""),
        (API, MAIN, '"encoding/json"', '"json"'),
        (API, MAIN, "app/internal/store", "../../internal/store"),
        (API, MAIN, "app/internal/store", "github.com/someone/notes/internal/store"),
        (API, MAIN, "app/internal/store", "app/store"),
        (API, "go.mod", "1.22", "1.19"),
        (API, "go.mod", "1.22\n", "1.22\nrequire net/http v1.0.0\n"),
    ],
)
def test_a_slip_is_undone(tmp_path, files, path, old, new):
    assert mend(tmp_path, planted(files, path, old, new)) == files


def test_a_file_of_the_same_folder_is_not_a_package(tmp_path):
    files = planted(
        planted(TOOL, "main.go", '\t"os"\n', '\t"os"\n\t"app/utils"\n'), "main.go", "double(", "utils.double("
    )
    assert mend(tmp_path, planted(files, "double.go", "package main", "package utils")) == TOOL


def test_a_missing_import_of_the_projects_own_package(tmp_path):
    assert '"app/internal/store"' in mend(tmp_path, planted(API, MAIN, '\t"app/internal/store"\n', ""))[MAIN]


def test_a_half_written_project_keeps_its_planned_imports(tmp_path):
    files = planted({MAIN: API[MAIN]}, MAIN, '"app/', '"notes/')
    mended = mend(tmp_path, files, plan=plan_of(*API), scaffold=True)
    assert (mended[MAIN], mended["go.mod"]) == (API[MAIN], MOD)


def test_a_variable_is_not_taken_for_a_package(tmp_path):
    files = {
        "a.go": "package a\n\nfunc F(url T) { url.Parse(); log.Print(); list.Add() }\n",
        "b.go": "package a\nvar log T\n",
    }
    assert mend(tmp_path, files) == files


def test_only_spares_the_other_files(tmp_path):
    files = planted(TOOL, "main.go", '\t"os"\n', "")
    assert mend(tmp_path, files, only=["double.go"]) == files


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x := g()", "_ = g()"),
        ("a, err := g(); h(a)", "a, _ := g(); h(a)"),
        ("n, other := g(); h(n)", "n, other := g(); _ = other; h(n)"),
        ("for i, v := range g() { h(v) }", "for _, v := range g() { h(v) }"),
        ("for i, v := range g() { h(i) }", "for i := range g() { h(i) }"),
        ("for i := range g() { h() }", "for range g() { h() }"),
        ("switch v := g().(type) {}", "switch g().(type) {}"),
        ("var x int; h()", "h()"),
        ("var x = g()", "var _ = g()"),
        ("x := 1; if n > 0 { x := 2 }; h(x)", None),
        ("shared := g()", None),
        ("a, err := g(); h(a, err); b, err := g(); h(b)", None),
    ],
)
def test_unused_variables(tmp_path, before, after):
    template = "package a\n\nvar shared int\n\nfunc f(n int) { %s }\n"
    expected = gofmt(Toolbox(lambda question: True).require("go"), template % after) if after else template % before
    assert mend(tmp_path, {"a.go": template % before})["a.go"] == expected


def test_our_own_files_are_formatted_and_other_peoples_are_not(tmp_path):
    files = planted(TOOL, "double.go", "\treturn number * 2", "  return number*2")
    assert mend(tmp_path, files) == files
    assert mend(tmp_path, files, scaffold=True)["double.go"] == TOOL["double.go"]


def test_an_import_keeps_its_comment(tmp_path):
    files = planted(TOOL, "main.go", '"fmt"', '"fmt" // for the answer')
    assert mend(tmp_path, planted(files, "main.go", '\t"os"\n', "")) == files


@pytest.mark.parametrize(
    ("description", "manifest"),
    [
        ("A Go module that counts words", MOD),
        ("Go 1.23, module `example.com/wc`.", "module example.com/wc\n\ngo 1.23\n"),
        ("En Go, con un módulo llamado notas.", "module notas\n\ngo 1.22\n"),
        ("In Go.\n\n$ ./greet Ana\nHello\n", "module greet\n\ngo 1.22\n"),
    ],
)
def test_the_scaffold_honours_the_description(tmp_path, description, manifest):
    assert mend(tmp_path, {}, description, plan_of("main.go"), scaffold=True)["go.mod"] == manifest


def test_requirements_follow_imports_but_never_to_an_invented_module(tmp_path):
    main = 'package main\n\nimport (\n\t_ "github.com/google/uuid"\n\t_ "example.test/invented"\n)\n'
    files = {"main.go": main, "go.mod": MOD + "require (\n\tgithub.com/gorilla/mux v1.8.1\n)\n"}
    manifest = mend(tmp_path, files, scaffold=True)["go.mod"]
    assert "github.com/google/uuid v1." in manifest
    assert "invented" not in manifest
    assert "mux" not in manifest


def test_the_interface_has_no_bodies():
    source = API["internal/store/store.go"] + "func (s *Store) size() int { return 1 }\nvar Limit = 3\nfunc init() {}"
    expected = "type Store struct {\n\tnotes []string\n}\nfunc New() *Store\nfunc (s *Store) size() int\nvar Limit = 3"
    assert interface("store.go", source) == f"package store\n{expected}"


@pytest.mark.parametrize("code", ["type A struct{ n int }", "var p = new(42)", "type Set[T comparable] = map[T]bool"])
def test_sound_syntax(code):
    assert syntax_problem("a.go", f"package a\n{code}") is None


@pytest.mark.parametrize("code", ["func f() {", "x := 1", "Here is the code you asked for."])
def test_broken_syntax(code):
    assert syntax_problem("a.go", f"package a\n{code}\n").line == 2


def test_damaged_sources_never_break_the_reader_or_the_mends(tmp_path):
    draw = random.Random(3)
    for attempt in range(40):
        source = API[MAIN]
        for _ in range(2):
            at = draw.randrange(len(source))
            source = source[:at] + draw.choice(["", "ñ", "\r\n", "//", ";"]) + source[at + draw.randrange(20) :]
        interface(MAIN, source)
        mended = mend(tmp_path / str(attempt), API | {MAIN: source})[MAIN]
        assert syntax_problem(MAIN, source) or not syntax_problem(MAIN, mended)
