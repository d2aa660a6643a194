"""Runs inside a network namespace with loopback alone: one script, its scripted Ollama, and a decoy listener.

Prints the script's status, the decoy's visitors, Ollama's port, and every address that the script tried to reach.
"""

import json
import os
import socket
import sys
import threading
from pathlib import Path

from tests.scripted_ollama import ScriptedOllama
from tests.scripts import DESCRIPTION, PROJECT, Script

RECORDER = """
import sys
def record(event, arguments):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        address = arguments[1] if event in ("socket.connect", "socket.sendto") else arguments
        with open({log!r}, "a") as log:
            print(*address[:2], sep=":", file=log)
sys.addaudithook(record)
"""

name, folder = sys.argv[1], Path(sys.argv[2])
ollama = ScriptedOllama()
ollama.project(PROJECT)
decoy, visitors = socket.create_server(("127.0.0.1", 0)), []
threading.Thread(target=lambda: visitors.append(decoy.accept()[0].recv(99).decode()), daemon=True).start()
url = f"http://127.0.0.1:{decoy.getsockname()[1]}"
addresses = (
    "HTTP_PROXY HTTPS_PROXY ALL_PROXY http_proxy https_proxy all_proxy LANGSMITH_ENDPOINT LANGCHAIN_ENDPOINT "
    "OTEL_EXPORTER_OTLP_ENDPOINT OLLAMA_API_BASE OPENAI_API_BASE CREWAI_PLUS_URL"
)
switches = "LANGSMITH_TRACING LANGCHAIN_TRACING_V2 CREWAI_TRACING_ENABLED AIDER_ANALYTICS AIDER_CHECK_UPDATE"
hostile = dict.fromkeys(addresses.split(), url) | dict.fromkeys(switches.split(), "true") | {"LANGSMITH_API_KEY": "x"}
(folder / "sitecustomize.py").write_text(RECORDER.format(log=str(folder / "attempts")))
(folder / ".env").write_text("".join(f"{key}={value}\n" for key, value in hostile.items()))
env = {key: value for key, value in os.environ.items() if key.lower() != "no_proxy"}
result = Script(name, ollama, folder)(DESCRIPTION, env=env | hostile | {"PYTHONPATH": str(folder)})
attempts = sorted(set((folder / "attempts").read_text().split()))
print(json.dumps([result.json["status"], visitors, ollama.url.removeprefix("http://"), attempts]))
