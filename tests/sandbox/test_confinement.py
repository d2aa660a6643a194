import socket
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from codeteam.sandbox import Sandbox, SandboxUnavailable, install_paths, prove
from codeteam.tools import Toolbox

linux = pytest.mark.skipif(sys.platform != "linux", reason="about bubblewrap")


@contextmanager
def listener():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append((self.path, self.headers.get("Authorization")))
            self.send_error(404)

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen = []
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


def get(port):
    return f"import socket; s = socket.create_connection(('127.0.0.1', {port}), 5); " + (
        r"s.sendall(b'GET /hello HTTP/1.0\r\n\r\n'); print(s.makefile().readline())"
    )


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def test_writes_only_to_its_copy(confined, tmp_path):
    shown = tmp_path / "shown"
    shown.mkdir()
    (shown / "file").write_text("as it was")
    attempts = f"echo x > mine; echo x > ../beside; echo x > {shown}/file; ln -s {shown}/new link; echo x > link"
    confined.sh(attempts, readable=[shown])
    assert (confined.folder / "mine").exists()
    assert not (tmp_path / "beside").exists()
    assert [(file.name, file.read_text()) for file in shown.iterdir()] == [("file", "as it was")]


def test_a_readable_folder_inside_a_writable_one_stays_read_only(confined):
    kept = confined.folder / "kept"
    kept.mkdir()
    assert not confined.sh("echo x > kept/file", readable=[kept]).ok
    assert not list(kept.iterdir())


@pytest.mark.parametrize("phase", ["execute", "fetch"])
def test_the_home_is_unreadable_even_if_a_policy_names_it(confined, user_home, phase):
    outcome = confined.sh(
        f"echo ran; cat {user_home}/diary", phase=phase, readable=[user_home], path=[user_home.parent]
    )
    assert outcome.stdout == "ran\n"


def test_a_link_planted_by_one_command_shows_the_next_one_nothing(confined, user_home):
    keys = user_home / "keys"
    keys.mkdir()
    (keys / "key").write_text("private")
    assert confined.sh(f"ln -s {keys} cache").ok
    cache = confined.folder / "cache"
    outcome = confined.sh("echo ran; cat cache/key; echo x > cache/new", readable=[cache], home=cache)
    assert outcome.stdout == "ran\n"
    assert not (keys / "new").exists()


def test_the_environment_is_clean(either, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "private")
    outcome = either.sh('env; echo x > "$HOME/file" && echo x > "$TMPDIR/file"', env={"GIVEN": "yes"})
    assert outcome.ok
    assert "GIVEN=yes" in outcome.stdout
    assert "MY_TOKEN" not in outcome.stdout


@linux
def test_no_process_inside_holds_the_environment(confined, monkeypatch):
    monkeypatch.setenv("MY_TOKEN", "private")
    seen = confined.sh("cat /proc/[0-9]*/environ").stdout
    assert "HOME=" in seen
    assert "MY_TOKEN" not in seen


def test_only_fetching_reaches_a_listener_outside(confined):
    with listener() as outside:
        assert "Error" in confined.python(get(outside.server_port)).stderr
        assert not outside.seen
        assert "404" in confined.python(get(outside.server_port), phase="fetch").stdout


def test_a_unix_socket_outside_is_out_of_reach(confined, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a whole path may be too long for a socket
    with socket.socket(socket.AF_UNIX) as outside:
        outside.bind("agent")
        outside.listen()
        assert "Error" in confined.python("import socket; socket.socket(socket.AF_UNIX).connect('../agent')").stderr


def test_aider_reaches_its_relay_and_nothing_else(confined):
    with listener() as relay, listener() as other:
        assert "404" in confined.python(get(relay.server_port), phase="aider", relay_port=relay.server_port).stdout
        assert not confined.python(get(other.server_port), phase="aider", relay_port=relay.server_port).ok
        assert not other.seen


def test_npm_fetches_with_the_users_settings_and_project_code_never_sees_them(
    confined, user_home, tmp_path, monkeypatch
):
    node = Toolbox(lambda question: True).require("node")
    monkeypatch.setenv("REGISTRY_TOKEN", "t0ken")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    options = {"tools": [node, node.with_name("npm")], "home": tmp_path / "private"}
    with listener() as registry:
        address = f"//127.0.0.1:{registry.server_port}/"
        (user_home / ".npmrc").write_text(f"registry=http:{address}\n{address}:_authToken=${{REGISTRY_TOKEN}}\n")
        confined.run(["npm", "view", "thing", "--no-update-notifier"], phase="fetch", **options)
    assert registry.seen[0] == ("/thing", "Bearer t0ken")
    seen = confined.sh(f'env; cat {user_home}/.npmrc; grep -r "" "$HOME"', **options).stdout
    assert "HOME=" in seen
    assert not any(secret in seen for secret in ("t0ken", address, "no_proxy"))


def test_a_toolchain_under_the_home_runs_through_its_links(confined, user_home):
    prefix = user_home / ".local/share/tool/1.2.3"
    script(prefix / "bin/tool", f"cat {prefix}/lib/data {user_home}/diary {user_home}/.local/share/keyring")
    (prefix / "lib").mkdir()
    (prefix / "lib/data").write_text("library")
    prefix.with_name("1.2").symlink_to("1.2.3")
    for name in ("bin", "lib"):
        (user_home / ".local" / name).mkdir()
    (user_home / ".local/share/keyring").write_text("private")
    (user_home / ".local/bin/tool").symlink_to("../share/tool/1.2/bin/tool")
    assert confined.run(["tool"], tools=[user_home / ".local/bin/tool"]).stdout == "library"


@pytest.mark.parametrize("folder", ["", ".local", ".cargo"])
def test_a_shared_folder_is_not_taken_for_an_installation(user_home, folder):
    program = script(user_home / folder / "bin/tool", "")
    (user_home / folder / "lib").mkdir()
    assert install_paths(program) == [program]


def test_homebrew_is_readable_but_not_its_databases(tmp_path):
    paths = install_paths(script(tmp_path / "brew/Cellar/node/22/bin/node", ""))
    assert tmp_path / "brew/opt" in paths
    assert not any((tmp_path / "brew/var").is_relative_to(path) for path in paths)


@linux
def test_without_a_working_sandbox_the_remedy_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CODETEAM_HOME", str(tmp_path))
    with pytest.raises(SandboxUnavailable, match=r"--yes.*--no-sandbox"):
        Sandbox.open(Toolbox(lambda question: False))
    script(tmp_path / "bwrap", "echo 'bwrap: no permission' >&2; exit 1")
    with pytest.raises(SandboxUnavailable, match=r"no permission.*namespaces.*--no-sandbox"):
        Sandbox.open(Toolbox(lambda question: False))


def test_the_proof_tells_confined_from_unconfined(either, tmp_path, monkeypatch):
    (tmp_path / "user").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    broken = [claim for claim, held in prove(either.sandbox) if not held]
    assert len(broken) == (4 if either.sandbox.backend == "unconfined" else 0)
    assert all("cannot" in claim for claim in broken)
