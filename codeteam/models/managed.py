"""An Ollama server of our own: on loopback, and for as long as we live."""

import os
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from codeteam.errors import SetupError
from codeteam.models.ollama import Ollama
from codeteam.settings import data_home

# The watcher's stdin closes however we end, SIGKILL included, and it then ends the whole process group.
_SERVE = 'exec 3<&0; (read _ <&3; kill -KILL 0) & "$0" serve </dev/null; kill -KILL 0'
_START_SECONDS = 60
# From 0.30 on, each loaded model keeps up to 8 GiB of earlier prompts, which Ollama does not count as its memory.
CACHE_VARIABLE, CACHE_MIB = "LLAMA_ARG_CACHE_RAM", "1024"


@contextmanager
def managed_server(program: Path) -> Iterator[Ollama]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host = f"127.0.0.1:{probe.getsockname()[1]}"
    log = data_home() / "ollama.log"
    log.parent.mkdir(parents=True, exist_ok=True)
    with (
        log.open("wb") as output,
        subprocess.Popen(
            ["/bin/sh", "-c", _SERVE, str(program)],
            env={CACHE_VARIABLE: CACHE_MIB} | dict(os.environ) | {"OLLAMA_HOST": host, "OLLAMA_NO_CLOUD": "1"},
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        ) as process,
    ):
        client = Ollama(f"http://{host}")
        deadline = time.monotonic() + _START_SECONDS
        while not client.answers():
            if process.poll() is not None or time.monotonic() > deadline:
                raise SetupError(f"Ollama did not start. Its log is {log}; try `{program} serve` by hand.")
            time.sleep(0.1)
        yield client
