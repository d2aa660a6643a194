import random
import re
from pathlib import Path

from codeteam.sandbox.busy_ports import listening_ports
from codeteam.sandbox.policy import Access
from codeteam.sandbox.seatbelt import profile

STRING = r'"(?:[^"\\]|\\.)*"'


def rules(busy=(), readable=("/tools/node",), **changes):
    access = Access([Path("/scratch/copy")], list(map(Path, readable)), Path("/scratch/tmp"), {}, **changes)
    return profile(access, busy).split("\n")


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
