import shutil
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from benchmark.rig import Rig
from codeteam.store.workspace import Workspace
from codeteam.tools import Toolbox


@pytest.fixture(scope="session")
def rig():
    """Made before any test has a home of its own, so its downloads and compiled Go library outlast the session."""
    return Rig(Toolbox(lambda question: True))


@pytest.fixture(scope="session")
def sharing_rig(rig, tmp_path_factory):
    """Installs once for all projects with the same tools and manifests, which is safe only for our own references."""
    prepared = {}

    class Sharing(Rig):
        def prepare(self, case, project, base):
            requirements = project.read("requirements.txt")
            if "vite.config.js" in case.files:  # it writes among its packages
                return super().prepare(case, project, base)
            key = (*self.tools(case), case.suite == "web", requirements, project.read("package.json"))
            if key not in prepared:
                kept = tmp_path_factory.mktemp("packages").resolve()
                first = Workspace(shutil.copytree(project.root, kept / "project"))
                prepared[key] = first.root / "node_modules", *super().prepare(case, first, kept)
            modules, policy, failed = prepared[key]
            if modules.is_dir():
                (project.root / "node_modules").symlink_to(modules)
            # The packages are read-only, so Python would compile them again at every start.
            env = {**policy.env, "PYTHONPYCACHEPREFIX": str(policy.home / "pyc")} if requirements else policy.env
            return replace(policy, writable=[project.root], readable=[*policy.readable, modules], env=env), failed

    return Sharing(rig.toolbox)


@pytest.fixture
def broken_registry():
    class Unavailable(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_error(503)

    with HTTPServer(("127.0.0.1", 0), Unavailable) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
