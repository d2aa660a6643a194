import os
from unittest.mock import patch

import pytest

from tests.models.helpers import CLIENTS, connected
from tests.scripted_servers import MODEL


@pytest.fixture(params=CLIENTS)
def client(request):
    return request.param


@pytest.fixture
def running(tmp_path, client):
    """A run on a server, through each client in turn."""
    with patch.dict(os.environ):  # the frameworks' switches
        yield lambda *said, **options: connected(tmp_path, client, *said, **options)


@pytest.fixture(params=["Ollama", "llama-server"])
def server(request, ollama, serve):
    """One of each protocol, with one model."""
    ollama.models[MODEL] = {"renderer": "built in"}
    return ollama if request.param == "Ollama" else serve(request.param)
