"""Q-learning (section 6.5): learn the value of acting greedily, whatever is done next."""

from algorithms.engine.kernel import kernel
from algorithms.greedy import best_value
from algorithms.learning.agent import Update
from algorithms.mdp import Floats


@kernel
def update(q: Floats, s: int, a: int, r: float, s_next: int, done: bool, alpha: float, gamma: float) -> Update:
    future = 0.0 if done else best_value(q, s_next)
    target = r + gamma * future
    old = q[s, a]
    q[s, a] = old + alpha * (target - old)
    return Update(s, a, old, alpha, r, gamma, future, target, q[s, a])
