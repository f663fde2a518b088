"""Value iteration (section 4.4)."""

from algorithms.engine.kernel import kernel
from algorithms.greedy import best_value
from algorithms.mdp import Mdp
from algorithms.planning.bellman import look_ahead
from algorithms.planning.sweep import Plan


@kernel
def backup(mdp: Mdp, plan: Plan, s: int) -> float:
    """V(s) ← max over a of Σ p(s′, r | s, a) [r + γ V(s′)]."""
    look_ahead(mdp, plan.v_before, plan.now.v_start, plan.gamma, s, plan.q)
    return best_value(plan.q, s)
