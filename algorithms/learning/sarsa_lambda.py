"""Sarsa(λ) (section 12.7): each SARSA error also reaches the pairs taken before."""

from algorithms.jit.kernel import kernel
from algorithms.learning.shared import traces
from algorithms.learning.shared.explanation import reads_next_action
from algorithms.learning.shared.features import Features
from algorithms.mdp import Floats
from algorithms.memory import Pairs
from algorithms.method import CONTROL, LINEAR, Method
from algorithms.update import Formula, Step


@kernel
def update(
    q: Floats,
    step: Step,
    a_next: int,
    z: Pairs,
    weights: Floats,
    features: Features,
    alpha: float,
    gamma: float,
    lam: float,
    accumulating: int,
) -> float:
    target: float = step.r if step.done else step.r + gamma * q[step.s_next, a_next]
    delta = target - q[step.s, step.a]
    traces.mark(z, features, step.s, step.a, alpha, accumulating)
    traces.spread(weights, z, delta, gamma * lam)
    return target


METHOD = Method(
    name="sarsa-lambda",
    title="Sarsa(λ)",
    summary="SARSA with traces",
    section="12.7",
    family="control",
    target="exploring",
    table="Q",
    rule=update,
    formula=Formula("Q(S′,A′)", change="Q ← Q + α δ z"),
    explain=reads_next_action,
    pseudocode=(
        "Take A; observe R, S′; choose A′",
        "δ ← R + γ Q(S′,A′) − Q(S,A)",
        "Mark S, A in z",
        "Q ← Q + α δ z;  z ← γ λ z",
    ),
    settings=(*CONTROL, *LINEAR, traces.LAMBDA, traces.KIND),
    memory=traces.MEMORY,
    views=traces.VIEWS,
    cost=lambda settings: traces.COST,
    optimistic=True,
)
