"""Rust projects, really built and run. They share a Checker, and so one build."""

import hashlib
import io
import json
import socket
import tarfile
import threading
import tomllib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from codeteam.check import interface
from codeteam.spec import Spec
from tests.check.helpers import assert_blames, assert_verified, checker_for, mend, plan_of, workspace_with

pytestmark = pytest.mark.xdist_group("rust")

DESCRIPTION = "$ cargo run -- 21\n42\n"
MANIFEST = '[package]\nname = "double"\nversion = "0.1.0"\nedition = "2021"\n'
MAIN = """\
fn main() {
    let n: i32 = std::env::args().nth(1).expect("usage").parse().unwrap();
    println!("{}", n * 2);
}
"""
BROKEN = MAIN.replace("n: i32", "n: i32 = 0;\n    n")
FILES = {"Cargo.toml": MANIFEST, "src/main.rs": MAIN}


@pytest.fixture(scope="module")
def checker():
    with checker_for() as checker:
        yield checker


@pytest.fixture
def check(checker, tmp_path):
    def check(files, description=DESCRIPTION):
        checker.spec = description if isinstance(description, Spec) else Spec.parse(description)
        return checker.check(workspace_with(tmp_path / "project", files))

    return check


def test_every_way_to_start_it(check):
    pasted = "    Finished `dev` profile target(s) in 0.2s\n     Running `target/debug/double 4`\n8"
    others = f"$ ./target/debug/double 2\n4\n$ double 3\n6\n$ ./double 5\n10\n$ cargo run 4\n{pasted}\n"
    assert_verified(check(FILES, DESCRIPTION + others))


def test_a_compile_error_has_its_line_and_the_compilers_advice(check):
    problem = assert_blames(check(FILES | {"src/main.rs": BROKEN}), "src/main.rs", "`let mut n: i32 = 0;`")
    assert problem.line == 3 and len(problem.message) < 200


@pytest.mark.exhaustive
def test_a_panic_is_a_crash(check):
    report = check(FILES | {"src/main.rs": MAIN.replace("nth(1)", "nth(2)")})
    assert assert_blames(report, "src/main.rs", "panicked: usage").line == 2


@pytest.mark.exhaustive
def test_tests_beside_the_code(check):
    maths = "pub fn double(n: i32) -> i32 {\n    n * 2\n}\n#[test]\nfn doubles() {\n    assert_eq!(double(2), 4);\n}\n"
    files = FILES | {"src/main.rs": "mod maths;\n" + MAIN.replace("n * 2", "maths::double(n)"), "src/maths.rs": maths}
    assert_verified(check(files, Spec(language="rust", wants_tests=True)))
    assert_blames(check({"src/maths.rs": maths.replace("4)", "5)")}), "src/maths.rs", "doubles", "right: 5")
    assert interface("src/maths.rs", maths) == "pub fn double(n: i32) -> i32"


@pytest.mark.exhaustive
def test_a_lone_file(check):
    description = "$ rustc main.rs\n$ ./main 4\n8\n"
    report = check({"main.rs": MAIN}, description)
    assert_verified(report)
    assert report.commands["build"] == "rustc main.rs"
    assert_blames(check({"main.rs": BROKEN}, description), "main.rs", "immutable")


def test_the_users_cargo_home_stays_hidden(check, tmp_path, monkeypatch):
    monkeypatch.setenv("CARGO_HOME", str(tmp_path))
    (secret := tmp_path / "config.toml").write_text("# secret\n")
    main = f'fn main() {{ println!("{{}}", std::fs::read("{secret}").is_ok()); }}'
    files = {"Cargo.toml": f'{MANIFEST}[dependencies]\nown = {{ path = "own" }}', "src/main.rs": main}
    files |= {"own/Cargo.toml": MANIFEST.replace("double", "own"), "own/src/lib.rs": "pub fn f() {}"}
    assert_verified(check(files, "$ cargo run\nfalse\n"))


def mirror_at(port, folder, monkeypatch):
    monkeypatch.setenv("CARGO_HOME", str(folder))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    source = f'[source.crates-io]\nreplace-with = "ours"\n[source.ours]\nregistry = "sparse+http://127.0.0.1:{port}/"\n'
    (folder / "config.toml").write_text(source)


@pytest.mark.exhaustive
def test_crates_are_fetched_without_the_projects_configuration(check, tmp_path, monkeypatch):
    archive, registry = io.BytesIO(), tmp_path / "registry"
    with tarfile.open(fileobj=archive, mode="w:gz") as crate:
        for path, text in {
            "Cargo.toml": MANIFEST.replace("double", "twos"),
            "src/lib.rs": "pub const TWO: i32 = 2;",
        }.items():
            (entry := tarfile.TarInfo(f"twos-0.1.0/{path}")).size = len(text)
            crate.addfile(entry, io.BytesIO(text.encode()))
    release = {"name": "twos", "vers": "0.1.0", "deps": [], "features": {}}
    release["cksum"] = hashlib.sha256(archive.getvalue()).hexdigest()
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=registry)) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        settings = json.dumps({"dl": f"http://127.0.0.1:{server.server_port}/{{crate}}.crate"})
        served = workspace_with(registry, {"config.json": settings, "tw/os/twos": json.dumps(release)})
        served.write("twos.crate", archive.getvalue())
        mirror_at(server.server_port, tmp_path, monkeypatch)
        files = {
            "Cargo.toml": f'{MANIFEST}[dependencies]\ntwos = "0.1"',
            "src/main.rs": MAIN.replace("* 2", "* twos::TWO"),
        }
        assert_verified(check(files | {".cargo/config.toml": '[source.ours]\ndirectory = "x"\nreplace-with = "x"\n'}))
        assert_blames(check({"Cargo.toml": f'{MANIFEST}[dependencies]\nmadeup = "1"'}), "Cargo.toml", "madeup")
        server.shutdown()


@pytest.mark.exhaustive
def test_an_unreachable_registry_is_not_the_projects_fault(check, tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        mirror_at(closed.getsockname()[1], tmp_path, monkeypatch)
        report = check(FILES | {"Cargo.toml": f'{MANIFEST}[dependencies]\nrand = "0.8"'})
    assert report.status == "unverified" and "could not be downloaded" in report.problems[0].message
    assert "connect" in report.problems[0].message


def test_a_crate_that_the_description_names_has_its_version(tmp_path):
    files = {"src/main.rs": "use serde::Serialize;\nuse bit_set::BitSet;\n" + MAIN}
    spec = Spec(language="rust", packages={"serde": "1.0.200", "bit-set": "0.8", "unused": ""})
    crates = tomllib.loads(mend(tmp_path, files, spec, scaffold=True)["Cargo.toml"])["dependencies"]
    assert crates == {"bit-set": "0.8", "serde": {"version": "1.0.200", "features": ["derive"]}}


def test_the_manifest_follows_the_code_and_the_examples(tmp_path):
    files = {"src/main.rs": "use serde::Serialize;\nuse madeup::Thing;\n" + MAIN}
    description = "$ ./target/debug/twice 1\n2\n"
    manifest = mend(tmp_path, files, description, plan_of(*files), scaffold=True)["Cargo.toml"]
    assert 'name = "twice"' in manifest and "serde" in manifest and "madeup" not in manifest
    assert "serde" not in mend(tmp_path, {"src/main.rs": MAIN}, description, scaffold=True)["Cargo.toml"]
