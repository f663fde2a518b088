"""Choosing actions: ε-greedy (section 2.2), softmax (section 2.8), or by a given policy."""

import math

from algorithms.engine.kernel import kernel
from algorithms.greedy import best_action, best_value, first_best, mean_value
from algorithms.learning.agent import BY_POLICY, EXPLORATORY, GREEDY, TIE, Agent
from algorithms.learning.dice import uniform
from algorithms.learning.schedules import BY_VISITS, scheduled
from algorithms.mdp import ACTIONS, Floats


@kernel
def state_visits(agent: Agent, s: int) -> int:
    total = 0
    for a in range(ACTIONS):
        total += agent.visits[s, a]
    return total


@kernel
def exploration_rate(agent: Agent, s: int) -> float:
    """ε, or the temperature, in state s."""
    schedule = agent.rates.exploration
    return scheduled(schedule, agent.now.episodes, state_visits(agent, s) if schedule.by == BY_VISITS else 0)


@kernel
def epsilon_greedy(q: Floats, s: int, epsilon: float, u: float) -> tuple[int, int]:
    """An action and how it was chosen. One uniform number decides both whether to explore and which way."""
    if u < epsilon:
        return int(u / epsilon * ACTIONS), EXPLORATORY
    a, tied = first_best(q, s)
    if tied:
        return best_action(q, s, (u - epsilon) / (1 - epsilon)), TIE
    return a, GREEDY


@kernel
def softmax_odds(q: Floats, s: int, temperature: float, odds: Floats) -> float:
    """Fill in odds proportional to exp(Q / T) and return their sum. Measured from the best, they cannot overflow."""
    best, total = best_value(q, s), 0.0
    for a in range(ACTIONS):
        gap = best - q[s, a]
        odds[a] = 1.0 if gap == 0 else math.exp(-gap / temperature) if gap < 40 * temperature else 0.0
        total += odds[a]
    return total


@kernel
def weighted_choice(odds: Floats, u: float) -> int:
    """The entry in whose share u falls, when the odds are laid end to end."""
    chosen, before = 0, 0.0
    for each in range(ACTIONS):
        chosen = each if (odds[each] > 0) & (u >= before) else chosen
        before += odds[each]
    return chosen


@kernel
def choose_by_value(agent: Agent, s: int) -> tuple[int, int]:
    q, rate, u = agent.table.q, exploration_rate(agent, s), uniform(agent.now)
    if not agent.rates.softmax:
        return epsilon_greedy(q, s, rate, u)
    a = weighted_choice(agent.odds, u * softmax_odds(q, s, rate, agent.odds))
    return a, EXPLORATORY if q[s, a] < best_value(q, s) else TIE if first_best(q, s)[1] else GREEDY


@kernel
def choose_by_policy(agent: Agent, s: int) -> tuple[int, int]:
    epsilon, u = exploration_rate(agent, s), uniform(agent.now)
    if u < epsilon:
        return int(u / epsilon * ACTIONS), EXPLORATORY
    return weighted_choice(agent.policy[s], (u - epsilon) / (1 - epsilon)), BY_POLICY


@kernel
def expected_value(agent: Agent, s: int) -> float:
    """Σ π(a|s) Q(s, a), under the way that the agent explores."""
    q, rate = agent.table.q, exploration_rate(agent, s)
    if not agent.rates.softmax:
        return (1 - rate) * best_value(q, s) + rate * mean_value(q, s)
    total, weighted = softmax_odds(q, s, rate, agent.odds), 0.0
    for a in range(ACTIONS):
        weighted += agent.odds[a] * q[s, a]
    return weighted / total
