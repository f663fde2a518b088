"""Value iteration and Q-value iteration from zero, as in algorithms.planning, but on all states at once."""

from collections.abc import Iterator

import numpy as np

from algorithms.exact.model import Model
from algorithms.mdp import Floats

Sweeps = Iterator[tuple[Floats, float]]  # the values after each sweep, and its largest change


def value_iteration(model: Model) -> Sweeps:
    v = np.zeros(model.size)
    while True:
        before, v = v, model.only_allowed(model.action_values(v)).max(axis=0)
        yield v, float(np.abs(v - before).max())


def q_iteration(model: Model) -> Sweeps:
    q, v = np.zeros(model.allowed.shape), np.zeros(model.size)
    while True:
        before, q = q, model.action_values(v)
        v = model.only_allowed(q).max(axis=0)
        yield v, float(np.abs(q - before).max())
