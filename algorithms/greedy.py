"""Questions about one row of a table of action values."""

from algorithms.kernel import kernel
from algorithms.mdp import Floats


@kernel
def best_value(q: Floats, s: int) -> float:
    """max over a of Q(s, a)."""
    best: float = q[s, 0]
    for a in range(1, q.shape[1]):
        best = q[s, a] if q[s, a] > best else best
    return best


@kernel
def mean_value(q: Floats, s: int) -> float:
    total = 0.0
    for a in range(q.shape[1]):
        total += q[s, a]
    return total / q.shape[1]


@kernel
def count_best(q: Floats, s: int) -> int:
    best, count = best_value(q, s), 0
    for a in range(q.shape[1]):
        count += 1 if q[s, a] == best else 0
    return count


@kernel
def best_action(q: Floats, s: int, u: float) -> int:
    """A best action. With u uniform in [0, 1), each of several is equally likely; 0 gives the first."""
    best, ties, action = best_value(q, s), 0, 0
    for a in range(q.shape[1]):
        if q[s, a] == best:
            ties, action = ties + 1, a
    if ties > 1:
        skip = int(u * ties)
        for a in range(q.shape[1]):
            if q[s, a] == best:
                if skip == 0:
                    return a
                skip -= 1
    return action
