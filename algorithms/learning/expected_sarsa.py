"""Expected SARSA (section 6.6): SARSA without the luck of the next action."""

from algorithms.greedy import best_value, mean_value
from algorithms.jit.kernel import kernel
from algorithms.learning.shared.explanation import Report
from algorithms.learning.shared.exploration import (
    epsilon_greedy_chances,
    softmax_chances,
    softmax_odds,
    ucb_chances,
    ucb_odds,
)
from algorithms.mdp import Floats
from algorithms.memory import Ints
from algorithms.method import CONTROL, LINEAR, Method
from algorithms.update import Formula, Update


@kernel
def update(
    q: Floats,
    s: int,
    a: int,
    r: float,
    s_next: int,
    done: bool,
    alpha: float,
    gamma: float,
    epsilon: float,
    softmax: bool,
    ucb: bool,
    ucb_c: float,
    visits: Ints,
    odds: Floats,
) -> float:
    # Σ π(a|S′) Q(S′, a), for the π that it explores by. Under softmax, `epsilon` is the temperature.
    if softmax:
        expected = weighted_mean(q, s_next, odds, softmax_odds(q, s_next, epsilon, odds))
    elif ucb:
        expected = weighted_mean(q, s_next, odds, ucb_odds(q, visits, s_next, ucb_c, odds))
    else:
        expected = (1 - epsilon) * best_value(q, s_next) + epsilon * mean_value(q, s_next)
    target = r if done else r + gamma * expected
    q[s, a] += alpha * (target - q[s, a])
    return target


@kernel
def weighted_mean(q: Floats, s: int, odds: Floats, all_odds: float) -> float:
    total = 0.0
    for a in range(q.shape[1]):
        total += odds[a] * q[s, a]
    return total / all_odds


def explain(report: Report, softmax: bool, ucb: bool, ucb_c: float, visits: Ints) -> Update:
    row = report.next_values[None]
    if ucb:
        chances = ucb_chances(row, visits[report.update.step.s_next][None], 0, ucb_c)
    else:
        chances = (softmax_chances if softmax else epsilon_greedy_chances)(row, 0, report.epsilon)
    return report.reading(enumerate(chances.tolist()))


METHOD = Method(
    name="expected-sarsa",
    title="Expected SARSA",
    summary="averages over the next action",
    section="6.6",
    family="control",
    target="exploring",
    table="Q",
    rule=update,
    formula=Formula("Σ π(a|S′) Q(S′,a)"),
    explain=explain,
    pseudocode=("Choose A from S using Q", "Take A; observe R, S′", "Move Q(S,A) towards R + γ Σ π(a|S′) Q(S′,a)"),
    settings=(*CONTROL, *LINEAR),
    optimistic=True,
)
