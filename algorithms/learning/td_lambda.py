"""TD(λ) (section 12.2): each TD error also reaches the states visited before."""

from algorithms.jit.kernel import kernel
from algorithms.learning.shared import traces
from algorithms.learning.shared.explanation import reads_next_state
from algorithms.learning.shared.features import Features
from algorithms.mdp import Floats
from algorithms.memory import Pairs
from algorithms.method import LINEAR, PREDICTION, Method
from algorithms.update import Formula, Step


@kernel
def update(
    v: Floats,
    step: Step,
    z: Pairs,
    weights: Floats,
    features: Features,
    alpha: float,
    gamma: float,
    lam: float,
    accumulating: int,
) -> float:
    target: float = step.r if step.done else step.r + gamma * v[step.s_next]
    delta = target - v[step.s]
    traces.mark(z, features, step.s, 0, alpha, accumulating)
    traces.spread(weights, z, delta, gamma * lam)
    return target


METHOD = Method(
    name="td-lambda",
    title="TD(λ)",
    summary="a given policy's values, with traces",
    section="12.2",
    family="prediction",
    target="policy",
    table="V",
    rule=update,
    formula=Formula("V(S′)", "V(S)", change="V ← V + α δ z"),
    explain=reads_next_state,
    pseudocode=("Take A from π; observe R, S′", "δ ← R + γ V(S′) − V(S)", "Mark S in z", "V ← V + α δ z;  z ← γ λ z"),
    settings=(*PREDICTION, *LINEAR, traces.LAMBDA, traces.KIND),
    memory=traces.MEMORY,
    views=traces.VIEWS,
    cost=lambda settings: traces.COST,
)
