"""What many seeds of one learner have in common."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from algorithms.mdp import END, Floats, Indices
from simulator.experiments.run import Run
from simulator.experiments.statistics import estimate
from simulator.explain.numbers import brief, round_up
from simulator.session.paths import is_only_path, mostly_slips, stream_of
from simulator.world.world import World

MAX_STREAMS = 30  # runs whose streams are drawn
SMOOTHING = 10  # episodes over which returns are averaged
TOTAL_POINTS = 200


class Curve(NamedTuple):
    x: Floats
    mean: Floats
    margin: Floats  # of its 95% confidence interval


class Survey(NamedTuple):
    runs: int
    stage: int  # of the world, at the end of the first run
    routes: list[tuple[str, float]]  # each kind of result and its share, the commonest first
    moves: Indices  # [move, 2]: from a state to a state, the commonest first
    shares: list[float]  # of the policies that make each move
    curves: dict[str, Curve]  # by the name of their chart


def survey(world: World, runs: Sequence[Run]) -> Survey:
    """Runs whose errors were measured are judged by those, and others by their greedy policies."""
    first, worlds = runs[0], [world, *(each.world for each in world.stages)]
    stage, episodes = first.stage, np.arange(1.0, len(first.returns) + 1)
    endings = Counter(_result(worlds[run.stage], run) for run in runs)
    routes = [(name, count / len(runs)) for name, count in endings.most_common()]
    if "error" in first.measured:
        curves = {"error": _curve(episodes, np.array([run.measured["error"] for run in runs]))}
        return Survey(len(runs), stage, routes, np.zeros((0, 2), np.uint32), [], curves)
    returns, lengths = np.array([run.returns for run in runs]), np.array([run.lengths for run in runs], np.float64)
    curves = {
        "return": _curve(episodes, _smoothed(returns)),
        "steps": _curve(episodes, lengths),
        "cumulative": _total(world, returns.cumsum(axis=1), lengths.cumsum(axis=1)),
    }
    return Survey(len(runs), stage, routes, *_traffic(worlds[stage], runs), curves)


def _curve(x: Floats, samples: Floats) -> Curve:
    mean, margin = estimate(samples)
    return Curve(x, mean, np.nan_to_num(margin))


def _smoothed(samples: Floats) -> Floats:
    totals = samples.cumsum(axis=1)
    totals[:, SMOOTHING:] -= totals[:, :-SMOOTHING].copy()
    totals /= np.minimum(np.arange(1, totals.shape[1] + 1), SMOOTHING)
    return totals


def _total(world: World, rewards: Floats, steps: Floats) -> Curve:
    """The reward so far against steps, as far as every run has gone. A change of the world is kept well in view."""
    changes = [each.count for each in world.stages if each.unit == "steps"]
    x = np.linspace(0, min(steps[:, -1].min(), 3 * max(changes, default=np.inf)), TOTAL_POINTS)
    return _curve(
        x, np.array([np.interp(x, np.r_[0, at], np.r_[0, paid]) for at, paid in zip(steps, rewards, strict=True)])
    )


def _result(world: World, run: Run) -> str:
    if run.diverged:
        return "diverged"
    if "error" in run.measured:
        error = run.measured["error"][-1]
        return f"error up to {round_up(error):g}" if 0 < error < np.inf else f"error {brief(error)}"
    if is_only_path(world) and run.path.reaches_terminal:
        return str(run.path)
    if run.outcome and (run.outcome.steps < np.inf or not (world.mdp.event == END).any()):
        return f"worth {float(f'{run.outcome.value:.2g}'):zg}"
    if run.outcome and run.outcome.ends:
        return "may never end"
    return str(run.path) if run.path.reaches_terminal else "no path yet"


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
