import random
import re
from pathlib import Path

from codeteam.sandbox.busy_ports import listening_ports
from codeteam.sandbox.policy import Access
from codeteam.sandbox.seatbelt import profile

STRING = r'"(?:[^"\\]|\\.)*"'


def rules(busy=(), readable=("/tools/node",), is_browser=False, **changes):
    access = Access([Path("/scratch/copy")], list(map(Path, readable)), Path("/scratch/tmp"), {}, **changes)
    return profile(access, busy, is_browser).split("\n")


def having(words, lines):
    return [line for line in lines if words in line]


def test_only_granted_folders_are_written_and_inner_ones_decide():
    lines = rules(readable=["/tools/node", "/scratch/copy/kept"])
    assert lines[:2] == ["(version 1)", "(deny default)"]
    assert having("file-write* ", lines) == [
        '(allow file-write* (subpath "/scratch/copy"))',
        '(deny file-write* (subpath "/scratch/copy/kept"))',
        '(allow file-write* (subpath "/scratch/tmp"))',
    ]


def test_no_readable_folder_holds_a_home():
    folders = re.findall(r'\(subpath "(.*?)"\)', " ".join(having("file-read*", rules(network=True))))
    assert "/tools/node" in folders
    for home in (Path("/Users/me"), Path("/System/Volumes/Data/Users/me"), Path("/private/var/folders")):
        assert not any(home.is_relative_to(folder) for folder in folders)


def may_read(path, lines):
    """The last rule that matches decides."""
    matching = [
        line
        for line in having("file-read* ", lines)
        if any(map(Path(path).is_relative_to, re.findall(r'\(subpath "(.*?)"\)', line)))
    ]
    return bool(matching) and matching[-1].startswith("(allow")


def test_of_usr_local_only_programs_and_what_was_granted_are_read():
    lines = rules(readable=["/usr", "/usr/local", "/usr/local/go", "/usr/local/etc/php/php.ini"])
    for path in ("bin/node", "Cellar/node/22/bin/node", "go/bin/go", "etc/php/php.ini", "etc/openssl@3/openssl.cnf"):
        assert may_read(f"/usr/local/{path}", lines)
    for path in ("var/postgres/base", "etc/redis.conf", "etc/npmrc", "mysql/data"):
        assert not may_read(f"/usr/local/{path}", lines)


def test_what_deny_default_leaves_open_is_closed_in_every_phase():
    for lines in (rules(), rules(network=True), rules(relay_port=4000), rules(is_browser=True)):
        assert having("system-fcntl", lines) == ["(deny system-fcntl (fcntl-command 80 110))"]
        assert having("sysctl-read", lines)[-1] == '(deny sysctl-read (sysctl-name-prefix "kern.procargs"))'
        assert having("process-info", lines)[-2:] == [
            "(deny process-info-pidinfo)",
            "(allow process-info-pidinfo (target same-sandbox))",
        ]


def test_a_watcher_reaches_fsevents():
    assert having('(global-name "com.apple.FSEvents")', having("(allow mach-lookup", rules()))


def test_only_the_browser_gets_what_chromium_needs():
    for need in ("mach-register", "iokit-open", "com.apple.fonts", "/Library/Fonts"):
        assert having(need, rules(is_browser=True)) and not having(need, rules() + rules(network=True))
    assert having(" ip ", rules([5432], is_browser=True)) == having(" ip ", rules([5432]))
    names = "|".join(re.findall(r'#"(.*?)"', having("mach-register", rules(is_browser=True))[0]))
    for bundle in ("org.chromium.Chromium", "com.google.chrome.for.testing"):
        assert re.search(names, f"{bundle}.MachPortRendezvousServer.596")
    assert not re.search(names, "com.google.Keystone.Agent")


def test_project_code_reaches_only_ports_that_were_free():
    assert having("remote ip", rules(busy=[11434, 5432, 5432])) == [
        '(allow network-outbound (remote ip "localhost:*"))',
        '(deny network-outbound (remote ip "localhost:5432"))',
        '(deny network-outbound (remote ip "localhost:11434"))',
    ]


def test_aider_reaches_only_its_relay():
    assert having(" ip ", rules(busy=[4000], relay_port=4000)) == [
        '(allow network-outbound (remote ip "localhost:4000"))'
    ]


def test_only_fetching_may_ask_the_system_to_go_online():
    for service in ("trustd.agent", "mDNSResponder"):
        assert having(service, rules(network=True))
        assert not having(service, rules() + rules(relay_port=4000))


def test_a_path_stays_text():
    def shape(name):
        return re.sub(STRING, "S", "\n".join(rules(readable=[f"/tools/{name}x"])))

    draw = random.Random(1)
    for _ in range(200):
        assert shape("".join(draw.choices('"\\()\n; añ', k=8))) == shape("plain")


def test_listening_ports_are_read_from_netstat():
    table = """Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.11434        *.*                    LISTEN
tcp46      0      0  *.5000                 *.*                    LISTEN
tcp6       0      0  ::1.5432               *.*                    LISTEN
tcp4       0      0  127.0.0.1.50001        127.0.0.1.11434        ESTABLISHED
"""
    assert listening_ports(table) == {11434, 5000, 5432}


def test_listening_ports_are_read_from_nettop():
    table = """,state,
ollama.812,,
tcp4 127.0.0.1:11434<->*:*,Listen,
tcp4 127.0.0.1:11434<->127.0.0.1:50001,Established,
postgres.90,,
tcp6 ::1.5432<->*.*,Listen,
tcp4 *:5000<->*:*,Listen,
tcp4 127.0.0.1:50001<->127.0.0.1:11434,Established,
"""
    assert listening_ports(table) == {11434, 5000, 5432}
