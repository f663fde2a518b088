"""True online Sarsa(λ) (section 12.7): with a dutch trace, each step gives exactly the online λ-return's values."""

from dataclasses import dataclass

from algorithms.jit.kernel import kernel
from algorithms.learning.shared import traces
from algorithms.learning.shared.explanation import reads_next_action
from algorithms.learning.shared.features import Features, descend
from algorithms.mdp import Floats
from algorithms.memory import Pairs, Record
from algorithms.method import CONTROL, LINEAR, Method
from algorithms.update import Formula, Step


@dataclass
class Before(Record):
    q_old: float = 0.0  # Q(S, A) as it was before the previous update


@kernel
def update(
    q: Floats,
    step: Step,
    a_next: int,
    t: int,
    z: Pairs,
    before: Before,
    weights: Floats,
    features: Features,
    alpha: float,
    gamma: float,
    lam: float,
) -> float:
    value, value_next = q[step.s, step.a], 0.0 if step.done else q[step.s_next, a_next]
    target: float = step.r + gamma * value_next
    delta, drift = target - value, value - before.q_old if t else 0.0
    traces.mark_dutch(z, features, step.s, step.a, alpha)
    traces.spread(weights, z, delta + drift, gamma * lam)
    descend(weights, features, step.s, step.a, -alpha * drift)
    before.q_old = value_next
    return target


METHOD = Method(
    name="true-online-sarsa-lambda",
    title="True online Sarsa(λ)",
    summary="Sarsa(λ), exactly as the λ-return has it",
    section="12.7",
    family="control",
    target="exploring",
    table="Q",
    rule=update,
    formula=Formula("Q(S′,A′)", change="w ← w + α (δ + Q − Qold) z − α (Q − Qold) x"),
    explain=reads_next_action,
    pseudocode=(
        "Take A; observe R, S′; choose A′",
        "δ ← R + γ Q′ − Q",
        "z ← γ λ z + (1 − α γ λ z·x) x",
        "w ← w + α (δ + Q − Qold) z − α (Q − Qold) x",
        "Qold ← Q′",
    ),
    settings=(*CONTROL, *LINEAR, traces.LAMBDA),
    memory={**traces.MEMORY, "before": Before},
    views=traces.VIEWS,
    cost=lambda settings: traces.COST,
    optimistic=True,
)
