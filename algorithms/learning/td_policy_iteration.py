"""Generalized policy iteration (section 4.6): TD(0) evaluates a policy for k episodes, then the model improves it."""

from algorithms.engine.kernel import kernel
from algorithms.greedy import best_value, mean_value
from algorithms.learning import td0
from algorithms.learning.agent import Agent, Update
from algorithms.learning.exploration import exploration_rate
from algorithms.mdp import Floats, Mdp
from algorithms.planning.bellman import look_ahead, value_of_start
from algorithms.planning.policy_iteration import make_greedy


@kernel
def update(
    mdp: Mdp,
    agent: Agent,
    v: Floats,
    s: int,
    r: float,
    s_next: int,
    done: bool,
    capped: bool,
    alpha: float,
    gamma: float,
) -> Update:
    terms = td0.update(v, s, r, s_next, done, alpha, gamma)
    if (done or capped) and (agent.now.episodes + 1) % agent.rates.evaluation_episodes == 0:
        improve(mdp, agent, v, gamma)
    return terms


@kernel
def improve(mdp: Mdp, agent: Agent, v: Floats, gamma: float) -> None:
    """Back up V with the model, there and back, and make π greedy in it.

    TD evaluates only where the policy goes. Without the backups, the states that it avoids would keep stale values,
    and it would avoid them for ever.
    """
    q, count = agent.policy, len(mdp.states)  # the rows of π hold Q(s, ·) for a moment
    v_start = value_of_start(mdp, v)
    for i in range(2 * count):
        s = int(mdp.states[min(i, 2 * count - 1 - i)])
        look_ahead(mdp, v, v_start, gamma, s, q)
        epsilon = exploration_rate(agent, s)
        v[s] = (1 - epsilon) * best_value(q, s) + epsilon * mean_value(q, s)
    v_start = value_of_start(mdp, v)
    for state in mdp.states:
        look_ahead(mdp, v, v_start, gamma, state, q)
        make_greedy(agent.policy, q, state, 0.0)
    agent.now.improvements += 1
