import random
import re

import pytest

from codeteam.check import interface, syntax_problem
from codeteam.scenario import Example
from codeteam.spec import Spec
from codeteam.stacks.go.toolchain import gofmt
from codeteam.tools import Toolbox
from tests.check.helpers import checker_for, plan_of, workspace_with
from tests.stacks.go_projects import API, LIBRARY, MOD, TOOL, planted

pytestmark = pytest.mark.xdist_group("go")
MAIN = "cmd/api/main.go"


@pytest.fixture(scope="module")
def checker():
    with checker_for() as shared:
        yield shared


@pytest.fixture
def mend(checker, tmp_path_factory):
    """Gives the texts after mending. A second pass must change nothing."""

    def run(files, spec=None, plan=None, **options):
        checker.spec, workspace = spec or Spec(), workspace_with(tmp_path_factory.mktemp("go"), files)
        checker.mend(workspace, plan, **options)
        assert checker.mend(workspace, plan, **options) == []
        return workspace.texts()

    return run


@pytest.mark.parametrize(
    "files",
    [TOOL, API, LIBRARY, {"go.mod": MOD, "main.go": LIBRARY["lib/generate.go"], "p.go": LIBRARY["lib/pairs.go"]}],
)
def test_a_sound_project_is_left_alone(mend, files):
    assert mend(files) == files


@pytest.mark.parametrize(
    ("files", "path", "old", "new"),
    [
        (TOOL, "main.go", '\t"os"\n', ""),
        (TOOL, "main.go", '\t"os"\n', '\t"os"\n\t"time" // for later\n'),
        (TOOL, "main.go", '\t"os"\n', '\t"os"\n\t"example.test/unused"\n'),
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
def test_a_slip_is_undone(mend, files, path, old, new):
    assert mend(planted(files, path, old, new)) == files


def test_a_file_of_the_same_folder_is_not_a_package(mend):
    files = planted(
        planted(TOOL, "main.go", '\t"os"\n', '\t"os"\n\t"app/utils"\n'), "main.go", "double(", "utils.double("
    )
    assert mend(planted(files, "double.go", "package main", "package utils")) == TOOL


def test_a_missing_import_of_the_projects_own_package(mend):
    assert '"app/internal/store"' in mend(planted(API, MAIN, '\t"app/internal/store"\n', ""))[MAIN]


def test_a_half_written_project_keeps_its_planned_imports(mend):
    files = planted({MAIN: API[MAIN]}, MAIN, '"app/', '"notes/')
    mended = mend(files, plan=plan_of(*API), scaffold=True)
    assert (mended[MAIN], mended["go.mod"]) == (API[MAIN], MOD)


def test_a_missing_import_is_the_package_that_has_those_names(mend):
    code = 'package a\n\nfunc F() { fmt.Println(rand.Intn(2), "é os.Exit"); user.Save(); list.Add() }\n'
    assert re.findall(r'^\t"(.+)"', mend({"a.go": code})["a.go"], re.M) == ["fmt", "math/rand"]


def test_only_spares_the_other_files(mend):
    files = planted(TOOL, "main.go", '\t"os"\n', "")
    assert mend(files, only=["double.go"]) == files


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("x := len(s)", "_ = len(s)"),
        ('h(len("é")); a, ok := g(); h(a)', 'h(len("é")); a, _ := g(); h(a)'),
        ("a, ok := g(); h(a); a, other := g(); _ = ok", "a, ok := g(); h(a); a, _ = g(); _ = ok"),
        ("for i, v := range s { h(v) }", "for _, v := range s { h(v) }"),
        ("for i, v := range s { h(i) }", "for i := range s { h(i) }"),
        ("for i := range s { h(1) }", "for range s { h(1) }"),
        ("switch v := any(s).(type) {}", "switch any(s).(type) {}"),
        ("var x = len(s)", "var _ = len(s)"),
        ("x := 1; if s != nil { x := 2 }; h(x)", None),
        ("shared := 1", None),
    ],
)
def test_unused_variables(mend, before, after):
    template = "package a\n\nvar shared int\n\nfunc g() (int, bool) { return 1, true }\n\nfunc h(int) {}\n\n"
    template += "func f(s []int) { %s }\n"
    expected = gofmt(Toolbox(lambda question: True).require("go"), template % after) if after else template % before
    assert mend({"a.go": template % before})["a.go"] == expected


def test_our_own_files_are_formatted_and_other_peoples_are_not(mend):
    files = planted(TOOL, "double.go", "\treturn number * 2", "  return number*2")
    assert mend(files) == files
    assert mend(files, scaffold=True)["double.go"] == TOOL["double.go"]


def test_an_import_keeps_its_comment(mend):
    files = planted(TOOL, "main.go", '"fmt"', '"fmt" // for the answer')
    assert mend(planted(files, "main.go", '\t"os"\n', "")) == files


@pytest.mark.parametrize(
    ("command", "name"),
    [("go run .", "app"), ("./greet Ana", "greet"), ("go mod init example.com/wc", "example.com/wc")],
)
def test_the_module_is_named_as_the_examples_say(mend, command, name):
    spec = Spec(examples=(Example(command, ""),))
    assert mend({}, spec, plan_of("main.go"), scaffold=True)["go.mod"] == MOD.replace("app", name)


def test_a_manifest_that_the_description_names_is_the_coders(mend):
    assert "go.mod" not in mend({}, Spec(files=("go.mod",)), plan_of("go.mod", "main.go"), scaffold=True)


def test_requirements_follow_imports_but_never_to_an_invented_module(mend):
    names = ("github.com/google/uuid", "github.com/gorilla/mux", "example.test/invented")
    main = "package main\n" + "".join(f'import _ "{name}"\n' for name in names)
    manifest = mend({"main.go": main}, Spec(packages={"mux": "1.8.0"}), scaffold=True)["go.mod"]
    assert re.findall("require (.*)", manifest) == ["github.com/google/uuid v1.6.0", "github.com/gorilla/mux v1.8.0"]


def test_a_new_project_drops_a_module_that_nothing_imports_and_runs_all_its_files(mend):
    files = {"main.go": "package main\n\nfunc main() { greet() }\n", "greet.go": "package main\n\nfunc greet() {}\n"}
    files |= {"go.mod": f"{MOD}\nrequire (\n    example.test/invented v1.0.0 // indirect\n)\n"}
    mended = mend(files | {"Makefile": "run:\n\tgo run main.go\n"}, Spec(files=("go.mod",)), scaffold=True)
    assert (mended["go.mod"], mended["Makefile"]) == (MOD, "run:\n\tgo run .\n")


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


@pytest.mark.exhaustive
def test_damaged_sources_never_break_the_reader_or_the_mends(mend):
    draw = random.Random(3)
    for _ in range(15):
        source = API[MAIN]
        for _ in range(2):
            at = draw.randrange(len(source))
            source = source[:at] + draw.choice(["", "ñ", "\r\n", "//", ";"]) + source[at + draw.randrange(20) :]
        interface(MAIN, source)
        mended = mend(API | {MAIN: source})[MAIN]
        assert syntax_problem(MAIN, source) or not syntax_problem(MAIN, mended)


def test_main_gives_way_to_the_names_of_another_file(mend):
    store = (
        "package main\n\ntype Tide struct{ Height int }\n\nfunc init() {}\n\nfunc getTide() Tide { return Tide{} }\n"
    )
    main = (
        'package main\n\nimport "net/http"\n\ntype Tide struct{ Height  int }\n\nfunc init() {}\n\n'
        "func getTide(w http.ResponseWriter, r *http.Request) { w.WriteHeader(getTide().Height) }\n\n"
        "func route(out http.ResponseWriter, in *http.Request) { getTide(out, in) }\n\n"
        'func main() { http.HandleFunc("/", getTide) }\n'
    )
    files = {"go.mod": MOD, "store.go": store, "main.go": main}
    assert mend(files) == files
    mended = mend(files, scaffold=True)
    assert mended["store.go"] == store and "type Tide" not in mended["main.go"]
    kept = ["func init()", "func handleGetTide(", "(getTide().Height)", '"/", handleGetTide)', "handleGetTide(out"]
    assert all(it in mended["main.go"] for it in kept)
