"""What many seeds of one learner have in common."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algorithms.mdp import Floats, Indices
from simulator.experiments.run import Run
from simulator.experiments.statistics import estimate
from simulator.session.paths import is_only_path, mostly_slips, stream_of
from simulator.world.world import World

MAX_STREAMS = 30  # runs whose streams are drawn


class Survey(NamedTuple):
    runs: int
    routes: list[tuple[str, float]]  # each kind of result and its share, the commonest first
    moves: Indices  # [move, 2]: from a state to a state, the commonest first
    shares: list[float]  # of the policies that make each move
    mean: Floats  # the return of each episode
    margin: Floats  # of its 95% confidence interval


def survey(world: World, runs: Sequence[Run], smoothing: int = 10) -> Survey:
    """Each run's returns are first averaged over the last `smoothing` episodes."""
    endings = Counter(_result(world, run) for run in runs)
    totals = np.array([run.returns for run in runs]).cumsum(axis=1)
    totals[:, smoothing:] -= totals[:, :-smoothing].copy()
    mean, margin = estimate(totals / np.minimum(np.arange(1, totals.shape[1] + 1), smoothing))
    routes = [(name, count / len(runs)) for name, count in endings.most_common()]
    return Survey(len(runs), routes, *_traffic(world, runs), mean, np.nan_to_num(margin))


def _result(world: World, run: Run) -> str:
    if is_only_path(world) or run.outcome is None:
        return str(run.path) if run.path.reaches_terminal else str(run.path).split()[0]
    return f"worth {float(f'{run.outcome.value:.2g}'):zg}" if run.outcome.steps < np.inf else "may never end"


def _traffic(world: World, runs: Sequence[Run]) -> tuple[Indices, list[float]]:
    """The moves of the greedy paths or, where most moves slip, those that the policies really make."""
    if mostly_slips(world.mdp) and all(run.outcome for run in runs[:MAX_STREAMS]):
        runs = runs[:MAX_STREAMS]
        streams = [stream_of(run.policy.mdp, run.policy.actions) for run in runs]
        starts, ends = np.concatenate([each.moves for each in streams]).T
        weights: Floats | None = np.concatenate([each.shares for each in streams])
    else:
        starts, ends = (np.concatenate([run.path.states[part] for run in runs]) for part in (np.s_[:-1], np.s_[1:]))
        weights = None
    codes, which = np.unique(starts.astype(np.int64) * world.mdp.size + ends, return_inverse=True)
    shares = np.bincount(which, weights) / len(runs)
    order = np.argsort(-shares, kind="stable")
    return np.stack(np.divmod(codes[order], world.mdp.size), axis=1).astype(np.uint32), shares[order].tolist()
