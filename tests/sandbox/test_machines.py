"""Machines other than this one, played by stand-ins for their files and programs."""

import os
import socket
import sys
from pathlib import Path

import pytest

from codeteam.backends.aider.program import find_aider
from codeteam.cli.doctor.machine import Machine
from codeteam.cli.doctor.samples import SAMPLES
from codeteam.sandbox import Policy, Sandbox, SandboxUnavailable, apparmor, busy_ports, seatbelt, xcode
from codeteam.settings import load_settings
from codeteam.tools import Toolbox
from tests.check.helpers import assert_verified, check
from tests.sandbox.test_confinement import linux, script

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
