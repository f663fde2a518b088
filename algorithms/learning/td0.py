"""TD(0) (section 6.1): learn the state values of a given policy."""

from algorithms.engine.kernel import kernel
from algorithms.learning.agent import Update
from algorithms.mdp import Floats


@kernel
def update(v: Floats, s: int, r: float, s_next: int, done: bool, alpha: float, gamma: float) -> Update:
    future = 0.0 if done else v[s_next]
    target = r + gamma * future
    old = v[s]
    v[s] = old + alpha * (target - old)
    return Update(s, 0, old, alpha, r, gamma, future, target, v[s])
