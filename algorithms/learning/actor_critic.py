"""One-step actor-critic (section 13.5): a critic learns V by TD(0), and its error teaches a softmax policy."""

from dataclasses import dataclass

import numpy as np

from algorithms.jit.kernel import kernel
from algorithms.learning.shared.explanation import Report, reads_next_state
from algorithms.learning.shared.exploration import BY_POLICY, softmax_chances, softmax_odds, weighted_choice
from algorithms.learning.shared.log import Log, add_to
from algorithms.mdp import Floats, Indices
from algorithms.memory import Array, Record
from algorithms.method import CHANCES, LEARNING, Behaviour, Method, Setting, View
from algorithms.rng import Rng, uniform
from algorithms.update import Formula, Step, Update

POLICY_STEP = Setting(
    "policy-alpha", 0.05, "step size of the policy", limits=(0, 1), stops=CHANCES, symbol="alpha_theta", label="αθ"
)


@dataclass
class Discounting(Record):
    i: float = 1.0  # γ to the power of the time in the episode


@kernel
def act(theta: Floats, s: int, rng: Rng, odds: Floats) -> tuple[int, int]:
    """A ~ π(·|S), where π is the softmax of the preferences θ."""
    return weighted_choice(odds, uniform(rng) * softmax_odds(theta, s, 1.0, odds)), BY_POLICY


@kernel
def update(
    v: Floats,
    theta: Floats,
    step: Step,
    t: int,
    alpha: float,
    alpha_theta: float,
    gamma: float,
    discounting: Discounting,
    odds: Floats,
    log: Log,
) -> float:
    discounting.i = 1.0 if t == 0 else gamma * discounting.i
    target: float = step.r if step.done else step.r + gamma * v[step.s_next]
    delta = target - v[step.s]
    v[step.s] += alpha * delta

    all_odds = softmax_odds(theta, step.s, 1.0, odds)
    for a in range(theta.shape[1]):
        gradient = (1.0 if a == step.a else 0.0) - odds[a] / all_odds  # of ln π(A|S)
        add_to(theta, step.s, a, alpha_theta * discounting.i * delta * gradient, log)
    return target


def explain(report: Report) -> Update:
    update = reads_next_state(report)
    assert update.write
    delta = update.target - update.write.old
    effect = "more likely" if delta > 0 else "less likely" if delta < 0 else "as likely as it was"
    return update._replace(other_writes=report.writes("θ"), remark=f"The same δ makes this action {effect}.")


def chances(theta: Floats, states: Indices) -> Floats:
    odds = np.exp(theta[states] - theta[states].max(axis=1, keepdims=True))
    shares: Floats = odds / odds.sum(axis=1, keepdims=True)
    return shares


METHOD = Method(
    name="actor-critic",
    title="Actor-critic",
    summary="a critic's TD error teaches the policy",
    section="13.5",
    family="control",
    target="optimal",
    table="V",
    rule=update,
    formula=Formula("V(S′)", "V(S)", change="V ← V + α δ;  θ ← θ + αθ I δ ∇ ln π(A|S)"),
    explain=explain,
    pseudocode=(
        "Choose A from π; observe R, S′",
        "δ ← R + γ V(S′) − V(S)",
        "V(S) ← V(S) + α δ",
        "θ ← θ + αθ I δ ∇ ln π(A|S)",
    ),
    settings=(*LEARNING, POLICY_STEP),
    memory={"theta": Array(), "discounting": Discounting},
    views={"π": View("The chance of each action", chances, "chances")},
    behaviour=Behaviour(act, lambda theta, s: softmax_chances(theta, s, 1.0)),
    greedy_in="theta",
    optimistic=True,
)
