"""Double Q-learning (section 6.7): one table picks the best next action, and the other says what it is worth."""

from algorithms.engine.kernel import kernel
from algorithms.greedy import best_action
from algorithms.learning.agent import Agent, Update
from algorithms.learning.dice import uniform
from algorithms.mdp import Floats


@kernel
def update(
    agent: Agent, q: Floats, s: int, a: int, r: float, s_next: int, done: bool, alpha: float, gamma: float
) -> Update:
    coin, tie_break = divide(2 * uniform(agent.now))
    q1, q2 = agent.halves[coin], agent.halves[1 - coin]
    future = 0.0 if done else q2[s_next, best_action(q1, s_next, tie_break)]
    target = r + gamma * future
    old = q1[s, a]
    q1[s, a] = old + alpha * (target - old)
    q[s, a] = (q1[s, a] + q2[s, a]) / 2  # the agent acts on their mean
    agent.now.update_detail = coin
    return Update(s, a, old, alpha, r, gamma, future, target, q1[s, a])


@kernel
def divide(number: float) -> tuple[int, float]:
    """The whole part and the fraction."""
    return int(number), number - int(number)
