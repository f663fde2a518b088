"""REINFORCE (sections 13.3 and 13.4): after each episode, make every action likelier in proportion to its return.

V is learned by Monte Carlo either way. It is shown, values the rest of an episode that was cut short, and may serve as
the baseline.
"""

import math

from algorithms.jit.kernel import kernel
from algorithms.learning import mc_prediction
from algorithms.learning.shared import policy_gradient
from algorithms.learning.shared.explanation import Report
from algorithms.learning.shared.log import Log
from algorithms.learning.shared.policy_gradient import POLICY_STEP, SCALING, ascend, effect_of, scaled
from algorithms.learning.shared.schedules import Schedule
from algorithms.mdp import Floats
from algorithms.memory import Ints, Pairs, append, pair_at
from algorithms.method import LEARNING, Method, Setting
from algorithms.update import Step, Update

BASELINE = Setting("baseline", "off", "subtract V(S) from each return", words=("off", "on"), symbol="baseline")


@kernel
def update(
    q: Floats,
    theta: Floats,
    step: Step,
    gamma: float,
    alpha_theta: float,
    baseline: int,
    scaling: int,
    scale: Floats,
    step_sizes: Schedule,
    episodes: int,
    episode: Pairs,
    first_visit: Ints,
    returns_seen: Ints,
    odds: Floats,
    log: Log,
) -> float:
    """V is the only column of q."""
    last = append(episode, step.s, step.a, step.r, 0.0)
    if not (step.done or step.capped):
        return math.nan

    g = rest = 0.0 if step.done else q[step.s_next, 0]
    for t in range(last, -1, -1):
        s, a = pair_at(episode, t)
        g = episode.value[t] + gamma * g
        error = math.pow(gamma, float(t)) * (g - q[s, 0] if baseline else g)
        if scaling:
            error = scaled(error, scale, s, episodes)
        ascend(theta, s, a, alpha_theta * error, odds, log)
    return mc_prediction.learn_returns(q, episode, rest, gamma, step_sizes, episodes, 0, first_visit, returns_seen, log)


def explain(report: Report, episode: Pairs, baseline: int, alpha_theta: float) -> Update:
    """The log has the policy's writes, which have no target, and then those of V."""
    of_policy = tuple(each.write._replace(table="θ") for each in report.log if math.isnan(each.target))
    update = mc_prediction.explain(report._replace(log=report.log[len(of_policy) :]), episode)
    if update.write is None:
        return update
    name, error = ("δ", update.target - update.write.old) if baseline else ("G", update.target)
    effect = effect_of(alpha_theta * error)
    return update._replace(
        formula=update.formula._replace(change=f"V ← V + α δ;  θ ← θ + αθ γᵗ {name} ∇ ln π(A|S)"),
        other_writes=(*update.other_writes, *of_policy),
        remark=f"Each step's {name} moves the policy. This one makes the first action {effect}.",
    )


METHOD = Method(
    name="reinforce",
    title="REINFORCE",
    summary="whole returns teach the policy",
    section="13.3",
    family="control",
    target="optimal",
    table="V",
    rule=update,
    formula=mc_prediction.METHOD.formula,
    explain=explain,
    pseudocode=(
        "Play an episode using π",
        "For each step: G ← R + γ G",
        "With a baseline, use G − V(S) for G",
        "θ ← θ + αθ γᵗ G ∇ ln π(A|S)",
    ),
    settings=(*LEARNING, POLICY_STEP, SCALING, BASELINE),
    memory={**policy_gradient.MEMORY, **mc_prediction.MEMORY},
    views=policy_gradient.VIEWS,
    behaviour=policy_gradient.BEHAVIOUR,
    greedy_in="theta",
    local=True,
    caveat=policy_gradient.settles_on_a_detour,
)
