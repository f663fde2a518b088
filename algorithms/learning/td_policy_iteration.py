"""Generalized policy iteration (section 4.6): TD(0) evaluates a policy for k episodes, then the model improves it."""

from algorithms.greedy import best_value, mean_value
from algorithms.jit.kernel import kernel
from algorithms.learning import td0
from algorithms.learning.shared.caveats import noisy_under_large_alpha
from algorithms.learning.shared.explanation import Report, reads_next_state
from algorithms.learning.shared.exploration import BY_POLICY, EXPLORATORY, weighted_choice
from algorithms.learning.shared.schedules import Schedule, scheduled, state_visits
from algorithms.mdp import Floats, Mdp
from algorithms.memory import POLICY, Ints
from algorithms.method import COUNTS, EPSILON, LEARNING, Behaviour, Method, Setting
from algorithms.planning.bellman import look_ahead, value_of_start
from algorithms.planning.policy_iteration import make_greedy
from algorithms.rng import Rng, uniform
from algorithms.update import Step, Update

K = Setting(
    "evaluation-episodes",
    20,
    "episodes of TD evaluation before each improvement",
    limits=(1, 100_000),
    whole=True,
    stops=COUNTS,
    symbol="k",
    label="k",
)


@kernel
def act(policy: Floats, s: int, epsilon: float, rng: Rng) -> tuple[int, int]:
    """By π, or at random with chance ε."""
    u = uniform(rng)
    if u < epsilon:
        return int(u / epsilon * policy.shape[1]), EXPLORATORY
    return weighted_choice(policy[s], (u - epsilon) / (1 - epsilon)), BY_POLICY


def chances(policy: Floats, s: int, epsilon: float) -> Floats:
    shares: Floats = epsilon / policy.shape[1] + (1 - epsilon) * policy[s]
    return shares


@kernel
def update(
    mdp: Mdp,
    v: Floats,
    policy: Floats,
    step: Step,
    alpha: float,
    gamma: float,
    k: int,
    episodes: int,
    exploration: Schedule,
    visits: Ints,
) -> float:
    target = td0.update(v, step.s, step.r, step.s_next, step.done, alpha, gamma)
    if not (step.done or step.capped) or (episodes + 1) % k:
        return target

    # TD evaluates only where the policy goes, so the states that it avoids would keep stale values for ever. So the
    # model first backs up every state, in order and then in reverse. A kernel cannot create an array, so Q(s, ·) is
    # worked out in the rows of π, which are about to be replaced.
    q, count, v_start = policy, len(mdp.states), value_of_start(mdp, v)
    for i in range(2 * count):
        s = int(mdp.states[min(i, 2 * count - 1 - i)])
        look_ahead(mdp, v, v_start, gamma, s, q)
        epsilon = scheduled(exploration, episodes, state_visits(visits, s))
        v[s] = (1 - epsilon) * best_value(q, s) + epsilon * mean_value(q, s)

    v_start = value_of_start(mdp, v)
    for state in mdp.states:
        look_ahead(mdp, v, v_start, gamma, state, q)
        make_greedy(policy, q, state, 0.0)
    return target


def explain(report: Report, k: int, episodes: int) -> Update:
    update, left = reads_next_state(report), k - episodes % k
    assert update.write
    if (update.step.done or update.step.capped) and left == k:
        by_td = update.write._replace(new=update.write.old + update.alpha * (update.target - update.write.old))
        return update._replace(write=by_td, remark="Then the model backed up V, and made the policy greedy in it.")
    return update._replace(remark=f"Episodes until the policy is next improved: {left:,}.")


METHOD = Method(
    name="td-policy-iteration",
    title="TD policy iteration",
    summary="evaluates by TD, improves by the model",
    section="4.6",
    family="control",
    target="exploring",
    table="V",
    rule=update,
    formula=td0.METHOD.formula,
    explain=explain,
    pseudocode=(
        "Choose A from S using π; observe R, S′",
        "Move V(S) towards R + γ V(S′)",
        "Every k episodes: back up V; π ← greedy in V",
    ),
    settings=(*LEARNING, *EPSILON, K),
    memory={"policy": POLICY},
    behaviour=Behaviour(act, chances),
    greedy_in="policy",
    caveat=noisy_under_large_alpha,
)
