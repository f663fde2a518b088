"""Linear function approximation (sections 9.4 and 9.5): Q(s, a) = Σ x_i(s) w[i, a].

The rules are written for tables. With features, the loop first computes the rows of q that a rule will read, and
afterwards takes the rule's own α δ down the gradient. No feature vector is longer than 1, so α means what it does for
a table.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algorithms.jit.kernel import kernel
from algorithms.mdp import Floats, Indices

Points = NDArray[np.int32]  # [dimension, s]: the whole coordinates of each state


class Features(NamedTuple):
    """The few features of each state that are not zero."""

    active: Indices  # [s, k]: which ones
    x: Floats  # [s, k]: their values
    unit_weights: Floats  # [i]: the weights under which every state is worth 1


@kernel
def compute_row(q: Floats, weights: Floats, features: Features, s: int) -> None:
    """Make row s of q agree with the weights."""
    for a in range(q.shape[1]):
        total = 0.0
        for k in range(features.x.shape[1]):
            total += features.x[s, k] * weights[features.active[s, k], a]
        q[s, a] = total


@kernel
def descend(weights: Floats, features: Features, s: int, a: int, alpha_delta: float) -> None:
    """w ← w + α δ x(s), for action a."""
    for k in range(features.x.shape[1]):
        weights[features.active[s, k], a] += alpha_delta * features.x[s, k]


def one_hot(states: int) -> Features:
    return Features(np.arange(states, dtype=np.uint32).reshape(-1, 1), np.ones((states, 1)), np.ones(states))


def tile_coding(points: Points, size: int, tilings: int) -> Features:
    """Square tiles in several tilings, offset by (1, 3) units each. One tiling is state aggregation: blocks."""
    active, count = np.empty((points.shape[1], tilings), np.uint32), 0
    for tiling in range(tilings):
        shift = tiling * np.array([[1], [3]], np.int32) % tilings * size // tilings
        down, across = (points + shift) // size
        tile = down * (across.max() + 1) + across
        active[:, tiling] = count + tile
        count += int(tile.max()) + 1
    return Features(active, np.full(active.shape, tilings**-0.5), np.full(count, tilings**-0.5))


def coordinates(points: Points) -> Features:
    """The polynomial basis (1, y, x, y x), with y and x scaled to run from -1 to 1."""
    reach = points.max(axis=1, keepdims=True)
    y, x = (2 * points - reach) / np.maximum(reach, 1)
    values = np.stack([np.ones_like(y), y, x, y * x], axis=1) / 2
    return Features(np.tile(np.arange(4, dtype=np.uint32), (len(values), 1)), values, np.array([2.0, 0, 0, 0]))


def values_of(features: Features, weights: Floats, states: Indices) -> Floats:
    """Many rows of q at once, in plain NumPy. The weights may have a first axis of runs."""
    values = np.zeros((*weights.shape[:-2], len(states), weights.shape[-1]))
    for active, x in zip(features.active[states].T, features.x[states].T, strict=True):
        values += x[:, None] * weights.take(active, axis=-2)
    return values


def fit(features: Features, values: Floats) -> Floats:
    """Weights that give each tile the mean value of its states."""
    active, tilings = features.active.ravel(), features.active.shape[1]
    members = np.maximum(np.bincount(active, minlength=len(features.unit_weights)), 1)
    sums = [np.bincount(active, np.repeat(column, tilings), len(members)) for column in values.T]
    return np.stack(sums, axis=1) * (features.unit_weights / members)[:, None]
