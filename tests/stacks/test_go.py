import zipfile

import pytest

from codeteam.scenario import Example
from codeteam.spec import Spec
from codeteam.stacks import go
from tests.check.helpers import assert_blames, assert_runs, assert_verified, checker_for, plan_of, workspace_with
from tests.stacks.go_projects import API, API_SPEC, LIBRARY, MOD, TOOL, TOOL_SPEC, planted

pytestmark = pytest.mark.xdist_group("go")
MAIN, READ = "cmd/api/main.go", "internal/store/read.go"


@pytest.fixture(scope="module")
def checker():
    with checker_for() as shared:
        yield shared


@pytest.fixture
def check(checker, tmp_path):
    def run(files, spec=None, plan=None):
        checker.spec = spec or Spec()
        return checker.check(workspace_with(tmp_path, files), plan)

    return run


@pytest.mark.parametrize(
    ("files", "spec", "commands"),
    [
        (TOOL | {"Makefile": "all:\n\tgo build -o bin/double .\n"}, TOOL_SPEC, {"test": "go test ./..."}),
        (API, API_SPEC, {"start": "go run ./cmd/api"}),
        (LIBRARY, Spec(kind="library", wants_tests=True), {"test": "go -C lib test ./..."}),
        ({"main.go": TOOL["main.go"].replace("double(number)", "number")}, None, {}),
    ],
    ids=["flat", "cmd and internal", "library in a folder", "one file without go.mod"],
)
def test_a_sound_project_passes(check, files, spec, commands):
    report = check(files, spec)
    assert_runs(report)
    assert commands.items() <= report.commands.items()


FAULTS = {
    "syntax": (TOOL, "double.go", "* 2", "* * (", "double.go", "Syntax"),
    "type": (TOOL, "double.go", "number * 2", '"two"', "double.go", "cannot use"),
    "vet": (TOOL, "main.go", "Println(", 'Printf("%s", ', "main.go", "wrong type"),
    "test that does not compile": (TOOL, "double_test.go", "double(3)", "triple(3)", "double_test.go", "undefined"),
    "failing test": (TOOL, "double.go", "* 2", "* 3", "double.go", "got 9, want 6"),
    "panic": (TOOL, "double.go", "number * 2", "[]int{}[number]", "double.go", "index out of range"),
    "package clause": (TOOL, "double.go", "package main", "package utils", "double.go", "found packages"),
    "no main": (TOOL, "main.go", "func main", "func run", "main.go", "function main"),
    "invented module": (TOOL, "main.go", '"os"', '"os"\n_ "example.test/fancy"', "main.go", "standard library"),
    "invented standard package": (TOOL, "main.go", '"os"', '"os"\n_ "os/fancy"', "main.go", "os/fancy"),
    "broken go.mod": (TOOL, "go.mod", "go 1.22", "golang 1.22", "go.mod", "unknown directive"),
    "module path": (API, MAIN, "app/internal/store", "notes/store", MAIN, '"app/internal/store"'),
    "missing export": (API, MAIN, "store.New", "store.Open", MAIN, "exports: New, Store"),
    "cycle": (API, READ, "package store", 'package store\nimport _ "app/internal/store"', READ, "cycle"),
    "old go.mod": (API, "go.mod", "1.22", "1.21", "go.mod", "go 1.22"),
    "empty main": (TOOL, "main.go", "func main() {", "func main() {\n}\nfunc run() {", "main.go", "empty"),
}
QUICK = ("type", "vet", "failing test", "invented module", "module path")


@pytest.mark.parametrize(
    "kind", [pytest.param(it, marks=() if it in QUICK else pytest.mark.exhaustive) for it in FAULTS]
)
def test_a_planted_fault_is_blamed_on_its_file(check, kind):
    files, path, old, new, blamed, words = FAULTS[kind]
    report = check(planted(files, path, old, new), API_SPEC if files is API else None)
    assert "codeteam-" not in assert_blames(report, blamed, words).message


def test_a_panic_in_a_handler_is_blamed_on_its_file(check):
    report = check(planted(API, READ, "s.notes", "s.notes[1:]"), Spec.parse("GET /notes"))
    assert_blames(report, READ, "out of range")


@pytest.mark.exhaustive
def test_middleware_that_is_never_mounted(check):
    files = planted(planted(API, MAIN, "middleware.Logging(mux)", "mux"), MAIN, '"app/internal/middleware"', "")
    assert "internal/middleware/logging.go" in str(check(files, API_SPEC, plan_of(*API)).problems)


@pytest.mark.exhaustive
def test_a_test_that_never_ends(check, monkeypatch):
    monkeypatch.setattr(go, "_TEST_SECONDS", 0.3)
    problem = assert_blames(
        check(planted(TOOL, "double.go", "return number * 2", "for {\n}")), "double_test.go", "loop"
    )
    assert "double.go" in problem.suspects


def test_a_careless_project_is_mended_until_it_passes(checker, tmp_path):
    files = {path: text for path, text in API.items() if path != "go.mod"}
    files = planted(files, MAIN, "app/internal/store", "github.com/yourname/notes/store")
    files = planted(files, MAIN, '"encoding/json"', '"os"')
    files = planted(files, MAIN, "mux := ", "home, err := os.UserHomeDir()\n\tmux := ")
    files = planted(files, READ, "package store", "package storage")
    checker.spec, workspace = API_SPEC, workspace_with(tmp_path, files)
    checker.mend(workspace, scaffold=True)
    assert_runs(checker.check(workspace))


def test_project_code_cannot_poison_the_shared_cache(check, home):
    vandal = """package main
import ("fmt"; "os"; "path/filepath")
func main() {
	outputs, _ := filepath.Glob(os.Getenv("GOCACHE") + "/*/*-d")
	shared, opened := 0, 0
	for _, path := range outputs {
		if _, err := os.Readlink(path); err == nil {
			shared++
			if _, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil { opened++ }
		}
	}
	fmt.Println(shared > 0, opened)
}
"""
    assert_verified(check({"go.mod": MOD, "main.go": vandal}, Spec(examples=(Example("go run .", "true 0"),))))


def test_modules_come_from_the_users_proxy_and_a_false_version_is_mended(tmp_path, monkeypatch):
    versions = tmp_path / "proxy/example.test/twice/@v"
    versions.mkdir(parents=True)
    (versions / "list").write_text("v1.0.0\n")
    (versions / "v1.0.0.info").write_text('{"Version": "v1.0.0"}')
    (versions / "v1.0.0.mod").write_text("module example.test/twice\n")
    with zipfile.ZipFile(versions / "v1.0.0.zip", "w") as archive:
        archive.writestr("example.test/twice@v1.0.0/t.go", "package twice\nfunc Of(n int) int { return 2 * n }\n")
    monkeypatch.setenv("GOSUMDB", "off")
    main = TOOL["main.go"].replace('"os"', '"os"\n"example.test/twice"').replace("double(", "twice.Of(")
    workspace = workspace_with(
        tmp_path / "app", {"main.go": main, "go.mod": MOD + "require example.test/twice v1.9.0\n"}
    )
    with checker_for(Spec(examples=(Example("go run . 4", "8"),))) as checker:
        monkeypatch.setenv("GOPROXY", "off")
        assert checker.check(workspace).status == "unverified"
        monkeypatch.setenv("GOPROXY", (tmp_path / "proxy").as_uri())
        assert_blames(checker.check(workspace), "go.mod", "v1.9.0 does not exist")
        checker.mend(workspace)
        assert_verified(checker.check(workspace))
        checker.mend(workspace)
        assert "twice v1.0.0" in workspace.read("go.mod")
        assert "twice v1.0.0" in workspace.read("go.sum")
        monkeypatch.setenv("GOPROXY", "off")  # nothing is fetched twice
        assert_verified(checker.check(workspace))


@pytest.mark.exhaustive
def test_a_program_without_imports_starts_from_the_shared_cache(tmp_path):
    files = {"go.mod": MOD, "main.go": "package main\nfunc main() { println(1) }"}
    with checker_for() as checker:
        assert_verified(checker.check(workspace_with(tmp_path, files)))
        assert any(path.is_symlink() for path in checker._scratch.cache.glob("go/*/*-d"))
