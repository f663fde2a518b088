"""Expected SARSA (section 6.6): SARSA without the luck of the next action."""

from algorithms.engine.kernel import kernel
from algorithms.learning.agent import Agent, Update
from algorithms.learning.exploration import expected_value
from algorithms.mdp import Floats


@kernel
def update(
    agent: Agent, q: Floats, s: int, a: int, r: float, s_next: int, done: bool, alpha: float, gamma: float
) -> Update:
    future = 0.0 if done else expected_value(agent, s_next)
    target = r + gamma * future
    old = q[s, a]
    q[s, a] = old + alpha * (target - old)
    return Update(s, a, old, alpha, r, gamma, future, target, q[s, a])
