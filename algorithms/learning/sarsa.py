"""SARSA (section 6.4): learn the value of what is really done next, exploration included."""

from algorithms.jit.kernel import kernel
from algorithms.learning.shared.explanation import reads_next_action
from algorithms.mdp import Floats
from algorithms.method import CONTROL, LINEAR, Method
from algorithms.update import Formula


@kernel
def update(
    q: Floats, s: int, a: int, r: float, s_next: int, a_next: int, done: bool, alpha: float, gamma: float
) -> float:
    target: float = r if done else r + gamma * q[s_next, a_next]
    q[s, a] += alpha * (target - q[s, a])
    return target


METHOD = Method(
    name="sarsa",
    title="SARSA",
    summary="learns the policy that it follows",
    section="6.4",
    family="control",
    target="exploring",
    table="Q",
    rule=update,
    formula=Formula("Q(S′,A′)"),
    explain=reads_next_action,
    pseudocode=("Take A; observe R, S′", "Choose A′ from S′ using Q", "Move Q(S,A) towards R + γ Q(S′,A′)"),
    settings=(*CONTROL, *LINEAR),
    optimistic=True,
)
