"""What many seeds of one learner have in common."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algorithms.mdp import Floats, Indices
from simulator.training.experiment import Run


class Survey(NamedTuple):
    runs: int
    routes: list[tuple[str, float]]  # each kind of greedy path and its share, the commonest first
    moves: Indices  # [move, 2]: from a state to a state, the commonest first
    shares: list[float]  # of the greedy paths that make each move
    mean: Floats  # the return of each episode
    margin: Floats  # of its 95% confidence interval


def survey(runs: Sequence[Run], smoothing: int = 10) -> Survey:
    """Each run's returns are first averaged over the last `smoothing` episodes."""
    endings = Counter(str(run.path) if run.path.reaches_terminal else str(run.path).split()[0] for run in runs)
    starts, ends = (np.concatenate([run.path.states[part] for run in runs]) for part in (np.s_[:-1], np.s_[1:]))
    codes, counts = np.unique(starts.astype(np.uint64) << np.uint64(32) | ends, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    moves = np.stack(np.divmod(codes[order], np.uint64(2**32)), axis=1).astype(np.uint32)

    totals = np.array([run.returns for run in runs]).cumsum(axis=1)
    totals[:, smoothing:] -= totals[:, :-smoothing].copy()
    smooth = totals / np.minimum(np.arange(1, totals.shape[1] + 1), smoothing)
    margin = 1.96 * smooth.std(axis=0) / np.sqrt(max(len(runs) - 1, 1))
    routes = [(name, count / len(runs)) for name, count in endings.most_common()]
    return Survey(len(runs), routes, moves, (counts[order] / len(runs)).tolist(), smooth.mean(axis=0), margin)
