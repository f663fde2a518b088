"""How long commands take when nothing has been compiled yet: `python -m tests.benchmarks.first_use`."""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MAIN = Path(__file__).parents[2] / "main.py"
SIX = ["q-learning", "sarsa", "expected-sarsa", "double-q", "dyna-q", "sarsa-lambda"]
RULE = """def update(q, s, a, r, s_next, done, alpha, gamma):
    q[s, a] += alpha * (r + gamma * q[s_next].max() - q[s, a])
"""


def seconds(cache, *arguments):
    began, environment = time.perf_counter(), os.environ | {"NUMBA_CACHE_DIR": cache}
    subprocess.run([sys.executable, MAIN, *arguments], env=environment, capture_output=True, check=True)
    return f"{time.perf_counter() - began:.1f} s"


def rows():
    for work, extra in (("`compare cliff-book`", []), ("`compare` of six algorithms", ["--algorithm", *SIX])):
        with tempfile.TemporaryDirectory() as cache:
            cold, warm = (seconds(cache, "compare", "cliff-book", "--episodes", "500", *extra) for _ in range(2))
        yield f"{work}, nothing compiled yet", cold, f"compiled: {warm}", ""
    with tempfile.TemporaryDirectory() as cache:
        rule, times = Path(cache) / "rule.py", []
        for text in (RULE, RULE, RULE.replace("r + gamma", "0 + r + gamma")):
            rule.write_text(text)
            times.append(seconds(cache, "compare", "cliff-book", "--algorithm", str(rule)))
    yield "`compare` with your own `update`, unchanged", times[1], f"after an edit: {times[2]}", ""


if __name__ == "__main__":
    for row in rows():
        print(f"| {' | '.join(row)} |", flush=True)
