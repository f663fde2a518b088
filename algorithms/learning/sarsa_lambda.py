"""Sarsa(λ) (section 12.7): each SARSA error also reaches the pairs taken before."""

from algorithms.engine.kernel import kernel
from algorithms.learning import traces
from algorithms.learning.agent import Agent, Step, Update
from algorithms.mdp import Floats


@kernel
def update(agent: Agent, q: Floats, step: Step, a_next: int, alpha: float, gamma: float, lam: float) -> Update:
    s, a, r = step.s, step.a, step.r
    future = 0.0 if step.done else q[step.s_next, a_next]
    target = r + gamma * future
    old = q[s, a]
    traces.mark(agent, s, a, alpha)
    traces.spread(agent, target - old, gamma * lam)
    return Update(s, a, old, alpha, r, gamma, future, target, q[s, a])
