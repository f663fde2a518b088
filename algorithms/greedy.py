"""The best entries in the rows of a table of action values."""

import math

import numpy as np

from algorithms.jit.kernel import kernel
from algorithms.mdp import Floats


@kernel
def larger(x: float, y: float) -> float:
    """As max(x, y), but one instruction when compiled."""
    return x if x > y else y


@kernel
def best_value(q: Floats, s: int) -> float:
    """max over a of Q(s, a)."""
    best: float = q[s, 0]
    for a in range(1, q.shape[1]):
        best = larger(best, q[s, a])
    return best


@kernel
def mean_value(q: Floats, s: int) -> float:
    total = 0.0
    for a in range(q.shape[1]):
        total += q[s, a]
    return total / int(q.shape[1])


@kernel
def first_best(q: Floats, s: int) -> tuple[int, bool]:
    """The first best action, and whether another is as good."""
    action, best, second = 0, q[s, 0], -math.inf
    for a in range(1, q.shape[1]):
        value = q[s, a]
        action = a if value > best else action
        second = larger(second, value if value < best else best)
        best = larger(value, best)
    return action, second >= best


@kernel
def count_at_least(q: Floats, s: int, value: float) -> int:
    """How many actions are worth this much or more."""
    count = 0
    for a in range(q.shape[1]):
        count += 1 if q[s, a] >= value else 0
    return count


@kernel
def best_action(q: Floats, s: int, u: float) -> int:
    """argmax over a of Q(s, a). With u uniform in [0, 1), each of several best actions is equally likely."""
    best = best_value(q, s)
    # Count the actions that come before the wanted one of the best. Counting avoids branches.
    wanted, passed, action = int(u * count_at_least(q, s, best)), 0, 0
    for a in range(q.shape[1] - 1):
        passed += 1 if q[s, a] == best else 0
        action += 1 if passed <= wanted else 0
    return action


def row_max(q: Floats) -> Floats:
    """As q.max(axis=-1), which is slow on rows this short."""
    best = q[..., 0]
    for a in range(1, q.shape[-1]):
        best = np.maximum(best, q[..., a])
    return best
