"""Q-learning (section 6.5): learn the value of acting greedily, whatever is done next."""

from algorithms.greedy import best_value
from algorithms.jit.kernel import kernel
from algorithms.learning.shared.explanation import reads_best_action
from algorithms.mdp import Floats
from algorithms.method import CONTROL, LINEAR, Method
from algorithms.update import Formula


@kernel
def update(q: Floats, s: int, a: int, r: float, s_next: int, done: bool, alpha: float, gamma: float) -> float:
    target = r if done else r + gamma * best_value(q, s_next)
    q[s, a] += alpha * (target - q[s, a])
    return target


METHOD = Method(
    name="q-learning",
    title="Q-learning",
    summary="learns the greedy policy while exploring",
    section="6.5",
    family="control",
    target="optimal",
    table="Q",
    rule=update,
    formula=Formula("max Q(S′,a)"),
    explain=reads_best_action,
    pseudocode=("Choose A from S using Q", "Take A; observe R, S′", "Move Q(S,A) towards R + γ max Q(S′,a)"),
    settings=(*CONTROL, *LINEAR, "sampling"),
    optimistic=True,
)
