"""Aider's test command, run by Aider's own Python. One sandbox cannot start another, so the wrapper checks."""

import json
import sys
from http.client import HTTPConnection

if __name__ == "__main__":
    relay = HTTPConnection("127.0.0.1", int(sys.argv[1]))
    relay.request("POST", "/check", "{}")
    faults = json.load(relay.getresponse())["text"]
    sys.stdout.buffer.write(faults.encode("utf-8", "replace"))
    sys.exit(1 if faults else 0)
