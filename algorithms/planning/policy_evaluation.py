"""Iterative policy evaluation (section 4.1): v and q of a given policy."""

from algorithms.engine.kernel import kernel
from algorithms.mdp import ACTIONS, Mdp
from algorithms.planning.bellman import look_ahead
from algorithms.planning.sweep import Plan


@kernel
def backup(mdp: Mdp, plan: Plan, s: int) -> float:
    """V(s) ← Σ π(a|s) Σ p(s′, r | s, a) [r + γ V(s′)]."""
    look_ahead(mdp, plan.v_before, plan.now.v_start, plan.gamma, s, plan.q)
    value = 0.0
    for a in range(ACTIONS):
        if plan.policy[s, a] > 0:  # an action that is never taken may be worth −∞
            value += plan.policy[s, a] * plan.q[s, a]
    return value
