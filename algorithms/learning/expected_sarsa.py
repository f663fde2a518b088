"""Expected SARSA (section 6.6): SARSA without the luck of the next action."""

from algorithms.greedy import best_value, mean_value
from algorithms.jit.kernel import kernel
from algorithms.learning.shared.explanation import Report
from algorithms.learning.shared.exploration import epsilon_greedy_chances, softmax_chances, softmax_odds
from algorithms.mdp import Floats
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
    odds: Floats,
) -> float:
    target = r if done else r + gamma * expected_value(q, s_next, epsilon, softmax, odds)
    q[s, a] += alpha * (target - q[s, a])
    return target


@kernel
def expected_value(q: Floats, s: int, epsilon: float, softmax: bool, odds: Floats) -> float:
    """Σ π(a|s) Q(s, a). Under softmax, `epsilon` is the temperature."""
    if not softmax:
        return (1 - epsilon) * best_value(q, s) + epsilon * mean_value(q, s)
    all_odds, total = softmax_odds(q, s, epsilon, odds), 0.0
    for a in range(q.shape[1]):
        total += odds[a] * q[s, a]
    return total / all_odds


def explain(report: Report, softmax: bool) -> Update:
    chances = (softmax_chances if softmax else epsilon_greedy_chances)(report.next_values[None], 0, report.epsilon)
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
