"""Every benchmark, as the table of docs/speed.md: `python -m tests.benchmarks [PEER.py]`, on a display."""

import os
import sys
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command sets it

from tests.benchmarks import first_use, learning, solving, window

print("| Work | Cliffwalk | Beside | Ratio of speeds |\n| --- | --- | --- | --- |")
for rows in (window.rows, lambda: learning.rows(*map(Path, sys.argv[1:2])), solving.rows, first_use.rows):
    for row in rows():
        print(f"| {' | '.join(row)} |", flush=True)
