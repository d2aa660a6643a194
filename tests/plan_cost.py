"""Each script's own time on plans of 11 and 110 files, with replies that take none: `python -m tests.plan_cost`."""

import os
import sys
import tempfile
import time
from pathlib import Path

from benchmark.check_cost import python_project
from tests.scripted_ollama import ScriptedOllama
from tests.scripts import Script

for name in sys.argv[1:] or ["langgraph", "crewia"]:
    for size in (11, 110):
        ollama = ScriptedOllama()
        ollama.project(python_project(size)[0])
        with tempfile.TemporaryDirectory() as folder:
            began = time.monotonic()
            result = Script(name, ollama, Path(folder))("A Python program.", env=os.environ | {"CODETEAM_HOME": folder})
            print(f"{name}, {size} files: {result.json['status']} in {time.monotonic() - began:.1f} s")
