import socket
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest

from codeteam.sandbox import PortTaken
from tests.sandbox.test_confinement import linux

SERVER = """
import socket, socketserver, time
from http.server import BaseHTTPRequestHandler
class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.send_response(201)
        self.send_header("X-Seen", self.path + " " + self.headers["Content-Type"])
        self.end_headers()
        self.wfile.write(body)
    def do_GET(self):
        if self.path == "/hang": time.sleep(60)
        if self.path == "/drop": return
        self.send_response(200)
        self.end_headers()
        while self.path == "/events":
            self.wfile.write(b".")
            time.sleep(0.02)
socketserver.TCPServer.address_family = socket.AF_INET6 if ":" in HOST else socket.AF_INET
print("ready")
socketserver.ThreadingTCPServer((HOST, 0), Handler).serve_forever()
"""


def on(host):
    return f"HOST = {host!r}\n{SERVER}"


def test_a_server_is_found_probed_and_reached_by_a_command_beside_it(either):
    with either.serve(on("127.0.0.1")) as server:
        port = server.wait_for_port(20)
        response = server.request("post", "/años y más", {"a": "ñ"})
        assert (response.status, response.json()) == (201, {"a": "ñ"})
        assert response.headers["x-seen"] == "/a%C3%B1os%20y%20m%C3%A1s application/json"
        client = f"import socket; socket.create_connection(('127.0.0.1', {port})); print(input())"
        assert server.run([either.policy.tools[0], "-ISc", client], stdin="hi").stdout == "hi\n"
        assert server.run(["sleep", "60"], timeout=0.1).ended_by == "timeout"
        assert server.alive
        assert "ready" in server.output
    assert server.wait(5).ended_by == "stopped"
    assert server.request("GET", "/").status == 0


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "::1"])
def test_any_local_address_is_probed(confined, host):
    with confined.serve(on(host)) as server:
        if server.wait_for_port(20) is None and ":" in host and "OSError" in server.output:
            pytest.skip("no IPv6 here")
        assert server.request("GET", "/").status == 200


def test_a_server_that_answers_badly_never_holds_the_probe(confined):
    with confined.serve(on("127.0.0.1")) as server:
        server.wait_for_port(20)
        assert "in time" in server.request("GET", "/hang", timeout=0.2).error
        assert "closed" in server.request("GET", "/drop").error
        assert server.request("GET", "/events", timeout=0.5).body.startswith(".")


def test_a_server_that_crashes_has_no_port(confined):
    with confined.serve("raise SystemExit('no luck')") as server:
        assert server.wait_for_port(60) is None
        assert (server.alive, server.wait(0).exit_code, server.output) == (False, 1, "no luck\n")


def test_someone_elses_port_is_never_probed(either):
    with socket.create_server(("127.0.0.1", 0)) as other, either.serve("import time; time.sleep(60)") as server:
        assert server.wait_for_port(0.1) is None
        assert server.request("GET", "/", port=other.getsockname()[1]).status == 0
        other.setblocking(False)
        with pytest.raises(BlockingIOError):
            other.accept()


def test_a_remembered_port_that_was_closed_is_not_listening(confined):
    with confined.serve(on("127.0.0.1").replace("serve_forever()", "handle_request(); time.sleep(0.1)")) as server:
        server.wait_for_port(20)
        assert server.request("GET", "/").status == 200
        assert server.wait(20)
        assert "not listening" in server.request("GET", "/").error


def test_a_published_server_is_reached_from_outside_on_loopback_only(either):
    with either.serve(on("127.0.0.1")) as server:
        server.wait_for_port(20)
        with server.publish() as url:
            with build_opener(ProxyHandler({})).open(url, b"hello", 10) as response:
                assert response.read() == b"hello"
            assert set(own_addresses(urlsplit(url).port)) <= {"127.0.0.1"}
        assert not own_addresses(urlsplit(url).port)


def own_addresses(port):
    return [it.laddr.ip for it in psutil.Process().net_connections() if it.status == "LISTEN" and it.laddr.port == port]


def binding(port):
    return f"import socket, time; it = socket.create_server(('127.0.0.1', {port})); time.sleep(60)"


@linux
def test_a_taken_port_is_named_with_its_holder_or_is_no_obstacle(either):
    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        if either.sandbox.backend == "bubblewrap":
            with either.serve(binding(port)) as server:
                assert server.wait_for_port(20) == port
                with server.publish() as url:
                    assert urlsplit(url).port != port
            return
        taken = pytest.raises(PortTaken, match=f"Port {port} is taken by {psutil.Process().name()}")
        with taken, either.serve(binding(port)) as server:
            assert server.wait_for_port(20) is None
        with pytest.raises(PortTaken, match="another program"):
            either.python(f"import socket; socket.socket().bind(('127.0.0.1', int('{port}')))")


def test_a_program_that_takes_its_own_port_twice_is_not_excused(either):
    twice = "import socket; it = socket.create_server(('127.0.0.1', 0)); socket.create_server(it.getsockname())"
    assert "already in use" in either.python(twice).stderr
