"""Every benchmark, as the table of docs/speed.md: `python -m tests.benchmarks [PEER.py]`, on a display."""

import os
import sys
from functools import partial
from pathlib import Path

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # as the command sets it

from tests.benchmarks import first_use, learning, own_code, page_turns, solving, window

print("| Work | Cliffwalk | Beside | Ratio of speeds |\n| --- | --- | --- | --- |")
learning_rows = partial(learning.rows, *map(Path, sys.argv[1:2]))
for rows in (window.rows, learning_rows, solving.rows, first_use.rows, page_turns.rows, own_code.rows):
    for row in rows():
        print(f"| {' | '.join(row)} |", flush=True)
