"""SARSA (section 6.4): learn the value of what is really done next, exploration included."""

from algorithms.engine.kernel import kernel
from algorithms.learning.agent import Update
from algorithms.mdp import Floats


@kernel
def update(
    q: Floats, s: int, a: int, r: float, s_next: int, a_next: int, done: bool, alpha: float, gamma: float
) -> Update:
    future = 0.0 if done else q[s_next, a_next]
    target = r + gamma * future
    old = q[s, a]
    q[s, a] = old + alpha * (target - old)
    return Update(s, a, old, alpha, r, gamma, future, target, q[s, a])
