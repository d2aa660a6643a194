import subprocess
import sys

MEASURE = """
import sys
from codeteam.cli.memory import peak_memory_mb
freed = len(b"x" * int(sys.argv[1]) * 2**20)
print(peak_memory_mb())
"""


def peak_after_using(megabytes):
    return int(subprocess.check_output([sys.executable, "-c", MEASURE, str(megabytes)]))


def test_the_peak_counts_memory_that_was_freed():
    assert 100 <= peak_after_using(100) < 200


def test_the_peak_leaves_out_the_launcher():
    held = b"x" * 300 * 2**20
    assert peak_after_using(0) < len(held) / 2**20 / 2
