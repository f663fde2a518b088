"""Value iteration in place, in a band that travels outward from the goal.

Values flow outward, so from a low start a layer of states settles soon after the layers inside it. Sweeping only
the band that is still changing takes a few dozen backups a state, however large the level.
"""

from typing import NamedTuple

import numpy as np

from algorithms.engine.kernel import kernel
from algorithms.exact.clock import run
from algorithms.exact.graph import Bits, Ints
from algorithms.exact.infinite import resting
from algorithms.exact.linear import LEAST_LEAK
from algorithms.exact.model import Model
from algorithms.greedy import larger
from algorithms.mdp import Floats, Indices

ACTIONS = 4
CHUNK = 10_000_000  # backups between chances to see Ctrl+C
BARRED = -1e290  # the reward for a move into a state worth -inf


Tables = tuple[Indices, Floats, Bits, Floats]  # target [s, m], reward [s, m], staying moves [s], weights [stays, a, m]


class Band(NamedTuple):
    layers: Ints  # where each begins
    v: Floats
    stale: Bits  # [s]: a neighbour has changed since its last backup
    gamma: float
    threshold: float  # a smaller change counts as none


def low_start(model: Model) -> Floats:
    """Values below the optimal ones; with γ = 1, a guess at such values."""
    worst = min(float(model.only_allowed(model.chance @ model.reward).max(axis=0).min()), 0.0)
    if model.gamma < 1:
        return np.full(model.size, worst / (1 - model.gamma))
    return np.where(resting(model), 0.0, min(worst * model.size, float(model.reward.min())) * 16)


class Outward:
    def __init__(self, model: Model) -> None:
        self.model, self.backups = model, 0
        size, goes_on = model.size, model.target < model.size
        ends = (model.target == model.end) & (model.infinite == 0)
        best_ends = ends & (model.reward == model.reward[ends].max(initial=-np.inf))
        search = model.graph.search(np.append(model.end, np.arange(size)), goes_on | best_ends, together=False)
        self.order = search.order[search.order < size]
        self.layers = np.append(np.flatnonzero(np.diff(search.depth[self.order], prepend=0)), size)

        # A move that stays put is repeated until it does not: that scales the action's chances.
        stays = np.unpackbits(np.arange(2**ACTIONS, dtype=np.uint8)[:, None], axis=1, count=ACTIONS, bitorder="little")
        leaves = 1 - model.gamma + model.gamma * (1 - stays) @ model.chance.T
        weights = model.chance / np.maximum(leaves, LEAST_LEAK)[:, :, None]

        place = np.arange(size + 2)
        place[self.order] = np.arange(size)
        reward = (
            model.reward if model.allowed.all() else np.where(model.enters(model.infinite < 0), BARRED, model.reward)
        )
        self.tables = np.empty((size, ACTIONS), np.uint32), np.empty((size, ACTIONS)), np.zeros(size, np.uint8), weights
        run(_lay_out, True, self.order, place, model.target, reward, self.tables)

    def sweep(self, v: Floats, threshold: float, budget: int) -> Floats:
        """Send the band across once, or until `budget` backups are made in all."""
        laid_out, back, front = np.append(v[self.order], (0.0, v[self.model.starts].mean())), 0, 0
        band = Band(self.layers, laid_out, np.ones(len(laid_out), np.uint8), self.model.gamma, threshold)
        while back < len(self.layers) - 1 and self.backups < budget:
            back, front, made = run(_travel, True, self.tables, band, back, front, min(CHUNK, budget - self.backups))
            self.backups += made
        v = np.empty_like(v)
        v[self.order] = laid_out[:-2]
        return v


@kernel
def _lay_out(order: Ints, place: Ints, old_target: Ints, old_reward: Floats, tables: Tables) -> None:
    """Renumber the states in the order of the sweep, so that it reads memory in order."""
    target, reward, stays, _ = tables
    for s in range(len(order)):
        i = place[s]
        for m in range(ACTIONS):
            target[i, m], reward[i, m] = place[old_target[m, s]], old_reward[m, s]
            if old_target[m, s] == s:
                target[i, m] = len(order)
                stays[i] |= 1 << m


@kernel
def _travel(tables: Tables, band: Band, back: int, front: int, budget: int) -> tuple[int, int, int]:
    layers, v, stale, gamma, threshold = band
    target, last, made = tables[0], len(layers) - 1, 0
    while back < last and made < budget:
        front = min(front + 1 + (front - back) // 32, last)
        made += (layers[front] - layers[back]) // 8  # skipping is not free
        unsettled = front + 1
        for layer in range(back, front):
            for s in range(np.uint64(layers[layer]), np.uint64(layers[layer + 1])):
                if stale[s]:
                    old, v[s], stale[s] = v[s], _backup(tables, v, gamma, s), 0
                    made += 1
                    if abs(v[s] - old) > threshold:
                        unsettled = min(unsettled, layer)
                        for m in range(ACTIONS):
                            stale[target[s, m]] = 1
        back = max(unsettled - 1, 0)
    return back, front, made


@kernel
def _backup(tables: Tables, v: Floats, gamma: float, s: int) -> float:
    target, reward, stays, weights = tables
    x0, x1 = reward[s, 0] + gamma * v[target[s, 0]], reward[s, 1] + gamma * v[target[s, 1]]
    x2, x3 = reward[s, 2] + gamma * v[target[s, 2]], reward[s, 3] + gamma * v[target[s, 3]]
    k = stays[s]
    q0, q1 = _dot(weights, k, 0, x0, x1, x2, x3), _dot(weights, k, 1, x0, x1, x2, x3)
    q2, q3 = _dot(weights, k, 2, x0, x1, x2, x3), _dot(weights, k, 3, x0, x1, x2, x3)
    return larger(larger(q0, q1), larger(q2, q3))


@kernel
def _dot(weights: Floats, k: int, a: int, x0: float, x1: float, x2: float, x3: float) -> float:
    total: float = (weights[k, a, 0] * x0 + weights[k, a, 1] * x1) + (weights[k, a, 2] * x2 + weights[k, a, 3] * x3)
    return total
