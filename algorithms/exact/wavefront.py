"""Value iteration in place, in a band that travels outward from the goal.

Values flow outward, so from a low start a layer of states settles soon after the layers inside it. Sweeping only
the band that is still changing takes a few dozen backups a state, however large the level.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from algorithms.exact.clock import run
from algorithms.exact.graph import Bits, Ints
from algorithms.exact.infinite import resting
from algorithms.exact.linear import MIN_LEAK
from algorithms.exact.model import Model
from algorithms.greedy import larger
from algorithms.jit.kernel import kernel
from algorithms.mdp import Floats, Indices

FOLDED_MOVES = 9  # only so many moves are checked for staying put, as each doubles the table of weights
CHUNK = 10_000_000  # backups between chances to see Ctrl+C
BARRED = -1e290  # the reward for a move into a state worth -inf


class Tables(NamedTuple):
    """The model, with its states renumbered in the order of the sweep."""

    target: Indices  # [s, m]
    reward: Floats  # [s, m]
    row: Indices  # [s]: its row of `weights`
    weights: Floats  # [row, a, m], flattened
    one_way: Bits  # [s]: it has a move with no move back, so it is not told of changes and always stays stale


class Band(NamedTuple):
    layers: Ints  # where each begins
    v: Floats
    stale: Bits  # [s]: a neighbour has changed since its last backup
    returns: Floats  # [m]: room for r + γ V(s′)
    gamma: float
    threshold: float  # a smaller change counts as none


def low_start(model: Model) -> Floats:
    """Values below the optimal ones; with γ = 1, a guess at such values."""
    worst = min(float(model.only_allowed(model.expected(model.reward)).max(axis=0).min()), 0.0)
    if model.gamma < 1:
        return np.full(model.size, worst / (1 - model.gamma))
    return np.where(resting(model), 0.0, min(worst * model.size, float(model.reward.min())) * 16)


class Wavefront:
    def __init__(self, model: Model) -> None:
        self.model, self.backups = model, 0
        size, goes_on = model.size, model.target < model.size
        ends = (model.target == model.end) & (model.infinite == 0)
        best_ends = ends & (model.reward == model.reward[ends].max(initial=-np.inf))
        search = model.graph.search(np.append(model.end, np.arange(size)), goes_on | best_ends, together=False)
        self.order = search.order[search.order < size]
        self.layers = np.append(np.flatnonzero(np.diff(search.depth[self.order], prepend=0)), size)

        place = np.arange(size + 2)
        place[self.order] = np.arange(size)
        reward = (
            model.reward if model.allowed.all() else np.where(model.enters(model.infinite < 0), BARRED, model.reward)
        )
        shape, weights = model.target.T.shape, _weights(model)
        row, one_way = np.zeros(size, np.uint32), np.zeros(size, np.uint8)
        self.tables = Tables(np.empty(shape, np.uint32), np.empty(shape), row, weights.ravel(), one_way)
        self._variant, (lay_out, self._travel) = str(weights.shape[1:]), _kernels(*weights.shape[1:])
        run(lay_out, True, place, model.target, reward, self.tables, variant=self._variant)
        if model.chance.shape[2] > 1:
            row[:] = self.order

    def sweep(self, v: Floats, threshold: float, budget: int) -> Floats:
        """Send the band across once, or until `budget` backups are made in all."""
        laid_out, back, front = np.append(v[self.order], (0.0, v[self.model.starts].mean())), 0, 0
        stale, returns = np.ones(len(laid_out), np.uint8), np.empty(len(self.model.target))
        band = Band(self.layers, laid_out, stale, returns, self.model.gamma, threshold)
        while back < len(self.layers) - 1 and self.backups < budget:
            chunk = min(CHUNK, budget - self.backups)
            back, front, made = run(self._travel, True, self.tables, band, back, front, chunk, variant=self._variant)
            self.backups += made
        v = np.empty_like(v)
        v[self.order] = laid_out[:-2]
        return v


def _weights(model: Model) -> Floats:
    """[row, a, m]: the chances, scaled as if a move that stays put were repeated until it does not.

    If the states share their chances, bit m of the row says that move m stays put. Otherwise each state has a row.
    """
    moves = np.arange(len(model.target))
    if model.chance.shape[2] == 1:
        stays = np.arange(2 ** min(len(moves), FOLDED_MOVES)) >> moves[:, None].clip(max=FOLDED_MOVES) & 1
    else:
        stays = (model.target == np.arange(model.size)) & (moves < FOLDED_MOVES)[:, None]
    leaves = 1 - model.gamma + model.expected(model.gamma * (1.0 - stays))
    return (model.chance / np.maximum(leaves, MIN_LEAK)[:, None]).transpose(2, 0, 1)


@cache
def _kernels(actions: int, moves: int) -> tuple[Callable[..., None], Callable[..., tuple[int, int, int]]]:
    """The counts are constants in these, so that the compiler unrolls their loops."""

    @kernel
    def leads(target: Ints, s: int, to: int, likeliest: int) -> bool:
        for m in range(moves):  # noqa: SIM110
            if target[(likeliest + m) % moves, np.uint64(s)] == to:
                return True
        return False

    @kernel
    def lay_out(place: Ints, target: Ints, reward: Floats, tables: Tables) -> None:
        size = len(tables.row)
        for s in range(size):
            i, stays, one_way = place[s], 0, False
            for m in range(moves):
                after = target[m, s]
                tables.target[i, m], tables.reward[i, m] = place[after], reward[m, s]
                if after == s and m < FOLDED_MOVES:
                    tables.target[i, m] = size
                    stays |= 1 << m
                elif after < size and not one_way:
                    one_way = not leads(target, after, s, m + moves // 2)  # on a grid, the opposite move
            tables.row[i], tables.one_way[i] = stays, one_way

    @kernel
    def backup(tables: Tables, band: Band, s: int) -> float:
        x, weights, row, best = band.returns, tables.weights, int(tables.row[s]), 0.0
        for m in range(moves):
            x[m] = tables.reward[s, m] + band.gamma * band.v[tables.target[s, m]]
        for a in range(actions):
            first = (row * actions + a) * moves
            q = weights[first + moves - 1] * x[moves - 1] if moves % 2 else -0.0
            for pair in range(moves // 2):  # adding in pairs lets the processor overlap the work
                q += weights[first + 2 * pair] * x[2 * pair] + weights[first + 2 * pair + 1] * x[2 * pair + 1]
            best = larger(best, q) if a else q
        return best

    @kernel
    def travel(tables: Tables, band: Band, back: int, front: int, budget: int) -> tuple[int, int, int]:
        """Sweep the layers from `back` to `front`. The front moves on each time, and the back once it has settled."""
        layers, v, stale, last, made = band.layers, band.v, band.stale, len(band.layers) - 1, 0
        while back < last and made < budget:
            front = min(front + 1 + (front - back) // 32, last)
            made += (layers[front] - layers[back]) // 8  # skipping is not free
            unsettled = front + 1
            for layer in range(back, front):
                for s in range(np.uint64(layers[layer]), np.uint64(layers[layer + 1])):
                    if stale[s]:
                        old, v[s], stale[s] = v[s], backup(tables, band, s), tables.one_way[s]
                        made += 1
                        if abs(v[s] - old) > band.threshold:
                            unsettled = min(unsettled, layer)
                            for m in range(moves):
                                stale[tables.target[s, m]] = 1
            back = max(unsettled - 1, 0)
        return back, front, made

    return lay_out, travel
