"""Watkins's Q(λ) (section 12.10): each Q-learning error reaches back as far as the actions were greedy."""

from algorithms.engine.kernel import kernel
from algorithms.greedy import best_value
from algorithms.learning import traces
from algorithms.learning.agent import Agent, Step, Update
from algorithms.mdp import Floats


@kernel
def update(agent: Agent, q: Floats, step: Step, alpha: float, gamma: float, lam: float) -> Update:
    s, a, r = step.s, step.a, step.r
    if q[s, a] < best_value(q, s):  # a tie, or a random step that is a best one, cuts nothing
        traces.cut(agent)
    future = 0.0 if step.done else best_value(q, step.s_next)
    target = r + gamma * future
    old = q[s, a]
    traces.mark(agent, s, a, alpha)
    traces.spread(agent, target - old, gamma * lam)
    return Update(s, a, old, alpha, r, gamma, future, target, q[s, a])
