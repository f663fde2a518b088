"""One-step actor-critic (section 13.5): a critic learns V by TD(0), and its error teaches a softmax policy."""

from dataclasses import dataclass

from algorithms.jit.kernel import kernel
from algorithms.learning.shared import policy_gradient
from algorithms.learning.shared.explanation import Report, reads_next_state
from algorithms.learning.shared.log import Log
from algorithms.learning.shared.policy_gradient import POLICY_STEP, SCALING, ascend, effect_of, scaled
from algorithms.mdp import Floats
from algorithms.memory import Record
from algorithms.method import LEARNING, Method
from algorithms.update import Formula, Step, Update


@dataclass
class Discounting(Record):
    i: float = 1.0  # γ to the power of the time in the episode


@kernel
def update(
    v: Floats,
    theta: Floats,
    step: Step,
    t: int,
    alpha: float,
    alpha_theta: float,
    scaling: int,
    scale: Floats,
    steps: int,
    gamma: float,
    discounting: Discounting,
    odds: Floats,
    log: Log,
) -> float:
    discounting.i = 1.0 if t == 0 else gamma * discounting.i
    target: float = step.r if step.done else step.r + gamma * v[step.s_next]
    delta = target - v[step.s]
    v[step.s] += alpha * delta

    error = discounting.i * delta
    if scaling:
        error = scaled(error, scale, step.s, steps)
    ascend(theta, step.s, step.a, alpha_theta * error, odds, log)
    return target


def explain(report: Report) -> Update:
    update, of_policy = reads_next_state(report), report.writes("θ")
    taken = of_policy[update.step.a]
    remark = f"The same δ makes this action {effect_of(taken.new - taken.old)}."
    return update._replace(other_writes=of_policy, remark=remark)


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
    settings=(*LEARNING, POLICY_STEP, SCALING),
    memory={**policy_gradient.MEMORY, "discounting": Discounting},
    views=policy_gradient.VIEWS,
    behaviour=policy_gradient.BEHAVIOUR,
    greedy_in="theta",
    optimistic=True,
    local=True,
    caveat=policy_gradient.settles_on_a_detour,
)
