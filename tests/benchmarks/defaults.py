"""Whether the defaults reach the answer on levels that nobody designed: `python -m tests.benchmarks.defaults [SEED]`.

Each result is judged here, from its table and the exact solver, and then set beside what the product said about it.
"""

import sys
import time
import warnings
from collections import Counter

import numpy as np

from algorithms.exact.solve import evaluate, solve
from simulator import api

KINDS = ("open", "maze", "pits", "slippery", "terminals")
METHODS = ("q-learning", "sarsa", "td0", "value-iteration")
LEVELS, LARGEST_SIDE, TOLERANCE = 100, 50, 0.05


def maze(rng, rows, columns):
    """Corridors dug depth first, so that there is one way between any two cells."""
    cells, trail = np.full((rows, columns), "#"), [(0, 0)]
    cells[0, 0] = "."
    while trail:
        row, column = trail[-1]
        around = [(row - 2, column), (row + 2, column), (row, column - 2), (row, column + 2)]
        if ahead := [(y, x) for y, x in around if 0 <= y < rows and 0 <= x < columns and cells[y, x] == "#"]:
            y, x = ahead[rng.integers(len(ahead))]
            cells[y, x] = cells[(row + y) // 2, (column + x) // 2] = "."
            trail.append((y, x))
        else:
            trail.pop()
    return cells


def draw_level(rng, kind, largest_side=LARGEST_SIDE):
    """One whose start can reach a terminal. It sets no rule but `slip`, and no setting."""
    while True:
        shape = rng.integers(4, largest_side + 1, 2)
        rocks, pits = {"open": (0, 0), "pits": (0.05, 0.08), "slippery": (0.1, 0.02)}.get(kind, (0.1, 0))
        scattered = rng.choice([".", "#", "X"], shape, p=[1 - rocks - pits, rocks, pits])
        cells = (maze(rng, *shape) if kind == "maze" else scattered).astype("U4")
        marks = ["S", "T", *(["10", "50", "-100"] if kind == "terminals" else [])]
        cells.flat[rng.choice(np.flatnonzero(cells == "."), len(marks), replace=False)] = marks
        slip = rng.choice([0.1, 0.2, 0.3]) if kind == "slippery" else 0
        level = api.parse_level(f"slip: {slip}\n\n" + "\n".join(map(" ".join, cells)))
        if np.isfinite(solve(level.mdp, 1.0).v[level.mdp.starts]).all():
            return level


def is_finished(training):
    """By the definition in docs/algorithms.md, as far as a table shows it."""
    mdp, algorithm = training.level.mdp, training.settings.algorithm
    start = mdp.starts[0]
    if algorithm == "td0":
        exact = evaluate(mdp, 1.0, np.full(mdp.landing.shape, 0.25)).v
        found = training.v[0].flat[start]
    else:
        exact = solve(mdp, 1.0, 0.1 * (algorithm == "sarsa")).v
        q = training.runs[0].table
        greedy = training.runs[0].policy.actions if q.shape[1] == 1 else np.nan_to_num(q).argmax(axis=1)
        policy = np.eye(4)[greedy] if greedy.ndim == 1 else greedy
        found = min(evaluate(mdp, 1.0, policy).v[start], exact[start])
    size = max(abs(exact[start]), np.sqrt(np.mean(exact[np.isfinite(exact)] ** 2)))
    return abs(found - exact[start]) <= (1e-8 if algorithm == "value-iteration" else TOLERANCE) * size


def main(seed=0, algorithms=METHODS):
    rng = np.random.default_rng(seed)
    levels = [(kind, draw_level(rng, kind)) for kind in KINDS * (LEVELS // len(KINDS))]
    warnings.simplefilter("ignore")
    print("| Algorithm | Finished | Unfinished, and says so | Unfinished, and silent | Median time | Longest |")
    print("| --- " * 6 + "|")
    for algorithm in algorithms:
        counts, seconds = Counter(), []
        for kind, level in levels:
            began = time.perf_counter()
            training = api.train(level, algorithm=algorithm, curves=False)
            said = [line for line in training.notices if "unfinished" in line]
            seconds.append(time.perf_counter() - began)
            verdict = "says so" if said else "finished" if is_finished(training) else "silent"
            counts[verdict] += 1
            if verdict != "finished":
                print(f"{kind} {level.rows} × {level.columns}:", *said or ["silent"], file=sys.stderr, flush=True)
        shares = " | ".join(str(counts[verdict]) for verdict in ("finished", "says so", "silent"))
        print(f"| {algorithm} | {shares} | {np.median(seconds):.2f} s | {max(seconds):.1f} s |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:2]), algorithms=sys.argv[2:] or METHODS)
