import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from benchmark.rig import Rig
from codeteam.tools import Toolbox


@pytest.fixture(scope="session")
def rig():
    """Made before any test has a home of its own, so its downloads and compiled Go library outlast the session."""
    return Rig(Toolbox(lambda question: True))


@pytest.fixture
def broken_registry():
    class Unavailable(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(503)

    with HTTPServer(("127.0.0.1", 0), Unavailable) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
