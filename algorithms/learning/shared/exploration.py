"""Choosing actions: ε-greedy (section 2.2), softmax (section 2.8), or by a policy's own probabilities."""

import math

import numpy as np

from algorithms.greedy import best_action, best_value, first_best
from algorithms.jit.kernel import kernel
from algorithms.mdp import Floats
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
    if q[s, a] < best_value(q, s):
        return a, EXPLORATORY
    return a, TIE if first_best(q, s)[1] else GREEDY


def softmax_chances(q: Floats, s: int, temperature: float) -> Floats:
    odds = np.zeros(q.shape[1])
    total = softmax_odds(q, s, temperature, odds)
    return odds / total


@kernel
def by_policy(policy: Floats, s: int, epsilon: float, rng: Rng) -> tuple[int, int]:
    u = uniform(rng)
    if u < epsilon:
        return int(u / epsilon * policy.shape[1]), EXPLORATORY
    return weighted_choice(policy[s], (u - epsilon) / (1 - epsilon)), BY_POLICY


def policy_chances(policy: Floats, s: int, epsilon: float) -> Floats:
    chances: Floats = epsilon / policy.shape[1] + (1 - epsilon) * policy[s]
    return chances


# The ways in which a method with action values can explore, by the names that users type.
EXPLORATIONS = {
    "epsilon-greedy": Behaviour(epsilon_greedy, epsilon_greedy_chances),
    "softmax": Behaviour(softmax, softmax_chances),
}
FOLLOW_POLICY = Behaviour(by_policy, policy_chances)
