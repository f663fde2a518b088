"""Questions about one row of a table of action values."""

from algorithms.engine.kernel import kernel
from algorithms.mdp import ACTIONS, Floats


@kernel
def larger(x: float, y: float) -> float:
    return x if x > y else y


@kernel
def smaller(x: float, y: float) -> float:
    return x if x < y else y


@kernel
def best_value(q: Floats, s: int) -> float:
    """max over a of Q(s, a)."""
    if q.shape[1] == ACTIONS:  # spelled out, it is three instructions
        return larger(larger(q[s, 0], q[s, 1]), larger(q[s, 2], q[s, 3]))
    best: float = q[s, 0]
    for a in range(1, q.shape[1]):
        best = larger(best, q[s, a])
    return best


@kernel
def mean_value(q: Floats, s: int) -> float:
    total = 0.0
    for a in range(ACTIONS):
        total += q[s, a]
    return total / ACTIONS


@kernel
def first_best(q: Floats, s: int) -> tuple[int, bool]:
    """The first best action, and whether another is as good. 0 meets 1, 2 meets 3, and the winners meet."""
    q0, q1, q2, q3 = float(q[s, 0]), float(q[s, 1]), float(q[s, 2]), float(q[s, 3])  # faster when plain
    early, late = larger(q0, q1), larger(q2, q3)
    early_action, late_action = 1 if q1 > q0 else 0, 3 if q3 > q2 else 2
    runner_up = larger(smaller(early, late), larger(smaller(q0, q1), smaller(q2, q3)))
    return late_action if late > early else early_action, runner_up >= larger(early, late)


@kernel
def best_action(q: Floats, s: int, u: float) -> int:
    """With u uniform in [0, 1), each best action is equally likely."""
    best, ties = best_value(q, s), 0
    for a in range(ACTIONS):
        ties += 1 if q[s, a] == best else 0
    wanted, passed, action = int(u * ties), 0, 0
    for a in range(ACTIONS - 1):
        passed += 1 if q[s, a] == best else 0
        action += 1 if passed <= wanted else 0
    return action
