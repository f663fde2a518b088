"""TD(λ) (section 12.2): each TD error also reaches the states visited before."""

from algorithms.engine.kernel import kernel
from algorithms.learning import traces
from algorithms.learning.agent import Agent, Update
from algorithms.mdp import Floats


@kernel
def update(
    agent: Agent, v: Floats, s: int, r: float, s_next: int, done: bool, alpha: float, gamma: float, lam: float
) -> Update:
    future = 0.0 if done else v[s_next]
    target = r + gamma * future
    old = v[s]
    traces.mark(agent, s, 0, alpha)
    traces.spread(agent, target - old, gamma * lam)
    return Update(s, 0, old, alpha, r, gamma, future, target, v[s])
