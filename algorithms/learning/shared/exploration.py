"""Choosing actions: ε-greedy (section 2.2), UCB (2.7), softmax (2.8), or by a policy's own probabilities."""

import math

import numpy as np

from algorithms.greedy import best_action, best_value, count_at_least, first_best
from algorithms.jit.kernel import kernel
from algorithms.learning.shared.schedules import state_visits
from algorithms.mdp import Floats
from algorithms.memory import Ints
from algorithms.method import Behaviour
from algorithms.rng import Rng, uniform

# How an action came to be taken.
GREEDY, EXPLORATORY, TIE, BY_POLICY, SAMPLED, DRIVEN = range(6)


@kernel
def epsilon_greedy(q: Floats, s: int, epsilon: float, rng: Rng) -> tuple[int, int]:
    """One uniform number decides both whether to explore and which way."""
    u = uniform(rng)
    if u < epsilon:
        return int(u / epsilon * q.shape[1]), EXPLORATORY
    a, tied = first_best(q, s)
    if tied:
        return best_action(q, s, (u - epsilon) / (1 - epsilon)), TIE
    return a, GREEDY


def epsilon_greedy_chances(q: Floats, s: int, epsilon: float) -> Floats:
    best = q[s] == q[s].max()
    chances: Floats = epsilon / len(best) + (1 - epsilon) * best / max(best.sum(), 1)
    return chances


@kernel
def greedy_chance(q: Floats, s: int, a: int) -> float:
    """π(a|s) for the greedy policy, which shares its ties evenly."""
    best = best_value(q, s)
    return 1 / count_at_least(q, s, best) if q[s, a] == best else 0.0


@kernel
def softmax_odds(q: Floats, s: int, temperature: float, odds: Floats) -> float:
    """Fill in odds proportional to exp(Q / T) and return their sum. Measured from the best, they cannot overflow."""
    best, total = best_value(q, s), 0.0
    for a in range(q.shape[1]):
        gap = best - q[s, a]
        odds[a] = 1.0 if gap == 0 else math.exp(-gap / temperature) if gap < 40 * temperature else 0.0
        total += odds[a]
    return total


@kernel
def weighted_choice(odds: Floats, u: float) -> int:
    """Lay the odds end to end, and return the entry in whose stretch u falls."""
    chosen, before = 0, 0.0
    for each in range(len(odds)):
        chosen = each if (odds[each] > 0) & (u >= before) else chosen
        before += odds[each]
    return chosen


@kernel
def softmax(q: Floats, s: int, temperature: float, rng: Rng, odds: Floats) -> tuple[int, int]:
    a = weighted_choice(odds, uniform(rng) * softmax_odds(q, s, temperature, odds))
    return a, _how(q, s, a)


@kernel
def _how(q: Floats, s: int, a: int) -> int:
    if q[s, a] < best_value(q, s):
        return EXPLORATORY
    return TIE if first_best(q, s)[1] else GREEDY


def softmax_chances(q: Floats, s: int, temperature: float) -> Floats:
    odds = np.zeros(q.shape[1])
    total = softmax_odds(q, s, temperature, odds)
    return odds / total


@kernel
def ucb_odds(q: Floats, visits: Ints, s: int, c: float, odds: Floats) -> float:
    """Give odds of 1 to the actions with the highest Q + c √(ln N(s) / N(s, a)), and return their number."""
    log_visits, best, count = math.log(max(state_visits(visits, s), 1)), -math.inf, 0.0
    for a in range(q.shape[1]):
        odds[a] = q[s, a] + c * math.sqrt(log_visits / visits[s, a]) if visits[s, a] else math.inf
        best = max(best, odds[a])
    for a in range(q.shape[1]):
        odds[a] = 0.0 if odds[a] < best else 1.0
        count += odds[a]
    return count


@kernel
def ucb(q: Floats, visits: Ints, s: int, ucb_c: float, rng: Rng, odds: Floats) -> tuple[int, int]:
    a = weighted_choice(odds, uniform(rng) * ucb_odds(q, visits, s, ucb_c, odds))
    return a, _how(q, s, a)


def ucb_chances(q: Floats, visits: Ints, s: int, ucb_c: float) -> Floats:
    odds = np.zeros(q.shape[1])
    total = ucb_odds(q, visits, s, ucb_c, odds)
    return odds / total


@kernel
def by_policy(policy: Floats, s: int, rng: Rng) -> tuple[int, int]:
    return weighted_choice(policy[s], uniform(rng)), BY_POLICY


# The ways in which a method with action values can explore, by the names that users type.
EXPLORATIONS = {
    "epsilon-greedy": Behaviour(epsilon_greedy, epsilon_greedy_chances),
    "softmax": Behaviour(softmax, softmax_chances),
    "ucb": Behaviour(ucb, ucb_chances),
}
FOLLOW_POLICY = Behaviour(by_policy, lambda policy, s: policy[s].copy())
