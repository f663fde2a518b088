"""TD(0) (section 6.1): learn the state values of a given policy."""

from algorithms.jit.kernel import kernel
from algorithms.learning.shared.explanation import reads_next_state
from algorithms.mdp import Floats
from algorithms.method import LINEAR, PREDICTION, Method
from algorithms.update import Formula


@kernel
def update(v: Floats, s: int, r: float, s_next: int, done: bool, alpha: float, gamma: float) -> float:
    target: float = r if done else r + gamma * v[s_next]
    v[s] += alpha * (target - v[s])
    return target


METHOD = Method(
    name="td0",
    title="TD(0)",
    summary="a given policy's values, step by step",
    section="6.1",
    family="prediction",
    target="policy",
    table="V",
    rule=update,
    formula=Formula("V(S′)", "V(S)"),
    explain=reads_next_state,
    pseudocode=("Choose A from S using π", "Take A; observe R, S′", "Move V(S) towards R + γ V(S′)"),
    settings=(*PREDICTION, *LINEAR),
)
