"""Policy iteration (section 4.6) with TD(0) as its evaluation step, and the model for its improvement step."""

from algorithms.kernel import kernel
from algorithms.learning import td0
from algorithms.learning.agent import Agent, Update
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
    evaluated = done and (agent.now.episodes + 1) % agent.rates.evaluation_episodes == 0
    # A policy that takes more steps than there are states goes in circles, and evaluating it further spoils V.
    circling = capped or (agent.now.episode_steps + 1) % len(mdp.states) == 0
    if evaluated or circling:
        v_start = value_of_start(mdp, v)
        for state in mdp.states:
            look_ahead(mdp, v, v_start, gamma, state, agent.policy)  # the row holds Q(s, ·) for a moment
            make_greedy(agent.policy, agent.policy, state, 0.0)
        agent.now.improvements += 1
    return terms
