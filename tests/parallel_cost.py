"""`--parallel 4` against 1, on a scripted server with four slots and a real model's pace.

`python -m tests.parallel_cost [SCRIPT...]`
"""

import json
import subprocess
import sys
import tempfile

from tests.applications.samples import NURSERY, NURSERY_FORMS, NURSERY_UNITS, STACKS, script
from tests.scripted_servers import ScriptedServer
from tests.scripts import ROOT

PACE = (20, 8)  # tokens a second, read and written: Granite 2B on two cores

for name in sys.argv[1:] or ["langgraph"]:
    for slots in ("1", "4"):
        server = ScriptedServer("llama-server", pace=PACE)
        script(server, NURSERY_FORMS, NURSERY_UNITS["flask"])
        options = ["--api-base", server.url, "--parallel", slots, "--json", "--yes"]
        with tempfile.TemporaryDirectory() as folder:
            command = [sys.executable, ROOT / f"team-building-{name}.py", *options, NURSERY + STACKS["flask"]]
            result = json.loads(subprocess.run(command, cwd=folder, capture_output=True).stdout)
        print(f"{name}, {slots} at once: {result['status']} in {result['seconds']:.0f} s, {len(server.requests)} calls")
