"""How fast the learners run, and how many episodes they need. Run by hand, on a quiet machine:

python -m tests.benchmarks.learning [PEER.py]    steps a second, beside a script that prints its own
python -m tests.benchmarks.learning --episodes   the episodes that each method needs
"""

import argparse
import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np

from algorithms.exact.solve import evaluate, solve
from algorithms.methods import METHODS
from simulator.experiments.experiment import Experiment, run_experiments
from simulator.session.create_runner import start
from simulator.world.editing import blank_level
from simulator.world.loading import load_level, shipped_levels

PEER = Path(__file__).with_name("jax_q_learning.py")
LADDER = (10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000)
SEEDS = 100
OTHER_WORLDS = ("windy-king", "windy-gusts", "jump-grid", "noisy-grid", "key-and-door", "shortcut-maze")


@contextmanager
def one_core():
    """New threads and subprocesses inherit this. Only Linux can pin."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def results(level, runs, episodes, jobs=None, tables=False, **settings):
    experiment = Experiment(level, replace(level.settings, **settings), runs, episodes, tables=tables)
    run_experiments([experiment], jobs)
    return experiment.results


def best_rate(work):
    """Steps a second: the best of four, so that the first may compile."""
    rates = []
    for _ in range(4):
        began = time.perf_counter()
        rates.append(work() / (time.perf_counter() - began))
    return max(rates)


def experiment_rate(name, runs=1000, jobs=1, **settings):
    level = load_level(name)
    return best_rate(lambda: sum(run.steps for run in results(level, runs, 500, jobs, **settings)))


def learner_rate(side, **settings):
    level = blank_level(side, side)
    learner = start(level, replace(level.settings, max_steps=1000, **settings))
    learner.compile().result()
    return best_rate(lambda: learner.advance(1_000_000))


def command_rate():
    """From starting Python to the end of the JSON."""
    command = [
        sys.executable,
        "main.py",
        "train",
        "cliff-book",
        "--runs",
        "30000",
        "--episodes",
        "500",
        "--jobs",
        "1",
        "--json",
    ]
    began = time.perf_counter()
    printed = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, check=True).stdout
    seconds = time.perf_counter() - began
    return json.loads(printed)["steps"] / seconds


def peer_rate(script):
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, check=False)
    return None if done.returncode else float(done.stdout.split()[-1])


def row(work, ours, name, theirs):
    if theirs is None:
        return work, f"{ours / 1e6:.1f} M steps/s", f"{name}: did not run (pip install jax)", ""
    return work, f"{ours / 1e6:.1f} M steps/s", f"{name}: {theirs / 1e6:.1f} M", f"{ours / theirs:.2f}×"


def rows(peer: Path = PEER) -> list[tuple[str, str, str, str]]:
    """Work, ours, the alternative, and our speed as a multiple of the alternative's."""
    with one_core():
        jax, q_learning = peer_rate(peer), experiment_rate("cliff-book")
        table = [
            row("Q-learning on cliff-book, one core", q_learning, "JAX", jax),
            row("SARSA on cliff-book, one core", experiment_rate("cliff-book", algorithm="sarsa"), "JAX", jax),
            row("`train cliff-book --runs 30000`, start-up included, one core", command_rate(), "JAX", jax),
        ]
        others = {
            "Expected SARSA": experiment_rate("cliff-book", algorithm="expected-sarsa"),
            "Double Q-learning": experiment_rate("cliff-book", algorithm="double-q"),
            "TD(0)": experiment_rate("small-grid", algorithm="td0"),
            "Q-learning, default settings": experiment_rate("cliff"),
            "Q-learning, softmax": experiment_rate("cliff-book", exploration="softmax"),
            "Q-learning, slip 0.1": experiment_rate("bridge"),
            "Q-learning, slip 2/3": experiment_rate("frozen-lake-8x8"),
            **{f"Q-learning on {name}": experiment_rate(name, 200, algorithm="q-learning") for name in OTHER_WORLDS},
        }
        table += [row(work, rate, "Q-learning on cliff-book", q_learning) for work, rate in others.items()]
        for work, settings in (("Sarsa(λ)", {"algorithm": "sarsa-lambda"}), ("Tile coding", {"features": "tiles"})):
            large, small = learner_rate(1000, **settings), learner_rate(100, **settings)
            table.append(row(f"{work}, 1,000 × 1,000", large, "100 × 100", small))
    turns = [[experiment_rate("cliff-book", 4000, jobs) for jobs in (1, 2)] for _ in range(3)]
    one, two = np.median(turns, axis=0)
    return [*table, row("Q-learning on two cores", two, "one core", one)]


def episodes_to_finish(level, algorithm):
    """The first rung at which the greedy path reaches a terminal for 90% of the seeds."""
    for episodes in LADDER[:-2]:
        runs = results(level, SEEDS, episodes, algorithm=algorithm)
        share = np.mean([run.path.reaches_terminal for run in runs])
        if share >= 0.9:
            return f"{episodes:,}"
    return f"({share:.0%})"


def episodes_to_near_optimal(level):
    """The first rung at which the median value of Q-learning's greedy policy is within 5% of the optimum."""
    mdp, gamma = level.mdp, level.settings.gamma
    best = solve(mdp, gamma).v[mdp.starts].mean()
    for episodes in LADDER:
        runs = results(level, SEEDS, episodes, tables=True, algorithm="q-learning")
        policies = [np.eye(mdp.actions)[np.nan_to_num(run.table).argmax(axis=1)] for run in runs]
        if np.median([evaluate(mdp, gamma, each).v[mdp.starts].mean() for each in policies]) >= best - 0.05 * abs(best):
            return f"{episodes:,}"
    return "more"


def episode_rows():
    levels = {name: load_level(name) for name in shipped_levels()}
    certain = {name: level for name, level in levels.items() if not level.rules.slip}
    yield "", *certain
    for name, method in METHODS.items():
        if not method.plans and method.target != "policy":
            yield name, *(episodes_to_finish(level, name) for level in certain.values())
    slippery = {name: level for name, level in levels.items() if level.rules.slip}
    yield "", *slippery
    yield "q-learning", *map(episodes_to_near_optimal, slippery.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer", nargs="?", type=Path, default=PEER)
    parser.add_argument("--episodes", action="store_true")
    arguments = parser.parse_args()
    for cells in episode_rows() if arguments.episodes else rows(arguments.peer):
        print("|", " | ".join(cells), "|", flush=True)
