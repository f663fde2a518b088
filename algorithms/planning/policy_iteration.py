"""Policy iteration (section 4.3): evaluate the policy, make it greedy, and repeat until it stays as it is."""

from algorithms.engine.kernel import kernel
from algorithms.greedy import best_value
from algorithms.mdp import ACTIONS, Floats, Mdp
from algorithms.planning import policy_evaluation
from algorithms.planning.bellman import look_ahead
from algorithms.planning.sweep import EVALUATING, IMPROVING, NOISE, Plan

# With γ = 1 a policy that never finishes has no finite value, so one evaluation may not go on for ever.
LONGEST_EVALUATION = 200


@kernel
def make_greedy(policy: Floats, q: Floats, s: int, tolerance: float) -> None:
    """Share π(·|s) equally among the best actions."""
    good_enough, best_actions = best_value(q, s) - tolerance, 0
    for a in range(ACTIONS):
        best_actions += 1 if q[s, a] >= good_enough else 0
    for a in range(ACTIONS):
        policy[s, a] = 1 / best_actions if q[s, a] >= good_enough else 0.0


@kernel
def improve(policy: Floats, q: Floats, s: int, tolerance: float) -> bool:
    """Make π(·|s) greedy, unless it is already: so equal actions never flip. Returns whether it changed."""
    for a in range(ACTIONS):
        if policy[s, a] > 0 and q[s, a] < best_value(q, s) - tolerance:
            make_greedy(policy, q, s, tolerance)
            return True
    return False


@kernel
def backup(mdp: Mdp, plan: Plan, s: int) -> float:
    if plan.now.phase == EVALUATING:
        return policy_evaluation.backup(mdp, plan, s)
    look_ahead(mdp, plan.v_before, plan.now.v_start, plan.gamma, s, plan.q)
    if improve(plan.policy, plan.q, s, plan.tolerance + NOISE * abs(plan.v[s])):
        plan.now.switched += 1
    return float(plan.v[s])


@kernel
def finish(plan: Plan) -> None:
    """After a sweep: change phase when this one is done."""
    now = plan.now
    if now.phase == EVALUATING:
        now.phase_sweeps += 1
        if now.last_change <= plan.tolerance or now.phase_sweeps > LONGEST_EVALUATION:
            now.phase, now.switched = IMPROVING, 0
    else:
        now.settled = 1 if now.switched == 0 and now.phase_sweeps <= LONGEST_EVALUATION else 0
        now.phase, now.phase_sweeps = EVALUATING, 0
        now.improvements += 1
