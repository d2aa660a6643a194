"""Machines other than this one, played by stand-ins for their files and programs."""

import os
import socket
import sys
from pathlib import Path

import pytest

from codeteam.backends.aider.program import find_aider
from codeteam.check import browser
from codeteam.cli.doctor.machine import Machine
from codeteam.cli.doctor.samples import SAMPLES
from codeteam.sandbox import (
    Policy,
    PortTaken,
    Sandbox,
    SandboxUnavailable,
    apparmor,
    busy_ports,
    seatbelt,
    shield,
    xcode,
)
from codeteam.sandbox.proof import Proof
from codeteam.settings import load_settings
from codeteam.tools import Toolbox, ToolMissing
from tests.check.helpers import assert_verified, check
from tests.sandbox.conftest import Bench
from tests.sandbox.test_confinement import linux, script

NETWORK = "127.0.0.2"  # plays the address at which the network reaches this machine
NETTOP = """
import os, psutil
for it in psutil.Process(os.getppid()).net_connections("tcp"):
    print(f"tcp4 {it.laddr.ip}:{it.laddr.port}<->*:*,{it.status.title()},")
"""


@pytest.fixture
def ubuntu(tmp_path, monkeypatch):
    for name in ("SWITCH", "PROFILE", "PROFILED_BWRAP"):
        monkeypatch.setattr(apparmor, name, tmp_path / getattr(apparmor, name).relative_to("/"))
    apparmor.SWITCH.parent.mkdir(parents=True)
    apparmor.SWITCH.write_text("1\n")


@linux
def test_under_apparmor_the_steps_are_named_and_work(confined, ubuntu, tmp_path, monkeypatch):
    working = Toolbox(lambda question: False).find("bwrap").resolve()
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("CODETEAM_HOME", str(tmp_path))
    steps = r"(?s)AppArmor.*sudo apt install bubblewrap.*extra-profiles/bwrap-userns-restrict.*apparmor_parser -r"
    with pytest.raises(SandboxUnavailable, match=steps):
        Sandbox.open(Toolbox(lambda question: False))
    *_, finding = Machine(load_settings({}), "codeteam doctor --yes").findings()
    assert "apparmor_parser" in finding.detail and "--yes" not in finding.detail + finding.remedy

    script(tmp_path / "bwrap", "echo 'bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted' >&2; exit 1")
    with pytest.raises(SandboxUnavailable, match=steps):
        Sandbox.open(Toolbox(lambda question: False))

    apparmor.PROFILED_BWRAP.parent.mkdir(parents=True)
    apparmor.PROFILED_BWRAP.symlink_to(working)
    assert Sandbox.open(Toolbox(lambda question: False)).run(["true"], Policy(), cwd=Path("/")).ok


@pytest.fixture
def mac(tmp_path, monkeypatch):
    """Runs a shell command, and gives the profile and the output. Its netstat lists nothing."""
    monkeypatch.setattr(xcode, "PROGRAMS", tmp_path)
    script(tmp_path / "xcode-select", "exit 2")
    stand_in = script(tmp_path / "sandbox-exec", 'printf %s "$2" >&2; shift 2; exec "$@"')
    monkeypatch.setattr(seatbelt, "SANDBOX_EXEC", stand_in)
    monkeypatch.setattr(busy_ports, "LISTERS", [["true"], [sys.executable, "-c", NETTOP]])
    monkeypatch.setattr(shield, "network_addresses", lambda: [NETWORK])

    def run(command):
        outcome = Sandbox("seatbelt").run(["sh", "-c", command], Policy(), cwd=tmp_path)
        return outcome.stderr, outcome.stdout

    return run


def test_where_netstat_is_blind_nettop_finds_the_ports_to_protect(mac):
    with socket.create_server(("127.0.0.1", 0)) as own:
        assert f'(deny network-outbound (remote ip "localhost:{own.getsockname()[1]}"))' in mac("true")[0]


@pytest.mark.parametrize("lister", [["true"], ["false"], ["no-such-program"], ["echo", "tcp4 0 0 *.22 *.* LISTEN"]])
def test_nothing_runs_without_a_listing_that_can_be_believed(mac, lister, tmp_path, monkeypatch):
    monkeypatch.setattr(busy_ports, "LISTERS", [lister])
    with pytest.raises(SandboxUnavailable, match="netstat"):
        mac("touch ran")
    assert not (tmp_path / "ran").exists()


@pytest.fixture
def on_a_mac(mac, tmp_path):
    return Bench(Sandbox("seatbelt"), tmp_path)


def server_at(address, port=0, shares=True):
    """With SO_REUSEPORT, Linux lets a more exact listener in beside it, as macOS always does."""
    return (
        f"import socket; listener = socket.create_server(({address!r}, {port}), reuse_port={shares})\n"
        "while True: client = listener.accept()[0]; client.recv(999); client.sendall(b'HTTP/1.0 204 OK\\r\\n\\r\\n')"
    )


@linux
def test_a_server_on_every_interface_is_checked_and_kept_from_the_network(on_a_mac):
    with on_a_mac.serve(server_at("0.0.0.0")) as server:
        port = server.wait_for_port(20)
        assert server.request("GET", "/").status == 204
        with socket.create_connection((NETWORK, port), 20) as neighbour:
            assert neighbour.recv(1) == b""  # the server itself would wait for a request
    socket.create_server((NETWORK, port)).close()  # the guard has gone with it


@linux
@pytest.mark.parametrize("address", ["0.0.0.0", NETWORK])
def test_a_server_that_cannot_be_shielded_is_stopped_though_nobody_probes_it(on_a_mac, address, monkeypatch):
    monkeypatch.setattr(shield, "is_loopback", lambda it: it == "127.0.0.1")
    with pytest.raises(shield.ServerExposed, match=r"listen on 127\.0\.0\.1"):
        on_a_mac.python(server_at(address, shares=False))


@linux
def test_a_port_that_is_shared_with_one_of_the_users_programs(on_a_mac):
    with socket.create_server(("127.0.0.3", 0), reuse_port=True) as other:
        port = other.getsockname()[1]
        with on_a_mac.serve(server_at("127.0.0.1", port)) as server:
            assert server.wait_for_port(20) and server.request("GET", "/").status == 204
        with pytest.raises(PortTaken, match=str(port)), on_a_mac.serve(server_at("127.0.0.1", port)) as server:
            assert server.wait_for_port(20) and server.run(["true"]).ok
        with pytest.raises(PortTaken, match=str(port)), on_a_mac.serve(server_at("0.0.0.0", port)) as server:
            assert server.wait_for_port(20) is None


def test_the_browser_has_its_own_profile_and_none_of_the_projects_variables(on_a_mac):
    with on_a_mac.serve("import time; time.sleep(60)", env={"CHOSEN": "yes"}) as server:
        plain, chromium = (server.run(["env"], is_browser=it) for it in (False, True))
    assert "mach-register" in chromium.stderr and "mach-register" not in plain.stderr
    assert "MAC_CHROMIUM_TMPDIR=/" in chromium.stdout and "CHOSEN" not in chromium.stdout and "CHOSEN" in plain.stdout


@linux
def test_the_proof_on_a_mac_believes_only_what_it_sees(mac, tmp_path, monkeypatch):
    """The stand-in confines nothing, so only the shield, which is ours, can hold."""
    monkeypatch.setattr(seatbelt, "LOCAL", tmp_path / "local")
    (tmp_path / "local/var").mkdir(parents=True)
    claims = dict(Proof(Sandbox("seatbelt"), tmp_path).on_a_mac())
    assert len(claims) == 4 and [it for it in claims if claims[it]] == ["Your network cannot reach its server"]
    monkeypatch.setattr(shield.Shield, "cover", lambda self, listening: None)
    assert not any(held for _, held in Proof(Sandbox("seatbelt"), tmp_path / "local").on_a_mac())


def test_a_mac_is_led_to_the_headless_shell(tmp_path, monkeypatch):
    monkeypatch.setattr(browser, "_is_mac", lambda: True)
    monkeypatch.setattr(browser, "_MAC_APPS", ())
    for name in ("HOME", "CODETEAM_HOME", "PATH"):
        monkeypatch.setenv(name, str(tmp_path))
    script(tmp_path / "chromium", "")
    with pytest.raises(ToolMissing, match=r"doctor --yes.*headless shell"):
        browser.Browser(Toolbox(lambda question: False))
    shell = script(tmp_path / "Library/Caches/ms-playwright/chromium_headless_shell-1200/mac/chrome-headless-shell", "")
    assert browser.Browser(Toolbox(lambda question: False)).program == shell.resolve()


def test_a_renamed_xcode_is_readable_and_its_cache_is_a_copy(mac, tmp_path):
    bundle, cache = tmp_path.resolve() / "Xcode 26 beta.app", tmp_path / "xcrun_db"
    (bundle / "Contents/Developer").mkdir(parents=True)
    cache.write_text("where make is")
    script(tmp_path / "xcode-select", f"echo '{bundle}/Contents/Developer'")
    script(tmp_path / "xcrun", f"echo '{cache}'")
    profile, output = mac('echo "$DEVELOPER_DIR"; cat "$xcrun_db"; echo changed > "$xcrun_db"')
    assert output == f"{bundle}/Contents/Developer\nwhere make is"
    assert f'(subpath "{bundle}")' in profile
    assert str(cache) not in profile and cache.read_text() == "where make is"


def test_doctor_tells_a_toolchain_that_works_only_outside(confined, tmp_path, monkeypatch):
    script(tmp_path / "bin/perl", f"exec {script(tmp_path / 'hidden/perl', 'echo 42')}")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    assert "hidden/perl" in SAMPLES["perl"].trouble()


def test_php_reads_its_settings_and_not_their_neighbours(tmp_path, monkeypatch):
    settings = tmp_path / "etc/php"
    (settings / "conf.d").mkdir(parents=True)
    for name, text in {"php.ini": "4", "ctype.ini": "2\n", "pool.conf": "a password"}.items():
        (settings / name).write_text(text)
    (settings / "conf.d/20-ctype.ini").symlink_to(settings / "ctype.ini")
    files = [f"{settings}/php.ini", f"{settings}/conf.d/20-ctype.ini"]
    running = f"cat {' '.join(files)}; ! cat {settings}/pool.conf 2>/dev/null"
    script(tmp_path / "bin/php", f'case $1 in -r) echo ",{",".join(files)}";; -l) ;; *) {running};; esac')
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    assert_verified(check(tmp_path / "project", SAMPLES["php"].files, "$ php main.php\n42\n"))


def aider(prefix, version):
    records = prefix / f"lib/python3.12/site-packages/aider_chat-{version}.dist-info"
    records.mkdir(parents=True)
    (records / "METADATA").write_text(f"Name: aider-chat\nVersion: {version}\n")
    return script(prefix / "bin/aider", f"echo started > {prefix}/started")


def test_only_the_tested_series_of_aider_is_used(tmp_path, home, monkeypatch):
    (home / "tools").unlink()
    others = [aider(tmp_path / it, it) for it in ("0.85.5", "0.860.1", "0.87.0")] + [
        script(tmp_path / "shim/aider", "")
    ]
    monkeypatch.setenv("PATH", os.pathsep.join(str(it.parent) for it in [*others, tmp_path / "links/aider"]))
    assert find_aider() is None
    finding = Machine(load_settings({}), "")._aider()
    assert finding.outcome == "warning" and str(others[0]) in finding.detail

    private = aider(home / "tools/aider", "0.86.2")
    (home / "tools/aider/.complete").touch()
    assert find_aider() == private

    (tmp_path / "links").mkdir()
    (tmp_path / "links/aider").symlink_to(aider(tmp_path / "own", "0.86.1"))
    assert find_aider() == tmp_path / "links/aider"
    assert not list(tmp_path.glob("*/started"))
