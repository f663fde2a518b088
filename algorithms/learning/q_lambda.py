"""Watkins's Q(λ) (section 12.10): each Q-learning error reaches back as far as the actions were greedy."""

from algorithms.greedy import best_value
from algorithms.jit.kernel import kernel
from algorithms.learning.shared import traces
from algorithms.learning.shared.explanation import reads_best_action
from algorithms.learning.shared.features import Features
from algorithms.mdp import Floats
from algorithms.memory import Pairs, clear
from algorithms.method import CONTROL, LINEAR, Method
from algorithms.update import Formula, Step


@kernel
def update(
    q: Floats,
    step: Step,
    z: Pairs,
    weights: Floats,
    features: Features,
    alpha: float,
    gamma: float,
    lam: float,
    accumulating: int,
) -> float:
    if q[step.s, step.a] < best_value(q, step.s):  # a tie, or a random step that is a best one, cuts nothing
        clear(z)
    target = step.r if step.done else step.r + gamma * best_value(q, step.s_next)
    delta = target - q[step.s, step.a]
    traces.mark(z, features, step.s, step.a, alpha, accumulating)
    traces.spread(weights, z, delta, gamma * lam)
    return target


METHOD = Method(
    name="q-lambda",
    title="Watkins's Q(λ)",
    summary="Q-learning with traces, cut by exploring",
    section="12.10",
    family="control",
    target="optimal",
    table="Q",
    rule=update,
    formula=Formula("max Q(S′,a)", change="Q ← Q + α δ z"),
    explain=reads_best_action,
    pseudocode=(
        "Choose A from S using Q; observe R, S′",
        "δ ← R + γ max Q(S′,a) − Q(S,A)",
        "Cut z if A was not greedy; mark S, A",
        "Q ← Q + α δ z;  z ← γ λ z",
    ),
    settings=(*CONTROL, *LINEAR, traces.LAMBDA, traces.KIND),
    memory=traces.MEMORY,
    views=traces.VIEWS,
    cost=lambda settings: traces.COST,
    optimistic=True,
)
