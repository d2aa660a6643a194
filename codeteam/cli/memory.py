"""How much memory this process has needed."""

import resource
import sys
from pathlib import Path


def peak_memory_mb() -> int:
    if sys.platform != "linux":
        return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20)
    # Linux starts ru_maxrss at the peak of whichever process launched this one.
    status = Path("/proc/self/status").read_bytes()
    return round(int(status.rpartition(b"VmHWM:")[2].split()[0]) / 2**10)
